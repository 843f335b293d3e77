import type { Application } from "./application.js";
import { PYTHON, pythonJob } from "./python.js";

export const OPENMM: Application = {
  name: "openmm",
  title: "OpenMM 8.6.1",
  packages: { conda: ["openmm=8.6.1=py313h85d92b1_0", "cuda-nvrtc=13.4.92", ...PYTHON] },
  path: "lib/plugins",
  kernels: "cache",
  description:
    "Takes 4 steps of a 1.5 nm box of rigid water with PME, and gives the energy, forces and velocities. " +
    "The CPU's are from the Reference platform.",
  tolerance: 1e-3,
  job: pythonJob("job_openmm.py"),
};
