// Builds launch.c against the shim, and runs it on the simulator with compiling at run time forbidden.
import { execFile, execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { shimPath } from "../../dist/pipeline/native.js";
import { ZLUDA } from "../support/commands.js";
import { scratchTree } from "../support/scratch.js";
import { findLibLlvm, tool } from "../support/tools.js";

export const PROGRAM = join(scratchTree(), "launch");
const source = fileURLToPath(new URL("launch.c", import.meta.url));
execFileSync(tool("cc"), ["-Wall", "-Werror", source, shimPath(), "-o", PROGRAM]);

const SETTINGS = {
  ZLUDA_NATIVE_DIR: process.env.ZLUDA_NATIVE_DIR,
  ZLUDA_LLVM: findLibLlvm(),
  ZLUDA_NODE: process.execPath,
  ZLUDA_JIT: "0",
  XDG_CACHE_HOME: scratchTree(),
};

/** `results` has a line for each kernel. */
export async function launch(module, kernels, env = {}) {
  const { stdout, stderr } = await promisify(execFile)(
    ZLUDA,
    ["--simulate", "gfx1100", "--", PROGRAM, module, ...kernels],
    {
      env: { ...SETTINGS, ...env },
    },
  );
  return { results: stdout.trimEnd().split("\n"), stderr };
}
