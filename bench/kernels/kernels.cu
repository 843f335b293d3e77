// Everyday kernels, built both through PTX and straight to AMDGPU. Each takes two inputs, an output and a size.
#include "portable.h"

#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads) void

__device__ inline float warp_sum(float x) {
  x += exchange<16>(x), x += exchange<8>(x), x += exchange<4>(x), x += exchange<2>(x);
  return x + exchange<1>(x);
}

__device__ inline float warp_max(float x) {
  x = fmaxf(x, exchange<16>(x)), x = fmaxf(x, exchange<8>(x)), x = fmaxf(x, exchange<4>(x));
  x = fmaxf(x, exchange<2>(x));
  return fmaxf(x, exchange<1>(x));
}

KERNEL(256) saxpy(const float *x, const float *y, float *out, int n) {
  int i = BLOCK(x) * BLOCK_SIZE_X + THREAD(x);
  if (i < n * n) out[i] = 1.5f * x[i] + y[i];
}

KERNEL(256) reduction(const float *x, const float *, float *out, int n) {
  __shared__ float partial[8];
  float sum = 0;
  for (int i = BLOCK(x) * BLOCK_SIZE_X + THREAD(x); i < n * n; i += GRID_SIZE_X * BLOCK_SIZE_X) sum += x[i];
  sum = warp_sum(sum);
  if (THREAD(x) % 32 == 0) partial[THREAD(x) / 32] = sum;
  barrier();
  if (THREAD(x) >= 32) return;
  sum = warp_sum(THREAD(x) < 8 ? partial[THREAD(x)] : 0);
  if (THREAD(x) == 0) out[BLOCK(x)] = sum;
}

KERNEL(256) scan(const int *x, const int *, int *out, int) {
  __shared__ int totals[8];
  int i = BLOCK(x) * 256 + THREAD(x), lane = THREAD(x) % 32, warp = THREAD(x) / 32, sum = x[i] & 255;
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    int lower = from_lower_lane(sum, distance);
    if (lane >= distance) sum += lower;
  }
  if (lane == 31) totals[warp] = sum;
  barrier();
#pragma unroll
  for (int earlier = 0; earlier < 7; earlier++) sum += earlier < warp ? totals[earlier] : 0;
  out[i] = sum;
}

KERNEL(256) transpose(const float *x, const float *, float *out, int n) {
  __shared__ float tile[32][33];
  int column = BLOCK(x) * 32, row = BLOCK(y) * 32;
  for (int j = 0; j < 32; j += 8) tile[THREAD(y) + j][THREAD(x)] = x[(row + THREAD(y) + j) * n + column + THREAD(x)];
  barrier();
  for (int j = 0; j < 32; j += 8) out[(column + THREAD(y) + j) * n + row + THREAD(x)] = tile[THREAD(x)][THREAD(y) + j];
}

KERNEL(256) stencil(const float *__restrict__ x, const float *, float *__restrict__ out, int n) {
  int column = BLOCK(x) * 16 + THREAD(x), row = BLOCK(y) * 16 + THREAD(y), i = row * n + column;
  if (column < 1 || row < 1 || column >= n - 1 || row >= n - 1) return;
  out[i] = 0.5f * x[i] + 0.125f * (x[i - 1] + x[i + 1] + x[i - n] + x[i + n]);
}

KERNEL(256) tiled_gemm(const float *a, const float *b, float *out, int n) {
  __shared__ float left[16][16], right[16][16];
  int tx = THREAD(x), ty = THREAD(y), column = BLOCK(x) * 16 + tx, row = BLOCK(y) * 16 + ty;
  float sum = 0;
  for (int k = 0; k < n; k += 16) {
    left[ty][tx] = a[row * n + k + tx];
    right[ty][tx] = b[(k + ty) * n + column];
    barrier();
#pragma unroll
    for (int j = 0; j < 16; j++) sum += left[ty][j] * right[j][tx];
    barrier();
  }
  out[row * n + column] = sum;
}

// A is by rows and B by columns. Each warp makes one tile of 16 by 16.
KERNEL(32) tensor_gemm(const half *a, const half *b, float *out, int n) {
  a += BLOCK(y) * 16 * n, b += BLOCK(x) * 16 * n, out += BLOCK(y) * 16 * n + BLOCK(x) * 16;
#ifdef __NVCC__
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(left, a + k, n);
    load_matrix_sync(right, b + k, n);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(out, sum, n, mem_row_major);
#else
  typedef half Row __attribute__((ext_vector_type(16)));
  float __attribute__((ext_vector_type(8))) sum = {};
  int line = THREAD(x) % 16;
  for (int k = 0; k < n; k += 16) {
    Row left = *(const Row *)(a + line * n + k), right = *(const Row *)(b + line * n + k);
    sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(left, right, sum);
  }
  for (int i = 0; i < 8; i++) out[(2 * i + THREAD(x) / 16) * n + line] = sum[i];
#endif
}

struct Quantised {
  float scale;
  int bytes[8];
};

KERNEL(32) quantised_dot(const Quantised *__restrict__ rows, const Quantised *__restrict__ vector, float *out, int n) {
  float sum = 0;
  for (int i = THREAD(x); i < n; i += 32) {
    const Quantised &a = rows[BLOCK(x) * n + i], &b = vector[i];
    int products = 0;
#pragma unroll
    for (int j = 0; j < 8; j++) products = dot4(a.bytes[j], b.bytes[j], products);
    sum += a.scale * b.scale * products;
  }
  sum = warp_sum(sum);
  if (THREAD(x) == 0) out[BLOCK(x)] = sum;
}

KERNEL(32) softmax(const float *x, const float *, float *out, int n) {
  x += BLOCK(x) * n, out += BLOCK(x) * n;
  float largest = -1e30f, sum = 0;
  for (int i = THREAD(x); i < n; i += 32) largest = fmaxf(largest, x[i]);
  largest = warp_max(largest);
  for (int i = THREAD(x); i < n; i += 32) sum += out[i] = fast_exp(x[i] - largest);
  float scale = 1 / warp_sum(sum);
  for (int i = THREAD(x); i < n; i += 32) out[i] *= scale;
}
