// The cross build for Windows.
import { join } from "node:path";
import { findLlvmProgram } from "../../support/toolchain.js";
import { ROOT } from "../setup/commands.js";
import { installTools, TO_BUILD_WINDOWS } from "../setup/tools.js";
import { detours } from "../setup/windows.js";
import { build, type BuildTree, NATIVE_DIRECTORY } from "./cmake.js";
import { tidy, writtenSources } from "./tidy.js";

export const WINDOWS = join(NATIVE_DIRECTORY, "windows");
/** clang-tidy sees the other sources in the build for Linux. */
const WINDOWS_ONLY = /windows/;

export function installWindowsTools(): void {
  installTools(TO_BUILD_WINDOWS);
  detours();
}

export function buildWindows({ handshake = true } = {}): void {
  build(windowsTree(handshake));
}

/** Whether the files, or all that are particular to Windows, pass. */
export function tidyWindows(files: readonly string[] = []): boolean {
  const tree = windowsTree(true);
  return tidy(tree, files.length > 0 ? files : writtenSources(tree).filter((file) => WINDOWS_ONLY.test(file)));
}

function windowsTree(handshake: boolean): BuildTree {
  installWindowsTools();
  return {
    directory: join(NATIVE_DIRECTORY, "objects/windows"),
    variables: {
      CMAKE_TOOLCHAIN_FILE: join(ROOT, "scripts/native/mingw-w64.cmake"),
      CLANG: findLlvmProgram("clang") ?? "clang",
      LLD: findLlvmProgram("ld.lld") ?? "ld.lld",
      DETOURS: detours(),
      OUTPUT_DIRECTORY: WINDOWS,
      HANDSHAKE: handshake,
    },
  };
}
