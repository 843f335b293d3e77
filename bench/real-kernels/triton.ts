// Kernels that Triton compiles twice: to PTX for the shim, and with its own back end for AMD's chips.
import { delimiter, join } from "node:path";
import { scratchTree } from "../../scripts/scratch.js";
import { ROOT } from "../../scripts/setup/commands.js";
import { installWheel } from "../../scripts/setup/headers.js";
import { SIMULATOR } from "../programs.js";
import type { Build, Suite } from "./costs.js";

/** Later ones encode unused operands in a way that LLVM 22, and so the simulator, cannot decode. */
const WHEEL = "triton==3.6.0";

export function tritonSuite(): Suite {
  const env = {
    PYTHONPATH: [installWheel(WHEEL), join(ROOT, "test/instructions/triton")].join(delimiter),
    PYTHONDONTWRITEBYTECODE: "1",
    // The simulator has no buffers but scratch.
    AMDGCN_USE_BUFFER_OPS: "0",
    TRITON_CACHE_DIR: scratchTree(),
  };
  const build = (library: string, arch: string): Build => ({
    command: ["--", "python3", join(ROOT, "bench/real-kernels/run_triton.py"), library, arch],
    env,
  });
  return {
    name: "Triton",
    devices: ["gfx1030", "gfx1100", "gfx1201", "gfx942"].map((target) => ({ target })),
    cases: [
      // Rows, columns, depth and the side of a tile; and the number of queries and of keys.
      ...["product 256 256 1024 64", "product 256 256 1024 128", "attention 512"],
      // Rows and their length. An odd one makes Triton load each element on its own.
      ...["norm 16 2048", "norm 16 2001", "gelu 16 2048", "gelu 16 2001"],
    ],
    buildsFor: (target) => ({ ours: build("libcuda.so.1", "86"), native: build(SIMULATOR, target) }),
  };
}
