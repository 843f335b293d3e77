// The pinned Python frameworks, each set in an environment of its own.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { say, SetupError, succeeds } from "../../scripts/setup/commands.js";
import { createCondaPrefix } from "../../scripts/setup/tools.js";
import { PYTORCH } from "../packages.js";

const CUPY = "cupy-cuda13x==14.2.0";
const NUMBA = "numba-cuda[cu13]==0.30.4";
const WARP = "warp-lang==1.20.1";
const TOOLKIT = "cuda-toolkit==13.5.1";
const NUMPY = "numpy==2.4.6";

/** What pip installs into each. PyPI's PyTorch pins older libraries of NVIDIA's than the others get. */
const PACKAGES = {
  pypi: [CUPY.replace("==", "[ctk]=="), NUMBA, WARP, "jax[cuda13]==0.10.2", TOOLKIT, NUMPY],
  triton: ["torch==2.16.0", NUMPY],
  conda: ["expecttest==0.3.0", "timm==1.0.32", "torchvision==0.25.0", "transformers==5.27.1"],
  pycuda: [],
  // Without NVIDIA's large libraries.
  quick: [CUPY, NUMBA, WARP, TOOLKIT, NUMPY, "scipy==1.17.1"],
};

/** Those that start as a conda prefix, and not as a venv. */
const FROM_CONDA: Partial<Record<Environment, string[]>> = {
  // torch.compile builds a little C, for which it needs cuda.h.
  conda: [PYTORCH, "cuda-cudart-dev", "numpy", "scipy", "pip"],
  // PyPI has only its source. It compiles with nvcc.
  pycuda: ["pycuda=2025.1.2=py313h8d20903_1", "cuda-nvcc-impl=12.9"],
};

export type Environment = keyof typeof PACKAGES;

function installWithPip(python: string, packages: readonly string[]): void {
  say(`installing ${packages.join(" ")} with pip`);
  if (!succeeds([python, "-m", "pip", "install", "--quiet", "--no-compile", ...packages])) {
    throw new SetupError(`cannot install ${packages.join(", ")}`);
  }
}

/** The environment's Python. One that is moved no longer works, so a file marks it as whole. */
export function pythonOf(name: Environment, directory: string): string {
  const prefix = join(directory, `python-${name}`);
  const [python, mark] = [join(prefix, "bin/python"), join(prefix, "installed")];
  if (existsSync(mark)) return python;
  const [fromConda, fromPip] = [FROM_CONDA[name], PACKAGES[name]];
  if (fromConda) createCondaPrefix(prefix, fromConda, { CONDA_OVERRIDE_CUDA: "12.9" }, []);
  else if (!succeeds(["python3", "-m", "venv", "--clear", prefix])) throw new SetupError("python3 cannot make a venv");
  if (fromPip.length > 0) installWithPip(python, fromPip);
  writeFileSync(mark, "");
  return python;
}
