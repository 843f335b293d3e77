// Compiling at run time needs no cache, keeps one within its limit, and remembers what was used.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { output, run } from "../shim/support.js";
import { patched } from "../support/bytes.js";
import { AT, fatbin } from "../support/fatbins.js";
import { filesIn, makeStale, ptxModule, run as precompile, runJson, sha256 } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { findLibLlvm } from "../support/tools.js";
import { fileOf, numbered, PROGRAM, start, storeOf, withJit } from "./support.js";

const forPrecompiler = ({ XDG_CACHE_HOME }, more) => ({ env: { XDG_CACHE_HOME, ZLUDA_LLVM: findLibLlvm(), ...more } });

test("with nowhere to write, kernels and their variables still work, and one line says so", () => {
  const nowhere = join(fileOf(""), "cache");
  const { stdout, messages } = run(
    [PROGRAM, fileOf(ptxModule(["a", "b"])), "a", "b"],
    withJit({ XDG_CACHE_HOME: nowhere, TMPDIR: nowhere }),
  );
  assert.equal([stdout, messages.length], ["a 7\nb 7\n", 2]);
  assert.match(messages[1], /^zluda: the kernels will not be cached \(.*not a directory.*\); set XDG_CACHE_HOME/);
});

test("under a limit on addresses, a Zstandard fatbin is listed and compiled, and a damaged one is refused", async () => {
  const whole = fatbin({ content: numbered(200), compression: "zstd" });
  const through = ["prlimit", `--as=${4 * 2 ** 30}`];
  const app = scratchTree({ "k.fatbin": whole });
  assert.is((await runJson([app, "--list"], { through })).report.totals.kernels, 200);
  assert.is(
    (await runJson([fileOf(fatbin({ content: numbered(2), compression: "zstd" }))], { through })).report.totals
      .compiled,
    2,
  );
  // The frame is cut short.
  const damaged = patched(whole, AT.compressedSize, 4, 100);
  const { report } = await runJson([fileOf(damaged), "--list"], { through });
  assert.equal(
    report.problems.map(({ code }) => code),
    ["damaged-fatbin"],
  );
});

test("a miss reads no other module until the cache is full, and then trims it", () => {
  const env = withJit({ ZLUDA_CACHE_LIMIT: "200K" });
  const miss = (offset) => output([PROGRAM, fileOf(numbered(1, offset)), "k1"], env);
  miss(0);
  // The gauge knows nothing of this one, so only reading the whole cache finds it.
  const planted = join(storeOf(env), "0".repeat(64));
  mkdirSync(planted);
  writeFileSync(join(planted, "device.data"), Buffer.alloc(1 << 20));
  miss(10);
  assert.ok(existsSync(planted));
  const loads = Array.from({ length: 40 }, (_, index) => [`load=${fileOf(numbered(1, 100 + index))}`, "k1"]);
  output([PROGRAM, "-", ...loads.flat()], env);
  assert.not.ok(existsSync(planted));
});

test("trimming spares what a running program has loaded, until that ends", async () => {
  const [env, ptx] = [withJit(), numbered(2)];
  const [file, other] = [fileOf(ptx), fileOf(numbered(1, 50))];
  await precompile([file, "--cache"], forPrecompiler(env));
  const trim = () => precompile([other, "--cache"], forPrecompiler(env, { ZLUDA_CACHE_LIMIT: "1K" }));
  const child = start([file, "pause", "k2"], { ...env, ZLUDA_JIT: "0" });
  await child.paused();
  await trim();
  child.resume();
  assert.is(await child.output, "k2 2\n");
  await trim();
  assert.not.ok(readdirSync(storeOf(env)).includes(sha256(ptx)));
});

test("--used compiles what programs used: in an upgraded application, and with no path, in an upgraded cache", async () => {
  const env = withJit();
  output([PROGRAM, fileOf(numbered(5)), "find=k1", "k2", "k4"], env);
  const forbidden = { ...env, ZLUDA_JIT: "0" };

  const upgraded = fileOf(numbered(6, 10));
  const { report } = await runJson([dirname(upgraded), "--used"], forPrecompiler(env));
  assert.equal(
    report.kernels.map(({ name, status }) => `${name} ${status}`),
    ["k2 compiled", "k4 compiled"],
  );
  assert.is(output([PROGRAM, upgraded, "k2", "k4"], forbidden), "k2 12\nk4 14\n");

  makeStale(storeOf(env));
  assert.is((await runJson(["--used", "--cache"], forPrecompiler(env))).report.totals.compiled, 2);
  assert.equal(run([PROGRAM, fileOf(numbered(5)), "k2", "k4"], forbidden).messages, []);
});

test("a program that never misses leaves no cache", async () => {
  const [env, file] = [withJit(), fileOf(numbered(1))];
  await precompile([file]);
  output([PROGRAM, file, "k1"], env);
  assert.equal(filesIn(env.XDG_CACHE_HOME), []);
});

test.run();
