// Every type is computed in double precision and rounded when it is stored, so one kernel serves them all. Nothing here
// uses NVIDIA's library of device functions.
#pragma once

#include "libraries/cudnn/kernels/arguments.h"

// The launch has `count` threads, rounded up to whole blocks.
#define KERNEL(name, Argument)                                                                                         \
  extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) name(const Argument p, const unsigned count)
#define TAKE_INDEX                                                                                                     \
  const unsigned index = blockIdx.x * BLOCK_THREADS + threadIdx.x;                                                     \
  if (index >= count) return
// Kept out of line, which keeps the PTX short. The name of a static one would hold a hash of this file's path.
#define ROUTINE __device__ __noinline__
#define INLINE static __device__ __forceinline__

ROUTINE double load_at(const void *at, int type, int64_t index) {
  if (!at) return 0;
  if (type == OF_DOUBLE) return ((const double *)at)[index];
  if (type == OF_FLOAT) return ((const float *)at)[index];
  uint16_t bits = ((const uint16_t *)at)[index];
  float value = __uint_as_float((unsigned)bits << 16);
  if (type == OF_HALF) asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

ROUTINE void store_at(void *at, int type, int64_t index, double value) {
  uint16_t bits;
  if (!at) return;
  if (type == OF_HALF)
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"((float)value));
  else
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"((float)value));
  if (type == OF_DOUBLE)
    ((double *)at)[index] = value;
  else if (type == OF_FLOAT)
    ((float *)at)[index] = (float)value;
  else
    ((uint16_t *)at)[index] = bits;
}

INLINE double load(Array array, int64_t index) { return load_at(array.at, array.type, index); }
INLINE void store(Array array, int64_t index, double value) { store_at(array.at, array.type, index, value); }

// As everywhere in cuDNN, what is multiplied by a beta of zero is not read.
INLINE void blend(Array array, int64_t index, double value, double beta) {
  store(array, index, beta == 0 ? value : value + beta * load(array, index));
}

// e^x - 1 = 2^k (e^r - 1) + 2^k - 1 for a small r, by Taylor's series. `offset` is 1 for that, and 0 for e^x.
ROUTINE double exponential_less(double x, double offset) {
  const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
  if (!(x > -708)) return x < 0 ? -offset : x;
  if (x > 709) return x * 0x1p1023;
  int k = __double2int_rn(x * 0x1.71547652b82fep0);
  double r = x - k * ln2_high - k * ln2_low, sum = 0;
#pragma unroll
  for (int n = 13; n > 0; n--) sum = (sum + 1) * r * (1.0 / n);
  double power = __hiloint2double((k + 1023) << 20, 0);
  return power * sum + (power - offset);
}

INLINE double exponential(double x) { return exponential_less(x, 0); }
ROUTINE double sigmoid(double x) { return 1 / (1 + exponential(-x)); }

ROUTINE double hyperbolic_tangent(double x) {
  double less = exponential_less(x < 0 ? 2 * x : -2 * x, 1);
  return (x < 0 ? less : -less) / (less + 2);
}
