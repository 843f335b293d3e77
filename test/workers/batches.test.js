import { test } from "uvu";
import * as assert from "uvu/assert";
import { BATCH_WEIGHT, cutIntoBatches } from "../../dist/pipeline/workers/batches.js";
import { cpuQuota } from "../../dist/pipeline/workers/capacity.js";
import { batchesOf, jobsFor } from "../../dist/pipeline/plan.js";
import { scratchTree } from "../support/scratch.js";

const kernelsOf = (shares) => Object.entries(shares).map(([name, share]) => ({ name, weight: share * BATCH_WEIGHT }));
const names = (kernels) => kernels.map(({ name }) => name).join("");

test("small kernels share a batch, and a large one is alone", () => {
  assert.equal(cutIntoBatches(kernelsOf({ a: 0.5, B: 3, c: 0.5, d: 0.25, E: 1 })).map(names), ["B", "E", "ac", "d"]);
});

test("a kernel that grows moves only the cuts near it", () => {
  const cut = (first) =>
    cutIntoBatches(
      Array.from({ length: 2000 }, (_, at) => ({ name: `k${at}`, weight: (at ? 0.02 : first) * BATCH_WEIGHT })),
    ).map(names);
  const before = cut(0.02);
  assert.ok(before.length > 40);
  for (const share of [0.05, 0.3, 0.7]) assert.ok(cut(share).filter((batch) => !before.includes(batch)).length <= 5);
});

test("heavier classes go first, and a class goes module by module, each heaviest first", () => {
  const module = (key, shares) => ({
    unit: { key },
    manifest: { kernels: kernelsOf(shares) },
    entries: [{ targetEntries: [{ target: {}, coverage: new Map() }] }],
  });
  const modules = [module("1", { a: 0.6, b: 2, c: 1.1 }), module("2", { d: 1.9, e: 3, f: 9 })];
  const order = jobsFor(batchesOf(modules), false).map(({ kernels }) => names(kernels));
  assert.is(order.join(""), "fbecad");
});

test("the tightest CPU quota counts, under either version of control groups", () => {
  const unified = {
    "proc/self/cgroup": "0::/a/b\n",
    "sys/fs/cgroup/a/b/cpu.max": "max 100000\n",
    "sys/fs/cgroup/a/cpu.max": "250000 100000\n",
    "sys/fs/cgroup/cpu.max": "800000 100000\n",
  };
  const legacy = (quota) => ({
    "proc/self/cgroup": "4:memory:/x\n2:cpu,cpuacct:/docker/unseen\n",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": `${quota}\n`,
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
  });
  const quotas = [unified, legacy(300000), legacy(-1), {}].map((files) => cpuQuota(scratchTree(files)));
  assert.equal(quotas, [2.5, 3, Infinity, Infinity]);
});

test.run();
