// Real file systems that are full or read-only, mounted where only this test's processes see them.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { assertNothingHalfWritten, filesIn, ptxFiles, run, snapshot } from "../support/precompiler.js";
import { until, workersOf } from "../support/processes.js";
import { scratchTree } from "../support/scratch.js";
import { findLibLlvm } from "../support/tools.js";
import { shell } from "./support.js";

const [app, reference] = [scratchTree(ptxFiles(16)), scratchTree()];
shell(["zluda_precompile", app, "-t", "gfx1100", "--out", reference]);

function withOwnMounts(script, env) {
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  return shell(["unshare", "--mount", ...asRoot, "sh", "-ec", `exec 2>&1; ${script}`], { env: { APP: app, ...env } });
}

test("a disk that fills up stops the run with its cause; given room, the next run completes the store", () => {
  const [DISK, FULL, DONE] = [scratchTree(), scratchTree(), scratchTree()];
  const output = withOwnMounts(
    `mount -t tmpfs -o size=200k,mode=755 none "$DISK"
     zluda_precompile "$APP" -t gfx1100 --out "$DISK" || echo "status $?"
     cp -R "$DISK/." "$FULL"
     mount -o remount,size=10m "$DISK"
     zluda_precompile "$APP" -t gfx1100 --out "$DISK"
     cp -R "$DISK/." "$DONE"`,
    { DISK, FULL, DONE },
  );
  assert.match(output, /no space left on device.*\nstatus 2\n[^]*\([1-9]\d* compiled, [1-9]\d* cached\)/);
  assertNothingHalfWritten(FULL, reference);
  assert.equal(snapshot(DONE), snapshot(reference));
});

test("on a read-only file system even root's code goes to the cache", () => {
  const libLlvm = findLibLlvm();
  const cache = scratchTree();
  const script = `mount --bind "$APP" "$APP"; mount -o remount,bind,ro "$APP"; zluda_precompile "$APP" --hook -t gfx1100`;
  assert.match(withOwnMounts(script, { XDG_CACHE_HOME: cache, ZLUDA_LLVM: libLlvm }), "using the cache");
  const stored = Object.entries(snapshot(join(cache, "zluda_precompile/store")));
  assert.equal(Object.fromEntries(stored.filter(([name]) => !name.includes("/owner-"))), snapshot(reference));
});

test("killing the precompiler or its workers again and again ends in the clean store", async () => {
  const out = scratchTree();
  for (let round = 0; ; round++) {
    const before = filesIn(out, ".index").length;
    let result;
    const running = run([app, "--out", out], { env: { TMPDIR: scratchTree() } });
    void running.then((ended) => (result = ended));
    await until(() => result || filesIn(out, ".index").length > before);
    for (const worker of workersOf(running.child.pid)) spawnSync("sh", ["-c", `kill -KILL ${worker}`]);
    await setTimeout((round * 37) % 300);
    running.child.kill("SIGKILL");
    await running;
    assertNothingHalfWritten(out, reference);
    if (result.status === 0) break;
  }
  assert.equal(snapshot(out), snapshot(reference));
});

test.run();
