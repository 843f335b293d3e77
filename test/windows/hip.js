// Where HIP is loaded from, and what cuda_check.exe says of it.
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { LIBRARIES } from "../../dist/pipeline/libraries.js";
import { ANSWERS, application, DECOY } from "./application.js";
import { built, crossBuild, LLVM, SIMULATED, SIMULATOR, TOOL, ZLUDA } from "./programs.js";
import { folder, output, SYSTEM32, windowsPath, wine } from "./wine.js";

const CHECK = built("cuda_check.exe");
const NAMES = ["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"];
const NO_DEVICE = "cuInit gives 100\n";

function installation(files) {
  const root = folder("ROCm é");
  mkdirSync(join(root, "bin"));
  for (const [name, source] of Object.entries(files)) cpSync(source, join(root, "bin", name));
  return root;
}

/** Every name is planted in the current directory, in its bin, beside the program and on the PATH. */
function runAmongDecoys(env) {
  const [program, cwd] = [application(), installation({})];
  for (const directory of [program, cwd, join(cwd, "bin")])
    for (const name of NAMES) cpSync(DECOY, join(directory, name));
  return wine(
    [ZLUDA, windowsPath(join(program, "imports.exe"))],
    { ZLUDA_LLVM: LLVM, WINEPATH: windowsPath(cwd), ...env },
    { cwd },
  );
}

test("with no HIP the program starts, no planted DLL is loaded, and cuInit says what to install", () => {
  const { stdout, stderr } = runAmongDecoys({});
  assert.is(stdout, NO_DEVICE);
  assert.match(stderr, /^zluda: cannot load AMD's HIP runtime \(no amdhip64 DLL was found\); install AMD's .*\n$/);
});

test("a relative HIP_PATH is refused", () => {
  const { stdout, stderr } = runAmongDecoys({ HIP_PATH: "." });
  assert.is(stdout, NO_DEVICE);
  assert.match(stderr, "HIP_PATH is ., which is not a full path");
});

test("HIP comes from HIP_PATH, newest first, and then from System32", () => {
  const chosen = installation({ "amdhip64_7.dll": SIMULATOR, "amdhip64_6.dll": DECOY });
  try {
    cpSync(DECOY, join(SYSTEM32, "amdhip64_6.dll"));
    assert.is(runAmongDecoys({ HIP_PATH: `${windowsPath(chosen)}\\` }).stdout, ANSWERS.imports);
    cpSync(SIMULATOR, join(SYSTEM32, "amdhip64_6.dll"));
    assert.is(runAmongDecoys({ HIP_PATH: windowsPath(folder()) }).stdout, ANSWERS.imports);

    writeFileSync(join(chosen, "bin/amdhip64_7.dll"), "damaged");
    rmSync(join(chosen, "bin/amdhip64_6.dll"));
    const { stdout, stderr } = runAmongDecoys({ HIP_PATH: windowsPath(chosen) });
    assert.is(stdout, NO_DEVICE);
    assert.match(stderr, /ROCm é\\bin\\amdhip64_7.dll: /);
  } finally {
    rmSync(join(SYSTEM32, "amdhip64_6.dll"));
  }
});

test("loading our DLLs does not load HIP", () => {
  const HIP_PATH = windowsPath(installation({ "amdhip64_7.dll": DECOY }));
  assert.is(output([ZLUDA, TOOL, "which", "nvcuda.dll"], { HIP_PATH }), `${windowsPath(built("nvcuda.dll"))}\n`);
});

test("cuda_check.exe runs a kernel, and reports on every library", () => {
  const { status, stdout, stderr } = wine([...SIMULATED, "cuda_check.exe"]);
  const lines = stdout.trimEnd().split("\n");
  assert.is(lines[0], `nvcuda    : OK (${windowsPath(SIMULATOR)})`);
  assert.equal(
    lines.slice(1).map((line) => /^(\w+) *: OK \(.+\)$/.exec(line)?.[1] ?? line),
    LIBRARIES.map(({ name }) => name),
  );
  assert.equal([stderr, status], ["A kernel ran on device 0 (gfx1100) and gave the right answer.\n", 0]);
});

test("CUDA_VISIBLE_DEVICES counts in CUDA's order, not in HIP's", () => {
  const env = { ZLUDA_HIP_LIB: windowsPath(SIMULATOR), ZLUDA_LLVM: LLVM, ZLUDA_SIMULATE: "gfx1036,gfx1100" };
  assert.match(wine([CHECK, "--nvcuda"], { ...env, CUDA_VISIBLE_DEVICES: "0" }).stderr, "device 0 (gfx1100)");
});

test("cuda_check.exe gives the cause of a failure, even a crash", () => {
  const absent = wine([CHECK, "--nvcuda"]);
  assert.match(absent.stdout, /^nvcuda {4}: ERROR: cannot load AMD's HIP runtime .*\n$/);
  assert.is(absent.status, 1);
  const crashing = wine([CHECK, "--nvcuda"], { ZLUDA_HIP_LIB: windowsPath(DECOY) });
  assert.match(crashing.stdout, /^nvcuda {4}: ERROR: crashed with status 0xc000001d; /);
  const alone = wine([CHECK, "--cublas12"], { HIP_PATH: windowsPath(installation({ "amdhip64_6.dll": SIMULATOR })) });
  assert.match(alone.stdout, /^cublas12 {2}: ERROR: cannot load AMD's rocBLAS .*\n$/);
  assert.is(wine([CHECK, "--nvcud"]).status, 2);
});

test("hipBLASLt is found under its newer name", () => {
  const files = { "amdhip64_6.dll": SIMULATOR, "hipblaslt.dll": built("simulator/libhipblaslt.dll") };
  const env = { HIP_PATH: windowsPath(installation(files)), ZLUDA_LLVM: LLVM };
  assert.match(wine([CHECK, "--cublaslt12"], env).stdout, /^cublaslt12: OK \(.*\\hipblaslt\.dll\)/);
});

test("a library that brings a second HIP is refused", () => {
  const rocblas = crossBuild("programs/uses_hip.c", join(folder(), "rocblas.dll"), SIMULATOR);
  const files = { "amdhip64_7.dll": SIMULATOR, "amdhip64_6.dll": SIMULATOR, "rocblas.dll": rocblas };
  const env = { HIP_PATH: windowsPath(installation(files)), ZLUDA_LLVM: LLVM };
  assert.match(wine([CHECK, "--cublas12"], env).stdout, /uses .*amdhip64_6\.dll, and the driver .*amdhip64_7\.dll/);
});
