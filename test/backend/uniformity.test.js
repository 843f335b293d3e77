// Random arithmetic on a thread's indices. Where the compiler takes a branch on it for uniform, running it must agree.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KernelCompiler } from "../../dist/amdgpu-backend/compile-kernel.js";
import { findTarget } from "../../dist/amdgpu-backend/targets.js";
import { runCases } from "../instructions/harness.js";
import { kernel } from "../instructions/kernels.js";
import { Random } from "../instructions/operands.js";
import { either, repeat } from "../instructions/waiting.js";
import { outline } from "../ptx-frontend/support.js";

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 2000);
const TESTS_IN_A_KERNEL = 50;
const SHUFFLE = "shfl.sync.bfly.b32 %r9, %r9, 1, 31, -1;";
const SPECIALS = ["%tid.x", "%tid.x", "%tid.y", "%ntid.x", "%ctaid.x", "%laneid"];
const CONSTANTS = [0, 1, 3, 4, 5, 16, 31, 32, 33, 48, 63, 64, 96, 128, -1, -31, -32, -33, -64, 2 ** 26, 2 ** 31 - 32];

/** Statements that end by setting %p6. */
function randomTest(random) {
  const register = () => `%r${random.below(2)}`;
  const operand = () => (random.below(3) ? random.pick(CONSTANTS) : register());
  const sign = () => random.pick(["u", "s"]);
  const amount = () => random.pick([1, 4, 5, 5, 6, 24, 27, 31, 32]);
  const comparison = () =>
    `setp.${random.pick(["eq", "lt", "le", "gt", "ge"])}.${sign()}32 %p6, ${register()}, ${operand()};`;
  const steps = [
    (to) =>
      `${random.pick(["add", "sub", "mul.lo", "mul.hi", "div", "rem", "min", "max"])}.${sign()}32 ${to}, ${register()}, ${operand()};`,
    (to) => `${random.pick(["and", "or", "xor"])}.b32 ${to}, ${register()}, ${operand()};`,
    (to) => `${random.pick(["shl.b32", "shr.u32", "shr.s32"])} ${to}, ${register()}, ${amount()};`,
    (to) => `${random.pick(["not.b32", "neg.s32", "cvt.s32.s8", "cvt.u32.u8", "cvt.s32.s16"])} ${to}, ${register()};`,
    (to) => `mad.lo.s32 ${to}, ${operand()}, ${operand()}, ${register()};`,
    (to) =>
      `mul.wide.${sign()}32 %d0, ${register()}, ${operand()}; shr.${sign()}64 %d0, %d0, ${amount()}; cvt.u32.u64 ${to}, %d0;`,
    (to) => `${comparison()} selp.b32 ${to}, ${operand()}, ${operand()}, %p6;`,
    () => `${comparison()} @%p6 ${steps[random.below(4)](register())}`,
    () => either(comparison(), step(), step()),
    () => repeat(3, step()),
    (
      to,
    ) => `and.b32 %r2, ${register()}, 127; { UP: add.u32 ${to}, ${to}, 32; add.u32 %r2, %r2, ${random.pick([24, 32])};
      setp.lt.u32 %p6, %r2, 160; @%p6 bra UP; }`,
  ];
  const step = () => random.pick(steps)(register());
  const start = `mov.u32 %r0, %tid.x; mov.u32 %r1, ${random.pick(SPECIALS)};`;
  return start + Array.from({ length: random.below(5) }, step).join("\n") + comparison();
}

function isTakenForUniform(statements, build) {
  const { ptx } = kernel("branch", { outputs: ["b32"], body: either(statements, SHUFFLE, SHUFFLE) });
  // A kernel is taken to have one row only if it reads no other index.
  const text = build === "one-row" ? ptx.replace(/%tid\.[yz]/g, "0") : ptx;
  if (build === "one-row" && statements.includes("%tid.y")) return false;
  const program = new KernelCompiler(outline(text).kernels[0]).transform(findTarget("gfx1100"));
  return !(program[build] ?? program.kernel).schedule;
}

/** Each output is 1 where a warp disagreed. */
function disagreements(tests, block) {
  const vote = (statements, slot) =>
    `${statements} vote.sync.uni.pred %p6, %p6, -1; selp.u32 %r9, 0, 1, %p6; st.global.b32 [%out+${8 * slot}], %r9;`;
  const outputs = tests.map((label) => ({ type: "b32", label }));
  const made = kernel("votes", { block, blocks: 3, outputs, body: tests.map(vote).join("\n") });
  return { ...made, expected: Buffer.alloc(8 * made.threads * tests.length) };
}

for (const [build, block] of [
  ["aligned", [160, 2, 1]],
  ["general", [40, 4, 1]],
  ["one-row", [100, 1, 1]],
  ["one-row", [24, 5, 1]],
]) {
  test(`what the ${build} build takes for uniform is so in blocks of ${block.join(" by ")}`, () => {
    const random = new Random(`${build} ${process.env.FUZZ_SEED ?? ""}`);
    const all = Array.from({ length: ROUNDS }, () => randomTest(random));
    const uniform = all.filter((statements) => isTakenForUniform(statements, build));
    assert.ok(uniform.length > ROUNDS / 20, `only ${uniform.length} are uniform`);
    const cases = [];
    while (uniform.length > 0) cases.push(disagreements(uniform.splice(0, TESTS_IN_A_KERNEL), block));
    assert.equal(cases.flatMap(runCases("", cases)), []);
  });
}

test.run();
