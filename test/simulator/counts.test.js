// ZLUDA_SIMULATE_COUNTS, and the costs that the benchmark works out from it.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readCosts } from "../../dist/bench/real-kernels/costs.js";
import { scratchFile } from "../support/scratch.js";
import { assemble, launch } from "./support.js";

const load = (register) => `global_load_b32 ${register}, v0, s[2:3]`;

function costsOf(round) {
  const body = `s_load_b64 s[2:3], s[0:1], 0; v_mov_b32 v0, 0; s_mov_b32 s4, 3; s_waitcnt 0
    again: ${round}; s_waitcnt 0; v_rcp_f32 v1, v1; s_sub_u32 s4, s4, 1; s_cmp_lg_u32 s4, 0; s_cbranch_scc1 again`;
  const counts = scratchFile("");
  launch(assemble("gfx1100", { k: body }), "k", { grid: 5, block: 64, env: { ZLUDA_SIMULATE_COUNTS: counts } });
  return readCosts(counts, "gfx1100");
}

test("every wave's instructions are counted and weighted", () => {
  const [{ name, instructions, vectorCycles }] = costsOf(load("v1"));
  assert.equal([name, instructions, vectorCycles], ["k", 10 * (4 + 3 * 6 + 1), 10 * (1 + 3 * 4)]);
});

test("loads that are in flight together are one round trip", () => {
  const waits = ["; ", "; s_waitcnt 0; "].map((between) => costsOf(load("v1") + between + load("v2"))[0].waits);
  assert.equal(waits, [3, 6]);
});

test.run();
