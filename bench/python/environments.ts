// The pinned Python frameworks, each set in an environment of its own.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { say, SetupError, succeeds } from "../../scripts/setup/commands.js";
import { createCondaPrefix } from "../../scripts/setup/tools.js";
import { PYTORCH } from "../packages.js";

const CUPY = "cupy-cuda13x==14.2.0";
const NUMBA = "numba-cuda[cu13]==0.30.4";
const TOOLKIT = "cuda-toolkit==13.5.1";
const NUMPY = "numpy==2.4.6";

/** PyPI's PyTorch pins older libraries of NVIDIA's than the others get. */
const FROM_PYPI = {
  pypi: [CUPY.replace("==", "[ctk]=="), NUMBA, "warp-lang==1.20.1", "jax[cuda13]==0.10.2", TOOLKIT, NUMPY],
  triton: ["torch==2.16.0", NUMPY],
  // Without NVIDIA's large libraries.
  quick: [CUPY, NUMBA, "warp-lang==1.20.1", TOOLKIT, NUMPY, "scipy==1.17.1"],
};
const FROM_CONDA = [PYTORCH, "numpy", "scipy", "expecttest", "timm", "transformers"];

export type Environment = keyof typeof FROM_PYPI | "conda";

/** The environment's Python. One that is moved no longer works, so a file marks it as whole. */
export function pythonOf(name: Environment, directory: string): string {
  const prefix = join(directory, `python-${name}`);
  const [python, mark] = [join(prefix, "bin/python"), join(prefix, "installed")];
  if (existsSync(mark)) return python;
  if (name === "conda") {
    createCondaPrefix(prefix, FROM_CONDA, { CONDA_OVERRIDE_CUDA: "12.9" }, []);
  } else {
    say(`installing ${FROM_PYPI[name].join(" ")} with pip`);
    const install = [python, "-m", "pip", "install", "--quiet", "--no-compile", ...FROM_PYPI[name]];
    const isInstalled = succeeds(["python3", "-m", "venv", "--clear", prefix]) && succeeds(install);
    if (!isInstalled) throw new SetupError(`cannot install ${FROM_PYPI[name].join(", ")}`);
  }
  writeFileSync(mark, "");
  return python;
}
