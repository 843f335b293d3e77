import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { corpusPackage } from "../packages.js";
import type { Application, Results, Run } from "./application.js";

const TOPOLOGY = `#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
SOL 216
`;

const PARAMETERS = `nsteps = 4
dt = 0.002
nstfout = 4
nstvout = 4
nstcalcenergy = 4
nstenergy = 4
coulombtype = PME
rcoulomb = 0.7
rvdw = 0.7
`;

function job({ prefix, work, device, launch }: Run): Results {
  const gmx = (...args: string[]): string => launch([join(prefix, "bin.SSE2/gmx"), "-quiet", ...args]).toString();
  writeFileSync(join(work, "topol.top"), TOPOLOGY);
  writeFileSync(join(work, "grompp.mdp"), PARAMETERS);
  gmx("grompp", "-c", join(prefix, "share/gromacs/top/spc216.gro"));
  gmx("mdrun", "-ntmpi", "1", "-ntomp", "1", "-notunepme", "-nb", device, "-pme", device, "-update", device);

  const [frames, energies] = [gmx("dump", "-f", "traj.trr"), gmx("dump", "-e", "ener.edr")];
  return {
    forces: numbersIn(frames, /\bf\[ *\d+\]=\{(.*)\}/g),
    velocities: numbersIn(frames, /\bv\[ *\d+\]=\{(.*)\}/g),
    energies: numbersIn(energies, /^ +Potential +([-+.e\d]+)/gm),
  };
}

function numbersIn(dump: string, line: RegExp): number[] {
  return [...dump.matchAll(line)].flatMap(([, values = ""]) => values.split(",").map(Number));
}

export const GROMACS: Application = {
  name: "gromacs",
  title: "GROMACS 2026.3",
  packages: {
    // It asks for the whole CUDA toolkit, of which it links only cuFFT, and ours replaces that.
    conda: [
      corpusPackage("gromacs").spec,
      "fftw=3.3.11",
      "muparser=2.3",
      "libgcc=15.2.0",
      "libgomp=15.2.0",
      "libstdcxx=15.2.0",
    ],
    isBare: true,
  },
  path: "lib.SSE2",
  kernels: "profile",
  description:
    "Takes 4 steps of 216 water molecules with `-nb gpu -pme gpu -update gpu`, and gives energies, forces and velocities.",
  tolerance: 1e-3,
  job,
};
