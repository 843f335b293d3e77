"""The little of the driver API that the programs here need, over whichever libcuda.so.1 the loader finds."""

import ctypes
import functools
import struct
import sys
from ctypes import byref, c_size_t, c_uint64, c_void_p


@functools.cache
def library():
    return ctypes.CDLL("libcuda.so.1")


ARRAY, MIPMAPPED, LINEAR, PITCHED = range(4)
WRAP, CLAMP, MIRROR, BORDER = range(4)
LAYERED, SURFACE, CUBEMAP, GATHER = 1, 2, 4, 8
AS_INTEGER, NORMALIZED, SRGB = 1, 2, 0x10
HOST, DEVICE, IN_ARRAY = 1, 2, 3
FORMATS = {"u8": 1, "u16": 2, "u32": 3, "s8": 8, "s16": 9, "s32": 10, "f16": 16, "f32": 32}
NORMALISED_FORMATS = {"unorm8": 0xC0, "unorm16": 0xC3, "snorm8": 0xC6, "snorm16": 0xC9}


def status(name, *arguments):
    """Plain integers go as 64 bits, which suits the narrower parameters too."""
    widened = (c_uint64(each) if isinstance(each, int) else each for each in arguments)
    return getattr(library(), "cu" + name)(*widened)


def cu(name, *arguments):
    result = status(name, *arguments)
    if result != 0:
        raise RuntimeError(f"cu{name} gave {result}")


def make(name, *arguments):
    made = c_uint64()
    cu(name, byref(made), *arguments)
    return made.value


def start():
    cu("Init", 0)
    cu("CtxSetCurrent", make("DevicePrimaryCtxRetain", 0))


def upload(data):
    address = make("MemAlloc_v2", len(data))
    cu("MemcpyHtoD_v2", address, data, len(data))
    return address


def download(address, size):
    data = ctypes.create_string_buffer(size)
    cu("MemcpyDtoH_v2", data, address, size)
    return data.raw


def launch(kernel, blocks, threads, *arguments, stream=0):
    """Every argument is 64 bits wide."""
    values = [c_uint64(each) for each in arguments]
    pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
    cu("LaunchKernel", kernel, blocks, 1, 1, threads, 1, 1, 0, stream, pointers, None)


def format_code(name, channels):
    return FORMATS[name] if name in FORMATS else NORMALISED_FORMATS[name] + channels // 2


def texel_bytes(name, channels):
    return int(name.lstrip("usfnorm")) // 8 * channels


def array_desc(extent, code, channels, flags=0):
    return struct.pack("3Q4I", *(list(extent) + [0, 0])[:3], code, channels, flags, 0)


def copy_end(kind, where, at=(0, 0, 0), pitch=0, height=0):
    """One half of a CUDA_MEMCPY3D."""
    places = [where if kind == each else 0 for each in (HOST, DEVICE, IN_ARRAY)]
    return struct.pack("11Q", *at, 0, kind, *places, 0, pitch, height)


def copy_desc(source, destination, box):
    return source + destination + struct.pack("3Q", *box)


def box_of(extent, texel):
    width, height, depth = (list(extent) + [0, 0])[:3]
    return width * texel, max(height, 1), max(depth, 1)


def write_array(array, box, data):
    host = ctypes.create_string_buffer(data)
    source = copy_end(HOST, ctypes.addressof(host), pitch=box[0], height=box[1])
    cu("Memcpy3D_v2", copy_desc(source, copy_end(IN_ARRAY, array), box))


def read_array(array, box):
    host = ctypes.create_string_buffer(box[0] * box[1] * box[2])
    destination = copy_end(HOST, ctypes.addressof(host), pitch=box[0], height=box[1])
    cu("Memcpy3D_v2", copy_desc(copy_end(IN_ARRAY, array), destination, box))
    return host.raw


def resource_desc(kind, where, code=0, channels=0, sizes=()):
    return struct.pack(f"2Q2I{len(sizes)}Q", kind, where, code, channels, *sizes).ljust(144, b"\0")


def texture_desc(modes=(CLAMP,) * 3, linear=0, flags=0, border=bytes(16), mip_linear=0, lod=(0, 0, 0), anisotropy=0):
    """`lod` is the bias, the least level and the greatest."""
    return (struct.pack("7I3f", *modes, linear, flags, anisotropy, mip_linear, *lod) + border).ljust(104, b"\0")


def say(*words):
    """The driver prints through C's streams, so both sides are flushed to keep the order."""
    ctypes.CDLL(None).fflush(None)
    print(*words, flush=True)


def main(ptx, run):
    """`--ptx` prints the module, to be precompiled. Otherwise `run` gets the loaded module and the arguments."""
    text = ".version 8.8\n.target sm_86\n.address_size 64\n" + ptx
    if sys.argv[1:] == ["--ptx"]:
        sys.stdout.write(text)
        return
    start()
    run(make("ModuleLoadData", text.encode()), *sys.argv[1:])


def function(module, name):
    return make("ModuleGetFunction", module, name.encode())


def words(*values):
    """Floats and integers, as 32 bits each."""
    return b"".join(struct.pack("f", v) if isinstance(v, float) else struct.pack("I", v % 2**32) for v in values)
