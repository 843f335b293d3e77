// Which copy of a library a program gets under the launcher.
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cc, NATIVE } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";
import { zluda } from "./support.js";

const app = scratchTree({
  "theirs.c": 'const char *cublasGetStatusName(int status) { return status ? "" : "theirs"; }',
  "theirs.map": "libcublas.so.12 { global: *; };",
  "linked.c":
    "#include <stdio.h>\nconst char *cublasGetStatusName(int);\nint main(void) { puts(cublasGetStatusName(0)); }",
  "opening.c": `#include <dlfcn.h>
    #include <link.h>
    #include <stdio.h>
    int main(int count, char **names) {
      for (int i = 1; i < count; i++) {
        struct link_map *library = dlopen(names[i], RTLD_NOW);
        puts(library ? library->l_name : "none");
      }
    }`,
});
const inApp = (name) => join(app, name);
const THEIRS = inApp("libcublas.so.12.9.1");
cc(
  "-shared",
  "-fPIC",
  inApp("theirs.c"),
  `-Wl,-soname,libcublas.so.12,--version-script=${inApp("theirs.map")}`,
  "-o",
  THEIRS,
);
symlinkSync(THEIRS, inApp("libcublas.so.12"));
cc(inApp("opening.c"), "-ldl", "-o", inApp("opening"));

for (const [kind, tags] of Object.entries({ rpath: "--disable-new-dtags", runpath: "--enable-new-dtags" })) {
  test(`a program with NVIDIA's copy on its ${kind} gets ours, unless that is left out`, () => {
    cc(inApp("linked.c"), THEIRS, `-Wl,-rpath,${app},${tags}`, "-o", inApp(kind));
    const answer = (...flags) => zluda([...flags, "--", inApp(kind)]).stdout.trim();
    assert.is(answer("--without", "cufft,cublas13"), "CUBLAS_STATUS_SUCCESS");
    assert.is(answer("--without", "cuBLAS"), "theirs");
    assert.is(answer("--without=cufft, cublas12", "--without", "nvml"), "theirs");
    assert.is(answer("--zluda-trace", "--without", "all"), "theirs");
  });
}

test("so does one that opens it by its path, or with no version", () => {
  const opened = (flags, ...names) =>
    zluda([...flags, "--", inApp("opening"), ...names])
      .stdout.trim()
      .split("\n");
  const ours = (name) => join(NATIVE, "shim", name);
  assert.equal(opened([], THEIRS, "libcufft.so", "libnvidia-ml.so", inApp("libcublas.so.10")), [
    ours("libcublas.so.12"),
    ours("libcufft.so.12"),
    ours("libnvidia-ml.so.1"),
    "none",
  ]);
  const [cublas, cublasLt] = opened(["--without", "cublas12"], THEIRS, "libcublasLt.so.12");
  assert.is(cublas, THEIRS);
  assert.is.not(cublasLt, ours("libcublasLt.so.12"));
});

test("a program's own cuSPARSE comes first, as long as it can be compiled at run time", () => {
  const [theirs, ours] = [inApp("libcusparse.so.12"), join(NATIVE, "shim/libcusparse.so.12")];
  cc("-shared", "-fPIC", inApp("theirs.c"), "-o", theirs);
  cc(inApp("opening.c"), "-ldl", `-Wl,-rpath,${app}`, "-o", inApp("with-rpath"));
  const opened = (program, name, ZLUDA_JIT = "") =>
    zluda(["--", inApp(program), name], { env: { ZLUDA_JIT } }).stdout.trim();
  assert.equal([opened("opening", theirs), opened("with-rpath", "libcusparse.so.12")], [theirs, theirs]);
  assert.equal([opened("opening", theirs, "0"), opened("opening", "/no/such/libcusparse.so.12")], [ours, ours]);
  assert.match(opened("opening", "libcusparse.so.12"), "libcusparse.so.12");
});

test("--zluda-trace logs a library's calls, and --nvidia-trace leaves the libraries alone", () => {
  const env = { ZLUDA_LOG_DIR: scratchTree() };
  zluda(["--zluda-trace", "--", inApp("rpath")], { env });
  const [folder] = readdirSync(env.ZLUDA_LOG_DIR);
  assert.is(
    readFileSync(join(env.ZLUDA_LOG_DIR, folder, "log.txt"), "utf8"),
    'cublasGetStatusName(status: CUBLAS_STATUS_SUCCESS) -> "CUBLAS_STATUS_SUCCESS"\n',
  );
  assert.is(zluda(["--nvidia-trace", "--", inApp("rpath")], { env: { ZLUDA_CUDA_LIB: THEIRS } }).stdout, "theirs\n");
});

test("a name that is no library's is wrong usage", () => {
  const { status, stderr } = zluda(["--without", "cublas,curand", "--", "true"]);
  assert.is(status, 2);
  assert.match(stderr, /"curand" is not one of .*cublas/);
});

test.run();
