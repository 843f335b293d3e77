"""Everyday kernels in Triton, beside NumPy. PyTorch only holds the memory, so its build from PyPI will do."""

import numpy as np
import torch
import triton
import triton.language as tl

from steps import close, looks_normal, normal, run_steps, step


def ours(array):
    return torch.from_numpy(array).cuda()


def empty(*shape):
    return torch.empty(shape, device="cuda")


@triton.jit
def add(a, b, out, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(a + at, at < count) + tl.load(b + at, at < count), at < count)


@triton.jit
def softmax(a, out, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + columns
    row = tl.load(a + at, columns < width, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + at, powers / tl.sum(powers), columns < width)


@triton.jit
def product(a, b, out, DEPTH: tl.constexpr, SIZE: tl.constexpr):
    line, inner = tl.arange(0, SIZE), tl.arange(0, 32)
    total = tl.zeros((SIZE, SIZE), tl.float32)
    for start in range(0, DEPTH, 32):
        left = tl.load(a + line[:, None] * DEPTH + start + inner)
        total = tl.dot(left, tl.load(b + (start + inner[:, None]) * SIZE + line), total)
    tl.store(out + line[:, None] * SIZE + line, total)


@triton.jit
def attention(q, k, v, out, LENGTH: tl.constexpr):
    square = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)
    queries, total = tl.load(q + square), tl.zeros((32, 32), tl.float32)
    top, weight = tl.full((32,), -1e30, tl.float32), tl.zeros((32,), tl.float32)
    for start in range(0, LENGTH * 32, 32 * 32):
        scores = tl.dot(queries, tl.trans(tl.load(k + start + square)))
        new_top = tl.maximum(top, tl.max(scores, 1))
        powers, decay = tl.exp(scores - new_top[:, None]), tl.exp(top - new_top)
        total = total * decay[:, None] + tl.dot(powers.to(tl.float16), tl.load(v + start + square))
        top, weight = new_top, weight * decay + tl.sum(powers, 1)
    tl.store(out + square, total / weight[:, None])


@triton.jit
def order(a, ascending, sums, total):
    at = tl.arange(0, 256)
    values = tl.load(a + at)
    tl.store(ascending + at, tl.sort(values))
    tl.store(sums + at, tl.cumsum(values))
    tl.atomic_add(total + at % 2, values)


@triton.jit
def draw(out):
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(out + at, tl.randn(1, at))


def softmax_of(a):
    return np.exp(a) / np.exp(a).sum(axis=1, keepdims=True)


@step
def kernels():
    a, b, out = normal(1000), normal(1000), empty(1000)
    compiled = add[(4,)](ours(a), ours(b), out, 1000, 256)
    close(out.cpu(), a + b)
    assert compiled.n_regs > 0 and ".text.add" in compiled.asm["cubin"].decode("latin1")


@step
def reductions():
    a, out = normal(8, 100), empty(8, 100)
    softmax[(8,)](ours(a), out, 100, 128)
    close(out.cpu(), softmax_of(a))


@step
def products():
    for dtype in np.float16, np.float32:
        a, b, out = normal(64, 96, dtype=dtype), normal(96, 64, dtype=dtype), empty(64, 64)
        product[(1,)](ours(a), ours(b), out, 96, 64)
        close(out.cpu(), a.astype(np.float32) @ b, 2e-3)


@step
def fused_attention():
    (q, k, v), out = (normal(length, 32, dtype=np.float16) / 2 for length in (32, 96, 96)), empty(32, 32)
    attention[(1,)](ours(q), ours(k), ours(v), out, 96)
    close(out.cpu(), softmax_of(q.astype(np.float32) @ k.T) @ v, 2e-3)


@step
def sorting_scans_and_atomics():
    a, ascending, sums, total = normal(256), empty(256), empty(256), ours(np.zeros(2, np.float32))
    order[(1,)](ours(a), ascending, sums, total)
    close(ascending.cpu(), np.sort(a))
    close(sums.cpu(), a.cumsum())
    close(total.cpu(), a.reshape(-1, 2).sum(axis=0))


@step
def random_numbers():
    out = empty(4096)
    draw[(4,)](out)
    looks_normal(out.cpu().numpy())


@step
def autotuning():
    tuned = triton.autotune([triton.Config({"BLOCK": size}) for size in (128, 512)], key=["count"])(add)
    a, out = normal(512), empty(512)
    tuned[lambda chosen: (512 // chosen["BLOCK"],)](ours(a), ours(a), out, 512)
    close(out.cpu(), 2 * a)


run_steps()
