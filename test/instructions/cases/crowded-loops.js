// Random very long loops that take more values from before them than is good for the registers, so that the compiler computes
// some of those again. Now and then a source changes later, and then it must not. CASE_PROGRAMS asks for more.
import { kernel } from "../kernels.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 6);
const VALUES = 220;

/** %r0 to %r3 differ between lanes, %r4 does not, and %r5 gathers the result. */
function program(name) {
  const random = new Random(name);
  const made = ["%r0", "%r1", "%r2", "%t"];
  const any = () => random.pick(made);
  const source = () => random.pick([made.at(-1), made.at(-1), any(), made[random.below(4)]]);
  const test = (word) => `and.b32 %r9, ${word}, ${1 << random.below(6)}; setp.eq.u32 %p0, %r9, 0;`;
  const skip = (body) => `{ ${test(random.pick(["%r5", "%r3", "%r4"]))} @%p0 bra JOIN; ${body} JOIN: }`;

  const cheap = [
    (to) => `add.s32 ${to}, ${made.at(-1)}, %r4;`,
    (to) => `${random.pick(["add.s32", "sub.s32", "xor.b32", "min.s32", "max.u32"])} ${to}, ${source()}, ${any()};`,
    (to) => `${random.pick(["add.u32", "or.b32", "mul.lo.s32"])} ${to}, ${source()}, ${1 + random.below(999)};`,
    (to) => `${random.pick(["shl.b32", "shr.s32"])} ${to}, ${source()}, ${random.below(3)};`,
    (to) => `mad.lo.u32 ${to}, ${source()}, %r4, ${any()};`,
    (to) => `{ .reg .b64 wide, sum; cvt.s64.s32 wide, ${source()}; add.s64 sum, wide, %d0; cvt.u32.u64 ${to}, sum; }`,
  ];
  const unfit = [
    (to) => `add.u32 ${to}, ${source()}, %r3;`,
    (to) => `add.u32 ${to}, ${source()}, %r8;`,
    (to) => `brev.b32 ${to}, ${source()};`,
    (to) => `mov.b32 ${to}, 7; ${test(any())} @%p0 add.u32 ${to}, ${source()}, 1;`,
    (to) => `mov.b32 ${to}, ${any()}; ${skip(`xor.b32 ${to}, ${to}, ${source()};`)}`,
  ];
  function define() {
    const to = `k${made.length}`;
    const text = random.pick(random.below(8) ? cheap : unfit)(to);
    made.push(to);
    return text;
  }
  const definitions = (count) => Array.from({ length: count }, define).join("\n");

  const use = (value) => `shf.l.wrap.b32 %r5, %r5, %r5, 5; add.u32 %r5, %r5, ${value}; xor.b32 %r5, %r5, ${any()};`;
  const repeat = (count, body) => `{ .reg .b32 left; .reg .pred more; mov.b32 left, ${count}; AGAIN: ${body}
    setp.ne.u32 more, left, 0; sub.u32 left, left, 1; @more bra AGAIN; OUT: }`;
  const uses = [
    (value) => skip(`st.volatile.global.b32 [%out+8], %r5; ${use(value)}`),
    (value) => `{ ${test(value)} @%p0 bra ELSE; ${use(any())} bra JOIN; ELSE: ${use(any())} JOIN: }`,
    (value) => `${test("%r5")} @%p0 sub.u32 %r5, %r5, ${value};`,
    (value) => `add.u32 %r3, %r3, ${value}; add.u32 %r8, %r8, 3;`,
  ];
  const step = (value) => use(value) + (random.below(30) ? random.pick(uses)(value) : repeat(1, use(any())));
  const leave = () => "and.b32 %r9, %r5, 7; setp.eq.u32 %p0, %r9, 0; @%p0 bra OUT;";
  const body = () => made.map((value) => step(value) + (random.below(100) ? "" : leave())).join("\n");
  const loop = () => random.pick([String, skip])(repeat(random.pick(["2", "%r6"]), body()));
  const after = () => Array.from({ length: 20 }, () => step(any())).join("\n");
  const shapes = [
    () => definitions(VALUES) + loop(),
    () => definitions(VALUES) + loop() + after() + loop(),
    () => definitions(VALUES / 2) + repeat("%r6", definitions(VALUES / 2) + loop() + after()),
    () => definitions(VALUES / 2) + repeat(1, `ld.global.b32 k0, [%out+8]; ${carried()} ${loop()} ${body()}`),
  ];
  // Each is written once, but in every round of the outer loop.
  const carried = () => made.push("k0") && definitions(VALUES / 2);
  const text = `.reg .b32 k<${VALUES + 8}>; ld.global.v2.b32 {%r0, %r1}, [%in]; ld.global.v2.b32 {%r2, %r3}, [%in+8];
    mov.u32 %r7, %ntid.x; mul.lo.u32 %r4, %r7, ${1 + 2 * random.below(999)}; cvt.u64.u32 %d0, %r7; mov.u32 %r8, %r7;
    and.b32 %r6, %t, 1; mov.b32 %r5, 0; st.global.b32 [%out+8], %t;
    ${random.pick(shapes)()} ${after()} st.global.b32 [%out], %r5;`;
  const word = (source) => source.bits(64);
  return kernel(name, { body: text, inputs: [word, word], outputs: ["b32", "b32"] });
}

export default Array.from({ length: PROGRAMS }, (_, index) => program(`crowded loop ${index}`));
