// Compiling at run time, and recording profiles.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompile } from "../../dist/cli/index.js";
import { cachedKernels, fileOf, precompilerThat, PROGRAM, start, withJit } from "../resident/support.js";
import { ZLUDA } from "../support/commands.js";
import { fatbin } from "../support/fatbins.js";
import { archive, elf } from "../support/host-files.js";
import { filesIn, ptxModule } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { build, output, precompiled, run, SHIM } from "./support.js";

const PTX = ptxModule(["a", "%b", "unused", "odd"], { bad: ["odd"] });
const COMPILING = /^zluda: compiling kernels as they are first used/;

test("processes that miss together compile just what they want, say so once, and leave nothing for the next", async () => {
  const [file, env] = [fileOf(fatbin({ content: PTX, compression: "zstd" })), withJit()];
  const children = [start([file, "a", "%b"], env), start([file, "a"], env)];
  const said = await Promise.all(children.map(({ errors }) => errors));
  assert.equal(await Promise.all(children.map(({ output }) => output)), ["a 7\n%b 7\n", "a 7\n"]);
  assert.match(said[0], /^zluda: compiling .*; run: zluda_precompile \S+app.ptx --target gfx1100\n$/);
  assert.equal(cachedKernels(env), [2]);

  const again = run([PROGRAM, file, "a", "%b"], { ...env, ZLUDA_PRECOMPILER: precompilerThat("exit 9") });
  assert.equal([again.stdout, again.stderr], ["a 7\n%b 7\n", ""]);
  const forbidden = run([PROGRAM, file, "unused"], { ...env, ZLUDA_JIT: "0" });
  assert.equal([forbidden.stdout, cachedKernels(env)], ["cuModuleGetFunction: 209\n", [2]]);
});

test("a shim that was copied away finds the precompiler on the PATH, and otherwise says what to do", () => {
  const away = scratchTree();
  copyFileSync(SHIM, join(away, "libcuda.so.1"));
  const args = [PROGRAM, fileOf(PTX)];
  const env = withJit({ ZLUDA_PRECOMPILER: "", LD_LIBRARY_PATH: away });
  assert.match(
    run(args, { ...env, PATH: away }).stderr,
    /^zluda: .*not precompiled.*put zluda_precompile on the PATH.*\n$/,
  );

  const broken = run(args, { ...env, PATH: dirname(precompilerThat("echo no LLVM >&2; exit 2")) });
  assert.is(broken.stdout, "cuModuleLoad: 209\n");
  assert.match(broken.messages[1], /compiling at run time failed: zluda_precompile ended: no LLVM\)$/);
  // As when an application's own libraries break Node.
  output(args, { ...env, PATH: dirname(precompilerThat('[ -z "$LD_LIBRARY_PATH" ] || exit 127')) });
});

test("a damaged object is compiled anew, and a stored failure is not", async () => {
  const directory = await precompiled({ "app.ptx": PTX });
  const [file, env] = [join(directory, "app.ptx"), withJit()];
  const failed = run([PROGRAM, file, "odd"], env);
  assert.equal([failed.stdout, failed.messages.length, cachedKernels(env)], ["cuModuleGetFunction: 218\n", 1, []]);
  writeFileSync(filesIn(directory, ".hsaco")[0], "damaged");
  const mended = run([PROGRAM, file, "a"], env);
  assert.is(mended.stdout, "a 7\n");
  assert.match(mended.stderr, COMPILING);
});

test("any file of the cache that is emptied is compiled anew, once", () => {
  const [file, env] = [scratchFile(PTX), withJit()];
  run([PROGRAM, file, "a"], env);
  for (const suffix of ["manifest", ".data", ".index", ".hsaco"]) {
    writeFileSync(filesIn(env.XDG_CACHE_HOME, suffix)[0], "");
    assert.is(output([PROGRAM, file, "a"], env), "a 7\n");
    assert.is(output([PROGRAM, file, "a"], { ...env, ZLUDA_JIT: "0" }), "a 7\n");
  }
});

test("faulty PTX gets the codes of NVIDIA's driver, and an explanation in the log", () => {
  const recorded = readFileSync(new URL("recorded/invalid-ptx.txt", import.meta.url), "utf8");
  assert.fixture(output([build("invalid-ptx.c")], withJit()), recorded);
});

test("cuLink joins PTX and an archive, in any order, under the key that --link gives", async () => {
  const header = ".version 8.0\n.target sm_86\n.address_size 64\n";
  const caller = ptxModule(["a"]).replace(".global .u32 step = 7", ".extern .global .u32 step");
  const library = archive([
    ["step.o", elf({ sections: [[".nv_fatbin", fatbin(`${header}.visible .global .u32 step = 9;`)]] })],
  ]);
  const cwd = await precompiled({ "a.ptx": caller, "lib.a": library }, { link: true });
  assert.match(run([PROGRAM, "a.ptx:lib.a"], {}, { cwd }).stderr, "run: zluda_precompile --link");
  for (const input of ["a.ptx:lib.a", "lib.a:a.ptx", "linked"])
    assert.is(output([PROGRAM, input, "a"], { ZLUDA_STORE: ".zluda" }, { cwd }), "a 9\n");
});

test("a recorded profile is enough to run on, for a precompiler that is given it", async () => {
  const directory = await precompiled({ "app.ptx": PTX });
  const [profile, elsewhere] = [join(scratchTree(), "profile"), fileOf(PTX)];
  for (const kernel of ["a", "%b"]) output([ZLUDA, "--record", profile, PROGRAM, join(directory, "app.ptx"), kernel]);
  const { totals } = await precompile([elsewhere], { targets: ["gfx1100"], profiles: [profile] });
  assert.equal([totals.compiled, output([PROGRAM, elsewhere, "a", "%b"])], [2, "a 7\n%b 7\n"]);

  const unused = fileOf(ptxModule(["other"]));
  await precompile([unused], { targets: ["gfx1100"], profiles: [profile] });
  assert.is(run([PROGRAM, unused, "other"]).stdout, "cuModuleGetFunction: 209\n", "a module that it passes over loads");

  const slip = run([ZLUDA, "--record", elsewhere, PROGRAM]);
  assert.equal([slip.status, readFileSync(elsewhere, "utf8")], [2, PTX]);
  assert.match(slip.stderr, "this is not a profile");
});

test.run();
