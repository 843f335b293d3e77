// Neighbouring warps, which on GFX9 share a wave, on different paths and in odd numbers. None waits for another but at a
// barrier that all reach together.
import { expand, kernel } from "../kernels.js";

/** Mixes a register into the thread's result. */
const note = (register) => `mad.lo.u32 %r0, %r0, 31, ${register};`;
const noteIf = (predicate) => `selp.b32 %r5, 3, 5, ${predicate}; ${note("%r5")}`;
const noteEach = (...templates) =>
  expand(...templates)
    .map((line) => `${line}; ${note("%r5")}`)
    .join("\n");

const COLLECTIVES = `
  and.b32 %r2, %r0, 3; setp.eq.u32 %p1, %r2, 0; shr.u32 %r3, %r0, 9;
  ${noteEach(
    "shfl.sync.bfly.b32 %r5, %r0, <1|4|7|8|15|16|21>, 31, -1",
    "shfl.sync.<up.b32 %r5, %r0, 3, 0|down.b32 %r5, %r0, 17, 31>, -1",
    "shfl.sync.idx.b32 %r5, %r0, <0|31|%r3>, <31|0x181f>, -1",
    "vote.sync.ballot.b32 %r5, %p1, -1",
    "match.any.sync.b32 %r5, %r2, -1",
    "match.all.sync.b32 %r5, <%r2|%r1>, -1",
    "redux.sync.<add|min>.u32 %r5, %r0, -1",
    "elect.sync %r5|%p2, -1",
  )}
  ${noteIf("%p2")}
  setp.eq.u32 %p1, %r1, 1; vote.sync.any.pred %p2, %p1, -1; ${noteIf("%p2")} vote.sync.uni.pred %p2, %p1, -1; ${noteIf("%p2")}`;

/** Each warp has a group of its own. */
const IN_A_GROUP = `
  mad.lo.u32 %r4, %r1, 0x9e3779b9, 0x5a3c8f11; mov.u32 %r2, %lanemask_eq; and.b32 %r2, %r2, %r4;
  setp.eq.u32 %p1, %r2, 0; @%p1 not.b32 %r4, %r4; and.b32 %r2, %r0, 1; setp.eq.u32 %p1, %r2, 0;
  ${noteEach(
    "redux.sync.add.u32 %r5, %r0, %r4",
    "vote.sync.ballot.b32 %r5, %p1, %r4",
    "match.<any|all>.sync.b32 %r5, %r2, %r4",
    "elect.sync %r5|%p2, %r4",
  )}`;

const TILES = ".shared .align 128 .b8 tiles[2560];";
const PRODUCT = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32";
const SUMS = "{%f0, %f1, %f2, %f3}";
const FRAGMENT = "{%r10, %r11, %r12, %r13}";

/** The halves are 0, 2, -2 and -0, so every sum is exact. */
const matrices = (products) => `
  mov.u32 %r6, tiles; mad.lo.u32 %r7, %t, 16, %r6; mad.lo.u32 %r6, %r1, 512, %r6;
  ${[0, 1, 2, 3].map((i) => `shl.b32 %r1${i}, %r0, ${2 * i}; and.b32 %r1${i}, %r1${i}, 0xc000c000; mov.b32 %f${i}, 0;`).join(" ")}
  bar.warp.sync -1; stmatrix.sync.aligned.m8n8.x4.shared.b16 [%r7], ${FRAGMENT}; bar.warp.sync -1;
  xor.b32 %r7, %r7, 80; ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%r14, %r15}, [%r7];
  movmatrix.sync.aligned.m8n8.trans.b16 %r13, %r13;
  ${`${PRODUCT} ${SUMS}, ${FRAGMENT}, {%r14, %r15}, ${SUMS};\n`.repeat(products)}
  ${noteEach("cvt.rzi.s32.f32 %r5, %f<0|1|2|3>")}
  wmma.load.a.sync.aligned.row.m16n16k16.shared.s8 {%r10, %r11}, [%r6];
  wmma.load.b.sync.aligned.row.m16n16k16.shared.s8 {%r12, %r13}, [%r6+256];
  wmma.mma.sync.aligned.row.row.m16n16k16.s32.s8.s8.s32 {%r16, %r17, %r18, %r19, %r20, %r21, %r22, %r23},
    {%r10, %r11}, {%r12, %r13}, {%r0, %r0, %r0, %r0, %r0, %r0, %r0, %r0};
  ${expand("%r<16|19|20|23>").map(note).join(" ")}`;

