// However a program asks for the driver, it gets ours, and its own kernel runs.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { LIBRARIES } from "../../dist/pipeline/libraries.js";
import { WINDOWS } from "../../dist/scripts/native/windows.js";
import { llvmTool } from "../support/tools.js";
import { execFileSync } from "node:child_process";
import { ANSWERS, application, DECOY } from "./application.js";
import { built, DRIVER, LLVM, SIMULATED, SIMULATOR, TOOL, ZLUDA } from "./programs.js";
import { folder, output, SYSTEM32, windowsPath, wine } from "./wine.js";

const [SEARCH_SYSTEM32, SEARCH_DEFAULT_DIRS, ALTERED_SEARCH_PATH] = ["0x800", "0x1000", "0x8"];
const IN_SYSTEM32 = "C:\\Windows\\System32\\nvcuda.dll";
const CHILD_ENDED = "status 0\n";

const WAYS = {
  "by import table": [["imports.exe"], ANSWERS.imports],
  "by delay load": [["delays.exe"], ANSWERS.delays],
  "by LoadLibraryA with a bare name": [["loads.exe", "A", "nvcuda.dll"], ANSWERS.loads],
  "by a name in capitals with no extension": [["loads.exe", "W", "NVCUDA"], ANSWERS.loads],
  "by its path in System32": [["loads.exe", "W", IN_SYSTEM32], ANSWERS.loads],
  "by a path with slashes": [["loads.exe", ALTERED_SEARCH_PATH, "C:/windows/system32/NvCuda.DLL"], ANSWERS.loads],
  "with LOAD_LIBRARY_SEARCH_SYSTEM32": [["loads.exe", SEARCH_SYSTEM32, "nvcuda.dll"], ANSWERS.loads],
  "again after FreeLibrary": [["loads.exe", "again", IN_SYSTEM32], ANSWERS.loads.repeat(2)],
  "from a DLL that it loaded": [["loads.exe", SEARCH_DEFAULT_DIRS, "plugin.dll"], ANSWERS.plugin],
  "in a child": [["parent.exe", "plain", "imports.exe"], ANSWERS.imports + CHILD_ENDED],
  "in a child that starts suspended": [["parent.exe", "suspended", "delays.exe"], ANSWERS.delays + CHILD_ENDED],
  "in a child of CreateProcessAsUser": [["parent.exe", "as-user", "imports.exe"], ANSWERS.imports + CHILD_ENDED],
  "in a grandchild, through cmd": [
    ["parent.exe", "plain", `cmd /c loads.exe W ${IN_SYSTEM32}`],
    ANSWERS.loads + CHILD_ENDED,
  ],
};

/** With another nvcuda.dll in System32, and beside the program, which is also the current directory. */
function withOtherDrivers(use) {
  const cwd = application();
  for (const directory of [cwd, SYSTEM32]) cpSync(DECOY, join(directory, "nvcuda.dll"));
  try {
    use(cwd);
  } finally {
    rmSync(join(SYSTEM32, "nvcuda.dll"));
  }
}

for (const [way, [command, expected]] of Object.entries(WAYS)) {
  test(`a program gets our driver ${way}, past others of that name`, () => {
    withOtherDrivers((cwd) => assert.is(output([...SIMULATED, ...command], {}, { cwd }), expected));
  });
}

test("that holds where the machine has no nvcuda.dll, and for another GPU of the store", () => {
  const cwd = application();
  for (const way of ["by import table", "by its path in System32"]) {
    const [command, expected] = WAYS[way];
    assert.is(output([ZLUDA, "--simulate", "gfx1030", ...command], {}, { cwd }), expected);
  }
});

test("a program that is not launched is left alone", () => {
  withOtherDrivers((cwd) =>
    assert.is(wine(["loads.exe", "W", IN_SYSTEM32], {}, { cwd }).stdout, "decoy\ncuInit gives 777\n"),
  );
});

test("a copy of the DLL beside the program needs no launcher, and outlives FreeLibrary", () => {
  const cwd = application();
  cpSync(DRIVER, join(cwd, "nvcuda.dll"));
  const env = { ZLUDA_HIP_LIB: windowsPath(SIMULATOR), ZLUDA_LLVM: LLVM };
  assert.is(output(["imports.exe"], env, { cwd }), ANSWERS.imports);
  assert.is(output(["loads.exe", "again", "nvcuda.dll"], env, { cwd }), ANSWERS.loads.repeat(2));
});

test("the launcher works from a folder with spaces and letters outside the code page", () => {
  const home = folder("Игры и 日本語");
  cpSync(WINDOWS, home, { recursive: true });
  const [command, expected] = WAYS["in a grandchild, through cmd"];
  assert.is(
    output([join(home, "zluda.exe"), ...SIMULATED.slice(1), ...command], {}, { cwd: application("プログラム é") }),
    expected,
  );
});

test("our libraries replace an application's own, bar those that --without names", () => {
  const cwd = folder();
  for (const { windows } of LIBRARIES) cpSync(DECOY, join(cwd, windows));
  const paths = LIBRARIES.map(({ windows }) => windowsPath(join(cwd, windows)));
  const ours = (...options) => {
    const found = output([ZLUDA, ...options, "--", TOOL, "which", ...paths]).split("\n");
    return LIBRARIES.filter(({ windows }) => found.includes(windowsPath(built(windows))));
  };
  assert.equal(ours(), LIBRARIES);
  assert.equal(ours("--without", "all"), []);
  assert.equal(
    ours("--without=CUBLAS12"),
    LIBRARIES.filter(({ name }) => !/^cublas(lt)?12$/.test(name)),
  );
  assert.equal(
    ours("--without", "cublas,cublas12"),
    LIBRARIES.filter(({ name }) => !name.startsWith("cublas")),
  );
});

test("the binaries import only what Windows has", () => {
  const binaries = glob.sync("**/*.{dll,exe}", { cwd: WINDOWS, absolute: true });
  const headers = execFileSync(llvmTool("llvm-objdump"), ["-p", ...binaries], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const imported = new Set([...headers.matchAll(/DLL Name: (.*)/g)].map(([, name]) => name.toLowerCase()));
  assert.equal([...imported].sort(), ["advapi32.dll", "kernel32.dll", "msvcrt.dll", "ntdll.dll"]);
});
