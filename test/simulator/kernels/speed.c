/* Typical work for bench/simulator.ts. The buffer holds 2^20 words. */
#include "device.h"

enum { WORDS = 1 << 20, TILE = 16, SIDE = 512 };

KERNEL(stream, float) {
  for (uint32_t pass = 0; pass < 8; pass++)
    for (uint32_t i = INDEX; i < WORDS / 2; i += BLOCKS * BLOCK_SIZE)
      data[i] = __builtin_fmaf(data[i], 0.5F, data[WORDS / 2 + i]);
}

KERNEL(hashing, uint32_t) {
  uint32_t a = data[INDEX], b = INDEX;
  for (uint32_t i = 0; i < 200; i++) {
    uint64_t product = (uint64_t)a * 0xd2511f53;
    a = (uint32_t)(product >> 32) ^ b ^ i;
    b = __builtin_rotateleft32((uint32_t)product, 13) + (a < b ? a : 7);
  }
  data[INDEX] = a + b;
}

KERNEL(tiled_gemm, float) {
  SHARED_ARRAY(float, a, TILE *TILE);
  SHARED_ARRAY(float, b, TILE *TILE);
  uint32_t x = THREAD % TILE, y = THREAD / TILE, row = BLOCK / (SIDE / TILE) * TILE + y,
           column = BLOCK % (SIDE / TILE) * TILE + x;
  float sum = 0;
  for (uint32_t step = 0; step < SIDE; step += TILE) {
    a[THREAD] = data[row * SIDE + step + x];
    b[THREAD] = data[(SIDE + step + y) * SIDE + column];
    barrier();
    for (uint32_t k = 0; k < TILE; k++) sum = __builtin_fmaf(a[y * TILE + k], b[k * TILE + x], sum);
    barrier();
  }
  data[(2 * SIDE + row) * SIDE + column] = sum;
}

KERNEL(float_functions, float) {
  float x = data[INDEX];
  for (uint32_t i = 0; i < 20; i++) x = __builtin_sqrtf(x * x + 1) / (__builtin_exp2f(-x) + 2);
  data[INDEX] = x;
}

KERNEL(packed_halves, uint32_t) {
  typedef _Float16 Pair __attribute__((ext_vector_type(2)));
  GLOBAL Pair *pairs = (GLOBAL Pair *)data;
  Pair sum = 0;
  for (uint32_t i = 0; i < 100; i++) sum = __builtin_elementwise_fma(pairs[INDEX + 64 * i], (Pair)0.25, sum.yx);
  pairs[WORDS / 2 + INDEX] = sum;
}
