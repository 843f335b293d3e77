/* NVIDIA's runtime starts only if the driver gives the right answer here: an HMAC, with MD2, over facts that both sides
   know. The ZLUDA project (MIT or Apache-2.0) worked out which. `--no-handshake` builds without this file;
   docs/running.md says why one might. It uses only the public API, so it serves the tracer too. */
#include "api/export_tables.h"

#include <string.h>

#define BLOCK 16

/* RFC 1319. */
static const uint8_t substitution[256] = {
    41,  46,  67,  201, 162, 216, 124, 1,   61,  54,  84,  161, 236, 240, 6,   19,  98,  167, 5,   243, 192, 199,
    115, 140, 152, 147, 43,  217, 188, 76,  130, 202, 30,  155, 87,  60,  253, 212, 224, 22,  103, 66,  111, 24,
    138, 23,  229, 18,  190, 78,  196, 214, 218, 158, 222, 73,  160, 251, 245, 142, 187, 47,  238, 122, 169, 104,
    121, 145, 21,  178, 7,   63,  148, 194, 16,  137, 11,  34,  95,  33,  128, 127, 93,  154, 90,  144, 50,  39,
    53,  62,  204, 231, 191, 247, 151, 3,   255, 25,  48,  179, 72,  165, 181, 209, 215, 94,  146, 42,  172, 86,
    170, 198, 79,  184, 56,  210, 150, 164, 125, 182, 118, 252, 107, 226, 156, 116, 4,   241, 69,  157, 112, 89,
    100, 113, 135, 32,  134, 91,  207, 101, 230, 45,  168, 2,   27,  96,  37,  173, 174, 176, 185, 246, 28,  70,
    97,  105, 52,  64,  126, 15,  85,  71,  163, 35,  221, 81,  175, 58,  195, 92,  249, 206, 186, 197, 234, 38,
    44,  83,  13,  110, 133, 40,  132, 9,   211, 223, 205, 244, 65,  129, 77,  82,  106, 220, 55,  200, 108, 193,
    171, 250, 36,  225, 123, 8,   12,  189, 177, 74,  120, 136, 149, 139, 227, 99,  232, 109, 233, 203, 213, 254,
    59,  0,   29,  57,  242, 239, 183, 14,  102, 88,  208, 228, 166, 119, 114, 248, 235, 117, 75,  10,  49,  68,
    80,  180, 143, 237, 31,  26,  219, 153, 141, 51,  159, 17,  131, 20};

static const uint8_t key[BLOCK] = {0x14, 0x6a, 0xdd, 0xae, 0x53, 0xa9, 0xa7, 0x52,
                                   0xaa, 0x08, 0x41, 0x36, 0x0b, 0xf5, 0x5a, 0x9f};

typedef struct {
  uint8_t state[3 * BLOCK], checksum[BLOCK], last;
  size_t held;
} Md2;

static void md2_add(Md2 *hash, const void *bytes, size_t size) {
  for (const uint8_t *byte = bytes; size > 0; size--, byte++) {
    size_t i = hash->held;
    hash->state[BLOCK + i] = *byte;
    hash->state[2 * BLOCK + i] = *byte ^ hash->state[i];
    hash->last = hash->checksum[i] ^= substitution[*byte ^ hash->last];
    hash->held = (i + 1) % BLOCK;
    uint8_t t = 0;
    for (uint8_t round = 0; hash->held == 0 && round < 18; t += round++) {
      for (size_t j = 0; j < sizeof hash->state; j++) t = hash->state[j] ^= substitution[t];
    }
  }
}

static void md2_finish(Md2 *hash, uint8_t digest[BLOCK]) {
  uint8_t block[BLOCK];
  memset(block, (int)(BLOCK - hash->held), BLOCK);
  md2_add(hash, block, BLOCK - hash->held);
  memcpy(block, hash->checksum, BLOCK);
  md2_add(hash, block, BLOCK);
  memcpy(digest, hash->state, BLOCK);
}

static Md2 start_keyed(uint8_t pad) {
  Md2 hash = {0};
  for (size_t i = 0; i < BLOCK; i++) md2_add(&hash, &(uint8_t){key[i] ^ pad}, 1);
  return hash;
}

static CUresult add_process(Md2 *hash, uint32_t version, uint64_t seconds) {
  struct {
    int driver_version;
    uint32_t version, process, thread;
    const void *runtime_table, *handshake_table, *entry;
    uint64_t seconds;
  } facts = {.version = version, .process = process_id(), .thread = thread_id(), .seconds = seconds};
  TRY(cuDriverGetVersion(&facts.driver_version));
  TRY(cuGetExportTable(&facts.runtime_table, (const void *)RUNTIME_TABLE_ID));
  TRY(cuGetExportTable(&facts.handshake_table, (const void *)HANDSHAKE_TABLE_ID));
  facts.entry = ((const void *const *)facts.handshake_table)[1];
  md2_add(hash, &facts, sizeof facts);
  return CUDA_SUCCESS;
}

static CUresult add_device(Md2 *hash, CUdevice device) {
  struct {
    CUuuid uuid;
    int domain, bus, slot;
  } facts;
  TRY(cuDeviceGetUuid_v2(&facts.uuid, device));
  TRY(cuDeviceGetAttribute(&facts.domain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, device));
  TRY(cuDeviceGetAttribute(&facts.bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device));
  TRY(cuDeviceGetAttribute(&facts.slot, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, device));
  md2_add(hash, &facts, sizeof facts);
  return CUDA_SUCCESS;
}

CUresult handshake_answer(uint32_t version, uint64_t seconds, uint8_t answer[16]) {
  /* The runtime asks three times, and the first two answers never vary. */
  static const uint64_t fixed[2][2] = {{0x3341181c03cb675c, 0x8ed383aa1f4cd1e8},
                                       {0x1841181c03cb675c, 0x8ed383aa1f4cd1e8}};
  if (version % 10 < 2) {
    memcpy(answer, fixed[version % 10], BLOCK);
    return CUDA_SUCCESS;
  }
  Md2 inner = start_keyed(0x36), outer = start_keyed(0x5c);
  int count = 0;
  TRY(add_process(&inner, version, seconds));
  TRY(cuDeviceGetCount(&count));
  for (CUdevice device = 0; device < count; device++) TRY(add_device(&inner, device));
  md2_finish(&inner, answer);
  md2_add(&outer, answer, BLOCK);
  md2_finish(&outer, answer);
  return CUDA_SUCCESS;
}
