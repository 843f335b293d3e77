// The libraries as files, and what they do beyond NVIDIA's: refusing, finding ROCm, and being traced.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { LIBRARIES } from "../../dist/pipeline/libraries.js";
import { withJit } from "../resident/support.js";
import { cc, NATIVE, output, ROOT, run, SHIM, SIMULATED } from "../shim/support.js";
import { CUDA_CHECK } from "../support/commands.js";
import { scratchTree } from "../support/scratch.js";
import { llvmTool } from "../support/tools.js";
import { compileProgram, exportsOf, linkProgram, pathOf } from "./support.js";

const program = linkProgram(compileProgram("own.c"), pathOf("cublas12"));
const UNFREED = { ASAN_OPTIONS: `${SIMULATED.ASAN_OPTIONS}:detect_leaks=0` };

const PAGE = readFileSync(join(ROOT, "docs/library-api.md"), "utf8");

for (const library of LIBRARIES) {
  test(`${library.linux} has its name, and as many functions as documented, with NVIDIA's symbol version`, () => {
    const dump = output([llvmTool("llvm-readelf"), "--dynamic", pathOf(library.name)]);
    assert.match(dump, `soname: [${library.linux}]`);
    assert.not.match(dump, /NEEDED.*(roc|hip|MIOpen)/);
    const exported = exportsOf(library.name);
    assert.match(PAGE, `\`${library.windows}\` | ${library.version} | ${exported.length} |`);
    const versions = new Set(exported.map(({ version }) => version));
    assert.equal([...versions], [library.family === "nvml" ? undefined : library.linux]);
  });
}

test("a function that came or went between two releases is only in the one that has it", () => {
  const having = (name) =>
    ["cusparse11", "cusparse12"].filter((release) => exportsOf(release).some((each) => each.name === name));
  assert.equal(["cusparseCsrmvEx", "cusparseCreateConstCsr", "cusparseSpMV"].map(having), [
    ["cusparse11"],
    ["cusparse12"],
    ["cusparse11", "cusparse12"],
  ]);
});

test("what is not implemented is refused, and named once", () => {
  const { stdout, messages } = run([program, "refusals"]);
  assert.equal(stdout.match(/\d+$/gm), ["15", "15", "15"]);
  assert.equal(messages, [
    "zluda: cublasZgemm3m is not supported",
    "zluda: in cuBLAS, a size or step beyond 32 bits is not supported",
  ]);
});

test("what is not implemented and has no status ends the program, so that nothing is taken for its result", () => {
  const { signal, stdout, messages } = run([program, "refusal_without_status"]);
  assert.equal([signal, stdout], ["SIGABRT", "before\n"]);
  assert.match(messages[0], "cublasSrotg is not supported, and cannot return an error");
});

test("a handle keeps to its device, whatever context is current", () => {
  const lines = output([program, "two_devices"], { ZLUDA_SIMULATE: "gfx1100,gfx1030" }).match(/-> .*/g);
  assert.equal(lines, ["-> 13", "-> 0 2 sum 2", "-> 0 4 sum 4"]);
});

test("a handle can be made after a reset, and destroyed after the driver has ended", () => {
  assert.equal(output([program, "after_a_reset"]).match(/-> .*/g), ["-> 0", "-> 0 6 sum 6"]);
  assert.is(output([program, "at_exit"], UNFREED), "cublasDestroy_v2(h) -> 0\n");
});

/** The simulator's HIP, in a folder that has none of its libraries. */
function loneHip(files = {}) {
  const folder = scratchTree(files);
  copyFileSync(SIMULATED.ZLUDA_HIP_LIB, join(folder, "libamdhip64.so.6"));
  return { folder, env: { ZLUDA_HIP_LIB: join(folder, "libamdhip64.so.6"), ...UNFREED } };
}

test("ROCm's library is loaded only for a handle, and one that is broken is named with its package", () => {
  const { env } = loneHip({ "librocblas.so.4": "not a library" });
  assert.is(output([program, "version"], { ZLUDA_HIP_LIB: "/nowhere" }), "12\n");
  const { stdout, messages } = run([program, "scale"], env);
  assert.is(stdout, "cublasCreate_v2(&h) failed with 1\n");
  assert.match(
    messages.join(),
    /^zluda: cannot load AMD's rocBLAS \(.*librocblas\.so\.4.*\); install ROCm's package rocblas/,
  );
});

