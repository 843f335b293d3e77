// Why the shim leaves out the driver's functions that it does.
import { SetupError } from "../../setup/commands.js";

export interface Reason {
  readonly feature: string;
  readonly functions: RegExp;
  readonly why: string;
}

export const REASONS: readonly Reason[] = [
  {
    feature: "graphics",
    functions: /^cu(GL|EGL|VDPAU|Graphics|EventCreateFromEGL)|External(Memory|Semaphore)|ToCig$/,
    why: "They share memory, semaphores or queues with OpenGL, Vulkan, Direct3D or a video decoder.",
  },
  {
    feature: "video frames",
    functions: /^cuArrayGetPlane$/,
    why: "Arrays with several planes hold the frames of NVIDIA's video engines. HIP has no such format.",
  },
  {
    feature: "sparse arrays",
    functions: /ArrayGet(MemoryRequirements|SparseProperties)$|^cuMemMapArray/,
    why: "HIP cannot map memory into an array after making it.",
  },
  {
    feature: "later GPUs",
    functions: /^cuTensorMap|^cuOccupancy.*Cluster|^cuLibraryGetUnifiedFunction$|Decompress/,
    why: "Tensor maps, clusters, unified function pointers and the decompression engine need more than compute capability 8.6.",
  },
  {
    feature: "NVLink",
    functions: /^cu(Multicast|LogicalEndpoint|Fabric|DeviceGet(Clique|Fabric))/,
    why: "They work through NVIDIA's switches between GPUs.",
  },
  {
    feature: "GPUDirect",
    functions: /GPUDirectRDMA|^cuMemGetHandleForAddressRange$/,
    why: "They let a network card reach the GPU's memory through NVIDIA's kernel driver. A device reports that it cannot.",
  },
  {
    feature: "Tegra",
    functions: /NvSci/,
    why: "NvSci joins the engines of NVIDIA's embedded systems.",
  },
  {
    feature: "green contexts",
    functions: /^cu(GreenCtx|CtxFromGreenCtx|DevResourceGenerateDesc|DevSmResourceSplit)/,
    why:
      "HIP confines a stream to some multiprocessors only if it synchronises with the default stream, which a green " +
      "context's streams must not.",
  },
  {
    feature: "grids over several GPUs",
    functions: /MultiDevice$/,
    why: "CUDA 13 has dropped their barrier and the runtime's call. A device reports that it has no such launch.",
  },
  {
    feature: "residency",
    functions: /^cuMemGetLocationInfo$/,
    why: "HIP does not tell where the pages of managed memory are.",
  },
  {
    feature: "checkpoints and core dumps",
    functions: /^cu(Checkpoint|Coredump)/,
    why: "They save the state of NVIDIA's kernel driver and GPU, for NVIDIA's tools. HIP has no call for either.",
  },
  {
    feature: "withdrawn",
    functions: /^cuProfilerInitialize$/,
    why: "NVIDIA's driver refuses it too.",
  },
];

export function reasonFor(name: string): Reason {
  const reason = REASONS.find(({ functions }) => functions.test(name));
  if (!reason) throw new SetupError(`implement ${name}, or say why not in scripts/generators/driver/reasons.ts`);
  return reason;
}
