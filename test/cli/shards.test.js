import { cpSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, precompile } from "../../dist/cli/index.js";
import { shareOf } from "../../dist/pipeline/plan.js";
import { ptxFiles, ptxModule, snapshot } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";

test("every batch has one shard, and no shard leads another by more than its lightest batch", () => {
  const batches = fc.array(fc.record({ weight: fc.integer({ min: 1, max: 1e6 }) }), { maxLength: 60, size: "max" });
  const property = fc.property(batches, fc.integer({ min: 1, max: 9 }), (all, count) => {
    const shares = Array.from({ length: count }, (_, index) => shareOf(all, { index: index + 1, count }));
    assert.equal([shares.flat().length, new Set(shares.flat()).size], [all.length, all.length]);
    const weights = shares.map((share) => share.map(({ weight }) => weight));
    const loads = weights.map((each) => each.reduce((sum, weight) => sum + weight, 0));
    loads.forEach((load, shard) => assert.ok(load - Math.min(...loads) <= Math.min(...weights[shard])));
  });
  fc.assert(property, { seed: 1 });
});

test("shards' stores, copied together or written to one directory, equal a single run's", async () => {
  const files = {
    ...ptxFiles(4),
    "mixed.ptx": ptxModule(["fine", "odd"], { bad: ["odd"] }),
    "none.ptx": ptxModule([]),
  };
  const [app, stores] = [scratchTree(files), scratchTree()];
  // Another machine may see the files under other names, and so in another order.
  const renamed = scratchTree(Object.fromEntries(Object.values(files).map((text, index) => [`${9 - index}`, text])));
  const targets = ["gfx1100", "gfx1201"];
  const options = (name, index) => ({ targets, jobs: 1, out: join(stores, name), shard: index && { index, count: 2 } });

  const [whole, one] = await Promise.all([precompile([app], options("whole")), precompile([app], options("1", 1))]);
  assert.not.ok((await check([app], options("1"))).kernels.every(({ status }) => status !== "missing"));
  const two = await precompile([renamed], options("2", 2));
  for (const count of ["compiled", "failed"]) assert.is(one.totals[count] + two.totals[count], whole.totals[count]);
  assert.ok(one.totals.compiled > 0 && two.totals.compiled > 0);
  for (const name of ["1", "2"]) cpSync(join(stores, name), join(stores, "copied"), { recursive: true });
  await Promise.all([1, 2].map((index) => precompile([app], options("shared", index))));
  for (const name of ["copied", "shared"]) assert.equal(snapshot(join(stores, name)), snapshot(join(stores, "whole")));
});

test.run();
