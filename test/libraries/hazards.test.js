// Where ROCm's libraries would end the process, deadlock or use freed memory. The simulator's versions stop in each case.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { IMITATION, NATIVE, output, run, SIMULATED } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";
import { compileProgram, linkProgram, pathOf } from "./support.js";

const hazards = linkProgram(compileProgram("hazards.c"), ...["cublas12", "cublaslt12", "cudnn9"].map(pathOf));

// The programs leave their handles to the end of the process.
const BASE = { ...IMITATION, ASAN_OPTIONS: `${SIMULATED.ASAN_OPTIONS}:detect_leaks=0` };

const section = (name, env) => run([hazards, name], { ...BASE, ...env });

/** What follows the arrow or the equals sign on each line, but for sums. */
const resultsIn = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.replace(/.* (->|=) /, "").replace(/ sum .*/, ""));
const results = (name, env) => resultsIn(output([hazards, name], { ...BASE, ...env }));

const indexesOf = (chips, folder = "") =>
  Object.fromEntries(chips.map((chip) => [`${folder}TensileLibrary_lazy_${chip}.dat`, ""]));

test("cublasCreate fails on a chip for which rocBLAS has no kernels, and says what to do", () => {
  const folder = scratchTree({ ...indexesOf(["gfx1030", "gfx1100"]), "Kernels.so-000-gfx1031.hsaco": "" });
  const on = (chip) => section("product", { ZLUDA_SIMULATE: chip, ROCBLAS_TENSILE_LIBPATH: folder });
  assert.equal(resultsIn(on("gfx1030").stdout), ["0 9"]);
  const { stdout, messages } = on("gfx1031");
  assert.is(stdout, "cublasCreate_v2(&h) failed with 8\n");
  assert.match(
    messages.join(),
    /no kernels for gfx1031 in .*HSA_OVERRIDE_GFX_VERSION=10\.3\.0 and precompile for gfx1030$/,
  );
  assert.match(on("gfx1201").stderr, /no kernels for gfx1201 in .*; install a rocBLAS that was built for this GPU\n$/);
});

test("the kernels are sought beside rocBLAS, where they may have a folder or share an index", () => {
  for (const [files, isFound] of [
    [indexesOf(["gfx1030"], "rocblas/library/"), false],
    [indexesOf(["gfx1100"], "rocblas/library/"), true],
    [indexesOf(["gfx1100"], "rocblas/library/gfx1100/"), true],
    [{ "rocblas/library/TensileLibrary.dat": "" }, true],
  ]) {
    const folder = scratchTree(files);
    for (const file of ["libamdhip64.so.6", "librocblas.so.4"])
      copyFileSync(join(NATIVE, "simulator", file), join(folder, file));
    const { stdout } = section("product", { ZLUDA_HIP_LIB: join(folder, "libamdhip64.so.6") });
    assert.match(stdout, isFound ? "-> 0 9" : "failed with 8");
  }
});

test("cuBLASLt gives plain products to rocBLAS where hipBLASLt has no kernels for the chip, or none that fits", () => {
  const program = linkProgram(compileProgram("cublaslt.c"), pathOf("cublaslt13"));
  const recorded = readFileSync(new URL("recorded/cublaslt.txt", import.meta.url), "utf8");
  for (const files of [indexesOf(["gfx1100"]), { "TensileLibrary.dat": "" }]) {
    const env = { ...BASE, ZLUDA_SIMULATE: "gfx1030", HIPBLASLT_TENSILE_LIBPATH: scratchTree(files) };
    for (const name of ["types", "layouts"]) assert.match(recorded, `# ${name}\n${output([program, name], env)}#`);
    const { status, stderr } = run([program, "epilogues"], env);
    assert.is(status, 0);
    assert.match(stderr, "a product with an epilogue");
  }
});

test("a handle that is made during a capture is a spare one, or is refused with advice", () => {
  const { stdout, messages } = section("handles_in_a_capture", { ZLUDA_SIMULATE: "gfx1201" });
  assert.equal(resultsIn(stdout), ["1", "1001", "0", "0", "0", "0"]);
  assert.equal(messages, [
    "zluda: rocBLAS cannot make a handle while a stream is capturing; call cublasCreate before the capture begins",
    "zluda: MIOpen cannot make a handle while a stream is capturing; call cudnnCreate before the capture begins",
  ]);
  assert.equal(results("handles_in_a_capture"), ["0", "1001", "0", "0", "0", "0"]);
});

test("cuBLASLt is captured on new streams once it has run outside a capture", () =>
  assert.equal(results("lt_in_a_capture"), ["1", "0", "0", "0", "0 9"]));

test("each stream has its own handle of hipBLASLt", () => assert.equal(results("lt_on_two_streams"), ["0 9", "0 9"]));

test("a stream may be destroyed once a handle has been given another", () =>
  assert.equal(results("destroyed_stream"), ["0 6", "0 12"]));

test("a capture that a library has invalidated ends, and the next one works", () =>
  assert.equal(results("wait_in_a_capture"), ["1", "901", "0 6", "0 12"]));

test("a graph's workspace outlives a call that needs a larger one", () =>
  assert.equal(results("growing_workspace"), ["0 2 2 2 2", "0 4 2 2 2"]));

test("the program's workspace is used while it is large enough, and until the stream is set", () =>
  assert.equal(results("given_workspace"), ["0 2 1 1 1", "1", "0 4 2 2 2", "0 8 2 2 2"]));

test("cudnnFind runs MIOpen's search on scratch tensors, but not during a capture", () => {
  const program = linkProgram(compileProgram("search.c"), pathOf("cudnn9"));
  assert.equal(resultsIn(output([program, "search"], BASE)), ["0", "10", "0 5", "1"]);
});

test.run();
