"""calls.py SCENE: printf, assert, malloc and free, called from a kernel."""

import ctypes
import struct

from driver import cu, download, function, launch, main, make, say, status, upload

FIFO_SIZE, HEAP_SIZE = 1, 2

PTX = """
.extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 arguments);
.extern .func __assertfail(.param .b64 text, .param .b64 file, .param .b32 line, .param .b64 where, .param .b64 size);
.extern .func (.param .b64 r) malloc(.param .b64 size);
.extern .func (.param .b64 r) __cuda_syscall_aligned_malloc(.param .b64 size, .param .b64 align);
.extern .func free(.param .b64 address);
.visible .entry with_hidden(.param .u64 out, .hidden .param .u64 hidden, .param .u64 given) {
  .reg .b64 a, x, y; ld.param.u64 a, [out]; ld.param.u64 x, [hidden]; ld.param.u64 y, [given]; st.global.v2.u64 [a], {x, y};
}
"""


def entry(name, body):
    """The parameters are in a, b and c, and `slot` is the thread's own eight bytes of c."""
    return f"""
.visible .entry {name}(.param .u64 pa, .param .u64 pb, .param .u64 pc) {{
  .reg .b64 a, b, c, slot, x, y; .reg .b32 me, r, n, round; .reg .pred p;
  ld.param.u64 a, [pa]; ld.param.u64 b, [pb]; ld.param.u64 c, [pc];
  mov.u32 me, %ctaid.x; mov.u32 r, %ntid.x; mov.u32 n, %tid.x; mad.lo.u32 me, me, r, n; mad.wide.u32 slot, me, 8, c;
  {body}
}}"""


PTX += entry("print", "call (r), vprintf, (a, b); st.u32 [slot], r;")
# Each thread prints its number, and a string on its stack that it then changes.
PTX += entry(
    "print_own",
    """.local .align 8 .b8 frame[24]; cvta.local.u64 x, frame; add.u64 y, x, 16;
    st.u32 [x], me; st.u64 [x+8], y; and.b32 r, me, 15; add.u32 r, r, 0x2161; st.u32 [y], r;
    call (r), vprintf, (a, x); st.u32 [y], 0x3f;""",
)
PTX += entry("check", "setp.lt.u32 p, n, 2; @p ret; call __assertfail, (a, b, 42, c, 1);")
PTX += entry("allocate", "call (x), malloc, (a); st.u64 [slot], x;")
PTX += entry("allocate_aligned", "call (x), __cuda_syscall_aligned_malloc, (a, b); st.u64 [slot], x;")
PTX += entry("release", "ld.u64 x, [slot]; call free, (x);")
# Each round replaces the thread's block by one of another size, marked at both ends. A block that another thread has
# written on, or a null one, is counted in a.
PTX += entry(
    "churn",
    """mov.u32 round, 0; mov.u64 b, 0;
    again: mad.lo.u32 n, round, 77, me; mul.lo.u32 n, n, 2654435761; shr.u32 n, n, 24; mul.wide.u32 y, n, 4;
    add.u64 y, y, 4; call (x), malloc, (y); setp.eq.u64 p, x, 0; @p bra bad;
    add.u64 y, y, x; st.u32 [x], me; st.u32 [y+-4], me; call free, (b); mov.u64 b, x;
    ld.volatile.u32 r, [x]; ld.volatile.u32 n, [y+-4]; setp.ne.u32 p, r, me; setp.ne.or.u32 p, n, me, p; @p bra bad;
    add.u32 round, round, 1; setp.lt.u32 p, round, 12; @p bra again;
    call free, (b); ret;
    bad: red.add.u32 [a], 1;""",
)


class Long(int):
    pass


LARGE = Long(2**40 + 5)
FORMATS = [
    ("plain",),
    ("",),
    (None,),
    ("%d %i %u %o %x %X", -1, -2, -3, 8, 255, 255),
    ("%d %s %d", 1, "eight ch", 2),
    ("100%% %d", 1),
    ("100%%",),
    ("%#x %#o %+d % d %05d %-5d|%.4d", 255, 8, 1, 1, 1, 1, 1),
    ("%hd %hu %d", 70000, -1, 7),
    ("%d %ld %lld %llx %lu", 1, LARGE, Long(-1), Long(-1), Long(-1)),
    ("%d %f %lf %e %E %g %G %a %A", 1, 1.5, 2.5, 1.5, 1.5, 1e-9, 1e-9, 1.5, 1.5),
    ("%F %d", 1.5, 7),
    ("%f %f %f %12.3f %.30f", float("inf"), float("-inf"), float("nan"), 3.14159, 0.1),
    ("%c%c %5c %d", 97, 256 + 98, 99, 7),
    ("a%cb", 0),
    ("%p %p %20p", Long(0), Long(0x1234), Long(0x1234)),
    ("[%10s] [%-10s] [%.2s] [%s]", "abc", "abc", "abc", ""),
    ("%s %d", "%d %n " + "long " * 300, 7),
    ("[%s] [%10s] [%.2s] %d", Long(0), Long(0), Long(0), 7),
    ("[%*d] %d", 5, 3, 9),
    ("[%*d] %d", -5, 3, 9),
    ("%y %d", 6, 7),
    ("%5%|%d", 7),
    ("%d %", 1),
    ("%d %l", 1),
    ("%d " * 32 + "end", *range(32)),
]
# On these NVIDIA's driver prints stray memory or crashes.
UNDEFINED_FORMATS = [
    ("%hhd %d", 300, 7),
    ("%zu %d", LARGE, 7),
    ("%jd %d", LARGE, 7),
    ("%td %d", LARGE, 7),
    ("[%-*.*f] %d", 9, 2, 3.14159, 9),
    ("[%.*s] %d", 1, "abc", 9),
    ("%'d %d", 1234567, 7),
    ("%d %s",),
    ("%d " * 34 + "end", *range(34)),
    ("%n %d", Long(8), 7),
    ("%1$s %m %-+-+-+-+-+-+-+-+-+-+-+-+-+-+4d|", 7),
]


