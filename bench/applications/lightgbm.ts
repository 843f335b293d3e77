import { corpusPackage } from "../packages.js";
import type { Application } from "./application.js";
import { PYTHON, pythonJob } from "./python.js";

const LIBRARY = "lib/lib_lightgbm.so";

export const LIGHTGBM: Application = {
  name: "lightgbm",
  title: "LightGBM 4.6.0",
  packages: { conda: [corpusPackage("liblightgbm").spec, ...PYTHON] },
  path: LIBRARY,
  kernels: "profile",
  description:
    "Trains 3 trees of 6 leaves on 320 rows, and gives predictions. " +
    "With some other sizes, such as 300, LightGBM writes past the end of a buffer of its own, and the simulator stops it.",
  tolerance: 1e-4,
  job: pythonJob("job_lightgbm.py", LIBRARY),
};
