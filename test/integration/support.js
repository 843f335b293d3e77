// The integration tests use the recipes with the real tools that they are written for.
import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { CLI } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";

export * from "../../dist/scripts/setup/conda-programs.js";

export const recipe = (path) => join(ROOT, "recipes", path);

const bin = scratchTree({ zluda_precompile: `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` });
chmodSync(join(bin, "zluda_precompile"), 0o755);

/** As on a machine where zluda_precompile is installed. */
export const INSTALLED = { PATH: [bin, process.env.PATH].join(delimiter) };

/** Both of its output streams. Throws, with them, unless it exits with `status`. */
export function shell([command, ...args], { env = {}, status = 0, ...options } = {}) {
  const result = spawnSync(command, args, {
    env: { ...process.env, ...INSTALLED, ...env },
    encoding: "utf8",
    ...options,
  });
  const output = `${result.stdout}${result.stderr}`;
  if (result.status !== status)
    throw new Error(`${command} ${args.join(" ")}: ${result.error ?? result.status}\n${output}`);
  return output;
}
