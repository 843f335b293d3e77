import type { Application } from "./application.js";
import { pythonJob } from "./python.js";

export const FAISS: Application = {
  name: "faiss",
  title: "faiss 1.10.0",
  // It links MKL's libraries by a name that MKL 2026 no longer has.
  packages: { conda: ["faiss=1.10.0=cuda129_mkl_py311_hd51d757_300", "mkl=2025.3", "numpy=2.4.6"] },
  path: "lib/libfaiss.so",
  kernels: "profile",
  description: "Finds the 5 nearest of 400 vectors for 8 queries, in a flat, an IVF and an IVF-PQ index.",
  tolerance: 1e-4,
  job: pythonJob("job_faiss.py"),
};
