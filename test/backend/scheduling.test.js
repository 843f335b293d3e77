// Which kernels are scheduled. test/instructions/cases/scheduling.js has what they then compute.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KernelCompiler } from "../../dist/amdgpu-backend/compile-kernel.js";
import { lowerBatch } from "../../dist/amdgpu-backend/lower-batch.js";
import { findTarget } from "../../dist/amdgpu-backend/targets.js";
import { runCases } from "../instructions/harness.js";
import { either, inFunction, LOCKS, REGISTERS, repeat, until, waitingKernel } from "../instructions/waiting.js";
import { HEADER, outline } from "../ptx-frontend/support.js";

const moduleOf = (body, functions = "") =>
  outline(`${HEADER} .shared .align 16 .b32 words[16]; ${functions}
    .entry k(.param .u32 n) { ${REGISTERS} mov.u32 %t, %tid.x; ld.param.u32 %r1, [n]; ${body} }`);
function schedulesOf(body, target, functions) {
  const { kernel, aligned } = new KernelCompiler(moduleOf(body, functions).kernels[0]).transform(findTarget(target));
  const of = ({ schedule }) => schedule ?? { causes: [] };
  return { general: of(kernel), aligned: aligned && of(aligned) };
}

/** For a block whose width is a multiple of 32. */
function scheduleOf(body, target, functions) {
  const { general, aligned = general } = schedulesOf(body, target, functions);
  return aligned;
}

const ODD_LANE = "and.b32 %r20, %t, 1; setp.eq.u32 %p6, %r20, 1;";
const FIRST_WARP = "setp.lt.u32 %p6, %t, 32;";
const FIRST_THREAD = "setp.eq.u32 %p6, %t, 0;";
const BY_ARGUMENT = "setp.eq.u32 %p6, %r1, 0;";
const shuffle = (mask = -1) => `shfl.sync.bfly.b32 %r0, %r0, 1, 31, ${mask};`;
const BALLOT = "vote.sync.ballot.b32 %r2, %p0, -1;";
const OWN_MASK = "and.b32 %r20, %t, 24; shl.b32 %r2, 255, %r20;";
const ROW = "mov.u32 %r3, %tid.y;";
const SHUFFLE = "shfl.b32.bfly.sync";
const STORE = "st.volatile.shared.b32 [words+4], %t;";
const AWAIT = until("ld.volatile.shared.b32 %r2, [words]; setp.ne.u32 %p7, %r2, 0;");
const retry = (expected) => `ld.shared.b32 %r2, [words];
  ${until(`${expected} add.u32 %r4, %r3, %t; atom.shared.cas.b32 %r2, [words], %r3, %r4; setp.eq.u32 %p7, %r2, %r3;`)} ${STORE}`;
const chosenAround = (test, change) => `mov.b32 %r2, 0; ${test} @%p6 bra JOIN;
  mov.b32 %r2, 1; ${ODD_LANE} @%p6 bra JOIN; ${change} ${STORE}
  JOIN: ${either("setp.eq.u32 %p6, %r2, 1;", shuffle(), shuffle())}`;

