// A crash may depend on the moment, so unlike other failures it is tried again by the next run.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { beforeLlvm } from "../support/llvm-hook.js";
import { filesIn, makeStale, ptxModule, runJson, snapshot } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";

test("only the guilty kernel is tried again, its older object stays meanwhile, and a cure leaves no trace", async () => {
  const app = scratchTree({ "a.ptx": ptxModule(["cursed", "innocent"]).replace("st.global", "st.volatile.global") });
  const compiles = scratchFile("");
  const curse = beforeLlvm(`echo >>'${compiles}'; if grep -q volatile; then kill -SEGV $PPID; fi`);
  const statuses = async (env) => (await runJson([app], { env })).report.kernels.map(({ status }) => status);

  await statuses();
  const clean = snapshot(app);
  makeStale(join(app, ".zluda"));
  assert.equal(await statuses(curse), ["failed", "compiled"]);
  assert.is(filesIn(app, ".hsaco").length, 2);

  writeFileSync(compiles, "");
  assert.equal(await statuses(curse), ["failed", "cached"]);
  assert.is(readFileSync(compiles, "utf8"), "\n");

  assert.equal(await statuses(), ["compiled", "compiled"]);
  assert.equal(snapshot(app), clean);
});

test.run();