test("cuda_check fails for a library only if it was asked about that one", () => {
  const { env } = loneHip({ "librocblas.so.4": "not a library" });
  const check = (...options) => run([CUDA_CHECK, ...options], env);
  const all = check();
  assert.match(all.stdout, /^nvcuda +: OK [^]*^cublas12 +: ERROR/m);
  assert.equal([all.status, check("--cublas12").status], [0, 1]);
});

test("without MIOpen, cuDNN refuses convolutions and does the rest, and cuda_check says so", () => {
  const { env } = loneHip({ "libMIOpen.so.1": "not a library" });
  const [layers, convolutions] = ["cudnn-layers.c", "cudnn.c"].map((name) =>
    linkProgram(compileProgram(name), pathOf("cudnn9")),
  );
  const compiling = withJit(env);
  assert.is(run([layers, "sampling"], compiling).stdout, output([layers, "sampling"], withJit(UNFREED)));
  const { stdout, messages } = run([convolutions, "convolutions"], compiling);
  assert.match(stdout, /^.type = F32: .*CUDNN_STATUS_NOT_INITIALIZED/);
  assert.match(messages[0], "install ROCm's package miopen-hip");
  assert.match(run([CUDA_CHECK, "--cudnn9"], env).stdout, /^cudnn9 +: ERROR.*miopen-hip/m);
});

test("it is sought in HIP_PATH too, and first by the name that belongs with this HIP", () => {
  const rocm = scratchTree({ "lib/librocblas.so.5": "of ROCm 7" });
  copyFileSync(join(NATIVE, "simulator/librocblas.so.4"), join(rocm, "lib/librocblas.so.4"));
  assert.match(output([program, "scale"], { ...loneHip().env, HIP_PATH: rocm }), "-> 0 6 6");
});

test("one that lacks a function, or brings another HIP, is refused", () => {
  for (const [source, message] of [
    ["int unrelated;", /has no rocblas_create_handle; install a newer rocblas/],
    ["int hipRuntimeGetVersion(void) { return 0; }", /uses .*librocblas.*, and the driver .*libamdhip64/],
  ]) {
    const { folder, env } = loneHip({ "double.c": source });
    cc("-shared", "-fPIC", join(folder, "double.c"), "-o", join(folder, "librocblas.so.4"));
    assert.match(run([program, "scale"], env).stderr, message);
  }
});

test("the rocSPARSE of ROCm 5 gets a product with no stage, and no type that it does not know", () => {
  const { folder, env } = loneHip();
  cc(
    "-shared",
    "-fPIC",
    join(ROOT, "test/libraries/programs/old-rocsparse.c"),
    "-o",
    join(folder, "librocsparse.so.0"),
  );
  const sparse = linkProgram(compileProgram("cusparse.c"), pathOf("cusparse12"));
  const { messages } = run([sparse, "products"], env);
  assert.is(messages[0], "create_handle 111 create_csr_descr create_dnvec_descr create_dnvec_descr 151 3, computing");
  assert.not.match(run([sparse, "mixed_types"], env).stdout, "product -> 0");
});

test("a trace has the library's calls and messages among the driver's", () => {
  const logs = scratchTree();
  const env = {
    LD_LIBRARY_PATH: `${join(NATIVE, "trace")}:${SIMULATED.LD_LIBRARY_PATH}`,
    ZLUDA_CUDA_LIB: SHIM,
    ZLUDA_LOG_DIR: logs,
  };
  output([program, "refusals"], env);
  const log = readFileSync(join(logs, "program/log.txt"), "utf8");
  assert.match(
    log,
    /cuCtxSetCurrent.*\ncublasCreate_v2\(handle: (0x\w+)\) -> CUBLAS_STATUS_SUCCESS\n[^]*cublasDestroy_v2\(handle: \1\)/,
  );
  assert.match(log, "zluda: cublasZgemm3m is not supported\ncublasZgemm3m() -> CUBLAS_STATUS_NOT_SUPPORTED\n");
  assert.match(
    log,
    /cublasSscal_v2_64\(handle: \w+, n: 4294967296, alpha: \w+, x: 0x0, incx: 1\) -> CUBLAS_STATUS_NOT_S/,
  );
});

test.run();
