// What a wave reads of a word that it has read before and that another wave has since changed from 0 to 7.
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { assemble, attempt, launch, waveSize } from "./support.js";

const test = suite("simulator: caches and the order of waves");
const [STALE, FRESH] = [0, 7];

const GFX9 = { word: "dword", pair: "dwordx2", wait: "s_waitcnt vmcnt(0) lgkmcnt(0)", block: "s2" };
const DIALECTS = {
  gfx906: { ...GFX9, coherent: "glc" },
  gfx942: { ...GFX9, coherent: "sc1" },
  gfx1030: { ...GFX9, coherent: "glc dlc" },
  gfx1100: { ...GFX9, word: "b32", pair: "b64", coherent: "glc" },
  gfx1201: { word: "b32", pair: "b64", wait: "s_wait_idle", block: "ttmp9", coherent: "scope:SCOPE_DEV" },
};

/** The reader is wave 0 of block 0. Flags at bytes 256 and 512 keep the two in step, and the result goes to 768. */
function exchange(target, { before = "", bits = "", scalar = false }) {
  const { word, pair, wait, block, coherent } = DIALECTS[target];
  const store = (offset) => `global_store_${word} v1, v3, s[4:5] offset:${offset}; ${wait};`;
  const awaitFlag = (offset) => `1: global_load_${word} v2, v1, s[4:5] offset:${offset} ${coherent}; ${wait};
    v_readfirstlane_b32 s6, v2; s_cmp_eq_u32 s6, 0; s_cbranch_scc1 1b;`;
  const read = (extra) =>
    scalar
      ? `s_load_${word} s6, s[4:5], 0 ${extra}; ${wait}; v_mov_b32 v4, s6;`
      : `global_load_${word} v4, v1, s[4:5] ${extra}; ${wait};`;
  return `s_load_${pair} s[4:5], s[0:1], 0; v_mov_b32 v1, 0; v_mov_b32 v3, 7; v_readfirstlane_b32 s6, v0; ${wait};
    s_or_b32 s6, s6, ${block}; s_cbranch_scc1 2f;
    ${read("")} ${store(256)} ${awaitFlag(512)} ${before}; ${read(bits)} v_mov_b32 v3, v4; ${store(768)} s_endpgm;
    2: ${awaitFlag(256)} ${store(0)} ${store(512)}`;
}

/** [what the reader does, what it reads from another block, and from another wave of its own block] */
const CASES = {
  gfx906: [
    [{}, STALE, FRESH],
    [{ bits: "glc" }, FRESH, FRESH],
    [{ before: "buffer_wbinvl1_vol" }, FRESH, FRESH],
    [{ scalar: true, before: "buffer_wbinvl1_vol" }, STALE, STALE],
    [{ scalar: true, before: "s_dcache_inv" }, FRESH, FRESH],
  ],
  gfx942: [
    [{}, STALE, FRESH],
    [{ bits: "sc0" }, STALE, FRESH],
    [{ bits: "sc1" }, FRESH, FRESH],
    [{ before: "buffer_inv sc0" }, STALE, FRESH],
    [{ before: "buffer_inv sc1" }, FRESH, FRESH],
    [{ scalar: true, before: "buffer_inv sc0 sc1" }, STALE, STALE],
    [{ scalar: true, bits: "glc" }, FRESH, FRESH],
  ],
  gfx1030: [
    [{}, STALE, STALE],
    [{ bits: "glc" }, STALE, FRESH],
    [{ bits: "glc dlc" }, FRESH, FRESH],
    [{ before: "buffer_gl0_inv" }, STALE, FRESH],
    [{ before: "buffer_gl1_inv" }, STALE, STALE],
    [{ before: "buffer_gl1_inv; buffer_gl0_inv" }, FRESH, FRESH],
  ],
  gfx1100: [
    [{ bits: "dlc" }, STALE, STALE],
    [{ bits: "glc" }, FRESH, FRESH],
    [{ before: "buffer_gl0_inv" }, STALE, FRESH],
    [{ scalar: true, before: "buffer_gl1_inv; buffer_gl0_inv" }, STALE, STALE],
    [{ scalar: true, before: "s_dcache_inv" }, FRESH, FRESH],
  ],
  gfx1201: [
    [{}, STALE, STALE],
    [{ bits: "scope:SCOPE_DEV" }, FRESH, FRESH],
    [{ before: "global_inv" }, STALE, STALE],
    [{ before: "global_inv scope:SCOPE_DEV" }, FRESH, FRESH],
    [{ scalar: true, before: "global_inv scope:SCOPE_SYS" }, STALE, STALE],
  ],
};

