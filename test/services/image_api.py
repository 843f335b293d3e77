"""image_api.py SCENE: what the calls on arrays, textures and surfaces answer, to right and wrong arguments."""

import ctypes
import itertools
import struct
from ctypes import byref, c_float, c_uint64

from driver import *

PTX = """.global .texref texture;
.global .surfref surface;
.global .u32 plain;
.visible .entry k() {
  .reg .b32 d<4>;
  tex.1d.v4.u32.s32 {d0, d1, d2, d3}, [texture, {0}];
  suld.b.1d.b32.zero d1, [surface, {d0}];
  st.global.u32 [plain], d1;
}
"""
F32, U8 = FORMATS["f32"], FORMATS["u8"]
OUT = byref(c_uint64())


def show(what, name, *arguments):
    say(f"{name} {what}:", status(name, *arguments))


def ask(what, name, layout, *arguments):
    """For a call whose first argument receives its answer."""
    answer = ctypes.create_string_buffer(256)
    result = status(name, answer, *arguments)
    say(f"{name} {what}:", result, *(struct.unpack_from(layout, answer) if result == 0 else ()))


def new_array(extent, code=F32, channels=1, flags=0):
    return make("Array3DCreate_v2", array_desc(extent, code, channels, flags))


def arrays():
    extents = [(0,), (4,), (4, 3), (4, 0, 3), (4, 3, 2), (4, 4, 6), (4, 3, 6), (4, 4, 12), (4, 4, 7)]
    for flags in 0, LAYERED, SURFACE, CUBEMAP, CUBEMAP | LAYERED, GATHER, GATHER | LAYERED, 0x1000:
        say("flags", flags, [status("Array3DCreate_v2", OUT, array_desc(each, F32, 1, flags)) for each in extents])
    large = [(131072,), (131073,), (32769,), (131072, 1), (1, 65536), (1, 65537), (16384, 1, 1), (16385, 1, 1)]
    large += [(1, 1, 2048), (1, 1, 2049), (1, 1, 32768), (8193, 1, 16385), (1, 1, 32769), (32769, 0, 1), (32769, 1)]
    for flags in 0, LAYERED, SURFACE, GATHER:
        say("large", flags, [status("Array3DCreate_v2", OUT, array_desc(each, U8, 1, flags)) for each in large])
    for code in 0, 4, U8, F32, 0xC0, 0xC2:
        say("format", code, [status("Array3DCreate_v2", OUT, array_desc((4, 4), code, count)) for count in range(6)])
    show("to null", "Array3DCreate_v2", None, array_desc((4,), F32, 1))
    show("of null", "ArrayCreate_v2", OUT, None)
    flat = make("ArrayCreate_v2", struct.pack("2Q2I", 5, 0, U8, 2))
    for name, array in ("1d", flat), ("layered", new_array((4, 3, 2), flags=LAYERED | SURFACE)), ("null", 0):
        ask(name, "ArrayGetDescriptor_v2", "2Q2I", array)
        ask(name, "Array3DGetDescriptor_v2", "3Q3I", array)
    show("", "ArrayDestroy", flat)
    show("null", "ArrayDestroy", 0)
    for levels in 0, 2, 99:
        mipmap = c_uint64()
        show(levels, "MipmappedArrayCreate", byref(mipmap), array_desc((9, 2), F32, 1), levels)
        say([status("MipmappedArrayGetLevel", OUT, mipmap, level) for level in range(6)])
    level = make("MipmappedArrayGetLevel", mipmap, 2)
    say("the same level twice:", level == make("MipmappedArrayGetLevel", mipmap, 2))
    ask("level", "Array3DGetDescriptor_v2", "3Q3I", level)
    show("", "MipmappedArrayDestroy", mipmap)
    show("null", "MipmappedArrayDestroy", 0)


