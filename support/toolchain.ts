// Finds LLVM 22 on this machine, and knows the commands that install it.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { cacheDirectory, dataDirectory, IS_WINDOWS, shellLine } from "./platform.js";

/** The same software as each package manager names it. */
export interface Packages {
  readonly conda: readonly string[];
  readonly apt: readonly string[];
}

/** The environment is broken; the message says how to mend it. */
export class ToolchainError extends Error {}

/** Installing LLVM would mend it. */
export class ToolchainMissingError extends ToolchainError {}

export const LLVM_MAJOR = 22;
export const TOOLCHAIN_PACKAGES: Packages = {
  conda: [`libllvm${IS_WINDOWS ? "-c" : ""}${LLVM_MAJOR}`],
  apt: [`libllvm${LLVM_MAJOR}`],
};

/** `--fetch-llvm` has packages pinned for this system alone. */
export const CAN_FETCH_LLVM = process.platform === "linux" && process.arch === "x64";
export const LIBRARY_NAME = `libLLVM.so.${LLVM_MAJOR}.1`;

const PROGRAM_SUFFIX = IS_WINDOWS ? ".exe" : "";
/** On Windows, conda keeps what is not Python's under Library. */
const PROGRAM_DIRECTORIES = IS_WINDOWS ? ["Library/bin", "bin"] : ["bin"];
const LIBRARY_NAMES = [LIBRARY_NAME, `libLLVM-${LLVM_MAJOR}.so`];
const LIBRARY_DIRECTORIES = ["lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"];
/** Debian, Fedora, Arch and Gentoo each have their own place for a numbered LLVM. */
const SYSTEM_PREFIXES = [
  `/usr/lib/llvm-${LLVM_MAJOR}`,
  `/usr/lib64/llvm${LLVM_MAJOR}`,
  `/usr/lib/llvm${LLVM_MAJOR}`,
  `/usr/lib/llvm/${LLVM_MAJOR}`,
  "/usr",
  "/usr/local",
];

/** The shared library, by its full path. */
export function findLibLlvm(): string {
  const path = override("ZLUDA_LLVM") ?? (IS_WINDOWS ? findDll() : findLibrary());
  if (path) return path;
  throw new ToolchainMissingError(
    `cannot find LLVM ${LLVM_MAJOR}. ${llvmAdvice()}\n` + "For a copy elsewhere, set ZLUDA_LLVM to the library.",
  );
}

/** One of LLVM's programs, such as `clang`, in our major version. */
export function findLlvmProgram(name: string): string | undefined {
  const candidates = (file: string): string[] =>
    programDirectories()
      .map((directory) => join(directory, file + PROGRAM_SUFFIX))
      .filter(isFile);
  return candidates(`${name}-${LLVM_MAJOR}`)[0] ?? candidates(name).find(hasOurVersion);
}

/** Any program, on the PATH or in the private prefix. */
export function findProgram(name: string): string | undefined {
  return [...searchPath(), join(privatePrefix(), "bin")].map((directory) => join(directory, name)).find(isFile);
}

/** Where `--fetch-llvm` puts LLVM. */
export function llvmPrefix(): string {
  return join(dataDirectory(), `llvm-${LLVM_MAJOR}`);
}

/** Where a checkout installs clang and its other tools from conda, with the LLVM that they bring. */
export function privatePrefix(): string {
  return join(cacheDirectory(), `llvm-${LLVM_MAJOR}`);
}

export function condaCommand(manager: string, packages: Packages, prefix = privatePrefix()): string[] {
  const verb = isFile(join(prefix, "conda-meta", "history")) ? "install" : "create";
  return [manager, verb, "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages.conda];
}

export function aptCommand(packages: Packages): string[] {
  return ["apt-get", "install", "-y", "--no-install-recommends", ...packages.apt];
}

export function llvmAdvice(): string {
  if (!CAN_FETCH_LLVM) return installAdvice(TOOLCHAIN_PACKAGES, llvmPrefix());
  return "Run this, which needs no root:\n  zluda_precompile --fetch-llvm";
}

export function installAdvice(packages: Packages, prefix = privatePrefix()): string {
  const conda = `  ${shellLine(condaCommand("micromamba", packages, prefix))}`;
  if (IS_WINDOWS) return `Run this, or the same with conda:\n${conda}`;
  return ["Run one of these:", conda, `  sudo ${shellLine(aptCommand(packages))}`].join("\n");
}

function override(variable: string): string | undefined {
  const path = process.env[variable];
  if (!path) return undefined;
  if (!isFile(path)) throw new ToolchainError(`${variable} is ${path}, which is not a file. Correct it or unset it.`);
  return resolve(path);
}

function findLibrary(): string | undefined {
  return prefixes()
    .flatMap((prefix) => LIBRARY_DIRECTORIES.map((directory) => join(prefix, directory)))
    .flatMap((directory) => LIBRARY_NAMES.map((name) => join(directory, name)))
    .find(isFile);
}

/** LLVM-C.dll has no version in its name, so that is checked when it is loaded. */
function findDll(): string | undefined {
  return programDirectories()
    .map((directory) => join(directory, "LLVM-C.dll"))
    .find(isFile);
}

/** The installer from LLVM's own site leaves out AMDGPU, so on Windows the copy that we advise goes first. */
function programDirectories(): string[] {
  const roots = IS_WINDOWS ? [llvmPrefix(), ...prefixes()] : prefixes();
  const own = roots.flatMap((prefix) => PROGRAM_DIRECTORIES.map((directory) => join(prefix, directory)));
  return [...new Set([...own, ...searchPath()])];
}

/** ZLUDA_LLVM_PREFIXES stands in for the system's places, for an LLVM that was unpacked somewhere else. */
function prefixes(): string[] {
  const listed = process.env.ZLUDA_LLVM_PREFIXES;
  const usual = [...(IS_WINDOWS ? [] : SYSTEM_PREFIXES), ...searchPath().map((directory) => dirname(directory))];
  return [...(listed ? listed.split(delimiter).filter(isAbsolute) : usual), llvmPrefix(), privatePrefix()];
}

/** Relative entries are left out: the current directory may be the untrusted tree that is being scanned. */
function searchPath(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
}

function hasOurVersion(program: string): boolean {
  const run = spawnSync(program, ["--version"], { encoding: "utf8", windowsHide: true });
  return run.status === 0 && /(?:version|LLD) (\d+)\./.exec(run.stdout)?.[1] === String(LLVM_MAJOR);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