for (const [name, body, onRdna, onGfx9 = onRdna] of [
  ["a compare-and-swap that is retried", retry("mov.b32 %r3, %r2;"), []],
  ["a compare-and-swap that waits for a bit to clear", retry("and.b32 %r3, %r2, -2;"), ["spin"]],
  ["a compare-and-swap that is retried with a fresh load", retry("ld.volatile.shared.b32 %r3, [words];"), []],
  ["a compare-and-swap that waits for its turn", retry("ld.shared.b32 %r3, [words+8];"), ["spin"]],
  [
    "a barrier while another warp raises a flag",
    either(FIRST_WARP, "bar.sync 0;", `${STORE} exit;`) + AWAIT,
    [],
    ["spin"],
  ],
  [
    "a lock for the least thread",
    until("atom.shared.min.u32 %r2, [words], %t; setp.eq.u32 %p7, %r2, %t;") + STORE,
    ["spin"],
  ],
  ["a lock", LOCKS.swap(""), ["spin"]],
  ["a spin of the whole block", AWAIT + STORE, []],
  ["a grid's barrier", `bar.sync 0; ${either(FIRST_THREAD, STORE + AWAIT)} bar.sync 0; ${STORE}`, []],
  ["a flag that is raised before the spin", either(FIRST_THREAD, STORE) + AWAIT + STORE, []],
  ["a flag that is raised after the join", either(ODD_LANE, AWAIT) + STORE, ["spin"]],
  [
    "a look-back by the first warp",
    either(
      FIRST_WARP,
      until(`shl.b32 %r3, %t, 2; ld.volatile.shared.b32 %r2, [%r3]; setp.ne.u32 %p7, %r2, 0;
        vote.sync.all.pred %p7, %p7, -1;`) + STORE,
    ),
    [],
    ["spin"],
  ],
  [
    "a spin of each lane, and then a vote",
    until("shl.b32 %r3, %t, 2; ld.volatile.shared.b32 %r2, [%r3]; setp.ne.u32 %p7, %r2, 0;") + shuffle() + STORE,
    [],
    ["spin"],
  ],
  ["a loop that only copies what it polls", repeat("%t", `ld.volatile.shared.b32 %r0, [words]; ${STORE}`) + STORE, []],
  ["shuffles in both arms", either(ODD_LANE, shuffle(), shuffle()), [SHUFFLE]],
  ["shuffles in both arms of a uniform branch", either(BY_ARGUMENT, shuffle(), shuffle()), []],
  ["shuffles in an arm for each warp", either(FIRST_WARP, shuffle(), shuffle()), []],
  ["shuffles after an early return", `${ODD_LANE} @%p6 ret; ${repeat(3, shuffle())} ${shuffle()}`, []],
  [
    "a shuffle of the lanes that voted for it",
    `${ODD_LANE} vote.sync.ballot.b32 %r2, %p6, -1; ${repeat(2, either("", shuffle("%r2")))}`,
    [],
  ],
  [
    "the same under the opposite comparison",
    `setp.lt.u32 %p0, %t, 5; ${BALLOT} ${repeat(2, either("setp.ge.u32 %p6, %t, 5;", "", shuffle("%r2")))}`,
    [],
  ],
  [
    "the same under another comparison",
    `setp.lt.u32 %p0, %t, 5; ${BALLOT} ${repeat(2, either("setp.le.u32 %p6, %t, 5;", "", shuffle("%r2")))}`,
    [SHUFFLE],
  ],
  ["a vote for each shuffle", repeat(2, `${ODD_LANE} ${BALLOT} ${either("", shuffle("%r2"))}`), []],
  ["a vote's members out of step", `${BALLOT} ${either(ODD_LANE, shuffle("%r2"))} ${shuffle("%r2")}`, [SHUFFLE]],
  [
    "a mask that is worked out twice",
    either(ODD_LANE, OWN_MASK + shuffle("%r2")) + OWN_MASK + shuffle("%r2"),
    [SHUFFLE],
  ],
  [
    "a shuffle of lanes that were active before they parted",
    `activemask.b32 %r2; ${either(ODD_LANE, shuffle("%r2"))} ${shuffle("%r2")}`,
    [SHUFFLE],
  ],
  ["a shuffle of the active lanes", either(ODD_LANE, `activemask.b32 %r2; ${shuffle("%r2")}`) + shuffle(), []],
  [
    "a register that diverges only later",
    `mov.b32 %r2, %r1; ${either("setp.eq.u32 %p6, %r2, 0;", shuffle(), shuffle())} mov.b32 %r2, %t; ${shuffle()}`,
    [],
  ],
  [
    "a constant that a divergent branch chooses",
    either(ODD_LANE, "mov.b32 %r2, 0;", "mov.b32 %r2, 1;") + either("setp.eq.u32 %p6, %r2, 0;", shuffle(), shuffle()),
    [SHUFFLE],
  ],
  ["a constant that a uniform branch chooses, around a divergent one", chosenAround(BY_ARGUMENT, ""), []],
  ["the same, if one arm of that changes it", chosenAround(BY_ARGUMENT, "mov.b32 %r2, 2;"), [SHUFFLE]],
  ["the same, if both diverge", chosenAround(FIRST_THREAD, ""), [SHUFFLE]],
  ["lanes that reach barriers out of step", either(ODD_LANE, "barrier.sync 0;") + "barrier.sync 0;", ["barrier"]],
  ["barriers in a uniform loop", repeat("%r1", either(FIRST_WARP, STORE) + "bar.sync 0;"), []],
  ["a barrier in an arm for each warp", either(FIRST_WARP, "bar.sync 0;", "bar.sync 0;"), [], ["barrier"]],
]) {
  test(`${name}: scheduled for [${onRdna}] on RDNA, and [${onGfx9}] on GFX9`, () => {
    const causes = ["gfx1100", "gfx942"].map((target) => scheduleOf(body, target).causes);
    assert.equal(causes, [onRdna, onGfx9]);
  });
}

