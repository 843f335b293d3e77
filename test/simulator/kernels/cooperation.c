/* Kernels whose lanes, waves and blocks depend on each other. */
#include "device.h"

#define ACQUIRE(place) __scoped_atomic_load_n(&(place), __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE)
#define RELEASE(place, value) __scoped_atomic_store_n(&(place), value, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE)
#define ATOMIC(op, place, value) __scoped_atomic_fetch_##op(&(place), value, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE)

KERNEL(coordinates, uint32_t) {
  uint32_t x = __builtin_amdgcn_workgroup_size_x(), y = __builtin_amdgcn_workgroup_size_y();
  uint32_t threads = x * y * __builtin_amdgcn_workgroup_size_z();
  const __attribute__((address_space(4))) uint32_t *blocks = __builtin_amdgcn_implicitarg_ptr();
  uint32_t block =
      BLOCK + blocks[0] * (__builtin_amdgcn_workgroup_id_y() + blocks[1] * __builtin_amdgcn_workgroup_id_z());
  uint32_t thread = THREAD + x * (__builtin_amdgcn_workitem_id_y() + y * __builtin_amdgcn_workitem_id_z());
  data[block * threads + thread] += 100 * (block * threads + thread) + LANE;
}

/* Half of the waves end at each step, and the barrier must go on without them. */
KERNEL(block_sums, uint32_t) {
  SHARED_ARRAY(uint32_t, partial, 256);
  partial[THREAD] = data[INDEX];
  for (uint32_t half = 128; half; half /= 2) {
    barrier();
    if (__builtin_amdgcn_readfirstlane(THREAD) >= half) return;
    if (THREAD < half) partial[THREAD] += partial[THREAD + half];
  }
  if (THREAD == 0) data[INDEX] = partial[0];
}

/* A race that hardware forgives: with no barrier between, each wave reads its neighbour's word, and later writes its
 * own. */
KERNEL(reused_words, uint32_t) {
  SHARED_ARRAY(volatile uint32_t, words, 256);
  words[THREAD] = THREAD;
  barrier();
  uint32_t seen = words[(THREAD + 64) % 256];
#pragma unroll
  for (int i = 0; i < 12; i++) __asm__ volatile("v_mov_b32 %0, %0" : "+v"(seen)::"memory");
  words[THREAD] = 0;
  data[THREAD] = seen;
}

/* Each block waits for the next, so all must be resident. */
KERNEL(chain, uint32_t) {
  if (THREAD != 0) return;
  uint32_t count = 0;
  while (BLOCK + 1 < BLOCKS && !(count = ACQUIRE(data[BLOCK + 1]))) {
  }
  RELEASE(data[BLOCK], count + 1);
}

KERNEL(grid_barriers, uint32_t) {
  GLOBAL uint32_t *values = data + 1;
  for (uint32_t step = 1; step <= 10; step++) {
    if (THREAD == 0) values[step % 2 * BLOCKS + BLOCK] = values[(step + 1) % 2 * BLOCKS + (BLOCK + 1) % BLOCKS] + BLOCK;
    barrier();
    if (THREAD == 0) {
      ATOMIC(add, data[0], 1);
      while (ACQUIRE(data[0]) < step * BLOCKS) __builtin_amdgcn_s_sleep(1);
    }
    barrier();
  }
}

/* The lock is held for longer than a wave's turn. */
KERNEL(lock, uint32_t) {
  if (LANE) return;
  while (ATOMIC(or, data[0], 1)) {
  }
  uint32_t count = data[1];
  for (int i = 0; i < 1000; i++) __asm__ volatile("s_nop 0" ::: "memory");
  data[1] = count + 1;
  RELEASE(data[0], 0);
}

#define ATOMICS(SPACE, word, wide, real)                                                                               \
  ATOMIC(add, word[0], INDEX);                                                                                         \
  ATOMIC(sub, word[1], 3);                                                                                             \
  ATOMIC(max, word[2], INDEX ^ 0x80000000);                                                                            \
  ATOMIC(min, *(SPACE int32_t *)&word[3], 5 - (int32_t)INDEX);                                                         \
  ATOMIC(xor, word[4], INDEX *INDEX);                                                                                  \
  __builtin_amdgcn_atomic_inc32(&word[5], 99, __ATOMIC_RELAXED, "agent");                                              \
  __builtin_amdgcn_atomic_dec32(&word[6], 99, __ATOMIC_RELAXED, "agent");                                              \
  ATOMIC(nand, word[7], ~0U);                                                                                          \
  ATOMIC(add, wide[0], 0x80000000);                                                                                    \
  ATOMIC(nand, wide[1], ~0ULL);                                                                                        \
  ATOMIC(add, real[0], 0.5F);                                                                                          \
  ATOMIC(max, real[1], (float)INDEX)

KERNEL(global_atomics, uint32_t) {
  [[clang::atomic(no_remote_memory, no_fine_grained_memory, ignore_denormal_mode)]] {
    ATOMICS(GLOBAL, data, ((GLOBAL uint64_t *)(data + 8)), ((GLOBAL float *)(data + 12)));
  }
}

KERNEL(shared_atomics, uint32_t) {
  SHARED_ARRAY(uint64_t, storage, 7);
  SHARED uint32_t *copy = (SHARED uint32_t *)storage;
  if (THREAD < 14) copy[THREAD] = 0;
  barrier();
  ATOMICS(SHARED, copy, (storage + 4), ((SHARED float *)(copy + 12)));
  barrier();
  if (THREAD < 14) data[THREAD] = copy[THREAD];
}

__attribute__((noinline)) static void bump(uint32_t *anywhere) { *anywhere += 1000; }

/* One flat instruction reaches all three spaces. */
KERNEL(apertures, uint32_t) {
  SHARED_ARRAY(uint32_t, shared, 64);
  uint32_t own = 20;
  shared[THREAD] = 10;
  bump(THREAD % 3 == 0 ? (uint32_t *)&data[THREAD] : THREAD % 3 == 1 ? (uint32_t *)&shared[THREAD] : &own);
  data[THREAD] += 2 * shared[THREAD] + 3 * own;
}

/* A reader on another core must never see half of a 16-byte store. */
KERNEL(torn_reads, uint32_t) {
  typedef uint32_t Quad __attribute__((ext_vector_type(4)));
  volatile GLOBAL Quad *place = (GLOBAL Quad *)data;
  for (uint32_t i = 0; i < 20000; i++) {
    Quad seen = *place;
    if (seen.x != seen.w) data[4] = 1;
    *place = i + BLOCK;
  }
}

/* The array is in registers, which a uniform index chooses. */
KERNEL(indexed_registers, uint32_t) {
  typedef uint32_t Array __attribute__((ext_vector_type(32)));
  Array array;
  for (uint32_t i = 0; i < 32; i++) array[i] = 100 * THREAD + i;
  array[BLOCK + 3] = THREAD;
  data[INDEX] = array[2 * BLOCK];
}

KERNEL(clocks, uint64_t) {
  data[0] = __builtin_readsteadycounter();
  while (__builtin_readsteadycounter() - data[0] < 100000) {
  }
  data[1] = __builtin_readsteadycounter();
  data[2] = __builtin_readcyclecounter();
}