def copies():
    data = bytes(range(200))
    host, device = ctypes.create_string_buffer(200), upload(data)
    for extent in (6,), (6, 2):
        first, second, box = new_array(extent), new_array(extent), box_of(extent, 4)
        for offset, size in (4, 8), (0, 0), (2, 4), (4, 6), (20, 8), (24, 4), (0, 48), (48, 4):
            for array in first, second:
                write_array(array, box, data[100:])
            ctypes.memset(host, 0, 200)
            codes = [
                status("MemcpyHtoA_v2", first, offset, data, size),
                status("MemcpyAtoA_v2", second, 0, first, offset, size),
                status("MemcpyAtoD_v2", device + 64, second, 0, size),
                status("MemcpyDtoA_v2", second, offset, device + 60, size),
                status("MemcpyAtoHAsync_v2", host, second, offset, size, 0),
            ]
            cu("CtxSynchronize")
            say(extent, offset, size, codes, read_array(first, box).hex(), host.raw[:size].hex())
    volume, box = new_array((3, 3, 2)), (12, 3, 2)
    parts = [((4, 1, 1), (8, 2, 1)), ((8, 0, 0), (8, 1, 1)), ((0, 2, 0), (4, 2, 1)), ((0, 0, 1), (4, 1, 2))]
    for at, size in parts + [((0, 0, 2), (4, 1, 1)), ((2, 0, 0), (4, 1, 1)), ((0, 0, 0), (6, 1, 1))]:
        write_array(volume, box, bytes(72))
        copy = copy_desc(copy_end(DEVICE, device, pitch=16, height=3), copy_end(IN_ARRAY, volume, at), size)
        say(at, size, status("Memcpy3DAsync_v2", copy, 0), read_array(volume, box).hex())
    show("null array", "Memcpy3D_v2", copy_desc(copy_end(DEVICE, device), copy_end(IN_ARRAY, 0), (4, 1, 1)))
    show("null array", "MemcpyHtoA_v2", 0, 0, data, 4)
    layers = new_array((3, 0, 4), flags=LAYERED)
    write_array(layers, (12, 1, 4), data)
    say("layers", read_array(layers, (8, 1, 3)).hex())
    rows = struct.pack("7Q", 4, 1, IN_ARRAY, 0, 0, first, 0) + struct.pack("9Q", 0, 0, DEVICE, 0, device, 0, 8, 8, 1)
    say("rows", status("Memcpy2D_v2", rows), download(device, 8).hex())


def objects():
    memory, array = make("MemAlloc_v2", 4096), new_array((4, 4))

    def create(resource, **sampling):
        return status("TexObjectCreate", OUT, resource, texture_desc(**sampling), None)

    linear = [(0, 16), (memory, 0), (memory, 3), (memory + 4, 16), (memory + 256, 16), (memory + 512, 16)]
    linear += [(memory, 8192), (memory, 2**30 + 4), (4096, 16)]
    say("linear", [create(resource_desc(LINEAR, at, F32, 1, [size])) for at, size in linear])
    pitched = [(0, 4, 4, 32), (0, 0, 4, 32), (0, 4, 0, 32), (0, 4, 4, 16), (0, 9, 4, 32), (32, 4, 4, 32), (0, 4, 4, 0)]
    pitched += [(0, 4, 200, 32), (0, 4, 65001, 32), (0, 4, 1, 2097152)]
    say("pitched", [create(resource_desc(PITCHED, memory + at, F32, 1, sizes)) for at, *sizes in pitched])
    layouts = (0, 1), (F32, 0), (F32, 3), (0xC0, 1)
    say("layouts", [create(resource_desc(kind, memory, *each, [4, 4, 64])) for kind in (2, 3) for each in layouts])
    say("kinds", [create(resource_desc(kind, 0)) for kind in (ARRAY, MIPMAPPED, 4)])
    settings = list(itertools.product((0, 1), (0, AS_INTEGER, SRGB)))
    for format in "u8", "s16", "u32", "f16", "f32", "unorm8":
        resource = resource_desc(ARRAY, new_array((4, 4), format_code(format, 1)))
        say(format, [create(resource, linear=filter, flags=flags) for filter, flags in settings])
    say("filtered linear memory", create(resource_desc(LINEAR, memory, FORMATS["u32"], 1, [16]), linear=1))
    mipmap = resource_desc(MIPMAPPED, make("MipmappedArrayCreate", array_desc((4, 4), FORMATS["u32"], 1), 2))
    say("filtered levels", create(mipmap, mip_linear=1, flags=NORMALIZED), create(mipmap, mip_linear=2))
    resource = resource_desc(ARRAY, array)
    wrong = [{"modes": (4, 0, 0)}, {"modes": (0, 0, 4)}, {"linear": 2}, {"flags": 0x100}, {"anisotropy": 99}]
    say("sampling", [create(resource, **each) for each in wrong])
    show("to null", "TexObjectCreate", None, resource, texture_desc(), None)
    show("of null", "TexObjectCreate", OUT, None, texture_desc(), None)
    show("without sampling", "TexObjectCreate", OUT, resource, None, None)

    sampling = texture_desc((WRAP, MIRROR, BORDER), 1, NORMALIZED, words(1.0, 2.0, 3.0, 4.0), 1, (0.5, 1, 2), 1)
    handle = make("TexObjectCreate", resource_desc(PITCHED, memory, F32, 2, [4, 3, 32]), sampling, None)
    ask("", "TexObjectGetTextureDesc", "7I7f", handle)
    ask("", "TexObjectGetResourceDesc", "I12x2I3Q", handle)
    ask("", "TexObjectGetResourceViewDesc", "I", handle)
    for what, each in ("", handle), ("again", handle), ("null", 0):
        show(what, "TexObjectDestroy", each)
    ask("null", "TexObjectGetTextureDesc", "I", 0)

    show("without the flag", "SurfObjectCreate", OUT, resource)
    show("on linear memory", "SurfObjectCreate", OUT, resource_desc(LINEAR, memory, F32, 1, [16]))
    show("of a null array", "SurfObjectCreate", OUT, resource_desc(ARRAY, 0))
    handle = make("SurfObjectCreate", resource_desc(ARRAY, new_array((4, 4), flags=SURFACE)))
    ask("", "SurfObjectGetResourceDesc", "I", handle)
    for what, each in ("", handle), ("again", handle), ("null", 0):
        show(what, "SurfObjectDestroy", each)
    for code, channels in (F32, 4), (U8, 1), (0, 1), (F32, 3):
        ask((code, channels), "DeviceGetTexture1DLinearMaxWidth", "Q", code, channels, 0)


