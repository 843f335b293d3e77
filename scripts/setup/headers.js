// The vendors' headers that our own declarations are checked against. They are downloaded, never committed.
import { dirname, join } from "node:path";
import { privatePrefix } from "../../dist/amdgpu-backend/toolchain.js";
import { downloadOnce, say, SetupError, succeeds } from "./commands.js";

/** NVIDIA's wheels of CUDA 11, 12 and 13, and where each keeps its headers. */
const CUDA_WHEELS = {
  "nvidia-cuda-runtime-cu11==11.8.89": "nvidia/cuda_runtime/include",
  "nvidia-cuda-runtime-cu12==12.9.79": "nvidia/cuda_runtime/include",
  "nvidia-cuda-runtime==13.2.51": "nvidia/cu13/include",
};

/** The include directories, oldest first. */
export function cudaHeaders() {
  return Object.entries(CUDA_WHEELS).map(([spec, include]) => {
    const directory = downloadOnce(join(dirname(privatePrefix()), spec.replace("==", "-")), (target) => {
      say(`downloading ${spec} with pip`);
      const command = ["pip3", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--target", target, spec];
      if (!succeeds(command)) throw new SetupError(`cannot download ${spec}`);
    });
    return join(directory, include);
  });
}
