// Runs one of this folder's checks in the simulator, as a new user would: with no variables, and from empty caches.
import { spawnSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { scratchTree } from "../../scripts/scratch.js";
import { ROOT } from "../../scripts/setup/commands.js";
import { realHipPrefix } from "../../scripts/setup/conda-programs.js";
import { findLibLlvm } from "../../support/toolchain.js";
import { LAUNCHER } from "../programs.js";
import type { Environment } from "./environments.js";

export const CHECKS = {
  cupy: "pypi",
  numba: "pypi",
  warp: "pypi",
  jax: "pypi",
  triton: "triton",
  pycuda: "pycuda",
  torch: "conda",
  operators: "conda",
} as const satisfies Record<string, Environment>;

export type Check = keyof typeof CHECKS;

export interface Settings {
  readonly target: string;
  readonly realHip?: boolean;
}

/** Whether it passed. `args` names some of its steps. */
export function runCheck(python: string, check: Check, args: readonly string[], settings: Settings): boolean {
  const home = scratchTree();
  const env = {
    ...process.env,
    ...{ HOME: home, XDG_CACHE_HOME: join(home, ".cache"), TMPDIR: home },
    // As when the environment is activated.
    PATH: [dirname(python), process.env.PATH].join(delimiter),
    ZLUDA_LLVM: findLibLlvm(),
    ...(settings.realHip ? { HIP_PATH: realHipPrefix() } : {}),
  };
  const launcher = ["--simulate", settings.target, ...(settings.realHip ? ["--real-hip"] : [])];
  const script = join(ROOT, `bench/python/check_${check}.py`);
  return spawnSync(LAUNCHER, [...launcher, "--", python, script, ...args], { env, stdio: "inherit" }).status === 0;
}
