// The integration tests use the recipes with the real tools that they are written for.
import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { findProgram, privatePrefix } from "../../dist/support/toolchain.js";
import { downloadOnce, ROOT } from "../../dist/scripts/setup/commands.js";
import { createCondaPrefix } from "../../dist/scripts/setup/tools.js";
import { CLI } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";

const TOOLKITS = {
  12.9: { compiler: "12.9.86", runtime: "12.9.79", cccl: "12.9.27" },
  13.2: { compiler: "13.2.51", runtime: "13.2.51", cccl: "13.2.27" },
};

const nvccPackages = ({ compiler, runtime, cccl }) =>
  [
    ...["crt-dev_linux-64", "crt-tools", "nvcc-dev_linux-64", "nvcc-impl", "nvcc-tools"],
    ...["nvvm-dev_linux-64", "nvvm-impl", "nvvm-tools"],
  ]
    .map((name) => `cuda-${name}=${compiler}`)
    .concat(["", "-dev", "-static"].map((part) => `cuda-cudart${part}_linux-64=${runtime}`))
    .concat(`cuda-cccl_linux-64=${cccl}`);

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

/** Of exactly this release, 12.9 or 13.2. */
export const nvccOf = (release) => fromConda(`nvcc-${release}`, nvccPackages(TOOLKITS[release]), "nvcc");
export const nvcc = () => findProgram("nvcc") ?? nvccOf(12.9);
export const cuobjdump = () => fromConda("cuobjdump", ["cuda-cuobjdump=12.9.82"], "cuobjdump");
export const actionlint = () =>
  findProgram("actionlint") ?? fromConda("actionlint", ["actionlint=1.7.12"], "actionlint");

export function condaPrefix(name, specs) {
  const download = (prefix) => createCondaPrefix(prefix, specs, { CONDA_OVERRIDE_CUDA: "13.2" });
  return downloadOnce(join(dirname(privatePrefix()), name), download);
}

function fromConda(name, specs, program) {
  return join(condaPrefix(name, specs), "bin", program);
}
