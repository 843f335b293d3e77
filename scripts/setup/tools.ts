// The programs that are not npm packages: how to tell that each is there, and how to install it.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import {
  aptCommand,
  CAN_FETCH_LLVM,
  condaCommand,
  findLlvmProgram,
  findProgram,
  findLibLlvm,
  installAdvice,
  LLVM_MAJOR,
  type Packages,
  privatePrefix,
  TOOLCHAIN_PACKAGES,
  ToolchainError,
  ToolchainMissingError,
} from "../../support/toolchain.js";
import { shellLine } from "../../support/platform.js";
import { type Command, PACKAGE, say, SetupError, succeeds } from "./commands.js";

export interface Tool extends Packages {
  readonly name: string;
  readonly isPresent: () => boolean;
  /** Tried before the package managers. */
  readonly fetch?: Command;
}

const program = (name: string, conda: string[], apt: string[]): Tool => ({
  name,
  isPresent: () => findProgram(name) !== undefined,
  conda,
  apt,
});
const llvmProgram = (name: string, conda: string, apt = name): Tool => ({
  name: `${name} ${LLVM_MAJOR}`,
  isPresent: () => findLlvmProgram(name) !== undefined,
  conda: [`${conda}=${LLVM_MAJOR}`],
  apt: [`${apt}-${LLVM_MAJOR}`],
});

const FETCH_LLVM = CAN_FETCH_LLVM ? [process.execPath, PACKAGE.bin.zluda_precompile, "--fetch-llvm"] : undefined;

export const TO_COMPILE: readonly Tool[] = [
  { name: `LLVM ${LLVM_MAJOR}`, isPresent: hasToolchain, fetch: FETCH_LLVM, ...TOOLCHAIN_PACKAGES },
];

export const TO_BUILD_C: readonly Tool[] = [
  { name: "CMake 3.20 or later", isPresent: () => findCMake() !== undefined, conda: ["cmake"], apt: ["cmake"] },
  program("ninja", ["ninja"], ["ninja-build"]),
];

export const TO_LINT_C: readonly Tool[] = [llvmProgram("clang-tidy", "clang-tools")];

export const TO_RUN: readonly Tool[] = [
  ...TO_COMPILE,
  ...TO_BUILD_C,
  { name: "a C compiler", isPresent: () => links(cCompiler()), conda: ["c-compiler"], apt: ["gcc", "libc6-dev"] },
];

export const TO_TEST: readonly Tool[] = [
  ...TO_RUN,
  llvmProgram("clang", "clang"),
  llvmProgram("ld.lld", "lld", "lld"),
  llvmProgram("llvm-objdump", "llvm-tools", "llvm"),
  program("python3", ["python"], ["python3"]),
];

export const TO_CHECK: readonly Tool[] = [
  ...TO_TEST,
  ...TO_LINT_C,
  llvmProgram("clang-format", "clang-tools"),
  program("git", ["git"], ["git"]),
  program("pip3", ["pip"], ["python3-pip"]),
  {
    name: "the sanitizers' libraries",
    isPresent: () => links([...cCompiler(), "-fsanitize=address,undefined"]),
    conda: ["c-compiler", `compiler-rt=${LLVM_MAJOR}`],
    apt: ["gcc", `libclang-rt-${LLVM_MAJOR}-dev`],
  },
];

/** Clang takes MinGW's headers and libraries, and libgcc from its compiler. Only apt has them. */
export const TO_BUILD_WINDOWS: readonly Tool[] = [
  ...TO_COMPILE,
  ...TO_BUILD_C,
  llvmProgram("clang", "clang"),
  llvmProgram("ld.lld", "lld", "lld"),
  program("x86_64-w64-mingw32-gcc", [], ["gcc-mingw-w64-x86-64-win32"]),
];

export const TO_FETCH_CRATES: readonly Tool[] = [
  {
    name: "cargo 1.82",
    isPresent: () => succeeds(["cargo", "info", "--help"], { stdio: "ignore" }),
    conda: ["rust"],
    apt: ["cargo-web"],
  },
];

export const TO_RUN_WINDOWS: readonly Tool[] = [program("wine", [], ["wine", "wine64"])];

export const TO_FETCH_CONDA_PACKAGES: readonly Tool[] = [program("micromamba", ["micromamba"], [])];

/** What the recipes are written for. Only apt has all of them. */
export const TO_RUN_NVCC: readonly Tool[] = [program("g++", [], ["g++"])];

export const TO_INTEGRATE: readonly Tool[] = [
  ...TO_RUN_NVCC,
  {
    name: "GCC's offloading to PTX",
    isPresent: () => isAbsolute(String(spawnSync("gcc", ["-print-prog-name=accel/nvptx-none/mkoffload"]).stdout)),
    conda: [],
    apt: ["gcc-offload-nvptx"],
  },
  program("unshare", [], ["util-linux"]),
  program("sbatch", [], ["slurm-wlm", "munge"]),
  { name: "Debian's HIP", isPresent: () => existsSync("/usr/include/hip"), conda: [], apt: ["libamdhip64-dev"] },
];

