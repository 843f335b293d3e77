// Downloads NVIDIA's headers and export lists, from which the libraries' tables are generated. They are never committed.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Library } from "../../../pipeline/libraries.js";
import { findLlvmProgram, privatePrefix } from "../../../support/toolchain.js";
import { downloadOnce } from "../../setup/commands.js";
import { installWheel } from "../../setup/headers.js";
import { createCondaPrefix, installTools, TO_FETCH_CONDA_PACKAGES } from "../../setup/tools.js";
import { newestOf } from "./releases.js";

/** One version of one of NVIDIA's libraries. */
export interface VendorPackage {
  readonly include: string;
  /** The headers that declare the API. The last declares or includes every enumeration. */
  readonly headers: readonly string[];
  /** The library, or a stub with its exports. Not every package has this file. */
  readonly binary: string;
  /** For a package with no binary: what the library exports beyond its headers. */
  readonly undeclared?: readonly string[];
  /** Prototypes of functions that no header declares, as far as traces show them. */
  readonly privatePrototypes?: string;
}

type Family = Pick<VendorPackage, "headers" | "undeclared" | "privatePrototypes"> & { readonly conda: string };

/** conda-forge's development packages are small: headers, and a stub library with every exported name. */
const FAMILIES: Readonly<Record<string, Family>> = {
  nvml: { conda: "cuda-nvml-dev", headers: ["nvml.h"] },
  cublas: {
    conda: "libcublas-dev",
    headers: ["cublas.h", "cublasXt.h"],
    privatePrototypes: "cublasStatus_t cublasSetEnvironmentMode(cublasHandle_t handle, int mode);",
  },
  cublaslt: { conda: "libcublas-dev", headers: ["cublasLt.h"] },
  cufft: { conda: "libcufft-dev", headers: ["cufftXt.h"] },
  cusparse: { conda: "libcusparse-dev", headers: ["cusparse.h"] },
  cudnn: {
    conda: "libcudnn-dev",
    headers: ["cudnn.h"],
    undeclared: ["cudnnGetBackdoor", "cudnnGetRNNDropoutLocationsInternal", "cudnnSetBackdoor", "cudnnSetBackdoorEx"],
  },
  cupti: { conda: "cuda-cupti-dev", headers: ["cupti_version.h"] },
};

/** These releases have no such package, so they take the whole library, of up to 700 MB. Each has its folder there. */
const WHEELS: Readonly<Record<string, readonly [string, string]>> = {
  cublas11: ["nvidia-cublas-cu11", "cublas"],
  cublaslt11: ["nvidia-cublas-cu11", "cublas"],
  cufft10: ["nvidia-cufft-cu11", "cufft"],
  cusparse11: ["nvidia-cusparse-cu11", "cusparse"],
  cudnn8: ["nvidia-cudnn-cu12", "cudnn"],
  cupti12: ["nvidia-cuda-cupti-cu12", "cuda_cupti"],
  cupti13: ["nvidia-cuda-cupti", "cu13"],
};
/** A family's newest release is always read, for its prototypes. */
export const isLargeDownload = ({ name, family }: Library): boolean => name in WHEELS && name !== newestOf(family).name;

/** Earlier versions with the same file name, which export functions that have since gone. */
const EARLIER_VERSIONS: Readonly<Record<string, readonly string[]>> = {
  cusparse12: ["12.1.0.106", "12.5.10.65"],
  nvml: ["12.9.79"],
};

function condaRoot(name: string, version: string): string {
  const prefix = downloadOnce(join(dirname(privatePrefix()), `${name}-${version}`), (target) => {
    installTools(TO_FETCH_CONDA_PACKAGES);
    createCondaPrefix(target, [`${name}=${version}`], { CONDA_OVERRIDE_CUDA: "13.2" });
  });
  const forTarget = join(prefix, "targets/x86_64-linux");
  return existsSync(forTarget) ? forTarget : prefix;
}

export function vendorPackage(library: Library, version = library.version): VendorPackage {
  const [family, wheel] = [FAMILIES[library.family], WHEELS[library.name]];
  if (!family) throw new Error(`no package is known for ${library.family}`);
  const root = wheel
    ? join(installWheel(`${wheel[0]}==${version}`), "nvidia", wheel[1])
    : condaRoot(family.conda, version);
  const binary = wheel ? library.linux : `stubs/${library.linux.replace(/\.\d+$/, "")}`;
  return { ...family, include: join(root, "include"), binary: join(root, "lib", binary) };
}

export const earlierPackages = (library: Library): VendorPackage[] =>
  (EARLIER_VERSIONS[library.name] ?? []).map((version) => vendorPackage(library, version));

/** Undefined if the package has no binary. */
export function exportedFunctions({ binary }: VendorPackage): string[] | undefined {
  if (!existsSync(binary)) return undefined;
  const nm = findLlvmProgram("llvm-nm") ?? "llvm-nm";
  return execFileSync(nm, ["-D", "--defined-only", binary], { encoding: "utf8" }).match(/(?<= T )(__)?[a-z]\w+/g) ?? [];
}
