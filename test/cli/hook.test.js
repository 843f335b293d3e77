import { chmodSync, existsSync, statSync } from "node:fs";
import { getPriority } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import {
  filesIn,
  machineWith,
  OBEYING_PERMISSIONS,
  ptxFiles,
  ptxModule,
  run,
  runJson,
} from "../support/precompiler.js";
import { until, workersOf } from "../support/processes.js";
import { scratchTree } from "../support/scratch.js";
import { beforeLlvm } from "../support/llvm-hook.js";
import { findLibLlvm } from "../support/tools.js";

const env = machineWith(100300, 120001);

test("with no AMD GPU it does nothing, and says so", async () => {
  const app = scratchTree(ptxFiles(1));
  const { status, stdout } = await run([app, "--hook"]);
  assert.equal([status, existsSync(join(app, ".zluda"))], [0, false]);
  assert.match(stdout, "no AMD GPU");
});

test("it compiles for every GPU at the lowest priority", async () => {
  const app = scratchTree(ptxFiles(1));
  const running = run([app, "--hook", "--json"], { env });
  let worker;
  await until(() => (worker = workersOf(running.child.pid)[0]));
  assert.is(getPriority(worker), 19);
  const { targets, totals } = JSON.parse((await running).stdout);
  assert.equal([targets, totals.compiled], [["gfx1030", "gfx1201"], 2]);
});

test("nothing makes it fail an installation", async () => {
  const app = scratchTree({ "bad.ptx": ".version 8.0\n.target sm_86\n}", ...ptxFiles(1) });
  const cases = [
    [[join(app, "bad.ptx")], "error[", env],
    [[join(app, "absent")], "no such file", env],
    [[app, "--frobnicate"], "unknown option", env],
    [[app], "ZLUDA_LLVM", { ...env, ZLUDA_LLVM: join(app, "absent") }],
    [[app], "not supported", machineWith(80003)],
  ];
  for (const [args, cause, env] of cases) {
    const { status, stderr } = await run(["--hook", ...args], { env });
    assert.is(status, 0);
    assert.match(stderr, cause);
  }
});

test("it stops when its time is up, even if the compiler does not, and resumes", async () => {
  const app = scratchTree(ptxFiles(2));
  const stuck = beforeLlvm("while kill -0 $PPID; do sleep 0.05; done");
  const first = await runJson([app, "--hook", "--time-budget", "1.5"], { env: { ...env, ...stuck } });
  assert.equal([first.status, first.report.finished, first.report.totals.failed], [0, false, 0]);
  assert.match(first.stderr, "The time budget ran out");
  const second = await runJson([app, "--hook", "--time-budget", "600"], { env });
  assert.equal([second.report.finished, second.report.totals.compiled], [true, 4]);
});

test("a read-only folder's code goes to the user's cache, unless its own store is complete", async () => {
  const [app, cache] = [scratchTree(ptxFiles(1)), scratchTree()];
  const libLlvm = findLibLlvm();
  const options = { env: { XDG_CACHE_HOME: cache, ZLUDA_LLVM: libLlvm }, through: OBEYING_PERMISSIONS };
  const storesFor = async (...flags) => (await runJson([app, ...flags], options)).report.stores;
  const setMode = (mode) => [app, ...filesIn(app)].forEach((path) => chmodSync(path, mode));

  await run([app, "-t", "gfx1100"]);
  setMode(0o555);
  try {
    assert.equal(await storesFor("-t", "gfx1100"), [join(app, ".zluda")]);
    assert.equal(filesIn(cache), []);
    assert.equal(await storesFor("--hook", "-t", "gfx1201"), [join(cache, "zluda_precompile/store")]);
    assert.is(filesIn(cache, ".hsaco").length, 1);
    assert.is((await run([app, "--check", "-t", "gfx1201"], options)).status, 0);
  } finally {
    setMode(0o755);
  }
});

test("a store that programs would ignore is pointed out", async () => {
  const [app, out] = [scratchTree({ "a.ptx": ptxModule([]) }), scratchTree()];
  for (const mode of [0o755, 0o777]) {
    chmodSync(out, mode);
    assert.is((await run([app, "--out", out])).stderr.includes("will ignore it"), mode === 0o777);
  }
});

test("no umask lets others write the store, and root's is readable by everyone", async () => {
  for (const umask of ["000", "077"]) {
    const app = scratchTree(ptxFiles(1));
    await run([app], { through: ["sh", "-c", `umask ${umask}; exec "$@"`, "sh"] });
    const modes = new Set([join(app, ".zluda"), ...filesIn(join(app, ".zluda"))].map((p) => statSync(p).mode & 0o777));
    assert.equal([...modes], umask === "077" && process.getuid() !== 0 ? [0o700, 0o600] : [0o755, 0o644]);
  }
});

test.run();
