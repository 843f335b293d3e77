// The programs that are not npm packages: how to tell that each is there, and how to install it.
// This imports from dist/, so load it only after the TypeScript is built.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import {
  aptCommand,
  condaCommand,
  findLlvmProgram,
  findProgram,
  findToolchain,
  installAdvice,
  LLVM_MAJOR,
  privatePrefix,
  TOOLCHAIN_PACKAGES,
  ToolchainError,
  ToolchainMissingError,
} from "../../dist/support/toolchain.js";
import { shellLine } from "../../dist/support/platform.js";
import { say, SetupError, succeeds } from "./commands.js";

const program = (name, conda, apt) => ({ name, isPresent: () => findProgram(name), conda, apt });
const llvmProgram = (name, conda, apt = name) => ({
  name: `${name} ${LLVM_MAJOR}`,
  isPresent: () => findLlvmProgram(name),
  conda: [`${conda}=${LLVM_MAJOR}`],
  apt: [`${apt}-${LLVM_MAJOR}`],
});

export const TO_COMPILE = [{ name: `LLVM and lld ${LLVM_MAJOR}`, isPresent: hasToolchain, ...TOOLCHAIN_PACKAGES }];

export const TO_RUN = [
  ...TO_COMPILE,
  { name: "a C compiler", isPresent: () => links(cCompiler()), conda: ["c-compiler"], apt: ["gcc", "libc6-dev"] },
];

export const TO_TEST = [
  ...TO_RUN,
  llvmProgram("clang", "clang"),
  llvmProgram("llvm-objdump", "llvm-tools", "llvm"),
  program("python3", ["python"], ["python3"]),
];

export const TO_CHECK = [
  ...TO_TEST,
  llvmProgram("clang-tidy", "clang-tools"),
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
export const TO_BUILD_WINDOWS = [
  ...TO_COMPILE,
  llvmProgram("clang", "clang"),
  program("x86_64-w64-mingw32-gcc", [], ["gcc-mingw-w64-x86-64-win32"]),
];

export const TO_FETCH_CRATES = [
  {
    name: "cargo 1.82",
    isPresent: () => succeeds(["cargo", "info", "--help"], { stdio: "ignore" }),
    conda: ["rust"],
    apt: ["cargo-web"],
  },
];

export const TO_RUN_WINDOWS = [program("wine", [], ["wine", "wine64"])];

/** What the recipes are written for. Only conda-forge has the first list, and only apt all of the second. */
export const TO_INTEGRATE = [
  [program("micromamba", ["micromamba"], [])],
  [
    program("cmake", [], ["cmake"]),
    program("ninja", [], ["ninja-build"]),
    program("g++", [], ["g++"]),
    program("unshare", [], ["util-linux"]),
    program("sbatch", [], ["slurm-wlm", "munge"]),
    { name: "Debian's HIP", isPresent: () => existsSync("/usr/include/hip"), conda: [], apt: ["libamdhip64-dev"] },
  ],
];

/** Installs those of `tools` that are missing, and lets child processes find them. */
export function installTools(tools) {
  process.env.PATH = [process.env.PATH, join(privatePrefix(), "bin")].filter(Boolean).join(delimiter);
  const missing = tools.filter((tool) => !tool.isPresent());
  if (missing.length === 0) return;

  const names = missing.map((tool) => tool.name).join(", ");
  const packages = Object.fromEntries(
    ["conda", "apt"].map((manager) => [manager, [...new Set(missing.flatMap((tool) => tool[manager]))]]),
  );
  say(`not found: ${names}`);
  const installers = [condaInstaller(packages), aptInstaller(packages)].filter(Boolean);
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
export function createCondaPrefix(prefix, specs, env = {}, flags = ["--no-deps"]) {
  const options = ["-y", ...flags, "-p", prefix, "--override-channels", "-c", "conda-forge"];
  const command = [findConda() ?? "micromamba", "create", ...options, ...specs];
  if (!announceAndRun(command, env)) throw new SetupError(`cannot download ${specs.join(", ")} with ${command[0]}`);
}

function announceAndRun(command, env = {}) {
  say(`running ${shellLine(command)}`);
  return succeeds(command, { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive", ...env } });
}

/** These managers are often shell functions, whose programs only a variable names. */
function findConda() {
  const onPath = ["micromamba", "mamba", "conda"].map(findProgram);
  return [...onPath, process.env.MAMBA_EXE, process.env.CONDA_EXE].find(Boolean);
}

function condaInstaller(packages) {
  const manager = packages.conda.length > 0 && findConda();
  return manager && [condaCommand(manager, packages)];
}

function aptInstaller(packages) {
  const asRoot = findProgram("apt-get") && rootPrefix();
  return asRoot && [["apt-get", "update"], aptCommand(packages)].map((command) => [...asRoot, ...command]);
}

/** sudo may ask for a password only where someone is there to type it. */
function rootPrefix() {
  if (process.getuid?.() === 0) return [];
  if (findProgram("sudo")) return process.stdin.isTTY ? ["sudo"] : ["sudo", "-n"];
  return undefined;
}

function hasToolchain() {
  try {
    return findToolchain();
  } catch (error) {
    if (error instanceof ToolchainMissingError) return false;
    throw error instanceof ToolchainError ? new SetupError(error.message) : error;
  }
}

export function cCompiler() {
  return (process.env.CC || "cc").trim().split(/\s+/);
}

/** A compiler can be installed without the C library's headers, so try it. */
function links(compiler) {
  const input = '#include <stdio.h>\nint main(void) { return puts(""); }\n';
  return succeeds([...compiler, "-x", "c", "-", "-o", "/dev/null"], { input, stdio: "pipe" });
}