const GLOBAL_WARP = `mov.u32 %r20, %ctaid.x; mov.u32 %r21, %ntid.x; mad.lo.u32 %r20, %r20, %r21, %t;
  shr.u32 %r20, %r20, 5; setp.eq.u32 %p6, %r20, 0;`;

for (const [name, condition] of [
  ["the row", `${ROW} setp.eq.u32 %p6, %r3, 0;`],
  ["the start of each row", ROW + FIRST_WARP],
  ["the global index over 32", GLOBAL_WARP],
]) {
  test(`a branch on ${name} parts a warp unless the block's width is a multiple of 32`, () => {
    const { general, aligned } = schedulesOf(either(condition, shuffle()) + shuffle(), "gfx1100");
    assert.equal([general.causes, aligned.causes], [[SHUFFLE], []]);
  });
}

test("a long kernel that reads no row leaves blocks of several odd rows to its general build", () => {
  const build = (length, variant) => {
    const [kernel] = moduleOf(either(FIRST_WARP, shuffle().repeat(length)) + shuffle()).kernels;
    return new KernelCompiler(kernel, variant).transform(findTarget("gfx1100"));
  };
  const [short, usual, general] = [build(1, ""), build(300, ""), build(300, ".general")];
  assert.equal([short.assumesOneRow, short.kernel.schedule.causes], [false, [SHUFFLE]]);
  assert.equal([usual.assumesOneRow, usual.kernel.schedule, usual.aligned], [true, undefined, undefined]);
  assert.equal([general.assumesOneRow, general.kernel.schedule.causes], [false, [SHUFFLE]]);
});

test("lanes are in step again after a collective of the whole warp that they can only reach together", () => {
  const outOfStep = either(ODD_LANE, shuffle()) + shuffle() + either(ODD_LANE, "", shuffle());
  const tail = shuffle().repeat(50);
  const stops = (body) => scheduleOf(body, "gfx1100").stops;
  assert.is(stops(`${outOfStep} bar.warp.sync -1; ${tail}`), 4);
  assert.is(stops(`${outOfStep} bar.warp.sync 255; ${tail}`), 54);
  assert.is(stops(either(ODD_LANE, `${outOfStep} bar.warp.sync -1; ${tail}`, `${shuffle()} bar.warp.sync -1;`)), 56);
});

test("only the stretch that needs it is scheduled", () => {
  const work = repeat(9, `${shuffle()} ${STORE}`.repeat(100));
  for (const part of [either(ODD_LANE, shuffle(), shuffle()), `${LOCKS.swap("")} bar.sync 0;`]) {
    const { extent } = scheduleOf(work + part + work, "gfx1100");
    assert.ok(extent > 0 && extent < 20, `${extent} statements`);
  }
});

test("lanes that a lock lets through one by one fall into step again for a loop", () => {
  const countsLanes = repeat(9, "activemask.b32 %r2; popc.b32 %r0, %r2; st.global.b32 [%out], %r0;");
  const made = waitingKernel("in step", `${LOCKS.swap("")} ${countsLanes} ret;`, { threads: 32 });
  const expected = Buffer.from(new BigUint64Array(64).map((_, slot) => (slot % 2 ? 0n : 32n)).buffer);
  const testCase = { ...made, expected };
  assert.equal(runCases("", [testCase])(testCase), []);
});

