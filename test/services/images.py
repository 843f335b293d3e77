"""images.py SCENE [--all]: texture and surface instructions. A case prints a digest of its results, or all of them."""

import ctypes
import hashlib
import itertools
import random
import struct
import sys

from driver import *

BORDER_COLOUR = words(0.5, -0.3, 0.0123, 1.7)
INFINITY, NAN = float("inf"), float("nan")
ODD_FLOATS = [NAN, INFINITY, -INFINITY, 1e30, -1e30, 8388607.5, -70000.3, 1e-40, -1e-40, -0.0, -1e-10, 1.0, -1.0, 2.0]
ODD_BITS = {
    "f32": [0, 1 << 31, 1 << 31, 0x7F800000, 0xFF800000, 0x7F812345, 1, 0x807FFFFF, 0x800000, 0x7F7FFFFF, 0xBF800000],
    "f16": [0, 0x8000, 0x8000, 0x7C00, 0xFC00, 0xFD12, 1, 0x83FF, 0x400, 0x7BFF, 0xBC00],
}

# Sources are a0 to a7, D is the four results, and h the handle.
INSTRUCTIONS = {
    "fetch": "tex.1d.v4.u32.s32 D, [h, {a0}]",
    "fetch_x": "tex.1d.v4.f32.s32 {d0, a1, a2, a3}|p, [h, {a0}]; selp.b32 d1, 1, 0, p",
    "fetch_xy": "tex.1d.v4.s32.s32 {d0, d1, a2, a3}, [h, {a0}]",
    "fetch_2d": "tex.2d.v4.u32.s32 D, [h, {a0, a1}], {a4, a5}",
    "fetch_3d": "tex.3d.v4.u32.s32 D, [h, {a0, a1, a2, a2}]",
    "fetch_a1d": "tex.a1d.v4.u32.s32 D, [h, {a3, a0}]",
    "fetch_a2d": "tex.a2d.v4.u32.s32 D, [h, {a3, a0, a1, a1}]",
    "fetch_level": "tex.level.2d.v4.u32.s32 D, [h, {a0, a1}], a3",
    "fetch_level_a2d": "tex.level.a2d.v4.u32.s32 D, [h, {a2, a0, a1, a1}], a3",
    "tex_1d": "tex.1d.v4.f32.f32 D, [h, {a0}]",
    "tex_x": "tex.2d.v4.f32.f32 {d0, a1, a2, a3}, [h, {a0, a1}]",
    "tex_xy": "tex.2d.v4.f32.f32 {d0, d1, a2, a3}, [h, {a0, a1}]",
    "tex_2d": "tex.2d.v4.f32.f32 D, [h, {a0, a1}]",
    "tex_3d": "tex.3d.v4.f32.f32 D, [h, {a0, a1, a2, a2}]",
    "tex_a1d": "tex.a1d.v4.f32.f32 D, [h, {a3, a0}]",
    "tex_a2d": "tex.a2d.v4.f32.f32 D, [h, {a3, a0, a1, a1}]",
    "tex_cube": "tex.cube.v4.f32.f32 D, [h, {a0, a1, a2, a2}]",
    "tex_acube": "tex.acube.v4.f32.f32 D, [h, {a3, a0, a1, a2}]",
    "tex_offset": "tex.base.3d.v4.f32.f32 D, [h, {a0, a1, a2, a2}], {a4, a5, a6, a6}",
    "tex_f16x2": "tex.2d.v2.f16x2.f32 {d0, d1}, [h, {a0, a1}]",
    "tex_f16": "tex.2d.v4.f16.f32 {s0, s1, s2, s3}, [h, {a0, a1}]; mov.b32 d0, {s0, s1}; mov.b32 d1, {s2, s3}",
    "level_1d": "tex.level.1d.v4.f32.f32 D, [h, {a0}], a7",
    "level_2d": "tex.level.2d.v4.f32.f32 D, [h, {a0, a1}], a7",
    "level_3d": "tex.level.3d.v4.f32.f32 D, [h, {a0, a1, a2, a2}], a7",
    "level_a1d": "tex.level.a1d.v4.f32.f32 D, [h, {a3, a0}], a7",
    "level_a2d": "tex.level.a2d.v4.f32.f32 D, [h, {a3, a0, a1, a1}], a7",
    "level_cube": "tex.level.cube.v4.f32.f32 D, [h, {a0, a1, a2, a2}], a7",
    "grad_1d": "tex.grad.1d.v4.f32.f32 D, [h, {a0}], {a4}, {a6}",
    "grad_2d": "tex.grad.2d.v4.f32.f32 D, [h, {a0, a1}], {a4, a5}, {a6, a7}",
    "grad_3d": "tex.grad.3d.v4.f32.f32 D, [h, {a0, a1, a2, a2}], {a4, a5, a3, a3}, {a6, a7, a4, a4}",
    "grad_a1d": "tex.grad.a1d.v4.f32.f32 D, [h, {1, a0}], {a4}, {a6}",
    "grad_a2d": "tex.grad.a2d.v4.f32.f32 D, [h, {1, a0, a1, a1}], {a4, a5}, {a6, a7}, {1, 0}",
    "grad_cube": "tex.grad.cube.v4.f32.f32 D, [h, {a0, a1, a2, a2}], {a4, a5, a3, a3}, {a6, a7, a4, a4}",
    "fetch_grad": "tex.grad.2d.v4.u32.s32 D, [h, {a0, a1}], {a4, a5}, {a6, a7}",
    "fetch_sample": "tex.2dms.v4.u32.s32 D, [h, {a4, a0, a1, a1}], {a5, a6}",
    "fetch_layer_sample": "tex.a2dms.v4.u32.s32 D, [h, {a3, a4, a0, a1}]",
    "tex_depth": "tex.2d.v4.f32.f32 D, [h, {a0, a1}], a2",
    "gather_depth": "tld4.r.2d.v4.f32.f32 D, [h, {a0, a1}], {a4, a5}, a2",
    "gather_r": "tld4.r.2d.v4.f32.f32 D, [h, {a0, a1}]",
    "gather_a": "tld4.a.a2d.v4.f32.f32 D, [h, {a3, a0, a1, a1}], {a4, a5}",
    "gather_cube": "tld4.g.cube.v4.f32.f32 D, [h, {a0, a1, a2, a2}]",
    "txq": "txq.width.b32 d0, [h]; txq.height.b32 d1, [h]; txq.depth.b32 d2, [h]",
    "txq_level": "; ".join(f"txq.level.{q}.b32 d{i}, [h], a3" for i, q in enumerate(["width", "height", "depth"])),
    "suq": "suq.width.b32 d0, [h]; suq.height.b32 d1, [h]; suq.depth.b32 d2, [h]",
    "load_1d": "suld.b.1d.b8.clamp s0, [h, {a0}]; cvt.u32.u16 d0, s0",
    "load_2d": "shl.b32 a0, a0, 2; suld.b.2d.cg.v2.b16.zero {s0, s1}, [h, {a0, a1}]; mov.b32 d0, {s0, s1}",
    "load_3d": "shl.b32 a0, a0, 4; suld.b.3d.v4.b32.clamp D, [h, {a0, a1, a2, a2}]",
    "load_a1d": "shl.b32 a0, a0, 3; suld.b.a1d.b64.zero t, [h, {a3, a0}]; mov.b64 {d0, d1}, t",
    "load_a2d": "shl.b32 a0, a0, 2; suld.b.a2d.b32.clamp d0, [h, {a3, a0, a1, a1}]",
    "load_trap": "suld.b.2d.b32.trap d0, [h, {a0, a1}]",
    "store_2d": "shl.b32 a0, a0, 2; sust.b.2d.b32.zero [h, {a0, a1}], {a4}",
    "store_3d": "shl.b32 a0, a0, 3; sust.b.3d.v2.b32.zero [h, {a0, a1, a2, a2}], {a4, a5}",
    "store_a2d": "cvt.u16.u32 s0, a4; sust.b.a2d.wt.b8.zero [h, {a2, a0, a1, a1}], {s0}",
    "store_formatted": "sust.p.1d.v4.b32.trap [h, {a0}], {a4, a5, a6, a7}",
    "reduce_add": "shl.b32 a0, a0, 2; sured.b.add.2d.u32.clamp [h, {a0, a1}], a4",
    "reduce_max": "shl.b32 a0, a0, 3; mov.b64 t, {a4, a5}; sured.b.max.2d.s64.zero [h, {a0, a1}], t",
    "reduce_min": "sured.p.min.2d.b32.zero [h, {a0, a1}], a4",
    "ref_fetch": "tex.1d.v4.u32.s32 D, [texture, {a0}]",
    "ref_2d": "tex.2d.v4.f32.f32 D, [texture, {a0, a1}]",
    "ref_handle": "mov.u64 h, texture; tex.2d.v4.f32.f32 D, [h, {a0, a1}]",
    "ref_load": "shl.b32 a0, a0, 2; suld.b.2d.b32.zero d0, [surface, {a0, a1}]",
    "ref_kind": "mov.u64 t, texture; istypep.texref p, t; selp.b32 d0, 1, 0, p; "
    "istypep.surfref p, t; selp.b32 d1, 1, 0, p",
}

