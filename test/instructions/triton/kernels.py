"""kernels.py FILE [--all]: has Triton compile matrix products and attention for sm_86. It needs no GPU."""

import gzip
import itertools
import json
import os
import sys

# Line information would hold this file's path.
os.environ["TRITON_DISABLE_LINE_INFO"] = "1"

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def product(inputs, outputs, m, n, k, ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr):
    """The input is A and then B, both by rows. The result is rounded to the type of the output."""
    across = tl.cdiv(n, COLUMNS)
    rows = tl.program_id(0) // across * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.program_id(0) % across * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    steps = tl.arange(0, DEPTH)
    left = inputs + rows * k + steps[None, :]
    right = inputs + m * k + steps[:, None] * n + columns
    sums = tl.zeros((ROWS, COLUMNS), tl.int32 if outputs.dtype.element_ty.is_int() else tl.float32)
    for done in range(0, k, DEPTH):
        a = tl.load(left, (rows < m) & (steps[None, :] < k - done), 0)
        b = tl.load(right, (steps[:, None] < k - done) & (columns < n), 0)
        sums = tl.dot(a, b, sums, out_dtype=sums.dtype)
        left += DEPTH
        right += DEPTH * n
    tl.store(outputs + rows * n + columns, sums, (rows < m) & (columns < n))


@triton.jit
def attention(inputs, outputs, n, ROWS: tl.constexpr, KEYS: tl.constexpr, HEAD: tl.constexpr, CAUSAL: tl.constexpr):
    """The input is n queries, n keys and n values."""
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    head = tl.arange(0, HEAD)
    queries = tl.load(inputs + rows * HEAD + head[None, :], rows < n, 0)
    largest = tl.full((ROWS,), -float("inf"), tl.float32)
    total = tl.zeros((ROWS,), tl.float32)
    mixed = tl.zeros((ROWS, HEAD), tl.float32)
    end = tl.minimum(n, (tl.program_id(0) + 1) * ROWS) if CAUSAL else n
    for first in range(0, end, KEYS):
        at = first + tl.arange(0, KEYS)
        keys = tl.load(inputs + (n + at[None, :]) * HEAD + head[:, None], at[None, :] < n, 0)
        values = tl.load(inputs + (2 * n + at[:, None]) * HEAD + head[None, :], at[:, None] < n, 0)
        is_seen = (at[None, :] < n) & (at[None, :] <= rows) if CAUSAL else at[None, :] < n
        scores = tl.where(is_seen, tl.dot(queries, keys) * 0.125, -float("inf"))
        raised = tl.maximum(largest, tl.max(scores, 1))
        weights, decay = tl.exp2(scores - raised[:, None]), tl.exp2(largest - raised)
        total = total * decay + tl.sum(weights, 1)
        mixed = tl.dot(weights.to(values.dtype), values, mixed * decay[:, None])
        largest = raised
    tl.store(outputs + rows * HEAD + head[None, :], mixed / total[:, None], rows < n)


def build(kernel, element, sizes, warps, stages, is_ragged):
    """Triton makes other code for lengths that are no multiples of 16."""
    types = [f"*{element}", "*fp32" if kernel is attention else "*i32" if element == "i8" else f"*{element}"]
    names = kernel.arg_names
    types += ["i32"] * (len(names) - len(sizes) - 2)
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(2 if is_ragged else len(types))}
    signature = dict(zip(names, types + ["constexpr"] * len(sizes)))
    source = ASTSource(kernel, signature, dict(zip(names[len(types) :], sizes)), aligned)
    built = triton.compile(source, GPUTarget("cuda", 86, 32), {"num_warps": warps, "num_stages": stages})
    name = kernel.__name__
    ptx = built.asm["ptx"].replace(f".entry {name}(", ".entry test(")
    shape = {"element": element, "sizes": sizes, "warps": warps, "stages": stages, "isRagged": is_ragged}
    return {"kernel": name, **shape, "shared": built.metadata.shared, "ptx": ptx}


SOME = [
    (product, "fp16", (64, 64, 32), 4, 3, False),
    (product, "bf16", (128, 64, 32), 4, 2, False),
    (product, "fp32", (32, 32, 32), 4, 4, False),
    (product, "i8", (64, 32, 64), 2, 3, False),
    (attention, "fp16", (64, 32, 32, True), 4, 2, False),
]
TILES = [((16, 16, 32), 1), ((32, 64, 32), 2), ((64, 64, 64), 4), ((128, 64, 32), 4), ((128, 128, 32), 8)]
PIPELINES = [(1, False), (2, False), (3, False), (4, False), (3, True)]
ALL = [
    (product, element, *tile, *pipeline)
    for element, tile, pipeline in itertools.product(["fp16", "bf16", "fp32", "i8"], TILES, PIPELINES)
] + [
    (attention, element, (*sizes, causal), 4, *pipeline)
    for element, sizes, causal, pipeline in itertools.product(
        ["fp16", "bf16"], [(64, 32, 32), (64, 64, 64), (128, 64, 64)], [False, True], [(1, False), (3, True)]
    )
]

if __name__ == "__main__":
    lines = [json.dumps(build(*each)) + "\n" for each in (ALL if "--all" in sys.argv else SOME)]
    with open(sys.argv[1], "wb") as file:
        file.write(gzip.compress("".join(lines).encode(), mtime=0))
