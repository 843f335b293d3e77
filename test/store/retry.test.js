// A crash may depend on the moment, so unlike other failures it is tried again by the next run.
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { filesIn, makeStale, ptxModule, runJson, snapshot } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { findToolchain } from "../support/tools.js";

test("only the guilty kernel is tried again, its older object stays meanwhile, and a cure leaves no trace", async () => {
  const app = scratchTree({ "a.ptx": ptxModule(["innocent", "cursed"]) });
  const links = scratchFile("");
  const lld = scratchFile(`#!/bin/sh
    echo >>'${links}'
    if grep -qs cursed -- "$@"; then kill -KILL $$; fi
    exec '${findToolchain().lld}' "$@"`);
  chmodSync(lld, 0o755);
  const statuses = async (env) => (await runJson([app], { env })).report.kernels.map(({ status }) => status);

  await statuses();
  const clean = snapshot(app);
  makeStale(join(app, ".zluda"));
  assert.equal(await statuses({ ZLUDA_LLD: lld }), ["compiled", "failed"]);
  assert.is(filesIn(app, ".hsaco").length, 2);

  writeFileSync(links, "");
  assert.equal(await statuses({ ZLUDA_LLD: lld }), ["cached", "failed"]);
  assert.is(readFileSync(links, "utf8"), "\n");

  assert.equal(await statuses(), ["compiled", "compiled"]);
  assert.equal(snapshot(app), clean);
});

test.run();
