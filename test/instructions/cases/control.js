import { forms, kernel } from "../kernels.js";

const LOAD = "ld.global.v2.b32 {%r0, %r1}, [%in];";
const unary = (name, body) =>
  `.func (.param .b32 r) ${name}(.param .b32 a) { .reg .b32 x; .reg .pred p; ld.param.b32 x, [a]; ${body} st.param.b32 [r], x; ret; }`;
const call = (callee, register, tail = "") =>
  `{ .param .b32 sent, got; st.param.b32 [sent], ${register}; call (got), ${callee}, (sent)${tail}; ld.param.b32 ${register}, [got]; }`;
/** Too long to be inlined. */
const PADDING = "mad.lo.u32 x, x, x, 1; ".repeat(450);
const CALLEES = [unary("twice", "add.u32 x, x, x;"), unary("flip", "not.b32 x, x;"), unary("long", PADDING)].join("\n");

function program(name, body, declarations = "", options = {}) {
  const inputs = [(random) => random.bits(64)];
  return kernel(name, {
    declarations,
    inputs,
    outputs: ["b64"],
    body: `${LOAD}\n${body}\nst.global.v2.b32 [%out], {%r0, %r1};`,
    ...options,
  });
}

export default [
  program(
    "direct calls, one of them guarded",
    `${call("long", "%r0")} setp.lt.s32 %p0, %r1, 0; @%p0 bra OVER; ${call("twice", "%r1")} OVER:`,
    CALLEES,
  ),
  program(
    "register and vector parameters",
    "setp.lt.s32 %p0, %r1, 0; @%p0 call (%r0, %r1), both, (%r1, 12345);",
    ".func (.reg .b32 sum, .reg .b32 mix) both(.reg .b32 a, .reg .b32 b) { add.u32 sum, a, b; xor.b32 a, a, sum; mov.b32 mix, a; }",
  ),
  program(
    "structures of odd sizes, and a parameter's address",
    `{ .param .align 1 .b8 a[7]; .param .align 8 .b8 r[40];
       st.param.b8 [a], %r0; st.param.b8 [a+5], %r1; st.param.b8 [a+6], %t; call (r), spread, (a);
       ld.param.b32 %r0, [r+36]; ld.param.b32 %r1, [r]; }`,
    `.func (.param .align 8 .b8 r[40]) spread(.param .align 1 .b8 a[7]) { .reg .b32 x, y; .reg .b64 at, step;
       ld.param.u8 x, [a]; and.b32 y, x, 1; cvt.u64.u32 step, y; mov.u64 at, a; add.u64 at, at, step; ld.local.s8 y, [at+5];
       ${PADDING} st.param.b32 [r], x; st.param.b32 [r+36], y; ret; }`,
  ),
  program(
    "indirect calls by prototype, list and table",
    `rem.u32 %r2, %r1, 3; mov.u64 %d0, table; mad.wide.u32 %d0, %r2, 8, %d0; ld.global.u64 %d0, [%d0];
     shape: .callprototype (.param .b32 _) _ (.param .b32 _); list: .calltargets twice, flip, long;
     ${call("%d0", "%r0", ", shape")} ${call("%d0", "%r1", ", list")} ${call("%d0", "%r0", ", table")}`,
    `${CALLEES} .global .u64 table[] = {twice, flip, long};`,
  ),
  program(
    "mutual recursion with a stack frame",
    `and.b32 %r0, %r0, 7; ${call("even", "%r0")}`,
    `.func (.param .b32 r) odd(.param .b32 a);
     ${unary(
       "even",
       `.local .b32 kept[4]; .reg .b64 at; .reg .b32 y; setp.eq.u32 p, x, 0; @p bra OUT;
        and.b32 y, x, 3; mov.u64 at, kept; mad.wide.u32 at, y, 4, at; st.local.b32 [at], x; sub.u32 x, x, 1; ${call("odd", "x")}
        ld.local.b32 y, [at]; mad.lo.u32 x, x, 10, y; OUT:`,
     )}
     ${unary("odd", `${call("even", "x")} add.u32 x, x, 1;`)}`,
  ),
  program(
    "exit two calls deep",
    `st.global.b32 [%out], 5; ${call("outer", "%r0")}`,
    `${unary("inner", `setp.lt.s32 p, x, 0; @p exit; ${PADDING}`)} ${unary("outer", `${call("inner", "x")} add.u32 x, x, 1;`)}`,
  ),
  program(
    "special registers and shared memory in a callee",
    call("look", "%r0"),
    `.extern .shared .align 4 .b8 pool[];
     ${unary(
       "look",
       `.reg .b32 y, z; mov.u32 y, %tid.y; mov.u32 z, %tid.x; mad.lo.u32 y, y, 16, z; mov.u32 z, pool;
        mad.lo.u32 y, y, 4, z; ${PADDING} st.shared.b32 [y], x; bar.sync 0; ld.shared.b32 y, [pool+200]; add.u32 x, x, y;
        mov.u32 y, %dynamic_smem_size; mov.u32 z, %nctaid.x; mad.lo.u32 x, y, z, x; mov.u32 y, %ntid.y; add.u32 x, x, y;
        mov.u32 y, %ctaid.x; add.u32 x, x, y;`,
     )}`,
    { block: [16, 4, 1], blocks: 3, shared: 256 },
  ),
  program(
    "a loop with two entries and a jump table",
    `and.b32 %r2, %r1, 7; setp.lt.s32 %p0, %r1, 0; @%p0 bra MIDDLE;
     TOP: and.b32 %r3, %r0, 3; ways: .branchtargets A, MIDDLE, B, A; brx.idx %r3, ways;
     A: mad.lo.u32 %r0, %r0, 5, 3; B: shr.u32 %r0, %r0, 1;
     MIDDLE: add.u32 %r0, %r0, %r2; sub.s32 %r2, %r2, 1; setp.ge.s32 %p0, %r2, 0; @%p0 bra TOP;`,
  ),
  program(
    "a register read in a loop before its only write",
    `mov.b32 %r2, 0; LOOP: setp.ne.u32 %p0, %r2, 0; @%p0 add.u32 %r1, %r1, %r9; mad.lo.u32 %r9, %r0, %r2, 7;
     add.u32 %r2, %r2, 1; and.b32 %r3, %r0, 3; setp.le.u32 %p1, %r2, %r3; @%p1 bra LOOP; mov.b32 %r0, %r9;`,
  ),
  program(
    "stack allocation in a loop",
    `mov.b32 %r2, 3; LOOP: stacksave.u64 %d0; and.b32 %r3, %r1, 12; add.u32 %r4, %r3, 4; cvt.u64.u32 %d1, %r4; alloca.u64 %d2, %d1, 4;
     cvt.u64.u32 %d1, %r3; add.u64 %d2, %d2, %d1; cvta.local.u64 %d3, %d2; st.b32 [%d3], %r0; ld.volatile.b32 %r4, [%d3];
     mad.lo.u32 %r0, %r4, 3, %r2; stackrestore.u64 %d0; sub.u32 %r2, %r2, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra LOOP;`,
  ),
  program("a trap that no thread reaches", "setp.eq.u32 %p0, %t, 999; @%p0 trap;"),
  forms("constant expressions", [
    ...[
      "-7 / 2",
      "-7 % 5",
      "7 - 2 - 1",
      "1 + 2 << 3",
      "-1 >> 60",
      "(.u64)-1 >> 60",
      "~0 >> 1",
      "-1 < 1U",
      "!5 || 2 && 3",
      "0 ? 1 : 2 ? 3 : 4",
      "017 ^ 0b11 | WARP_SZ & 0x30",
      "1.5 > 1.25",
    ].map((expression) => `mov.b64 =b64, ${expression}`),
    ...["1.0 / 3.0", "-0d3FF8000000000000", "1e-45", ".5", "3."].map((expression) => `mov.f32 =b32, ${expression}`),
    "mov.f64 =b64, 0.1 + 0.2",
  ]),
  forms("moves", [
    "mov.b64 {=b16, =b16, _, =b16}, $b64",
    "mov.b64 =b64, {$b16, $b16, $b16, $b16}",
    ".reg .b8 c<4>; mov.b32 {c0, c1, c2, c3}, $b32; mov.b32 =b32, {c3, c0, c2, c1}; mov.b16 =b16, {c2, c0}",
    ".reg .b128 q; mov.b128 q, {$b64, $b64}; mov.b128 {=b64, =b64}, q",
    ".reg .v2 .b32 v; mov.v2.b32 v, {$b32, $b32}; mov.v2.b32 v, {v.y, v.x}; mov.b64 =b64, v",
    "selp.b64 =b64, $b64, -3, $pred",
    "mov.pred =pred, 1",
    "mov.u16 =b16, %tid.x",
    ...["laneid", "lanemask_lt", "lanemask_ge", "ntid.x", "nctaid.y", "cluster_nctarank"].map(
      (name) => `mov.u32 =b32, %${name}`,
    ),
  ]),
];
