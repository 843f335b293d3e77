"""Triton kernels in which a program works on one row, as most that torch.compile writes do. The weights follow the rows."""

import triton
import triton.language as tl


@triton.jit
def norm(inputs, outputs, m, n, BLOCK: tl.constexpr):
    at, start = tl.arange(0, BLOCK), tl.program_id(0) * n
    row = tl.load(inputs + start + at, at < n, 0).to(tl.float32)
    weights = tl.load(inputs + m * n + at, at < n, 0).to(tl.float32)
    tl.store(outputs + start + at, row * tl.rsqrt(tl.sum(row * row) / n + 1e-5) * weights, at < n)


@triton.jit
def gelu(inputs, outputs, m, n, BLOCK: tl.constexpr):
    at, start = tl.arange(0, BLOCK), tl.program_id(0) * n
    row = tl.load(inputs + start + at, at < n).to(tl.float32) + tl.load(inputs + m * n + at, at < n).to(tl.float32)
    tl.store(outputs + start + at, 0.5 * row * (1 + tl.erf(row * 0.70710678)), at < n)