for (const [target, cases] of Object.entries(CASES)) {
  test(`${target}: a line stays stale until it is bypassed or invalidated`, () => {
    const kernels = Object.fromEntries(cases.map(([reading], index) => [`k${index}`, exchange(target, reading)]));
    const object = assemble(target, kernels);
    const seen = (shape) => launch(object, Object.keys(kernels), { target, ...shape }).map((words) => words[192]);
    const [acrossBlocks, inBlock] = [seen({ grid: 2 }), seen({ block: 2 * waveSize(target) })];
    assert.equal(
      cases.map(([reading], index) => [reading, acrossBlocks[index], inBlock[index]]),
      cases,
    );
  });
}

const START = "s_load_b64 s[4:5], s[0:1]; v_mov_b32 v1, 0; v_mov_b32 v3, 1; s_waitcnt lgkmcnt(0);";

test("a wave sees its own stores and atomics in a line that it holds", () => {
  const read = (into) => `global_load_b32 ${into}, v1, s[4:5]; s_waitcnt vmcnt(0);`;
  const own = `${START} ${read("v4")} global_store_b32 v1, v3, s[4:5]; ${read("v5")}
    global_atomic_add_u32 v1, v3, s[4:5]; ${read("v6")} global_store_b96 v1, v[4:6], s[4:5] offset:512`;
  assert.equal([...launch(assemble("gfx1100", { own }), "own", { block: 1 }).subarray(128, 131)], [0, 1, 2]);
});

/** Each wave draws a ticket and stores it at its own place. */
const tickets = `${START} v_lshrrev_b32 v4, 3, v0; v_lshl_add_u32 v4, s2, 4, v4; s_mov_b32 exec_lo, 1; s_barrier;
  global_atomic_add_u32 v2, v1, v3, s[4:5] glc; s_waitcnt vmcnt(0); global_store_b32 v4, v2, s[4:5] offset:4`;

test("a seed gives another order of waves and blocks, and the same one each time", () => {
  const object = assemble("gfx1100", { tickets });
  const orderOf = (seed) =>
    launch(object, "tickets", { grid: 3, block: 128, env: { ZLUDA_SIMULATE_SEED: seed } }).subarray(1, 13);
  const orders = ["", "1", "2", "3"].map(orderOf);
  for (const order of orders) assert.equal([...order.toSorted()], [...Array(12).keys()]);
  assert.is(new Set(orders.map(String)).size, orders.length);
  assert.equal(orderOf("2"), orders[2]);
  assert.ok(orders.some((order) => order[11] < order[0]));
});

test("a seed loses no instruction from the count, and hides no deadlock", () => {
  const object = assemble("gfx1100", { long: "s_nop 0; v_mov_b32 v0, 0; ".repeat(200), endless: "1: s_branch 1b" });
  const env = { ZLUDA_SIMULATE_SEED: "5" };
  assert.match(attempt(object, "long", { block: 64, env }).stderr, /long: 802 instructions/);
  assert.match(attempt(object, "endless", { block: 64, env }).stderr, /deadlock/);
});

test("a seed that is no number is refused", () => {
  const { stderr } = attempt(assemble("gfx1100", { tickets }), "tickets", { env: { ZLUDA_SIMULATE_SEED: "one" } });
  assert.match(stderr, /ZLUDA_SIMULATE_SEED is "one"/);
});

test("a count of multiprocessors that no chip could have is refused", () => {
  const object = assemble("gfx1100", { tickets });
  for (const count of ["many", "0", "7", "514"]) {
    const { stderr } = attempt(object, "tickets", { env: { ZLUDA_SIMULATE_MULTIPROCESSORS: count } });
    assert.match(stderr, `ZLUDA_SIMULATE_MULTIPROCESSORS is "${count}"`);
  }
});

test.run();
