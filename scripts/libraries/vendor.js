// NVIDIA's headers and export lists, from which the libraries' tables are generated. They are never committed.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { findLlvmProgram, privatePrefix } from "../../dist/support/toolchain.js";
import { downloadOnce } from "../../dist/scripts/setup/commands.js";
import { installWheel } from "../../dist/scripts/setup/headers.js";
import { createCondaPrefix } from "../../dist/scripts/setup/tools.js";

/** conda-forge's development packages are small: headers, and a stub library with every exported name. */
const FAMILIES = {
  nvml: { conda: "cuda-nvml-dev", headers: ["nvml.h"] },
  cublas: { conda: "libcublas-dev", headers: ["cublas.h", "cublasXt.h"] },
  cublaslt: { conda: "libcublas-dev", headers: ["cublasLt.h"] },
  cufft: { conda: "libcufft-dev", headers: ["cufftXt.h"] },
  cusparse: { conda: "libcusparse-dev", headers: ["cusparse.h"] },
  cudnn: {
    conda: "libcudnn-dev",
    headers: ["cudnn.h"],
    // Its package has no stub, and the library itself exports these beyond the headers.
    undeclared: ["cudnnGetBackdoor", "cudnnGetRNNDropoutLocationsInternal", "cudnnSetBackdoor", "cudnnSetBackdoorEx"],
  },
};

/** These releases have no such package, so they take the whole library: 200 and 700 MB. */
const WHEELS = { cusparse11: "nvidia-cusparse-cu11", cudnn8: "nvidia-cudnn-cu12" };
export const isLargeDownload = ({ name }) => name in WHEELS;

/** Earlier versions with the same file name, which export functions that have since gone. */
const EARLIER_VERSIONS = { cusparse12: ["12.1.0.106", "12.5.10.65"], nvml: ["12.9.79"] };

function fromConda({ family, linux }, version) {
  const name = FAMILIES[family].conda;
  const prefix = downloadOnce(join(dirname(privatePrefix()), `${name}-${version}`), (target) =>
    createCondaPrefix(target, [`${name}=${version}`], { CONDA_OVERRIDE_CUDA: "13.2" }),
  );
  const root = [join(prefix, "targets/x86_64-linux"), prefix].find(existsSync);
  return { include: join(root, "include"), binary: join(root, "lib/stubs", linux.replace(/\.\d+$/, "")) };
}

function fromWheel({ name, family, linux, version }) {
  const root = join(installWheel(`${WHEELS[name]}==${version}`), "nvidia", family);
  return { include: join(root, "include"), binary: join(root, "lib", linux) };
}

function exportedFunctions(binary) {
  const symbols = execFileSync(findLlvmProgram("llvm-nm"), ["-D", "--defined-only", binary], { encoding: "utf8" });
  return [...symbols.matchAll(/ T ((?:__)?[a-z]\w+)/g)].map(([, name]) => name);
}

/** Oldest first. `exported` is absent where the package has no binary, and then the headers tell. */
export function vendorPackages(library) {
  const versions = [...(EARLIER_VERSIONS[library.name] ?? []), library.version];
  const packages = isLargeDownload(library) ? [fromWheel(library)] : versions.map((each) => fromConda(library, each));
  return packages.map(({ include, binary }) => ({
    include,
    ...FAMILIES[library.family],
    exported: existsSync(binary) ? exportedFunctions(binary) : undefined,
  }));
}
