// The shim and the precompiler agree about stores: programs run here, on the simulator.
import { chmodSync, cpSync, readFileSync, readlinkSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, copyShim, precompile } from "../../dist/cli/index.js";
import { shimPath } from "../../dist/pipeline/native.js";
import { build, recordedSections, run as runProgram } from "../shim/support.js";
import {
  CLI,
  filesIn,
  makeStale,
  OBEYING_PERMISSIONS,
  ptxFiles,
  run,
  sha256,
  snapshot,
} from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { findLibLlvm } from "../support/tools.js";
import { launch } from "./launch.js";

const targets = ["gfx1100"];

/** A checkout may be writable by others, and the shim would then ignore it. */
function copyOf(folder) {
  const copy = scratchTree();
  cpSync(fileURLToPath(new URL(folder, import.meta.url)), copy, { recursive: true });
  for (const path of filesIn(copy)) chmodSync(path, 0o755);
  return copy;
}

test("the frozen store of format 1 loads, and is understood by the precompiler", async () => {
  const copy = copyOf("frozen");
  const out = join(copy, "store");
  assert.is(sha256(JSON.stringify(snapshot(out))), "7ec1d5297eec63c0b5a4fbffc51305cfb0e6f1355705a05dcdb0277d7eaca923");

  for (const module of ["module.ptx", "module.fatbin"]) {
    const kernels = ["variables", "launch_info", "refused", "traps"];
    const { results, stderr } = await launch(join(copy, module), kernels, { ZLUDA_STORE: out });
    assert.equal(results.slice(0, 2), ["4321", "64"]);
    assert.match(results[2], "error");
    assert.match(stderr, "frobnicate");
    assert.is(results[3], "error 719");
  }
  const { kernels } = await check([copy], { targets, out });
  assert.is(kernels.length, 8);
  assert.not.ok(kernels.some(({ status }) => status === "missing" || status === "damaged"));
});

test("so does the frozen store of format 2", async () => {
  const copy = copyOf("frozen-2");
  const out = join(copy, "store");
  assert.is(sha256(JSON.stringify(snapshot(out))), "3daa32e55a744b73535dde714b235bd5287595c18801a5a0f18f979a7f78cf22");

  const program = [build("aligned.c"), "columns", join(copy, "module.ptx")];
  const { stdout } = runProgram(program, { ZLUDA_STORE: out, ZLUDA_JIT: "0" });
  assert.fixture(stdout, recordedSections("aligned").get("columns"));
  const { kernels } = await check([copy], { targets, out });
  assert.is(kernels.length, 2);
  assert.not.ok(kernels.some(({ status }) => status === "missing" || status === "damaged"));
});

test("an older compiler's object loads; a truncated or altered one does not, until it is rebuilt", async () => {
  const app = scratchTree(ptxFiles(1));
  const launchIt = () => launch(join(app, "0.ptx"), ["kernel0"]);
  await precompile([app], { targets });
  makeStale(join(app, ".zluda"));
  assert.equal((await launchIt()).results, ["7"]);

  const truncate = (path) => truncateSync(path, statSync(path).size >> 1);
  const alter = (path) =>
    writeFileSync(
      path,
      readFileSync(path).map((byte, at) => byte ^ (at === 2048)),
    );
  for (const damage of [truncate, alter]) {
    damage(filesIn(app, ".hsaco")[0]);
    const { results, stderr } = await launchIt();
    assert.match(results[0], "error");
    assert.match(stderr, /damaged.*zluda_precompile/);
    await precompile([app], { targets });
    assert.equal((await launchIt()).results, ["7"]);
  }
});

test("the shim finds a read-only folder's code in the user's cache", async () => {
  const libLlvm = findLibLlvm();
  const [app, env] = [scratchTree(ptxFiles(1)), { XDG_CACHE_HOME: scratchTree(), ZLUDA_LLVM: libLlvm }];
  chmodSync(app, 0o555);
  await run([app, "--hook", "-t", "gfx1100"], { env, through: OBEYING_PERMISSIONS });
  chmodSync(app, 0o755);
  assert.match((await launch(join(app, "0.ptx"), ["kernel0"])).stderr, "not precompiled");
  assert.equal((await launch(join(app, "0.ptx"), ["kernel0"], env)).results, ["7"]);
});

test("a program that reads while several writers renew the store gets the right answer or a refusal", async () => {
  const app = scratchTree(ptxFiles(6));
  await precompile([app], { targets });
  const clean = snapshot(app);
  makeStale(join(app, ".zluda"));
  let [writing, answers] = [true, 0];
  const writers = Promise.all([1, 2].map(() => run([app, "-j", "1"]))).finally(() => (writing = false));
  for (let index = 0; writing; index = (index + 1) % 6) {
    const { results, stderr } = await launch(join(app, `${index}.ptx`), [`kernel${index}`]);
    // An old object can go between the reading of its index and its own.
    if (results[0] === String(7 * (index + 1))) answers++;
    else assert.match(`${results[0]} ${stderr}`, /^error \d+ zluda: .*zluda_precompile/);
  }
  assert.ok(answers > 0);
  for (const { status } of await writers) assert.is(status, 0);
  assert.equal(snapshot(app), clean);
});

test("a program whose store is renewed after it has loaded a module finds the new objects", async () => {
  const app = scratchTree(ptxFiles(1));
  await precompile([app], { targets });
  makeStale(join(app, ".zluda"));
  const renew = `!'${process.execPath}' '${CLI}' '${app}' --target gfx1100 --quiet`;
  const libLlvm = findLibLlvm();
  const { results } = await launch(join(app, "0.ptx"), [renew, "kernel0"], { ZLUDA_LLVM: libLlvm });
  assert.equal(results, ["7"]);
  assert.is(filesIn(app).filter((path) => /\/old\w+\.hsaco$/.test(path)).length, 0);
});

test("the shim is copied over an earlier copy, but never over another driver", () => {
  const app = scratchTree({ program: "" });
  for (const path of [app, join(app, "program")]) copyShim([path]);
  assert.is(sha256(readFileSync(join(app, "libcuda.so.1"))), sha256(readFileSync(shimPath())));
  assert.is(readlinkSync(join(app, "libcuda.so")), "libcuda.so.1");
  assert.throws(() => copyShim([scratchTree({ "libcuda.so.1": "NVIDIA" })]), /not this project's shim/);
});

test("its libraries go with it, bar those that are left out and those of which the application has its own", () => {
  const app = scratchTree({ "libcublas.so.12": "NVIDIA" });
  for (let time = 0; time < 2; time++) {
    const without = ["cudnn", "cusparse11", "cufft", "cublas11", "cupti"];
    const copied = copyShim([app], { without }).map((path) => basename(path));
    assert.equal(copied.slice(2), ["libnvidia-ml.so.1", "libcublas.so.13", "libcublasLt.so.13", "libcusparse.so.12"]);
  }
  assert.is(readFileSync(join(app, "libcublas.so.12"), "utf8"), "NVIDIA");
  assert.throws(() => copyShim([app], { without: ["curand"] }), /"curand" is not one of/);
});

test.run();
