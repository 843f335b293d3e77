import { spawnSync } from "node:child_process";
import { ZLUDA } from "../support/commands.js";
import { scratchTree } from "../support/scratch.js";

/** Runs the launcher to its end. */
export function zluda(args, { env = {}, command = ZLUDA, ...options } = {}) {
  const all = { ...process.env, ZLUDA_LOG_DIR: scratchTree(), ...env };
  return spawnSync(command, args, { env: all, encoding: "utf8", ...options });
}
