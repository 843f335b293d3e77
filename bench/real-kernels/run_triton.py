"""run_triton.py LIBRARY ARCH OUTPUT KERNEL SIZE...: has Triton compile a kernel of rows.py or test/instructions/triton
for ARCH, runs it on seeded halves through CUDA's or HIP's LIBRARY, and writes the resulting floats."""

import ctypes
import random
import struct
import sys

import rows
import triton
from kernels import attention, product
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

library, arch, output, name, *sizes = sys.argv[1:]
sizes = [int(size) for size in sizes]
is_cuda = arch.isdigit()
ROWS, HEAD, WARPS = 64, 64, 4
MAX_DYNAMIC_SHARED_SIZE_BYTES, EITHER_WAY = 8, 4

if name == "product":
    side = sizes.pop()
    m, n, k = sizes
    kernel, tile, blocks, inputs, outputs = product, (side, side, 32), m * n // side**2, (m + n) * k, m * n
elif name == "attention":
    [n] = sizes
    kernel, tile, blocks, inputs, outputs = attention, (ROWS, 32, HEAD, False), n // ROWS, 3 * n * HEAD, n * HEAD
else:
    m, n = sizes
    kernel, tile, blocks, inputs, outputs = getattr(rows, name), (triton.next_power_of_2(n),), m, (m + 1) * n, m * n

types = ["*fp16", "*fp32"] + ["i32"] * len(sizes)
# Triton tells its compiler which pointers and sizes are multiples of 16.
hints = {(index,): [["tt.divisibility", 16]] for index, value in enumerate([0, 0, *sizes]) if value % 16 == 0}
signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(tile)))
source = ASTSource(kernel, signature, dict(zip(kernel.arg_names[len(types) :], tile)), hints)
target = GPUTarget("cuda", int(arch), 32) if is_cuda else GPUTarget("hip", arch, 64 if arch.startswith("gfx9") else 32)
built = triton.compile(source, target, {"num_warps": WARPS})

api = ctypes.CDLL(library)


def call(cuda_name, hip_name, *arguments):
    status = getattr(api, cuda_name if is_cuda else hip_name)(*arguments)
    if status:
        sys.exit(f"{cuda_name if is_cuda else hip_name} gave {status}")


def create(cuda_name, hip_name, *arguments):
    made = ctypes.c_void_p()
    call(cuda_name, hip_name, ctypes.byref(made), *arguments)
    return made


def copy(to, source, size):
    call("cuMemcpy", "hipMemcpy", to, source, ctypes.c_size_t(size), *([] if is_cuda else [EITHER_WAY]))


call("cuInit", "hipInit", 0)
if is_cuda:
    call("cuCtxSetCurrent", None, create("cuDevicePrimaryCtxRetain", None, 0))
module = create("cuModuleLoadData", "hipModuleLoadData", built.asm["ptx"].encode() if is_cuda else built.asm["hsaco"])
function = create("cuModuleGetFunction", "hipModuleGetFunction", module, name.encode())
if is_cuda:
    call("cuFuncSetAttribute", None, function, MAX_DYNAMIC_SHARED_SIZE_BYTES, built.metadata.shared)

random.seed(1)
data = struct.pack(f"{inputs}e", *(random.uniform(-1, 1) for _ in range(inputs)))
results = ctypes.create_string_buffer(4 * outputs)
given, taken = (create("cuMemAlloc_v2", "hipMalloc", ctypes.c_size_t(len(each))) for each in (data, results))
copy(given, data, len(data))
# The last two are for scratch memory that these kernels do not ask for.
values = [given, taken, *map(ctypes.c_int, sizes), ctypes.c_void_p(), ctypes.c_void_p()]
arguments = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
shape = (blocks, 1, 1, WARPS * target.warp_size, 1, 1, built.metadata.shared)
call("cuLaunchKernel", "hipModuleLaunchKernel", function, *shape, None, arguments, None)
copy(results, taken, len(results))
with open(output, "wb") as file:
    file.write(results.raw)
