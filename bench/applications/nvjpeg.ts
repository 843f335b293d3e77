import { corpusPackage } from "../packages.js";
import type { Application } from "./application.js";
import { PYTHON, pythonJob } from "./python.js";

const LIBRARY = "lib/libnvjpeg.so.12";

export const NVJPEG: Application = {
  name: "nvjpeg",
  title: "nvJPEG 12.4.0",
  packages: { conda: [corpusPackage("libnvjpeg").spec, "cuda-cudart=12.9.79", "pillow=12", ...PYTHON] },
  path: LIBRARY,
  kernels: "all",
  description:
    "Decodes a colour JPEG of 64 by 48 pixels, and encodes one. On the CPU, Pillow does both. " +
    "nvJPEG truncates when it converts colours and Pillow rounds, so pixels differ by a few levels.",
  tolerance: 0.05,
  job: pythonJob("job_nvjpeg.py", LIBRARY),
};
