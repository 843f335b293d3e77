// The libraries declare NVIDIA's structs and ROCm's ABI themselves. This compares them with the vendors' own headers:
// rocSPARSE's from Debian, and whichever others the ROCm installation in ROCM_PATH or /opt/rocm has.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { LIBRARIES } from "../../dist/pipeline/libraries.js";
import { withHeaders } from "../../dist/scripts/generators/c-headers.js";
import { headersOf } from "../../dist/scripts/generators/libraries/declarations.js";
import { readReleaseApi } from "../../dist/scripts/generators/libraries/release-api.js";
import { newestOf } from "../../dist/scripts/generators/libraries/releases.js";
import { vendorPackage } from "../../dist/scripts/generators/libraries/vendor.js";
import { debianPackage } from "../../dist/scripts/setup/debian.js";
import { exportsOf } from "../libraries/support.js";
import { output, ROOT } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";
import { evaluate, factsOf } from "./abi-facts.js";

const source = (name) => readFileSync(join(ROOT, "runtime-shim/libraries", name), "utf8");

for (const library of LIBRARIES) {
  test(`${library.name} exports the functions of NVIDIA's release, and no others`, () => {
    const exported = exportsOf(library.name).map(({ name }) => name);
    assert.equal(exported.sort(), Object.keys(readReleaseApi(library).functions));
  });
}

for (const family of ["cublaslt", "cudnn", "nvml"]) {
  test(`the structs of ${family} are NVIDIA's`, () => {
    const vendor = vendorPackage(newestOf(family));
    const facts = factsOf(source(`${family}/structs.h`));
    assert.ok(facts.length > 10);
    assert.fixture(
      evaluate(`#include "libraries/${family}/${family}.h"`, facts),
      withHeaders(headersOf(vendor), (flags) => evaluate(`#include <${vendor.headers[0]}>`, facts, flags)),
    );
  });
}

/** A function as a caller sees it: each parameter's size, and whether it is a pointer. */
const SHAPE = `#include <cstdio>
#include <cstddef>
#include <type_traits>
template <class R, class... P> void shape(const char *name, R (*)(P...)) {
  printf("%s %zu", name, sizeof(R));
  (printf(" %zu%s", sizeof(P), std::is_pointer_v<P> ? "*" : ""), ...);
  puts("");
}`;

function runCpp(header, statements, flags) {
  const folder = scratchTree({
    "abi.cpp": `${SHAPE}\n#include <${header}>\nint main() {\n${statements.join("\n")}\n}\n`,
  });
  execFileSync("g++", ["-std=c++17", "-w", ...flags, "abi.cpp", "-o", "abi"], { cwd: folder });
  return output([join(folder, "abi")]);
}

/** `adapt` gives our header as this release must see it. */
function compare({ ours, theirs, list, include, adapt = (text) => text }) {
  const header = adapt(source(ours));
  const flags = [`-I${join(ROOT, "runtime-shim")}`, `-I${scratchTree({ "ours.h": header })}`];
  const names = runCpp("ours.h", ["#define NAME(name, parameters) puts(#name);", `${list}(NAME)`], flags).match(/\w+/g);
  const values = factsOf(header).map((fact) => `printf("${fact} = %d\\n", (int)${fact});`);
  assert.ok(names.length > 10);
  assert.fixture(
    runCpp(
      "ours.h",
      [...values, "#define OURS(name, parameters) shape(#name, (int (*) parameters)0);", `${list}(OURS)`],
      flags,
    ),
    runCpp(
      theirs,
      [...values, ...names.map((name) => `shape("${name}", (decltype(&${name}))0);`)],
      ["-D__HIP_PLATFORM_AMD__", "-isystem", include],
    ),
  );
}

/** Of a release that is not the newest, only the constants that it has. */
function rocsparseIn(include) {
  const text = execFileSync("grep", ["-rh", "rocsparse_", join(include, "rocsparse")], {
    encoding: "utf8",
    maxBuffer: 1e8,
  });
  const isStaged = /ROCSPARSE_VERSION_MAJOR +[3-9]/.test(
    readFileSync(join(include, "rocsparse/rocsparse-version.h"), "utf8"),
  );
  const [always, later] = source("cusparse/rocsparse.h").split("/* From here on, only in later releases. */");
  const known = later.replace(/^ +(\w+) = \d+,\n/gm, (row, name) => (text.includes(name) ? row : ""));
  const adapt = () => always + (isStaged ? known.replace("(SPMV_START, size_t", "(SPMV_START, int, size_t") : known);
  return { ours: "cusparse/rocsparse.h", theirs: "rocsparse/rocsparse.h", list: "ROCSPARSE_FUNCTIONS", include, adapt };
}

test("our declarations are those of Debian's rocSPARSE", () =>
  compare(rocsparseIn(join(debianPackage("librocsparse-dev"), "usr/include"))));

const ROCM = process.env.ROCM_PATH || "/opt/rocm";
const include = join(ROCM, "include");
for (const [ours, theirs, list] of [
  ["cublas/rocblas.h", "rocblas/rocblas.h", "ROCBLAS_FUNCTIONS"],
  ["cublas/generated/twins.inc", "rocblas/rocblas.h", "ROCBLAS_TWINS"],
  ["cublaslt/hipblaslt.h", "hipblaslt/hipblaslt.h", "HIPBLASLT_FUNCTIONS"],
  ["cufft/hipfft.h", "hipfft/hipfft.h", "HIPFFT_FUNCTIONS"],
  ["cudnn/miopen.h", "miopen/miopen.h", "MIOPEN_FUNCTIONS"],
  ["cusparse/rocsparse.h", "rocsparse/rocsparse.h"],
]) {
  (existsSync(join(include, theirs)) ? test : test.skip)(`our declarations are those of ROCm's ${theirs}`, () =>
    compare(list ? { ours, theirs, list, include } : rocsparseIn(include)),
  );
}

test.run();