# With offsets, even of zero, a lookup takes no short cut, and so blends to the bit as NVIDIA's hardware does.
WITH_OFFSETS = {"tex_1d": "{0}", **dict.fromkeys(["tex_x", "tex_xy", "tex_2d", "tex_a2d"], "{0, 0}")}
for name in *WITH_OFFSETS, "tex_f16x2", "tex_f16", "ref_2d", "ref_handle":
    INSTRUCTIONS[f"{name}_exact"] = INSTRUCTIONS[name].replace("}]", "}], " + WITH_OFFSETS.get(name, "{0, 0}"))

PTX = ".global .texref texture;\n.global .surfref surface;\n" + "".join(
    f"""
.visible .entry {name}(.param .u64 handle, .param .u64 inputs, .param .u64 outputs) {{
  .reg .b64 h, from, to, t; .reg .b32 a<8>, d<4>, me, lane; .reg .b16 s<4>; .reg .pred p;
  ld.param.u64 h, [handle]; ld.param.u64 from, [inputs]; ld.param.u64 to, [outputs];
  mov.u32 me, %ctaid.x; mov.u32 lane, %tid.x; mad.lo.u32 me, me, 32, lane;
  mad.wide.u32 from, me, 32, from; mad.wide.u32 to, me, 16, to;
  ld.global.v4.b32 {{a0, a1, a2, a3}}, [from]; ld.global.v4.b32 {{a4, a5, a6, a7}}, [from+16];
  mov.b32 d0, 0; mov.b32 d1, 0; mov.b32 d2, 0; mov.b32 d3, 0;
  {text.replace("D", "{d0, d1, d2, d3}")};
  st.global.v4.b32 [to], {{d0, d1, d2, d3}};
}}"""
    for name, text in INSTRUCTIONS.items()
)

