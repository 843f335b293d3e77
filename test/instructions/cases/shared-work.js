// Work that the compiler does at another place than the PTX: reciprocals that divisions share, pinned sums,
// what is computed again in a loop, and the addresses of rows. Some of it holds only for likely blocks.
import { kernel } from "../kernels.js";

/** As nvcc writes a 64-bit division. `between` stands after the divisor has been cut. */
const bypassed = (opcode, result, dividend, divisor, { type = "u32", between = "" } = {}) => `{
  .reg .pred small; .reg .b32 a, b, low; .reg .b64 both, high;
  or.b64 both, ${dividend}, ${divisor}; and.b64 high, both, -4294967296; setp.eq.s64 small, high, 0;
  @small bra SHORT; ${opcode}.s64 ${result}, ${dividend}, ${divisor}; bra JOIN;
  SHORT: cvt.u32.u64 b, ${divisor}; cvt.u32.u64 a, ${dividend}; ${between}
  ${opcode}.${type} low, a, b; cvt.u64.u32 ${result}, low; JOIN: }`;

const ofAnyLength = (random) => random.bits(64) >> BigInt(random.pick([0, 31, 32, 33, 48, 60, 63]));

/** Three rounds of two divisions, after `start`. */
function divisions(name, start, divisor, options) {
  const body = `ld.global.b64 %d0, [%in]; ld.global.b64 %d1, [%in+8]; mov.b32 %r0, 0; mov.b64 %d5, 0;
    mov.u32 %r1, %ntid.x; cvt.u64.u32 %d6, %r1;
    AGAIN: ${start}
    ${bypassed("div", "%d3", "%d0", divisor, options)} ${bypassed("rem", "%d4", "%d3", divisor, options)}
    mad.lo.u64 %d5, %d5, 31, %d3; mad.lo.u64 %d5, %d5, 31, %d4; shr.u64 %d0, %d0, 13;
    add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 3; @%p0 bra AGAIN;
    st.global.b64 [%out], %d5;`;
  return kernel(`divisions by ${name}`, { body, inputs: [ofAnyLength, ofAnyLength], outputs: ["b64"], blocks: 4 });
}

/** Each power of two, its neighbours and its negation. */
const NEAR_POWERS = Array.from({ length: 32 }, (_, bit) => 1n << BigInt(bit))
  .flatMap((power) => [power - 1n, power, power + 1n, -power])
  .map((each) => BigInt.asUintN(32, each));

/** %r0 is divided by %r1, which is the same throughout a block, into %r2 and %r3. Only some threads have %p0. */
function uniformDivisions(name, lines) {
  const body = `ld.param.u64 %d0, [inputs]; cvta.to.global.u64 %d0, %d0; mov.u32 %r4, %ctaid.x;
    mad.wide.u32 %d0, %r4, 256, %d0; ld.global.b32 %r1, [%d0+8]; ld.global.b32 %r0, [%in];
    and.b32 %r5, %t, 4; setp.eq.u32 %p0, %r5, 0; mov.b32 %r2, 0; mov.b32 %r3, 0;
    ${lines} st.global.b32 [%out], %r2; st.global.b32 [%out+8], %r3;`;
  const inputs = ["b32", (_, thread) => NEAR_POWERS[thread >> 4]];
  const shape = { block: [16, 1, 1], blocks: NEAR_POWERS.length };
  return kernel(`uniform divisors, ${name}`, { body, inputs, outputs: ["b32", "b32"], ...shape });
}

/** Forty sums, which the loop's last block does not touch. */
function sums(type, held, add) {
  const bytes = Number(held.slice(1)) / 8;
  const each = (line) => Array.from({ length: 40 }, (_, index) => line(`s${index}`, index)).join("\n");
  const body = `.reg .${held} v, s<40>; ${each((sum) => `mov.${held} ${sum}, 0;`)} mov.b32 %r0, 0; mov.b64 %d0, %in;
    AGAIN: ${each((sum, index) => `ld.global.${held} v, [%d0+${bytes * index}]; ${add} ${sum}, ${sum}, v;`)}
    and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, %r0; @%p0 bra NEXT; add.u64 %d0, %d0, 8;
    NEXT: add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, 3; @%p1 bra AGAIN;
    ${each((sum, index) => `st.global.${held} [%out+${8 * index}], ${sum};`)}`;
  return kernel(`pinned ${add}`, { body, inputs: Array(43).fill(type), outputs: Array(40).fill(type) });
}

/** More values from before a long loop than there are registers. The lanes part before each use, and leave at different times. */
function invariants() {
  const each = (line) => Array.from({ length: 280 }, (_, index) => line(`k${index}`, index)).join("\n");
  const use = (value, index) => `{ and.b32 %r3, %r2, ${1 << (index % 7)}; setp.eq.u32 %p1, %r3, 0; @%p1 bra JOIN;
    st.volatile.global.b32 [%out+8], %r2; sub.u32 %r2, %r2, ${value};
    JOIN: shf.l.wrap.b32 %r2, %r2, %r2, 5; add.u32 %r2, %r2, ${value}; }`;
  const body = `.reg .b32 k<280>; ld.global.v2.b32 {%r1, %r2}, [%in]; and.b32 %r0, %t, 3; st.global.b32 [%out+8], %t;
    ${each((value, index) => `${index % 2 ? "add.u32" : "xor.b32"} ${value}, %r1, ${7919 * index + 100};`)}
    AGAIN: ${each(use)}
    setp.ne.u32 %p0, %r0, 0; sub.u32 %r0, %r0, 1; @%p0 bra AGAIN; st.global.b32 [%out], %r2;`;
  return kernel("invariants of a long loop", { body, inputs: [(random) => random.bits(64)], outputs: ["b32", "b32"] });
}

