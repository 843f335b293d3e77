// Threads of one warp that wait for each other, as nvcc and libcu++ write it.
#include "report.cuh"

#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/semaphore>

namespace cg = cooperative_groups;

constexpr int THREADS = 64;
constexpr auto BLOCK = cuda::thread_scope_block;

__device__ int mutex;
__device__ cuda::binary_semaphore<cuda::thread_scope_device> turnstile(1);

__device__ __noinline__ void lock(int *word) {
  while (atomicCAS(word, 0, 1) != 0) {
  }
  __threadfence();
}

__device__ __noinline__ void unlock(int *word) {
  __threadfence();
  atomicExch(word, 0);
}

__global__ void locks(unsigned *out) {
  for (unsigned i = 0; i <= threadIdx.x % 3; i++) {
    lock(&mutex);
    ((volatile unsigned *)out)[i] += threadIdx.x;
    unlock(&mutex);
  }
}

__global__ void semaphores(unsigned *out) {
  __shared__ cuda::counting_semaphore<BLOCK> seats;
  __shared__ unsigned seated;
  if (threadIdx.x == 0) new (&seats) decltype(seats)(3), seated = 0;
  __syncthreads();
  seats.acquire();
  out[threadIdx.x] = atomicAdd(&seated, 1) < 3;
  atomicSub(&seated, 1);
  seats.release();
  __syncthreads();
  turnstile.acquire();
  out[0] += threadIdx.x * threadIdx.x;
  turnstile.release();
}

__global__ void relay(unsigned *out) {
  __shared__ unsigned word;
  cuda::atomic_ref<unsigned, BLOCK> turn(word);
  if (threadIdx.x == 0) word = THREADS - 1;
  __syncthreads();
  for (unsigned now; (now = turn.load()) != threadIdx.x;) turn.wait(now);
  out[threadIdx.x] = threadIdx.x + 1 < THREADS ? 3 * out[threadIdx.x + 1] + threadIdx.x : 1;
  turn.store(threadIdx.x - 1);
  turn.notify_all();
}

/** Even lanes produce, and odd lanes consume. */
__global__ void pipeline(unsigned *out) {
  __shared__ cuda::barrier<BLOCK> filled, emptied;
  __shared__ unsigned slots[THREADS / 2];
  if (threadIdx.x == 0) init(&filled, THREADS), init(&emptied, THREADS);
  __syncthreads();
  if (threadIdx.x % 2) {
    for (unsigned round = 0; round < 3; round++) {
      filled.arrive_and_wait();
      out[threadIdx.x] = 5 * out[threadIdx.x] + slots[(threadIdx.x / 2 + 9) % (THREADS / 2)];
      emptied.arrive_and_wait();
    }
  } else {
    for (unsigned round = 0; round < 3; round++) {
      slots[threadIdx.x / 2] = threadIdx.x * (round + 7);
      filled.arrive_and_wait();
      emptied.arrive_and_wait();
    }
  }
}

__global__ void latch(unsigned *out) {
  using Latch = cuda::latch<BLOCK>;
  alignas(Latch) __shared__ char storage[sizeof(Latch)];
  auto &ready = *reinterpret_cast<Latch *>(storage);
  if (threadIdx.x == 0) new (storage) Latch(THREADS / 2);
  __syncthreads();
  if (threadIdx.x % 2 == 0) {
    ready.wait();
    out[threadIdx.x] = out[THREADS - 1 - threadIdx.x] + 1;
  } else {
    out[threadIdx.x] = threadIdx.x * 11;
    ready.count_down();
  }
}

__global__ void arms(unsigned *out) {
  __shared__ unsigned board[THREADS];
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  unsigned value = threadIdx.x * 2654435761u;
  if (value >> 31) {
    board[threadIdx.x] = value;
    __syncwarp();
    value = __shfl_xor_sync(~0u, board[threadIdx.x ^ 1], 5) + tile.ballot(value & 64);
  } else {
    board[threadIdx.x] = value / 3;
    __syncwarp();
    value = __shfl_xor_sync(~0u, board[threadIdx.x ^ 2] + 1, 9) * tile.ballot(value & 32);
  }
  out[threadIdx.x] = value;
}

void run(const char *name, void (*kernel)(unsigned *)) {
  unsigned *out, values[THREADS];
  MUST(cudaMalloc(&out, sizeof values));
  MUST(cudaMemset(out, 0, sizeof values));
  kernel<<<1, THREADS>>>(out);
  MUST(cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost));
  MUST(cudaFree(out));
  printf("%s:", name);
  for (unsigned value : values) printf(" %x", value);
  printf("\n");
}

int main() {
  run("locks", locks);
  run("semaphores", semaphores);
  run("relay", relay);
  run("pipeline", pipeline);
  run("latch", latch);
  run("arms", arms);
}
