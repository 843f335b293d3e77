import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";

export const ZLUDA = join(ROOT, "dist/cli/zluda.js");

/** Runs the launcher to its end. */
export function zluda(args, { env = {}, ...options } = {}) {
  const all = { ...process.env, ZLUDA_LOG_DIR: scratchTree(), ...env };
  return spawnSync(process.execPath, [ZLUDA, ...args], { env: all, encoding: "utf8", ...options });
}
