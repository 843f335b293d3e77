"""Everyday work in Numba's CUDA target, beside NumPy."""

import math

import numpy as np
from numba import cuda, float32, guvectorize, vectorize
from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_normal_float32

from steps import close, looks_normal, normal, run_steps, step


@cuda.jit(device=True)
def wave(x):
    return math.sin(x) * math.exp(-x * x)


@cuda.jit(cache=True)
def apply_wave(a, out):
    for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
        out[i] = wave(a[i])


@step
def kernels():
    a, stream = normal(1000), cuda.stream()
    out = cuda.device_array(1000, np.float32, stream=stream)
    apply_wave[3, 128, stream](cuda.to_device(a, stream), out)
    result = out.copy_to_host(stream=stream)
    stream.synchronize()
    close(result, np.sin(a) * np.exp(-a * a))
    assert min(apply_wave.get_regs_per_thread().values()) > 0


@step
def shared_memory():
    @cuda.jit
    def product(a, b, out):
        tile_a, tile_b = cuda.shared.array((8, 8), float32), cuda.shared.array((8, 8), float32)
        (row, column), x, y, total = cuda.grid(2), cuda.threadIdx.x, cuda.threadIdx.y, float32(0)
        for start in range(0, a.shape[1], 8):
            tile_a[x, y], tile_b[x, y] = a[row, start + y], b[start + x, column]
            cuda.syncthreads()
            for k in range(8):
                total += tile_a[x, k] * tile_b[k, y]
            cuda.syncthreads()
        out[row, column] = total

    a, b, out = normal(16, 24), normal(24, 16), cuda.device_array((16, 16), np.float32)
    product[(2, 2), (8, 8)](cuda.to_device(a), cuda.to_device(b), out)
    close(out.copy_to_host(), a @ b)


@step
def atomics_and_warps():
    @cuda.jit
    def count(a, bins, total):
        value = a[cuda.grid(1)]
        cuda.atomic.add(bins, int(value > 0), 1)
        for shift in (16, 8, 4, 2, 1):
            value += cuda.shfl_down_sync(0xFFFFFFFF, value, shift)
        if cuda.laneid == 0:
            cuda.atomic.add(total, 0, value)

    a, bins, total = normal(256), cuda.to_device(np.zeros(2, np.int32)), cuda.to_device(np.zeros(1, np.float32))
    count[2, 128](cuda.to_device(a), bins, total)
    close(bins.copy_to_host(), np.bincount(a > 0))
    close(total.copy_to_host(), [a.sum()])


@step
def reductions_and_ufuncs():
    a = normal(20, 50)
    close(cuda.reduce(lambda x, y: x + y)(a.ravel()), a.sum())

    @vectorize(["float32(float32, float32)"], target="cuda")
    def fused(x, y):
        return x * y + 1

    close(fused(a, a), a * a + 1)

    @guvectorize(["void(float32[:], float32[:])"], "(n)->()", target="cuda")
    def largest(row, out):
        out[0] = row[0]
        for value in row:
            out[0] = max(out[0], value)

    close(largest(a), a.max(axis=1))


@step
def random_numbers():
    @cuda.jit
    def draw(states, out):
        for i in range(cuda.grid(1), out.size, 64):
            out[i] = xoroshiro128p_normal_float32(states, cuda.grid(1))

    out = cuda.device_array(4000, np.float32)
    draw[1, 64](create_xoroshiro128p_states(64, seed=1), out)
    looks_normal(out.copy_to_host())


@step
def linked_cuda_c():
    source = cuda.CUSource('extern "C" __device__ int triple(float *out, float x) { *out = 3 * x; return 0; }')
    triple = cuda.declare_device("triple", "float32(float32)", link=source)

    @cuda.jit
    def call(a, halves):
        i = cuda.grid(1)
        a[i], halves[i] = triple(a[i]), halves[i] * halves[i]

    a, halves = normal(32), normal(32, dtype=np.float16)
    ours, our_halves = cuda.to_device(a), cuda.to_device(halves)
    call[1, 32](ours, our_halves)
    close(ours.copy_to_host(), 3 * a)
    close(our_halves.copy_to_host(), halves * halves)


@step
def grid_barrier():
    @cuda.jit
    def reverse(a, out):
        i = cuda.grid(1)
        a[i] *= 2
        cuda.cg.this_grid().sync()
        out[i] = a[a.size - 1 - i]

    a, out = normal(128), cuda.device_array(128, np.float32)
    reverse[2, 64](cuda.to_device(a), out)
    close(out.copy_to_host(), 2 * a[::-1])


run_steps()
