import { corpusPackage } from "../packages.js";
import type { Application } from "./application.js";
import { PYTHON, pythonJob } from "./python.js";

export const NPP: Application = {
  name: "npp",
  title: "NPP 12.4.1",
  packages: { conda: [corpusPackage("libnpp").spec, "cuda-cudart=12.9.79", ...PYTHON] },
  path: "targets/x86_64-linux/lib",
  kernels: "profile",
  description:
    "Adds, transposes, median-filters, dilates and sums an image of 64 by 48 pixels. On the CPU, NumPy does the same.",
  tolerance: 0,
  job: pythonJob("job_npp.py", "lib"),
};
