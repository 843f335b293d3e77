// After an update, the batches that did not change come from the module's earlier objects.
import { appendFileSync, chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { beforeLlvm } from "../support/llvm-hook.js";
import { filesIn, ptxModule, runJson, sha256, snapshot } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";

/** Its two kernels are too long to share a batch. */
const BEFORE = ptxModule(["edited", "same"], { length: 5000 }).replace("st.global", "st.volatile.global");
const AFTER = BEFORE.replace("add.u32", "sub.u32");

const compiles = scratchFile("");

/** Gives how many objects were compiled, and what the store then holds of the module. */
async function update(app, text) {
  writeFileSync(join(app, "a.ptx"), text);
  writeFileSync(compiles, "");
  const { report } = await runJson([app], { env: beforeLlvm(`echo >>'${compiles}'`) });
  assert.ok(report.ok);
  return [readFileSync(compiles).length, snapshot(join(app, ".zluda", sha256(text)))];
}

const [, CLEAN] = await update(scratchTree(), AFTER);

async function updateAfter(meddle) {
  const app = scratchTree();
  await update(app, BEFORE);
  meddle(app);
  return update(app, AFTER);
}

test("only the batch that changed is compiled, and the module is stored as by a clean run", async () => {
  assert.equal(await updateAfter(() => undefined), [1, CLEAN]);
});

test("a kernel whose text is the same is compiled again if a variable of its own has moved", async () => {
  const app = scratchTree();
  await update(app, BEFORE);
  const [compiled] = await update(app, BEFORE.replace(".global .u32 step", ".global .u32 added;\n.global .u32 step"));
  assert.is(compiled, 2);
});

test("a damaged object is not taken over", async () => {
  const damage = (app) => filesIn(app, ".hsaco").forEach((path) => appendFileSync(path, "x"));
  assert.equal(await updateAfter(damage), [2, CLEAN]);
});

test("an object that another user could have vouched for is not taken over", async () => {
  const open = (app) => filesIn(app, ".index").forEach((path) => chmodSync(path, 0o666));
  assert.equal(await updateAfter(open), [2, CLEAN]);
});

test("kernels that differ only in name, or that modules repeat, are compiled once, and stored as they would be alone", async () => {
  const [twins, other] = [ptxModule(["a", "b", "c"]), ptxModule(["c", "d"])];
  const [compiled, stored] = await update(scratchTree({ "other.ptx": other }), twins);
  assert.equal([compiled, stored], await update(scratchTree(), twins));
  assert.is(compiled, 1);
});

test.run();
