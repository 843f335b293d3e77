// What ptxas accepts and no recent nvcc writes.
import { kernel } from "../kernels.js";
import { either, REGISTERS } from "../waiting.js";

const program = (name, body, declarations = "", options = {}) =>
  kernel(name, {
    declarations,
    inputs: [(random) => random.bits(64)],
    outputs: ["b64"],
    body: `ld.global.v2.b32 {%r0, %r1}, [%in];\n${body}\nst.global.v2.b32 [%out], {%r0, %r1};`,
    ...options,
  });

/** Its two warps reach the barrier by different calls, so on GFX9 each needs a wave of its own. */
const meetApart = (block) =>
  program(
    `a barrier inside recursion, in a block of ${block.join(" by ")}`,
    `call (%r0), descend, (3, %t, %r0); mov.u32 %r1, %ntid.y; mov.u32 %r2, %laneid; mad.lo.u32 %r1, %r1, 32, %r2;`,
    `.shared .b32 board[128];
     .func (.reg .b32 sum) descend(.reg .b32 depth, .reg .b32 me, .reg .b32 x) { ${REGISTERS}
       mov.b32 %r0, x; sub.u32 %r2, depth, 1; setp.ne.u32 %p0, %r2, 0; @%p0 call (%r0), descend, (%r2, me, x);
       mov.u32 %r3, board; mad.lo.u32 %r4, me, 4, %r3; st.shared.b32 [%r4], %r0;
       ${either("setp.lt.u32 %p6, me, 32;", "bar.sync 0;", "bar.sync 0;")}
       add.u32 %r4, me, 37; and.b32 %r4, %r4, 63; mad.lo.u32 %r4, %r4, 4, %r3; ld.shared.b32 %r5, [%r4];
       bar.sync 0; mad.lo.u32 sum, %r0, 31, %r5; }`,
    { block, blocks: 2 },
  );

export default [
  program(
    "registers of the environment and of the profiler",
    "mov.b32 %r2, %envreg3; add.u32 %r0, %r0, %r2; mov.b32 %r2, %envreg31; mov.u32 %r3, %pm4; add.u32 %r1, %r2, %r3;",
  ),
  program(
    "a last parameter with no length",
    `{ .param .b32 n, r; .param .align 4 .b8 rest[8]; st.param.b32 [n], 2; st.param.b32 [rest], %r0; st.param.b32 [rest+4], %r1;
       call (r), total, (n, rest); ld.param.b32 %r0, [r]; }
     { .param .b32 n, r; st.param.b32 [n], 0; call (r), total, (n); ld.param.b32 %r1, [r]; }`,
    `.func (.param .b32 r) total(.param .b32 n, .param .align 4 .b8 rest[]) { .reg .b32 count, x, sum; .reg .b64 at; .reg .pred p;
       ld.param.b32 count, [n]; mov.b32 sum, 5; mov.u64 at, rest;
       NEXT: setp.eq.u32 p, count, 0; @p bra DONE; ld.local.b32 x, [at]; add.u32 sum, sum, x; add.u64 at, at, 4;
       sub.u32 count, count, 1; bra NEXT; DONE: st.param.b32 [r], sum; }`,
  ),
  program(
    "a range of branch targets",
    `rem.u32 %r2, %r1, 3; arms: .branchtargets ARM<3>; brx.idx %r2, arms;
     ARM0: add.u32 %r0, %r0, 1; ARM1: shl.b32 %r0, %r0, 1; ARM2: not.b32 %r0, %r0;`,
  ),
  program(
    "an alignment before the space, and an address in 16 bits",
    "st.shared.b32 [cell], 9; mov.u16 %h0, cell; and.b16 %h0, %h0, 15; cvt.u32.u16 %r1, %h0; ld.shared.b32 %r0, [cell];",
    ".align 16 .shared .b32 cell;",
  ),
  program(
    "a callee asks whether an address is a kernel's parameter",
    "cvta.param.u64 %d0, inputs; call (%r0), is_param, (%d0); call (%r1), is_param, (%in);",
    `.func (.reg .b32 r) is_param(.reg .b64 at) { .reg .pred p; .reg .b32 x; isspacep.param p, at; selp.b32 r, 1, 0, p; }`,
  ),
  program(
    "registers and local variables of the module",
    "mov.b32 carried, %r0; st.local.b32 [kept], %r1; call step; call step; mov.b32 %r0, carried; ld.local.b32 %r1, [kept];",
    `.reg .b32 carried; .local .b32 kept;
     .func step() { .reg .b32 x; ld.local.b32 x, [kept]; mad.lo.u32 carried, carried, 3, x; not.b32 x, x; st.local.b32 [kept], x; }`,
    { version: "2.2", target: "sm_20" },
  ),
  program(
    "a bank of constants",
    "and.b32 %r1, %r1, 4; mov.u32 %r2, table; add.u32 %r2, %r2, %r1; ld.const[0].b32 %r1, [%r2];",
    ".const[0] .b32 table[2] = {11, 22};",
    { version: "1.4", target: "sm_13" },
  ),
  program(
    "short addresses of constants and parameters",
    `and.b32 %r1, %r1, 4; mov.u32 %r2, table; add.u32 %r2, %r2, %r1; sub.u32 %r3, %r2, 64; ld.const.b32 %r0, [%r3+64];
     cvt.u64.u32 %d2, %r2; cvta.const.u64 %d0, %d2; ld.b32 %r4, [%d0+8]; add.u32 %r0, %r0, %r4;
     mov.u32 %r2, inputs; ld.param.u64 %d1, [%r2]; ld.global.b32 %r1, [%d1];`,
    ".const .b32 table[4] = {11, 22, 300, 4000};",
  ),
  program(
    "a parameter with no length, in a callee that waits",
    `{ .param .align 4 .b8 rest[8]; st.param.b32 [rest], %r0; st.param.b32 [rest+4], %r1; call (%r0), exchange, (rest); }`,
    `.func (.reg .b32 r) exchange(.param .align 4 .b8 rest[]) { ${REGISTERS} ld.param.b32 %r0, [rest+4];
       ${either("setp.lt.s32 %p6, %r0, 0;", "shfl.sync.bfly.b32 r, %r0, 1, 31, -1;", "shfl.sync.bfly.b32 r, %r0, 2, 31, -1;")} }`,
  ),
  program(
    "doubles under map_f64_to_f32",
    "cvt.rn.f64.u32 %g0, %r0; mul.rn.f64 %g0, %g0, 0d3ff0000000000001; mov.b64 {%r0, %r1}, %g0;",
    "",
    { version: "1.4", target: "sm_10, map_f64_to_f32" },
  ),
  ...[
    [128, 1, 1],
    [10, 3, 3],
  ].map(meetApart),
];