def text(string):
    return 0 if string is None else upload(string.encode() + b"\0")


def pack(arguments):
    data = b""
    for each in arguments:
        value = Long(text(each)) if isinstance(each, str) else each
        item = struct.pack("d" if isinstance(value, float) else "q" if isinstance(value, Long) else "i", value)
        data += bytes(-len(data) % len(item)) + item
    return upload(data + bytes(64)) if data else 0


def limit(which):
    return make("CtxGetLimit", which)


def formats(module, cases=FORMATS):
    result = make("MemAlloc_v2", 8)
    for format, *arguments in cases:
        launch(function(module, "print"), 1, 1, text(format), pack(arguments), result)
        cu("CtxSynchronize")
        say(" =>", *struct.unpack("i", download(result, 4)))


def undefined_formats(module):
    formats(module, UNDEFINED_FORMATS)


def threads(module):
    kernel, format = function(module, "print_own"), text("%d %s\n")
    launch(kernel, 1, 32, format, 0, 0)
    say("launched")
    download(format, 1)
    say("copied")
    say("resize", status("CtxSetLimit", FIFO_SIZE, 1 << 20))
    launch(kernel, 1, 1, format, 0, 0)
    cu("DevicePrimaryCtxReset_v2", 0)
    say("reset")


def flood(module):
    """Each record takes 1 KiB. The buffer shrinks once the code is loaded, wraps around, overflows, and recovers."""
    kernel, format = function(module, "print_own"), text("%d %s".ljust(990, ".") + "\n")
    cu("CtxSetLimit", FIFO_SIZE, 0)
    for count in 320, 320, 640, 320:
        launch(kernel, count // 32, 32, format, 0, 0)
        cu("CtxSynchronize")
        say("sent", count, "through", limit(FIFO_SIZE))


def first_use_in_capture(module):
    stream, format, graph = make("StreamCreate", 0), text("%d %s\n"), ctypes.c_uint64()
    cu("StreamBeginCapture_v2", stream, 0)
    launch(function(module, "print_own"), 1, 1, format, 0, 0, stream=stream)
    cu("StreamEndCapture", stream, ctypes.byref(graph))
    cu("GraphLaunch", make("GraphInstantiateWithFlags", graph, 0), stream)
    cu("StreamSynchronize", stream)


def failed_assert(module):
    launch(function(module, "print"), 1, 1, text("before\n"), 0, make("MemAlloc_v2", 8))
    launch(function(module, "check"), 1, 4, text('x < 2 && "50%d"'), text("file.cu"), text("void check(int)"))
    say("synchronize", status("CtxSynchronize"))
    say("then", status("MemAlloc_v2", ctypes.byref(ctypes.c_uint64()), 8))


def heap(module):
    slots = make("MemAlloc_v2", 8 * 256)

    def allocate(count, size, align=0):
        launch(function(module, "allocate_aligned" if align else "allocate"), 1, count, size, align, slots)
        return sorted(filter(None, struct.unpack(f"{count}Q", download(slots, 8 * count))))

    def release(count):
        launch(function(module, "release"), 1, count, 0, 0, slots)

    say("default", limit(HEAP_SIZE))
    function(module, "allocate")
    cu("CtxSetLimit", HEAP_SIZE, 16 << 20)
    for count, size, align in (256, 1, 0), (256, 100, 0), (64, 70000, 0), (1, 12 << 20, 0), (64, 40, 256), (4, 0, 0):
        blocks = allocate(count, size, align)
        apart = all(a + size <= b for a, b in zip(blocks, blocks[1:]))
        say(f"{len(blocks)} of {size}: apart {apart}, aligned {all(each % max(align, 16) == 0 for each in blocks)}")
        release(count)
    for size, align in (17 << 20, 0), (2**63, 0), (2**36, 0), (8, 24):
        say(f"{len(allocate(1, size, align))} of {size} aligned to {align}")
        release(1)
    for _ in range(2):
        say("full:", 8 <= len(allocate(32, 1 << 20)) <= 16)
        release(32)
    faults = upload(bytes(4))
    launch(function(module, "churn"), 8, 64, faults, 0, 0)
    say("faults", *struct.unpack("I", download(faults, 4)))
    say("all free again:", len(allocate(1, 12 << 20)))
    say("resize", status("CtxSetLimit", HEAP_SIZE, 32 << 20), limit(HEAP_SIZE))


def largest_block(module):
    slot = make("MemAlloc_v2", 8)
    launch(function(module, "allocate"), 1, 1, 2**64 - 1, 0, slot)
    say(*struct.unpack("Q", download(slot, 8)))


def foreign_free(module):
    launch(function(module, "release"), 1, 1, 0, 0, upload(struct.pack("Q", make("MemAlloc_v2", 4))))
    say(status("CtxSynchronize"))


def double_free(module):
    slot = make("MemAlloc_v2", 8)
    for kernel in "allocate", "release", "release":
        launch(function(module, kernel), 1, 1, 4, 0, slot)
        say(kernel, status("CtxSynchronize"))


def hidden_parameter(module):
    out = upload(bytes(16))
    launch(function(module, "with_hidden"), 1, 1, out, 5, 6)
    say(*struct.unpack("2Q", download(out, 16)))


if __name__ == "__main__":
    main(PTX, lambda module, scene: globals()[scene](module))
