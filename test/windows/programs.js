// Cross-builds the tests' programs, and the stand-ins for LLVM, of which no build for Windows is at hand.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { precompile } from "../../dist/cli/index.js";
import { WINDOWS } from "../../dist/scripts/native/windows.js";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { cCompiler } from "../../dist/scripts/setup/tools.js";
import { fatbin } from "../support/fatbins.js";
import { ptxModule } from "../support/precompiler.js";
import { findLibLlvm, llvmTool } from "../support/tools.js";
import { environment, folder, windowsPath } from "./wine.js";

export const built = (name) => join(WINDOWS, name);
export const ZLUDA = built("zluda.exe");
export const DRIVER = built("nvcuda.dll");
export const SIMULATOR = built("simulator/amdhip64_6.dll");
export const SIMULATED = [ZLUDA, "--simulate", "gfx1100", "--"];

const compile = ([compiler, ...args]) => execFileSync(compiler, args, { cwd: join(ROOT, "test/windows") });

/** `source` is relative to this folder. Returns `output`. */
export function crossBuild(source, output, ...flags) {
  const kind = output.endsWith(".dll")
    ? ["-shared"]
    : /\bwmain\b/.test(readFileSync(join(ROOT, "test/windows", source), "utf8"))
      ? ["-municode"]
      : [];
  const common = ["-D_GNU_SOURCE", "-DWIN32_LEAN_AND_MEAN", `-I${join(ROOT, "runtime-shim")}`];
  const link = [`--ld-path=${llvmTool("ld.lld")}`, "-fuse-ld=lld", "-static", "-Wl,--gc-sections", "-s", "-lntdll"];
  compile([
    llvmTool("clang"),
    "--target=x86_64-w64-mingw32",
    ...common,
    ...kind,
    source,
    "-o",
    output,
    ...flags,
    ...link,
  ]);
  return output;
}

/** The flag for kernel.h, with a kernel that adds 7, `times` times. */
export function embedded(times) {
  return `-DFATBIN=${[...fatbin({ content: ptxModule(["add"], { length: times }), compression: "lz4" })].join()}`;
}

/** On Linux, as a build server would. */
export const precompileOnLinux = (path, targets = ["gfx1100"]) => precompile([path], { targets, jobs: 1 });

/** Of those with more than four. */
const ARGUMENT_COUNTS = {
  LLVMCreateTargetMachine: 7,
  LLVMTargetMachineEmitToMemoryBuffer: 5,
  LLVMCreateDisasmCPUFeatures: 7,
  LLVMDisasmInstruction: 6,
};

function llvmFunctions() {
  const sources = glob.sync(["amdgpu-backend/llvm/*.ts", "simulator/decode/*.c"], { cwd: ROOT, absolute: true });
  const named = sources.flatMap((file) => readFileSync(file, "utf8").match(/\bLLVM[A-Z][a-z]\w+/g) ?? []);
  const parts = ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"].map(
    (part) => `LLVMInitializeAMDGPU${part}`,
  );
  return [...new Set([...named, ...parts])].filter((name) => name !== "LLVMContextSetDiagnosticHandler");
}

/** Puts it where the advice for Windows installs LLVM. Returns our folder in that user's cache. */
function installLlvm() {
  const libLlvm = findLibLlvm();
  const bin = folder("local/zluda_precompile/llvm-22/Library/bin");
  const forwards = llvmFunctions().map((name) => `FORWARD(${name}, ${ARGUMENT_COUNTS[name] ?? 4})`);
  crossBuild(
    "stand-ins/llvm.c",
    join(bin, "LLVM-C.dll"),
    `-DLIBRARY="${libLlvm}"`,
    `-DFUNCTIONS=${forwards.join(" ")}`,
  );
  environment.LD_PRELOAD = join(bin, "host.so");
  compile([
    ...cCompiler(),
    "-D_GNU_SOURCE",
    "-shared",
    "-fPIC",
    "stand-ins/host.c",
    "-o",
    environment.LD_PRELOAD,
    "-ldl",
  ]);
  environment.XDG_CACHE_HOME = windowsPath(join(bin, "../../../.."));
  return join(bin, "../../..");
}

export const CACHE = installLlvm();
export const LLVM = windowsPath(join(CACHE, "llvm-22/Library/bin/LLVM-C.dll"));
export const TOOL = windowsPath(crossBuild("programs/tool.c", join(folder(), "tool.exe")));
