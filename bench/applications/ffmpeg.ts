import { delimiter, join } from "node:path";
import type { Application, Results, Run } from "./application.js";

const LIBRARIES = "usr/lib/x86_64-linux-gnu";
const CLIP = "testsrc2=size=128x96:rate=4:duration=1,format=yuv420p";
const BADGE = "smptebars=size=32x32:rate=4:duration=1,format=yuv420p";

/** FFmpeg's two yadifs weigh motion and diagonal edges differently, and treat the top and bottom rows differently. */
const STRIPES = `${CLIP},geq='mod(Y*Y*7,251)':'mod(Y*37,256)':'mod(Y*91,256)'`;

interface Filter {
  readonly inputs: readonly string[];
  readonly gpu: string;
  readonly cpu: string;
  readonly crop?: string;
}

const FILTERS: Readonly<Record<string, Filter>> = {
  scale: { inputs: [CLIP], gpu: "scale_cuda=256:192:interp_algo=nearest", cpu: "scale=256:192:flags=neighbor" },
  yadif: { inputs: [STRIPES], gpu: "yadif_cuda", cpu: "yadif", crop: ",crop=iw:ih-16" },
  overlay: { inputs: [CLIP, BADGE], gpu: "overlay_cuda=16:8", cpu: "overlay=16:8" },
  thumbnail: { inputs: [CLIP], gpu: "thumbnail_cuda=4", cpu: "thumbnail=4" },
};

function job({ prefix, device, launch }: Run): Results {
  const folders = ["", "blas", "lapack", "pulseaudio"].map((folder) => join(prefix, LIBRARIES, folder));
  const [options, upload, download] =
    device === "gpu" ? [["-init_hw_device", "cuda"], ",hwupload", ",hwdownload,format=yuv420p"] : [[], "", ""];
  const pixelsOf = (filter: Filter): number[] => {
    const sources = filter.inputs.map((input, index) => `${input}${upload}[in${index}];`).join("");
    const labels = filter.inputs.map((_, index) => `[in${index}]`).join("");
    const graph = ["-filter_complex", sources + labels + filter[device] + download + (filter.crop ?? "")];
    const command = [join(prefix, "usr/bin/ffmpeg"), "-v", "error", ...options, ...graph, "-f", "rawvideo", "-"];
    return [...launch(command, { LD_LIBRARY_PATH: folders.join(delimiter) })];
  };
  return Object.fromEntries(Object.entries(FILTERS).map(([name, filter]) => [name, pixelsOf(filter)]));
}

export const FFMPEG: Application = {
  name: "ffmpeg",
  title: "FFmpeg 5.1",
  packages: { debian: ["ffmpeg=7:5.1.*"] },
  path: LIBRARIES,
  kernels: "all",
  description:
    "Puts 4 frames through `scale_cuda`, `yadif_cuda`, `overlay_cuda` and `thumbnail_cuda`, and through their CPU twins. " +
    "The two yadifs are different algorithms, so they get still stripes, on which they agree.",
  tolerance: 0,
  job,
};