SHAPES = {
    "1d": ((13,), 0),
    "2d": ((7, 5), 0),
    "3d": ((5, 6, 3), 0),
    "a1d": ((9, 0, 3), LAYERED),
    "a2d": ((6, 3, 4), LAYERED),
    "cube": ((5, 5, 6), CUBEMAP),
    "acube": ((4, 4, 12), CUBEMAP | LAYERED),
}
ROWS = 96
# Only random() is promised to stay the same from one Python to the next.
draw = random.Random(1).random


def between(low, high):
    return low + int(draw() * (high - low + 1))


def pick(choices):
    return choices[between(0, len(choices) - 1)]


def texels(format, size, is_odd=False):
    if is_odd:
        code = "I" if format == "f32" else "H"
        return b"".join(struct.pack(code, pick(ODD_BITS[format])) for _ in range(size // struct.calcsize(code)))
    if format[0] != "f":
        return bytes(between(0, 255) for _ in range(size))
    code = "f" if format == "f32" else "e"
    count = size // struct.calcsize(code)
    return struct.pack(f"{count}{code}", *((draw() * 2 - 1) * 2.0 ** between(-6, 6) for _ in range(count)))


def fill(array, format, channels, extent, is_odd=False):
    box = box_of(extent, texel_bytes(format, channels))
    write_array(array, box, texels(format, box[0] * box[1] * box[2], is_odd))
    return array


def new_array(format, channels, extent, flags=0, is_odd=False):
    array = make("Array3DCreate_v2", array_desc(extent, format_code(format, channels), channels, flags))
    return fill(array, format, channels, extent, is_odd)


def new_mipmap(format, extent, flags, levels):
    mipmap = make("MipmappedArrayCreate", array_desc(extent, FORMATS[format], 2, flags), levels)
    for level in range(levels):
        shrunk = [size and max(size >> level, 1) for size in extent]
        fill(make("MipmappedArrayGetLevel", mipmap, level), format, 2, shrunk[:2] + [extent[2]] if flags else shrunk)
    return mipmap


def texture(resource, kind=ARRAY, layout=(), **sampling):
    description = texture_desc(**{"border": BORDER_COLOUR, **sampling})
    return make("TexObjectCreate", resource_desc(kind, resource, *layout), description, None)


def surface(array):
    return make("SurfObjectCreate", resource_desc(ARRAY, array))


def float_rows(extent, is_normalized, is_odd=True):
    """Three coordinates, a layer, three offsets and a level. Many lie where a rounding decides."""

    def coordinate(size):
        at = pick([between(-size, 2 * size), between(0, 512 * size) / 512, size * draw(), size * (5 * draw() - 2)])
        near = at * (1 + between(-3, 3) * 2.0**-23) / (size if is_normalized else 1)
        return pick(ODD_FLOATS) if is_odd and draw() < 0.03 else near

    sizes = [max(size, 1) for size in (*extent, 1, 1)[:3]]
    return [
        words(*map(coordinate, sizes), between(-1, 4), *(between(-8, 7) for _ in range(3)), draw() * 5 - 1)
        for _ in range(ROWS)
    ]


def directions():
    def component():
        return pick([1.0, -1.0, 0.0]) if draw() < 0.2 else draw() * 6 - 3

    return [words(component(), component(), component(), between(0, 2), 0, 0, 0, draw() * 3) for _ in range(ROWS)]


def integer_rows(width=6):
    def row():
        return between(-1, width), between(-1, 4), between(-1, 3), between(-1, 4), *(between(-1, 1) for _ in range(4))

    return [words(*row()) for _ in range(ROWS)]


class Cases:
    def __init__(self, module):
        self.module = module

    def launch(self, kernel, handle, rows):
        outputs = make("MemAlloc_v2", 16 * len(rows))
        launch(function(self.module, kernel), len(rows) // 32, 32, handle, upload(b"".join(rows)), outputs)
        return outputs

    def check(self, name, kernel, handle, rows):
        exact = f"{kernel}_exact" if f"{kernel}_exact" in INSTRUCTIONS else kernel
        self.report(f"{kernel} {name}", self.results(exact, handle, rows), rows)

    def results(self, kernel, handle, rows):
        return download(self.launch(kernel, handle, rows), 16 * len(rows))

    def short_cuts(self):
        """Prints each lookup that strays from its exact twin by more than the last bits of a blend."""
        # The floats are below 64.
        tolerances = {"f32": 2**-16, "f16": 2**-5, "u8": 0, "u16": 0, "s8": 0, "s16": 0, "u32": 0}
        kernels = [("tex_x", "2d", 1), ("tex_x", "2d", 4), ("tex_xy", "2d", 2), ("tex_xy", "2d", 1), ("tex_2d", "2d", 2)]
        kernels += [("tex_2d", "2d", 4), ("tex_a2d", "a2d", 4), ("tex_1d", "1d", 4)]
        modes = [(CLAMP, CLAMP), (WRAP, WRAP), (WRAP, CLAMP), (CLAMP, WRAP), (BORDER, WRAP), (CLAMP, MIRROR)]
        compared = 0
        for (format, tolerance), (kernel, shape, channels) in itertools.product(tolerances.items(), kernels):
            array = new_array(format, channels, *SHAPES[shape])
            for mode, linear, flags in itertools.product(modes, (0, 1), (0, NORMALIZED, NORMALIZED | AS_INTEGER)):
                handle = texture(array, modes=(*mode, CLAMP), linear=linear, flags=flags)
                rows = float_rows(SHAPES[shape][0], flags & NORMALIZED)
                found, exact = (self.results(each, handle, rows) for each in (kernel, f"{kernel}_exact"))
                pairs = zip(memoryview(found).cast("f"), memoryview(exact).cast("f"))
                if found != exact and not (linear and all(abs(a - b) <= tolerance for a, b in pairs)):
                    say(kernel, f"{format}x{channels} modes {mode} linear {linear} flags {flags}")
                compared += 1
        say("compared", compared)

    def infinities(self):
        """At the centre of each texel, its neighbours have no weight."""
        array = new_array("f32", 1, (2, 2))
        write_array(array, box_of((2, 2), 4), words(1.5, INFINITY, NAN, -INFINITY))
        rows = [words(x + 0.5, y + 0.5, *[0] * 6) for y in (0, 1) for x in (0, 1)] * 8
        say(*memoryview(self.results("tex_x", texture(array, linear=1), rows)).cast("f")[:16:4])

    def report(self, name, data, rows=None):
        if "--all" not in sys.argv:
            return say(f"{name}:", hashlib.sha256(data).hexdigest()[:16])
        for at in range(0, len(data), 16):
            say(f"{name}:", rows[at // 16].hex(" ", 4) if rows else at, "->", data[at : at + 16].hex(" ", 4))

    def formats(self):
        extent = SHAPES["2d"][0]
        for format, channels in itertools.product([*FORMATS, *NORMALISED_FORMATS], (1, 2, 4)):
            array = new_array(format, channels, extent)
            for flags, linear in (0, 0), (0, 1), (AS_INTEGER, 0), (SRGB, 0), (SRGB, 1):
                if flags == SRGB and format != "u8":
                    continue
                handle = texture(array, modes=(BORDER, CLAMP, CLAMP), linear=linear, flags=flags)
                self.check(
                    f"{format}x{channels} flags {flags} linear {linear}", "tex_2d", handle, float_rows(extent, 0)
                )
        for format, linear, geometry in itertools.product(ODD_BITS, (0, 1), ("2d", "3d")):
            handle = texture(new_array(format, 4, SHAPES[geometry][0], is_odd=True), linear=linear)
            for kernel in ["tex_3d"] if geometry == "3d" else ["tex_2d", "tex_f16x2", "tex_f16"]:
                self.check(f"odd {format} linear {linear}", kernel, handle, float_rows(SHAPES[geometry][0], 0))
        for format in "u8", "s8", "u16", "s16", "u32", "s32":
            handle = texture(new_array(format, 2, extent), linear=1, flags=AS_INTEGER)
            self.check(f"{format} as integers, linear", "tex_2d", handle, float_rows(extent, 0))
        for format, flags in ("f16", 0), ("u8", SRGB), ("s8", 0), ("u16", 0):
            handle = texture(new_array(format, 4, (5, 6, 3)), linear=1, flags=flags | NORMALIZED)
            self.check(format, "tex_3d", handle, float_rows((5, 6, 3), 1))

    def addressing(self):
        for geometry, (extent, flags) in SHAPES.items():
            array = new_array("f32", 1, extent, flags)
            for mode, linear, normalized in itertools.product(range(4), (0, 1), (0, 1)):
                modes = (mode, (mode + 1) % 4, (mode + 2) % 4)
                handle = texture(array, modes=modes, linear=linear, flags=NORMALIZED * normalized)
                rows = directions() if flags & CUBEMAP else float_rows(extent, normalized)
                others = {"2d": ["gather_r"], "3d": ["tex_offset"], "cube": ["gather_cube"]}.get(geometry, [])
                for kernel in [f"tex_{geometry}", *others]:
                    self.check(f"modes {modes} linear {linear} normalized {normalized}", kernel, handle, rows)
        for extent in (8192,), (8193,), (40001,), (100003,), (3, 20001), (9001, 3), (3, 3, 3001), (9001, 2, 3):
            handle = texture(new_array("u8", 1, extent), modes=(WRAP,) * 3, linear=1, flags=NORMALIZED)
            self.check(extent, f"tex_{len(extent)}d", handle, float_rows(extent, 1))
        for format, flags in ("u8", SRGB), ("s16", AS_INTEGER), ("f16", 0):
            handle = texture(new_array(format, 4, *SHAPES["a2d"]), modes=(BORDER,) * 3, flags=flags)
            self.check(format, "gather_a", handle, float_rows(SHAPES["a2d"][0], 0))

    def memory(self):
        for format, channels, flags in itertools.product(FORMATS, (1, 2, 4), (0, AS_INTEGER)):
            size = texel_bytes(format, channels) * 5
            handle = texture(upload(texels(format, size)), LINEAR, (FORMATS[format], channels, [size]), flags=flags)
            for kernel in ["fetch", "fetch_x", "fetch_xy"] if "32" in format else ["fetch"]:
                self.check(f"{format}x{channels} flags {flags}", kernel, handle, integer_rows())
        pitched = texture(upload(texels("f32", 96 * 5)), PITCHED, (32, 2, [7, 5, 96]), linear=1)
        self.check("pitched", "tex_2d", pitched, float_rows((7, 5), 0))
        handles = {name: texture(new_array("u32", 2, *shape)) for name, shape in SHAPES.items()}
        handles.update(pitched=pitched, linear=handle, null=0)
        for name in "2d", "3d", "a1d", "a2d":
            self.check(name, f"fetch_{name}", handles[name], integer_rows())
        for name in "1d", "2d", "pitched", "null":
            self.check(name, "fetch", handles[name], integer_rows())
        self.check("linear", "tex_1d", handles["linear"], float_rows((5,), 0))
        for name in [*SHAPES, "pitched", "linear"]:
            self.check(name, "txq", handles[name], integer_rows()[:32])

    def mipmaps(self):
        shapes = {"1d": (21, 0, 0), "2d": (21, 10, 0), "3d": (9, 12, 5), "a1d": (21, 0, 3), "a2d": (9, 10, 2)}
        for geometry, extent in {**shapes, "cube": (10, 10, 6)}.items():
            mipmap = new_mipmap("f32", extent, SHAPES[geometry][1], 4)
            for linear, blends, lod in itertools.product((0, 1), (0, 1), [(0, 0, 9), (0.6, 0.2, 2.6)]):
                handle = texture(mipmap, MIPMAPPED, linear=linear, mip_linear=blends, lod=lod, flags=NORMALIZED)
                rows = directions() if geometry == "cube" else float_rows(extent, 1)
                for kernel in f"level_{geometry}", f"tex_{geometry}":
                    self.check(f"linear {linear} blends {blends} lod {lod}", kernel, handle, rows)
            self.check(geometry, "txq_level", handle, integer_rows())
        for format in "u8", "f16":
            mipmap = new_mipmap(format, shapes["2d"], 0, 3)
            handle = texture(mipmap, MIPMAPPED, linear=1, mip_linear=1, lod=(-0.4, 0, 9))
            self.check(
                f"{format} without the flag for normalised coordinates", "level_2d", handle, float_rows((9, 9), 1)
            )
            self.check(format, "fetch_2d", handle, integer_rows())
        for mode in range(4):
            handle = texture(mipmap, MIPMAPPED, modes=(mode,) * 3, flags=NORMALIZED)
            self.check(f"mode {mode}", "fetch_level", handle, integer_rows())
        self.check(
            "layers", "fetch_level_a2d", texture(new_mipmap("u32", (9, 4, 2), LAYERED, 3), MIPMAPPED), integer_rows()
        )
        self.check("no mipmap", "fetch_level", texture(new_array("u32", 1, (5, 3))), integer_rows())

    def gradients(self):
        """Each level holds its number and a slope, so the results are the level of detail and a filtered value."""
        shapes = {"1d": (100, 0, 0), "2d": (100, 64, 0), "3d": (32, 16, 20), "a1d": (64, 0, 2), "a2d": (40, 64, 2)}
        for geometry, extent in {**shapes, "cube": (64, 64, 6)}.items():
            flags = SHAPES[geometry][1]
            mipmap = make("MipmappedArrayCreate", array_desc(extent, FORMATS["f32"], 2, flags), 5)
            for level in range(5):
                shrunk = [size and max(size >> level, 1) for size in extent]
                box = box_of(shrunk[:2] + [extent[2]] if flags else shrunk, 8)
                row = b"".join(words(float(level), ((x + 0.5) / shrunk[0]) ** 2) for x in range(shrunk[0]))
                write_array(make("MipmappedArrayGetLevel", mipmap, level), box, row * box[1] * box[2])
            for bias, anisotropy in (0, 0), (0.5, 1), (0, 4):
                sampling = {"linear": 1, "mip_linear": 1, "lod": (bias, 0, 9), "anisotropy": anisotropy}
                rows = []
                for scale in [0, 1e30, *(2 ** (draw() * 4 - 5) for _ in range(30))]:
                    point = (draw() * 2 - 1 if geometry == "cube" else draw() for _ in range(3))
                    scale = min(scale, 0.5) if geometry == "cube" or anisotropy > 1 else scale
                    rows.append(words(*point, *((draw() * 2 - 1) * scale for _ in range(5))))
                found = self.results(f"grad_{geometry}", texture(mipmap, MIPMAPPED, **sampling), rows)
                pairs = (f"{level:.3f} {value:.3f}" for level, value, _, _ in struct.iter_unpack("4f", found))
                say(f"{geometry} bias {bias} anisotropy {anisotropy}:", *pairs)

    def graphics(self):
        """Forms for images that CUDA cannot make, used on those that it can."""
        for name in "2d", "a2d":
            handle = texture(new_array("u32", 2, *SHAPES[name]))
            self.check(name, "fetch_sample" if name == "2d" else "fetch_layer_sample", handle, integer_rows())
        self.check("2d", "fetch_grad", texture(new_array("u32", 2, (7, 5))), integer_rows())
        for kernel in "tex_depth", "gather_depth":
            self.check("2d", kernel, texture(new_array("f32", 2, (7, 5))), float_rows((7, 5), 0))

    def surfaces(self):
        for geometry, (extent, flags) in SHAPES.items():
            handle = surface(new_array("u16", 4, extent, flags | SURFACE))
            kernel = "load_a2d" if flags & CUBEMAP else f"load_{geometry}"
            self.check(geometry, kernel, handle, integer_rows(110 if geometry == "1d" else 14))
            self.check(geometry, "suq", handle, integer_rows()[:32])

        def change(kernel, format, channels, shape, rows):
            array = new_array(format, channels, shape[0], shape[1] | SURFACE)
            self.launch(kernel, surface(array), rows)
            self.report(
                f"{kernel} {format}x{channels}", read_array(array, box_of(shape[0], texel_bytes(format, channels)))
            )

        places = list(itertools.product(range(-1, 7), range(-1, 7), range(-1, 4)))
        rows = [words(*place, 0) + texels("u8", 16) for place in places]
        change("store_2d", "u8", 4, SHAPES["2d"], rows[::5])
        change("store_3d", "f32", 2, SHAPES["3d"], rows)
        change("store_a2d", "u8", 1, SHAPES["a2d"], rows)
        change("reduce_add", "u32", 1, SHAPES["2d"], rows)
        change("reduce_max", "s32", 2, SHAPES["2d"], rows)
        for format in "u32", "s32":
            change("reduce_min", format, 1, SHAPES["2d"], rows)
        for format, channels in itertools.product([*FORMATS, *NORMALISED_FORMATS], (1, 4)):
            values = [pick([between(-300, 300), between(-70000, 70000), draw() * 2.4 - 1.2]) for _ in range(4 * ROWS)]
            values[::4] = ODD_FLOATS + values[: ROWS - len(ODD_FLOATS)]
            rows = [words(x, 0, 0, 0, *values[4 * x : 4 * x + 4]) for x in range(ROWS)]
            change("store_formatted", format, channels, ((ROWS,), 0), rows)

    def references(self):
        reference = make("ModuleGetTexRef", self.module, b"texture")
        self.check("unbound", "ref_fetch", 0, integer_rows())
        memory, skipped = upload(texels("u8", 2048)), ctypes.c_size_t()
        cu("TexRefSetFormat", reference, FORMATS["s16"], 2)
        cu("TexRefSetFlags", reference, AS_INTEGER)
        # Each launch sees the binding of its own time, though nothing waits between them.
        launched = []
        for offset in 0, 512, 520:
            cu("TexRefSetAddress_v2", ctypes.byref(skipped), reference, memory + offset, 16)
            launched.append((f"at {offset}, skipping {skipped.value}", self.launch("ref_fetch", 0, integer_rows())))
        for name, outputs in launched:
            self.report(name, download(outputs, 16 * ROWS))
        cu("TexRefSetFlags", reference, 0)
        cu("TexRefSetAddress2D_v3", reference, struct.pack("2Q2I", 7, 5, FORMATS["u8"], 4), memory, 64)
        # With no blend, the short cut is exact too.
        self.report("ref_2d pitched", self.results("ref_2d", 0, float_rows((7, 5), 0)))
        cu("TexRefSetArray", reference, new_array("f32", 2, (7, 5)), 1)
        self.check("array", "ref_2d", 0, float_rows((7, 5), 0))
        cu("TexRefSetFilterMode", reference, 1)
        cu("TexRefSetFlags", reference, NORMALIZED)
        self.check("normalised", "ref_2d", 0, float_rows((7, 5), 1))
        cu("TexRefSetAddressMode", reference, 1, BORDER)
        cu("TexRefSetBorderColor", reference, BORDER_COLOUR)
        for kernel in "ref_2d", "ref_handle", "ref_kind":
            self.check("border", kernel, 0, float_rows((7, 5), 1))
        cu(
            "SurfRefSetArray",
            make("ModuleGetSurfRef", self.module, b"surface"),
            new_array("u32", 1, (7, 5), SURFACE),
            0,
        )
        self.check("surface", "ref_load", 0, integer_rows())

    def turnover(self):
        """More textures than a block of descriptors holds, each destroyed while its kernel may be running."""
        memory, rows = upload(texels("f32", 8 * 512)), upload(bytes(32))
        outputs, kernel = make("MemAlloc_v2", 16 * 1200), function(self.module, "fetch")
        for index in range(1200):
            handle = texture(memory + index % 7 * 512, LINEAR, (FORMATS["f32"], 4, [16]))
            launch(kernel, 1, 1, handle, rows, outputs + 16 * index)
            cu("TexObjectDestroy", handle)
        self.report("turnover", download(outputs, 16 * 1200))

    def fault(self, x):
        self.launch("load_trap", surface(new_array("u32", 1, (7, 5), SURFACE)), [words(x, *[0] * 7)] * 32)
        say("synchronize", status("CtxSynchronize"))

    def outside(self):
        self.fault(28)

    def misaligned(self):
        self.fault(2)


if __name__ == "__main__":
    main(PTX, lambda module, scene, *_: getattr(Cases(module), scene)())
