// The build for Linux: the shim, its launcher and libraries, and the simulator.
import { join, resolve } from "node:path";
import { IS_WINDOWS } from "../../support/platform.js";
import { ROOT, say, SetupError, succeeds } from "../setup/commands.js";
import { GLIBC, HAS_SYSROOT, SYSROOT } from "../setup/sysroot.js";
import { cCompiler, hasCCompiler, installTools, links, TO_BUILD_C } from "../setup/tools.js";
import { build, type BuildTree, NATIVE_DIRECTORY } from "./cmake.js";

export const SANITIZED_DIRECTORY = join(ROOT, "build/sanitized");

export interface NativeOptions {
  readonly out?: string;
  readonly sanitize?: boolean;
  readonly handshake?: boolean;
}

const NO_COMPILER = `no C compiler (${cCompiler().join(" ")}): install gcc or clang, then run "npm run build"`;

/** Installs CMake and Ninja if they are missing. */
export function linuxTree({ out, sanitize = false, handshake = true }: NativeOptions = {}): BuildTree {
  if (IS_WINDOWS) throw new SetupError("the DLLs are cross-built: see docs/windows.md");
  if (!hasCCompiler()) throw new SetupError(`there is ${NO_COMPILER}`);
  installTools(TO_BUILD_C);
  const output = resolve(out ?? (sanitize ? SANITIZED_DIRECTORY : NATIVE_DIRECTORY));
  return {
    directory: join(output, "objects/linux"),
    variables: {
      CMAKE_C_COMPILER: cCompiler().join(";"),
      CMAKE_C_FLAGS: process.env.CFLAGS ?? "",
      OUTPUT_DIRECTORY: output,
      // The sanitizers' libraries are built for this machine's C library.
      SYSROOT: sanitize ? "" : usableSysroot(),
      SANITIZE: sanitize,
      HANDSHAKE: handshake,
    },
  };
}

/** Or "", for this machine's own C library: the build then serves here, and `npm pack` refuses it. */
function usableSysroot(): string {
  if (!HAS_SYSROOT) return "";
  const isFetched = succeeds([process.execPath, "dist/scripts/setup/fetch-sysroot.js"]);
  if (isFetched && links([...cCompiler(), `--sysroot=${SYSROOT}`, `-B${SYSROOT}/usr/lib64`])) return SYSROOT;
  const cause = isFetched ? `${cCompiler().join(" ")} cannot link with glibc ${GLIBC}` : `glibc ${GLIBC} is missing`;
  say(`${cause}, so this build will not run on systems older than this one`);
  return "";
}

export function buildNative(options?: NativeOptions): void {
  build(linuxTree(options));
  writeStandIns();
}

/** npm links only the commands that exist, and the build may have gone elsewhere or not have happened. */
function writeStandIns(): void {
  if (!succeeds([process.execPath, "scripts/stand-ins.js"])) throw new SetupError("cannot write to build/bin");
}

/**
 * Precompiling needs no C, so a machine with no C compiler gets a note. One that has a compiler gets the shim or an
 * error, since npm hides the notes of a package that it installs.
 */
export function buildNativeIfPossible(): void {
  if (IS_WINDOWS) say("the DLLs are cross-built: see docs/windows.md");
  else if (hasCCompiler()) build(linuxTree());
  else say(`zluda_precompile works, but running programs needs the shim, and there is ${NO_COMPILER}`);
  writeStandIns();
}
