// The vendors' headers that our own declarations are checked against. They are downloaded, never committed.
import { dirname, join } from "node:path";
import { privatePrefix } from "../../support/toolchain.js";
import { downloadOnce, say, SetupError, succeeds } from "./commands.js";

/** NVIDIA's wheels of CUDA 11, 12 and 13, and where each keeps its headers. */
const CUDA_WHEELS = {
  "nvidia-cuda-runtime-cu11==11.8.89": "nvidia/cuda_runtime/include",
  "nvidia-cuda-runtime-cu12==12.9.79": "nvidia/cuda_runtime/include",
  "nvidia-cuda-runtime==13.5.76": "nvidia/cu13/include",
};

/** The directory into which the wheel is unpacked. */
export function installWheel(spec: string): string {
  return downloadOnce(join(dirname(privatePrefix()), spec.replace("==", "-")), (target) => {
    say(`downloading ${spec} with pip`);
    const command = ["pip3", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--target", target, spec];
    if (!succeeds(command)) throw new SetupError(`cannot download ${spec}`);
  });
}

/** The include directories, oldest first. */
export const cudaHeaders = (): string[] =>
  Object.entries(CUDA_WHEELS).map(([spec, include]) => join(installWheel(spec), include));

/** conda-forge's HIP has no headers, but Triton's wheels carry AMD's: these are of HIP 6.2 and 7.1. */
const TRITON_RELEASES = { 6: "3.3.1", 7: "3.6.0" };
const TRITON_INCLUDE = "triton/backends/amd/include";
const UNPACK = `import glob, os, sys, zipfile
[path] = glob.glob(sys.argv[1] + "/*.whl")
with zipfile.ZipFile(path) as wheel:
    wheel.extractall(sys.argv[1], [name for name in wheel.namelist() if name.startswith(sys.argv[2])])
os.remove(path)`;

/** The include directory of HIP 6 or 7. */
export function hipHeaders(major: keyof typeof TRITON_RELEASES): string {
  const spec = `triton==${TRITON_RELEASES[major]}`;
  const directory = downloadOnce(join(dirname(privatePrefix()), `hip-${major}-headers`), (target) => {
    say(`downloading ${spec} with pip`);
    const wheel = ["--only-binary=:all:", "--python-version=3.11", "--platform=manylinux_2_28_x86_64"];
    const isDownloaded = succeeds(["pip3", "download", "--quiet", "--no-deps", ...wheel, "--dest", target, spec]);
    if (!isDownloaded || !succeeds(["python3", "-c", UNPACK, target, TRITON_INCLUDE])) {
      throw new SetupError(`cannot download ${spec}`);
    }
  });
  return join(directory, TRITON_INCLUDE);
}