// Child processes must find what was installed without root, in this run or an earlier one.
process.env.PATH = [process.env.PATH, join(privatePrefix(), "bin")].filter(Boolean).join(delimiter);

/** Installs those of `tools` that are missing. */
export function installTools(tools: readonly Tool[]): void {
  for (const { fetch, isPresent } of tools) if (fetch && !isPresent()) announceAndRun(fetch);
  const missing = tools.filter((tool) => !tool.isPresent());
  if (missing.length === 0) return;

  const names = missing.map((tool) => tool.name).join(", ");
  const namesFor = (manager: keyof Packages): string[] => [...new Set(missing.flatMap((tool) => tool[manager]))];
  const packages = { conda: namesFor("conda"), apt: namesFor("apt") };
  say(`not found: ${names}`);
  const installers = [condaInstaller(packages), aptInstaller(packages)].filter((commands) => commands.length > 0);
  for (const commands of installers) {
    // The last command decides: `apt-get update` fails for one stale source, even if ours is fine.
    const installed = commands.map((command) => announceAndRun(command)).at(-1);
    if (installed && missing.every((tool) => tool.isPresent())) return;
  }
  const reason =
    installers.length > 0
      ? "the attempts above failed, as they do offline"
      : "there is no micromamba, mamba or conda, nor apt with the right to use it";
  throw new SetupError(`cannot install ${names}: ${reason}. ${installAdvice(packages)}`);
}

/** Unpacks conda-forge packages, without their dependencies, for the sake of their files. */
export function createCondaPrefix(
  prefix: string,
  specs: readonly string[],
  env: NodeJS.ProcessEnv = {},
  flags: readonly string[] = ["--no-deps"],
): void {
  const options = ["-y", ...flags, "-p", prefix, "--override-channels", "-c", "conda-forge"];
  const manager = findConda() ?? "micromamba";
  const command = [manager, "create", ...options, ...specs];
  if (!announceAndRun(command, env)) throw new SetupError(`cannot download ${specs.join(", ")} with ${manager}`);
}

function announceAndRun(command: Command, env: NodeJS.ProcessEnv = {}): boolean {
  say(`running ${shellLine(command)}`);
  return succeeds(command, { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive", ...env } });
}

/** These managers are often shell functions, whose programs only a variable names. */
function findConda(): string | undefined {
  const onPath = ["micromamba", "mamba", "conda"].map(findProgram);
  return [...onPath, process.env.MAMBA_EXE, process.env.CONDA_EXE].find(Boolean);
}

function condaInstaller(packages: Packages): Command[] {
  const manager = packages.conda.length > 0 && findConda();
  return manager ? [condaCommand(manager, packages)] : [];
}

function aptInstaller(packages: Packages): Command[] {
  const asRoot = findProgram("apt-get") && rootPrefix();
  return asRoot ? [["apt-get", "update"], aptCommand(packages)].map((command) => [...asRoot, ...command]) : [];
}

/** sudo may ask for a password only where someone is there to type it. */
function rootPrefix(): Command | undefined {
  if (process.getuid?.() === 0) return [];
  if (findProgram("sudo")) return process.stdin.isTTY ? ["sudo"] : ["sudo", "-n"];
  return undefined;
}

function hasToolchain(): boolean {
  try {
    findLibLlvm();
    return true;
  } catch (error) {
    if (error instanceof ToolchainMissingError) return false;
    throw error instanceof ToolchainError ? new SetupError(error.message) : error;
  }
}

/** Ours goes before the system's, which may be the one that was too old. */
export function findCMake(): string | undefined {
  return [join(privatePrefix(), "bin/cmake"), "cmake"].find((cmake) => {
    const { status, stdout } = spawnSync(cmake, ["--version"], { encoding: "utf8" });
    const [, major = 0, minor = 0] = (status === 0 ? /(\d+)\.(\d+)/.exec(stdout) : null)?.map(Number) ?? [];
    return major > 3 || (major === 3 && minor >= 20);
  });
}

export function hasCCompiler(): boolean {
  return succeeds([...cCompiler(), "--version"], { stdio: "ignore" });
}

export function cCompiler(): Command {
  return (process.env.CC || "cc").trim().split(/\s+/);
}

/** A compiler can be installed without the C library's headers, so try it. */
export function links(compiler: Command): boolean {
  const input = '#include <stdio.h>\nint main(void) { return puts(""); }\n';
  return succeeds([...compiler, "-x", "c", "-", "-o", "/dev/null"], { input, stdio: "pipe" });
}