/** `body` finds the thread's running result in %r0 and its warp in %r1. */
function paired(name, body, options) {
  return kernel(name, {
    block: [96, 1, 1],
    inputs: [(random) => random.bits(32)],
    outputs: ["b32"],
    body: `ld.global.b32 %r0, [%in]; shr.u32 %r1, %t, 5; ${body}\nDONE: st.global.b32 [%out], %r0;`,
    ...options,
  });
}

const IS_ODD = "and.b32 %r8, %r1, 1; setp.ne.u32 %p0, %r8, 0;";
const inArms = (even, odd) => `${IS_ODD} @%p0 bra ODD; ${even} bra JOIN; ODD: not.b32 %r0, %r0; ${odd} JOIN:`;
/** Warps 0 to 4 go round 1, 4, 2, 5 and 3 times. */
const inLoop = (body) =>
  `mul.lo.u32 %r8, %r1, 3; rem.u32 %r8, %r8, 5; AGAIN: ${body} setp.ne.u32 %p0, %r8, 0; sub.u32 %r8, %r8, 1; @%p0 bra AGAIN;`;

const VOTES = `and.b32 %r2, %r0, 7; setp.ne.u32 %p1, %r2, 0; bar.red.popc.u32 %r5, 0, %p1; ${note("%r5")}
  setp.ne.u32 %p1, %r1, 1; bar.red.and.pred %p2, 0, %p1; ${noteIf("%p2")} bar.red.or.pred %p2, 0, !%p1; ${noteIf("%p2")}`;

export default [
  ...Object.entries({ collectives: COLLECTIVES, groups: IN_A_GROUP, matrices: matrices(1) }).flatMap(([name, body]) => [
    paired(`${name} side by side`, `${TILES} ${body}`),
    paired(`${name} in the arms of a branch`, `${TILES} ${inArms(body, body)}`),
    paired(`${name} in loops of different lengths`, `${TILES} ${inLoop(body)}`, { block: [160, 1, 1] }),
  ]),
  paired("a long run of products in one arm", `${TILES} ${inArms(noteEach("mov.u32 %r5, %laneid"), matrices(17))}`),
  paired(
    "a function called from both arms",
    inArms("call (%r0), mix, (%r0, %r1);", "call (%r0), mix, (%r0, 7); call (%r0), mix, (%r0, %r1);"),
    {
      declarations: `.func (.reg .b32 result) mix(.reg .b32 value, .reg .b32 warp) {
        .reg .b32 %r<6>; .reg .pred %p<3>; mov.b32 %r0, value; mov.b32 %r1, warp; ${COLLECTIVES} mov.b32 result, %r0; ret; }`,
    },
  ),
  paired(
    "lanes in a block of 5x7x3",
    noteEach("mov.u32 %r5, %<laneid|lanemask_eq|lanemask_lt|lanemask_ge>", "activemask.b32 %r5"),
    {
      block: [5, 7, 3],
    },
  ),
  paired("votes of a block of three warps", `${inArms(COLLECTIVES, IN_A_GROUP)} ${VOTES}`),
  paired("votes of a block whose last warp is short", VOTES, { block: [77, 1, 1] }),
  paired(
    "a barrier after the lower and the upper warp of two pairs have left",
    `.shared .b32 board[160]; and.b32 %r2, %r1, 3; setp.eq.u32 %p0, %r2, 0; setp.eq.or.u32 %p0, %r2, 3, %p0; @%p0 bra DONE;
     mov.u32 %r6, board; mad.lo.u32 %r7, %t, 4, %r6; st.shared.b32 [%r7], %r0; bar.sync 0;
     sub.u32 %r7, 127, %t; mad.lo.u32 %r7, %r7, 4, %r6; ld.shared.b32 %r5, [%r7]; ${note("%r5")} ${VOTES}`,
    { block: [160, 1, 1] },
  ),
  paired(
    "one atomic for each warp",
    `.shared .b32 counts[3]; mov.u32 %r6, counts; mad.lo.u32 %r6, %r1, 4, %r6; st.shared.b32 [%r6], %r1; bar.warp.sync -1;
     ${inLoop(`and.b32 %r2, %r0, 4; setp.ne.u32 %p1, %r2, 0; vote.sync.ballot.b32 %r4, %p1, -1; @!%p1 bra NEXT;
       elect.sync %r2|%p2, %r4; popc.b32 %r3, %r4; @%p2 atom.shared.add.u32 %r3, [%r6], %r3;
       shfl.sync.idx.b32 %r3, %r3, %r2, 31, %r4; mov.u32 %r5, %lanemask_lt; and.b32 %r5, %r5, %r4; popc.b32 %r5, %r5;
       add.u32 %r5, %r5, %r3; ${note("%r5")} NEXT: ${note("%t")} bar.warp.sync -1;`)}`,
  ),
];
