// What the kernels need, spelt for nvcc and for clang's HIP mode with no HIP headers.
#pragma once

#ifdef __NVCC__
#include <cuda_fp16.h>
#include <mma.h>

#define THREAD(axis) threadIdx.axis
#define BLOCK(axis) blockIdx.axis
#define BLOCK_SIZE_X blockDim.x
#define GRID_SIZE_X gridDim.x

__device__ inline void barrier() { __syncthreads(); }
template <int Mask> __device__ inline float exchange(float value) { return __shfl_xor_sync(~0u, value, Mask); }
__device__ inline int from_lower_lane(int value, int distance) { return __shfl_up_sync(~0u, value, distance); }
__device__ inline int dot4(int a, int b, int sum) { return __dp4a(a, b, sum); }
__device__ inline float fast_exp(float x) { return __expf(x); }
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define BLOCK_SIZE_X unsigned(__builtin_amdgcn_workgroup_size_x())
#define GRID_SIZE_X (*(const __attribute__((address_space(4))) unsigned *)__builtin_amdgcn_implicitarg_ptr())
#define fmaxf __builtin_fmaxf

typedef _Float16 half;

__device__ inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// HIP's own shuffles are ds_bpermute too.
__device__ inline int lane() { return __builtin_amdgcn_mbcnt_lo(~0u, 0); }

template <int Mask> __device__ inline float exchange(float value) {
  return __builtin_bit_cast(float, __builtin_amdgcn_ds_bpermute((lane() ^ Mask) << 2, __builtin_bit_cast(int, value)));
}

__device__ inline int from_lower_lane(int value, int distance) {
  return __builtin_amdgcn_ds_bpermute((lane() < distance ? lane() : lane() - distance) << 2, value);
}

__device__ inline int dot4(int a, int b, int sum) { return __builtin_amdgcn_sudot4(true, a, true, b, sum, false); }
__device__ inline float fast_exp(float x) { return __builtin_amdgcn_exp2f(x * 1.44269504f); }
#endif
