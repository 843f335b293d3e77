/* FIPS 180-4. Written here so that the shim brings no library into a program's process. */
#include "store/sha256.h"

#include <string.h>

static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotate(uint32_t word, int count) { return word >> count | word << (32 - count); }

static void compress_portably(uint32_t state[8], const uint8_t *block, size_t blocks) {
  for (; blocks > 0; blocks--, block += 64) {
    uint32_t w[64];
    for (size_t i = 0; i < 16; i++) {
      const uint8_t *bytes = block + 4 * i;
      w[i] = (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
    }
    for (int i = 16; i < 64; i++) {
      w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
             (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 64; i++) {
      uint32_t t1 =
          h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + round_constants[i] + w[i];
      uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    const uint32_t sums[8] = {a, b, c, d, e, f, g, h};
    for (int i = 0; i < 8; i++) state[i] += sums[i];
  }
}

#if defined(__x86_64__) && !defined(SHA256_PORTABLE)
#include <cpuid.h>
#include <immintrin.h>
#include <stdatomic.h>

/* The instructions keep the state as the words ABEF and CDGH, and do two rounds each. */
__attribute__((target("sha,sse4.1"))) static void compress_natively(uint32_t state[8], const uint8_t *block,
                                                                    size_t blocks) {
  const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
  __m128i abef = _mm_set_epi32((int)state[0], (int)state[1], (int)state[4], (int)state[5]);
  __m128i cdgh = _mm_set_epi32((int)state[2], (int)state[3], (int)state[6], (int)state[7]);
  for (; blocks > 0; blocks--, block += 64) {
    const __m128i abef_before = abef, cdgh_before = cdgh;
    __m128i w[4];
#pragma GCC unroll 16
    for (size_t i = 0; i < 16; i++) {
      if (i < 4) {
        w[i] = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(block + 16 * i)), big_endian);
      } else {
        __m128i partial = _mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]);
        partial = _mm_add_epi32(partial, _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4));
        w[i % 4] = _mm_sha256msg2_epu32(partial, w[(i + 3) % 4]);
      }
      __m128i message = _mm_add_epi32(w[i % 4], _mm_loadu_si128((const void *)(round_constants + 4 * i)));
      cdgh = _mm_sha256rnds2_epu32(cdgh, abef, message);
      abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_srli_si128(message, 8));
    }
    abef = _mm_add_epi32(abef, abef_before);
    cdgh = _mm_add_epi32(cdgh, cdgh_before);
  }
  _mm_storeu_si128((void *)state, _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh, abef), 0x1b));
  _mm_storeu_si128((void *)(state + 4), _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh, abef), 0x1b));
}

/* Asked once, because a virtual machine takes microseconds to answer. */
static bool has_sha_instructions(void) {
  static atomic_int answer = -1;
  unsigned a = 0, b = 0, c = 0, d = 0;
  if (answer < 0) answer = __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_SHA);
  return answer;
}

static void compress(uint32_t state[8], const uint8_t *block, size_t blocks) {
  (has_sha_instructions() ? compress_natively : compress_portably)(state, block, blocks);
}
#else
#define compress compress_portably
#endif

void sha256_start(Sha256 *hash) {
  *hash = (Sha256){
      .state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
}

void sha256_add(Sha256 *hash, const void *bytes, size_t size) {
  const uint8_t *next = bytes;
  size_t held = hash->length % 64;
  hash->length += size;
  if (held > 0) {
    size_t taken = size < 64 - held ? size : 64 - held;
    memcpy(hash->pending + held, next, taken);
    if (held + taken < 64) return;
    compress(hash->state, hash->pending, 1);
    next += taken;
    size -= taken;
  }
  compress(hash->state, next, size / 64);
  memcpy(hash->pending, next + size - size % 64, size % 64);
}

void sha256_finish(Sha256 *hash, char digest[DIGEST_SIZE]) {
  uint8_t padding[72] = {0x80};
  size_t size = 64 - (hash->length + 8) % 64;
  for (size_t i = 0; i < 8; i++) padding[size + i] = (uint8_t)(hash->length * 8 >> (56 - 8 * i));
  sha256_add(hash, padding, size + 8);
  for (int i = 0; i < 64; i++) digest[i] = "0123456789abcdef"[hash->state[i / 8] >> (28 - i % 8 * 4) & 15];
  digest[64] = 0;
}

void sha256_of(const void *bytes, size_t size, char digest[DIGEST_SIZE]) {
  Sha256 hash;
  sha256_start(&hash);
  sha256_add(&hash, bytes, size);
  sha256_finish(&hash, digest);
}

bool sha256_matches(const void *bytes, size_t size, const char *digest) {
  char actual[DIGEST_SIZE];
  sha256_of(bytes, size, actual);
  return strcmp(actual, digest) == 0;
}
