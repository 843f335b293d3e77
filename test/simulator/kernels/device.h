#pragma once

#include <stdint.h>

#define GLOBAL __attribute__((address_space(1)))
#define SHARED __attribute__((address_space(3)))
#define KERNEL(name, Item) __attribute__((amdgpu_kernel, visibility("protected"))) void name(GLOBAL Item *data)
#define SHARED_ARRAY(Item, name, size) static SHARED Item name[size] __attribute__((loader_uninitialized))

#define THREAD __builtin_amdgcn_workitem_id_x()
#define WAVE_SIZE __builtin_amdgcn_wavefrontsize()
#define LANE __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0))
#define BLOCK __builtin_amdgcn_workgroup_id_x()
#define BLOCK_SIZE __builtin_amdgcn_workgroup_size_x()
#define BLOCKS (__builtin_amdgcn_grid_size_x() / BLOCK_SIZE)
#define INDEX (BLOCK * BLOCK_SIZE + THREAD)

static inline void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