def unsupported():
    say(status("Array3DCreate_v2", OUT, array_desc((4, 4), 0x91, 4)))
    say(status("Array3DCreate_v2", OUT, array_desc((4, 4), F32, 1, 0x40)))
    cube = resource_desc(ARRAY, new_array((4, 4, 6), flags=CUBEMAP))
    say(status("TexObjectCreate", OUT, cube, texture_desc(), bytes(112)))
    say(status("TexObjectCreate", OUT, cube, texture_desc(flags=0x40), None))


def references(module):
    for call in "ModuleGetTexRef", "ModuleGetSurfRef":
        say(call, [status(call, OUT, module, name) for name in (b"texture", b"surface", b"plain", b"absent", None)])
    reference = make("ModuleGetTexRef", module, b"texture")
    say("the same reference twice:", reference == make("ModuleGetTexRef", module, b"texture"))
    second = ctypes.c_int()

    def settings(when):
        for name in "FilterMode", "Flags", "MipmapFilterMode", "MaxAnisotropy":
            ask(when, "TexRefGet" + name, "I", reference)
        for axis in 0, 2, 3:
            ask(when, "TexRefGetAddressMode", "I", reference, axis)
        ask(when, "TexRefGetBorderColor", "4f", reference)
        ask(when, "TexRefGetMipmapLevelBias", "f", reference)
        ask(when, "TexRefGetMipmapLevelClamp", "f", byref(c_float()), reference)

    def binding(when):
        ask(when, "TexRefGetFormat", "I", byref(second), reference)
        calls = "Address_v2", "Array", "MipmappedArray"
        say(second.value, [status("TexRefGet" + call, OUT, reference) for call in calls])

    settings("at first")
    binding("at first")
    changes = [("FilterMode", 1), ("FilterMode", 2), ("Flags", 3), ("Flags", 0x100), ("MipmapFilterMode", 1)]
    changes += [("MaxAnisotropy", 1), ("AddressMode", 2, BORDER), ("AddressMode", 3, 0), ("AddressMode", 0, 4)]
    for name, *arguments in changes + [("Format", U8, 2), ("Format", U8, 3), ("Format", 0, 1)]:
        show(arguments, "TexRefSet" + name, reference, *arguments)
    show("", "TexRefSetBorderColor", reference, words(1.0, 2.0, 3.0, 4.0))
    show("", "TexRefSetMipmapLevelBias", reference, c_float(0.5))
    show("", "TexRefSetMipmapLevelClamp", reference, c_float(1), c_float(2))
    settings("later")
    memory, array = make("MemAlloc_v2", 4096), new_array((4, 4))
    ask("", "TexRefSetAddress_v2", "Q", reference, memory + 520, 64)
    say("bound at", make("TexRefGetAddress_v2", reference) - memory)
    binding("on memory")
    show("misaligned, with no offset", "TexRefSetAddress_v2", None, reference, memory + 8, 64)
    ask("null", "TexRefSetAddress_v2", "Q", reference, 0, 0)
    binding("unbound")
    for offset, pitch in (8, 32), (0, 24), (0, 32):
        show(
            (offset, pitch),
            "TexRefSetAddress2D_v3",
            reference,
            struct.pack("2Q2I", 4, 4, U8, 4),
            memory + offset,
            pitch,
        )
    binding("pitched")
    for each, flags in (array, 0), (array, 2), (0, 1), (array, 1):
        show(flags, "TexRefSetArray", reference, each, flags)
    binding("on an array")
    mipmap = make("MipmappedArrayCreate", array_desc((4, 4), U8, 2), 2)
    show("", "TexRefSetMipmappedArray", reference, mipmap, 1)
    binding("on a mipmap")
    show("null", "TexRefSetFlags", 0, 0)
    show("of a module", "TexRefDestroy", reference)
    show("", "TexRefDestroy", make("TexRefCreate"))

    reference = make("ModuleGetSurfRef", module, b"surface")
    show("unbound", "SurfRefGetArray", OUT, reference)
    usable = new_array((4, 4), flags=SURFACE)
    say([status("SurfRefSetArray", reference, *each) for each in ((array, 0), (usable, 1), (0, 0), (usable, 0))])
    say("bound:", make("SurfRefGetArray", reference) == usable)


if __name__ == "__main__":
    main(PTX, lambda module, scene: references(module) if scene == "references" else globals()[scene]())