/** Each row of a block reads rows of the input, at a column that is `shift` bytes off, from a start as far off the other way. */
function rows(block, shift = 0) {
  const load = (_, index) => `{ .reg .b64 row, start, at; .reg .b32 number, word;
    add.u32 number, y, ${index - 9}; mul.wide.s32 row, number, 16;
    ${index % 2 ? "add.s64 start, table, row; add.s64 at, start, column;" : "add.s64 start, column, row; add.s64 at, table, start;"}
    ld.global.b32 word, [at+${144 + 4 * index}]; mad.lo.u32 %r2, %r2, 31, word; }`;
  const body = `.reg .b64 table, column; .reg .b32 x, y, z, low; mov.u32 x, %tid.x; mov.u32 %r1, %tid.y; mov.u32 z, %tid.z;
    mad.lo.u32 y, z, 5, %r1; and.b32 low, x, 28; cvt.u64.u32 %d0, low; add.s64 column, %d0, ${shift};
    ld.param.u64 table, [inputs]; cvta.to.global.u64 table, table; sub.s64 table, table, ${shift}; mov.u32 %r0, 0; mov.u32 %r2, 0;
    AGAIN: ${Array.from({ length: 20 }, load).join("\n")}
    shfl.sync.bfly.b32 %r3, %r2, 1, 31, -1; sub.u32 %r2, %r3, x;
    add.s64 table, table, 40; add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 3; @%p0 bra AGAIN; st.global.b32 [%out], %r2;`;
  const inputs = Array(8).fill((random) => random.bits(64));
  return kernel(`rows of ${block.join(" by ")}, ${shift} bytes off`, { body, block, inputs, outputs: ["b32"] });
}

/** By its text it holds 240 values at once, and so is built for small blocks. NVIDIA's assembler computes each when it is used. */
function crowded(threads, shared = 0) {
  const each = (line) => Array.from({ length: 240 }, (_, index) => line(`k${index}`, index)).join("\n");
  const reversal = `mov.u32 %r3, %ntid.x; mov.u32 %r4, large; mad.lo.u32 %r5, %t, 64, %r4; st.shared.b32 [%r5+4400], %r2;
    bar.sync 0; sub.u32 %r3, %r3, %t; mad.lo.u32 %r5, %r3, 64, %r4; ld.shared.b32 %r2, [%r5+4336];`;
  const body = `.reg .b32 k<240>; ld.global.v2.b32 {%r1, %r2}, [%in];
    ${each((value, index) => `xor.b32 ${value}, %r1, ${7919 * index + 100};`)}
    ${each((value) => `mad.lo.u32 %r2, %r2, 31, ${value};`)} ${shared ? reversal : ""} st.global.b32 [%out], %r2;`;
  const declarations = shared ? ".extern .shared .align 4 .b8 large[];" : "";
  const options = {
    body,
    declarations,
    shared,
    block: [threads, 1, 1],
    inputs: [(random) => random.bits(64)],
    outputs: ["b32"],
  };
  return kernel(`many values in ${threads} threads, with ${shared} shared bytes`, options);
}

export default [
  ...[256, 288, 1024].flatMap((threads) => [crowded(threads), crowded(threads, 70_000)]),
  ...[
    [32, 4, 1],
    [64, 2, 2],
    [20, 1, 1],
    [16, 4, 1],
    [48, 2, 1],
    [8, 1, 4],
  ].map((block) => rows(block)),
  ...[-16, 2 ** 32 - 16, 2 ** 33].map((shift) => rows([32, 2, 1], shift)),
  invariants(),
  divisions("one value", "", "%d1"),
  divisions("one value, signed", "", "%d1", { type: "s32" }),
  divisions("a uniform value", "", "%d6"),
  divisions("a value of each round", "shr.u64 %d2, %d1, %r0;", "%d2"),
  divisions("a value that changes after it is cut", "", "%d1", { between: "add.u64 %d1, %d1, 1;" }),
  divisions("a value that some rounds set", "setp.ne.u32 %p1, %r0, 1; @%p1 shr.u64 %d2, %d1, %r0;", "%d2"),
  uniformDivisions("unsigned", "div.u32 %r2, %r0, %r1; rem.u32 %r3, %r0, %r1;"),
  uniformDivisions("signed", "div.s32 %r2, %r0, %r1; rem.s32 %r3, %r0, %r1;"),
  uniformDivisions("with and without a sign", "div.s32 %r2, %r0, %r1; div.u32 %r3, %r0, %r1;"),
  uniformDivisions("under a guard", "@%p0 div.u32 %r2, %r0, %r1; rem.u32 %r3, %r0, %r1;"),
  uniformDivisions("in a branch", "@%p0 bra AFTER; div.u32 %r2, %r0, %r1; AFTER: rem.u32 %r3, %r0, %r1;"),
  uniformDivisions("changed between", "div.u32 %r2, %r0, %r1; shr.u32 %r1, %r1, 1; div.u32 %r3, %r0, %r1;"),
  uniformDivisions(
    "before a loop and in it",
    `div.u32 %r2, %r0, %r1;
    AGAIN: rem.u32 %r6, %r0, %r1; add.u32 %r3, %r3, %r6; shr.u32 %r0, %r0, 9; setp.ne.u32 %p1, %r0, 0; @%p1 bra AGAIN;`,
  ),
  sums("f32", "b32", "add.f32"),
  sums("f32", "b32", "add.ftz.f32"),
  sums("f16x2", "b32", "add.f16x2"),
  sums("f64", "b64", "add.f64"),
];
