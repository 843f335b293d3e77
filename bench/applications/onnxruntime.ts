import type { Application } from "./application.js";
import { PYTHON, pythonJob } from "./python.js";

export const ONNX_RUNTIME: Application = {
  name: "onnxruntime",
  title: "ONNX Runtime 1.32.0",
  packages: { pypi: ["onnxruntime-gpu==1.32.0"], conda: ["cuda-cudart=13.2", "libcurand=10.4", ...PYTHON, "pip"] },
  path: "lib/python3.13/site-packages/onnxruntime",
  kernels: "all",
  description:
    "Runs the sigmoid model that comes with it. This build has only NVIDIA machine code, so the job must fail, " +
    "and the shim must give that as the cause.",
  tolerance: 1e-4,
  job: pythonJob("job_onnxruntime.py"),
};