test("each inlined copy of a loop of products adds its own sums", () => {
  const product =
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%r0, %r3, %r4, %r5}, {%r2, %r2}, {%r2}, {%r0, %r3, %r4, %r5};";
  const { definition, call } = inFunction("sum", `mov.b32 %r2, 0x3c003c00; ${repeat(3, product)}`);
  const body = `${LOCKS.swap("")} bar.sync 0; mov.b32 %r0, 0; ${call} ${call} st.global.b32 [%out], %r0; ret;`;
  const made = waitingKernel("two copies", body, { functions: definition, threads: 32 });
  // Six products of eight ones each make 48.0.
  const expected = Buffer.from(new BigUint64Array(64).map((_, slot) => (slot % 2 ? 0n : 0x42400000n)).buffer);
  const testCase = { ...made, expected };
  assert.equal(runCases("", [testCase])(testCase), []);
});

function refusals(body, functions, target) {
  const [{ failures }] = lowerBatch(moduleOf(body, functions), ["k"], [findTarget(target)]);
  return failures.map(({ diagnostic }) => diagnostic.code);
}

const recursive = (body) => `.func f(.reg .b32 depth) { ${REGISTERS} mov.u32 %t, %tid.x;
  sub.u32 %r2, depth, 1; setp.ne.u32 %p0, %r2, 0; @%p0 call f, (%r2); ${body} }`;

test("waiting inside recursion is refused, unless lockstep serves", () => {
  assert.equal(refusals("call f, (3);", recursive(LOCKS.swap("")), "gfx1100"), ["lanes-must-wait"]);
  assert.equal(refusals("call f, (3);", recursive("atom.shared.add.u32 %r0, [words], 1;"), "gfx1100"), []);
  assert.equal(refusals("call f, (3);", recursive(shuffle()), "gfx1100"), []);
  assert.equal(refusals("call f, (%t);", recursive(shuffle()), "gfx1100"), ["lanes-must-wait"]);
});

test("a tail call that retries a lock is a spin", () => {
  const retries = `.func f() { ${REGISTERS} atom.shared.exch.b32 %r0, [words], 1; setp.ne.u32 %p0, %r0, 0; @%p0 call f; }`;
  assert.equal(scheduleOf("call f; st.volatile.shared.b32 [words], 0;", "gfx1100", retries).causes, ["spin"]);
});

test("two warps that may reach a barrier apart inside recursion get a wave each, if the block leaves room", () => {
  const functions = recursive(either(FIRST_WARP, "bar.sync 0;", "bar.sync 0;"));
  const transform = (target, directive = "") => {
    const [kernel] = outline(`${HEADER} ${functions} .entry k() ${directive} { call f, (3); }`).kernels;
    return new KernelCompiler(kernel).transform(findTarget(target));
  };
  assert.not(transform("gfx1100").hasHalfWaves);
  assert.ok(transform("gfx942").hasHalfWaves);
  assert.throws(
    () => transform("gfx942", ".reqntid 1024"),
    ({ diagnostic }) => diagnostic.code === "warps-must-wait",
  );
});

test("code for GPUs that run in lockstep may do so where no schedule can be made", () => {
  const module = outline(`.version 6.0 .target sm_60 .address_size 64 .shared .b32 words[16];
    ${recursive(LOCKS.swap(""))} .entry k() { call f, (3); }`);
  assert.equal(lowerBatch(module, ["k"], [findTarget("gfx1100")])[0].failures, []);
});

test("a register of any width may hold its value while a thread waits", () => {
  for (const bits of [8, 16, 64, 128]) {
    const held = `ld.shared.b${bits} held, [words+48]; ${AWAIT} st.shared.b${bits} [words+48], held;`;
    const module = moduleOf(`.reg .b${bits} held; ${LOCKS.swap(held)}`);
    assert.equal(lowerBatch(module, ["k"], [findTarget("gfx1100")])[0].failures, []);
  }
});

test("inlining stops at its limit, and the kernel is refused", () => {
  const levels = Array.from({ length: 40 }, (_, level) => `.func f${level + 1}() { call f${level}; call f${level}; }`);
  const functions = `.func f0() { ${REGISTERS} ${shuffle()} } ${levels.join(" ")}`;
  assert.equal(refusals("call f40;", functions, "gfx1100"), ["lanes-must-wait"]);
});

test.run();
