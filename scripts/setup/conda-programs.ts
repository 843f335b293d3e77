// Pinned programs from conda-forge that tests and benchmarks use. Each is downloaded at its first use.
import { dirname, join } from "node:path";
import { findProgram, privatePrefix } from "../../support/toolchain.js";
import { downloadOnce } from "./commands.js";
import { createCondaPrefix } from "./tools.js";

const TOOLKITS = {
  12.9: { compiler: "12.9.86", runtime: "12.9.79", cccl: "12.9.27" },
  13.2: { compiler: "13.2.51", runtime: "13.2.51", cccl: "13.2.27" },
};

export function nvccOf(release: keyof typeof TOOLKITS): string {
  const { compiler, runtime, cccl } = TOOLKITS[release];
  const specs = [
    ...["crt-dev_linux-64", "crt-tools", "nvcc-dev_linux-64", "nvcc-impl", "nvcc-tools"],
    ...["nvvm-dev_linux-64", "nvvm-impl", "nvvm-tools"],
  ]
    .map((name) => `cuda-${name}=${compiler}`)
    .concat(["", "-dev", "-static"].map((part) => `cuda-cudart${part}_linux-64=${runtime}`))
    .concat(`cuda-cccl_linux-64=${cccl}`);
  return fromConda(`nvcc-${release}`, specs, "nvcc");
}

export const nvcc = (): string => findProgram("nvcc") ?? nvccOf(12.9);
export const cuobjdump = (): string => fromConda("cuobjdump", ["cuda-cuobjdump=12.9.82"], "cuobjdump");
export const actionlint = (): string =>
  findProgram("actionlint") ?? fromConda("actionlint", ["actionlint=1.7.12"], "actionlint");

/** The newest line of Node that has long-term support. */
export function newestNode(): string {
  const version = "26.10.0";
  const download = (prefix: string): void => createCondaPrefix(prefix, [`nodejs=${version}`], {}, []);
  return join(downloadOnce(join(dirname(privatePrefix()), `node-${version}`), download), "bin/node");
}

/** AMD's own HIP, with all that it needs. */
export function realHipPrefix(): string {
  const download = (prefix: string): void => createCondaPrefix(prefix, ["hip-runtime-amd=6.3.3"], {}, []);
  return downloadOnce(join(dirname(privatePrefix()), "hip-6.3"), download);
}

export function condaPrefix(name: string, specs: readonly string[]): string {
  const download = (prefix: string): void => createCondaPrefix(prefix, specs, { CONDA_OVERRIDE_CUDA: "13.2" });
  return downloadOnce(join(dirname(privatePrefix()), name), download);
}

function fromConda(name: string, specs: readonly string[], program: string): string {
  return join(condaPrefix(name, specs), "bin", program);
}
