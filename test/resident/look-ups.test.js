// A kernel is compiled when its code is needed, or when it probably will be.
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { backgroundJobs } from "../../dist/pipeline/workers/capacity.js";
import { output, run } from "../shim/support.js";
import { fatbin } from "../support/fatbins.js";
import { ptxModule } from "../support/precompiler.js";
import { until } from "../support/processes.js";
import { scratchFile } from "../support/scratch.js";
import { cachedKernels, fileOf, numbered, precompilerThat, PROGRAM, start, withJit, withLlvmHook } from "./support.js";

const FILE = fileOf(numbered(12));
const findAll = (count) => Array.from({ length: count }, (_, index) => `find=k${index + 1}`);
const withIdleCores = backgroundJobs() > 0 ? test : test.skip;

test("looking kernels up and setting their attributes compiles none, in this run or the next", () => {
  const env = withJit();
  const steps = [...findAll(12), "shared=k2,101376", "k7"];
  assert.is(output([PROGRAM, FILE, ...steps], env), "shared 0\nk7 7\n");
  assert.equal(cachedKernels(env), [1]);
  const again = run([PROGRAM, FILE, ...steps], { ...env, ZLUDA_PRECOMPILER: precompilerThat("exit 9") });
  assert.equal([again.stdout, again.stderr], ["shared 0\nk7 7\n", ""]);
});

test("a question about the code compiles it, and so does a first launch in a capture", () => {
  const env = withJit();
  assert.match(output([PROGRAM, FILE, "registers=k1"], env), /^registers [1-9]\d*\n$/);
  assert.equal(cachedKernels(env), [1]);
  assert.is(output([PROGRAM, fileOf(ptxModule(["a"])), "captured=a"], env), "a 7\n");
});

test("the limit on dynamic shared memory is the same before a kernel is compiled as after", () => {
  const ptx = numbered(2)
    .replace(".visible", ".shared .align 4 .b8 common[1000];\n.visible")
    .replace("ret;", ".shared .align 16 .b8 own[4096]; st.shared.u32 [own], 1; st.shared.u32 [common], 1; ret;");
  const limit = 101376 - 1008 - 4096;
  const env = withJit();
  assert.is(output([PROGRAM, fileOf(ptx), "shared=k1,90000"], env), "shared 0\n");
  assert.equal(cachedKernels(env), []);
  const steps = [`shared=k1,${limit + 1}`, `shared=k1,${limit}`, "shared=k2,101376", "shared=k2,101377"];
  assert.is(output([PROGRAM, fileOf(ptx), ...steps], env), "shared 1\nshared 0\nshared 0\nshared 1\n");
});

test("a missing name and faulty PTX are still told at the look-up", () => {
  const ptx = ptxModule(["a", "odd"], { bad: ["odd"] });
  for (const file of [fileOf(ptx), fileOf(fatbin({ content: ptx, compression: "lz4" }))]) {
    const env = withJit();
    assert.is(run([PROGRAM, file, "find=a", "find=absent"], env).stdout, "cuModuleGetFunction: 500\n");
    const { stdout, messages } = run([PROGRAM, file, "find=odd"], env);
    assert.is(stdout, "cuModuleGetFunction: 218\n");
    assert.match(messages.at(-1), /kernel odd .*frobnicate/);
  }
});

test("so are the faults that only lowering names", () => {
  const kernels = {
    undefined: ".reg .b32 r; ld.global.b32 r, [elsewhere];",
    hopper: "wgmma.fence.sync.aligned;",
    large: ".shared .b8 tile[65537]; st.shared.b8 [tile], 0;",
    confused: ".shared .b8 tile[4]; st.global.b8 [tile], 0;",
  };
  const entries = Object.entries(kernels).map(([name, body]) => `.entry ${name}() { ${body} }`);
  const [file, env] = [fileOf(`${numbered(1)}.extern .global .b32 elsewhere;\n${entries.join("\n")}`), withJit()];
  for (const name of Object.keys(kernels))
    assert.is(run([PROGRAM, file, `find=${name}`], env).stdout, "cuModuleGetFunction: 218\n", name);
});

/** Variables under which each kernel that LLVM compiles adds its number and its worker's niceness to `log`. */
function logging(log, more = "") {
  return withLlvmHook(`echo "$(grep -o 'store i32 [0-9]*' | cut -d' ' -f3) $(nice)" >>${log}; ${more}`);
}
const linesOf = (log) => readFileSync(log, "utf8").split("\n").filter(Boolean);

withIdleCores("launches in the order of the look-ups are read ahead of, a few kernels, at low priority", async () => {
  const log = scratchFile("");
  const env = logging(log);
  const child = start([FILE, ...findAll(12), "k1", "k2", "pause", "k3", "k6"], env);
  await child.paused();
  await until(() => cachedKernels(env)[0] === 6);
  const compiled = linesOf(log).sort();
  assert.equal(compiled.slice(2), ["3 19", "4 19", "5 19", "6 19"]);
  child.resume();
  assert.is(await child.output, "k1 1\nk2 2\nk3 3\nk6 6\n");
  assert.is(linesOf(log).filter((line) => /^[36] /.test(line)).length, 2);
});

withIdleCores(
  "after an upgrade the kernels that were used are read ahead, and a stalled guess holds up nothing",
  async () => {
    const log = scratchFile("");
    const env = logging(log, `[ $(nice) != 19 ] || sleep 100`);
    output([PROGRAM, FILE, "k9", "k4"], env);
    const child = start([fileOf(numbered(12, 100)), "k9", "pause", "k4"], env);
    await child.paused();
    await until(() => linesOf(log).includes("104 19"));
    child.resume();
    assert.is(await child.output, "k9 109\nk4 104\n");
    assert.is(linesOf(log).length, 5);
  },
);

test.run();
