// llama.cpp's operations, through its CUDA build over the shim and through its native HIP build. Each build's own host
// code chooses the kernels.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { scratchTree } from "../../scripts/scratch.js";
import { ROOT } from "../../scripts/setup/commands.js";
import { realHipPrefix } from "../../scripts/setup/conda-programs.js";
import { installWheel } from "../../scripts/setup/headers.js";
import { Installation } from "../llama/installation.js";
import { buildC } from "../programs.js";
import type { Suite } from "./costs.js";

const NATIVE_WHEEL = "cyllama-rocm==0.2.7";

/** Arguments of operation.c. Products have a depth, rows and columns; attention has queries, keys, heads and key heads. */
const OPERATIONS = [
  ...["q4_K", "q8_0", "q6_K", "q5_0", "iq4_xs", "mxfp4"].flatMap((type) => [
    `product ${type} 14336 256 1`,
    `product ${type} 2048 1024 128`,
  ]),
  ...["product q8_0 4096 256 4", "product f16 4096 512 1", "product f16 4096 512 8"],
  ...[
    "attention f16 1 2048 32 8",
    "attention q8_0 1 2048 32 8",
    "attention f16 1 2048 8 8",
    "attention f16 64 1024 8 2",
  ],
  ...["norm f32 4096 16", "rope f32 128 32 16", "softmax f32 1024 8 8"],
];

/**
 * A Radeon RX 7900 XTX and an Instinct MI300X, over which these small cases are spread thin. Eight multiprocessors each
 * get as much work as a card's would from a larger case.
 */
const DEVICES = [
  { target: "gfx1100", multiprocessors: 48 },
  { target: "gfx942", multiprocessors: 304 },
  { target: "gfx1100", multiprocessors: 8 },
  { target: "gfx942", multiprocessors: 8 },
];

export function ggmlSuite(directory: string): Suite {
  const { prefix } = new Installation(directory, "");
  const link = (...libraries: string[]): string =>
    buildC(
      "-O2",
      `-I${prefix}/include`,
      join(ROOT, "bench/real-kernels/operation.c"),
      ...libraries,
      "-lm",
      "-Wl,--allow-shlib-undefined",
    );
  const [cuda, wheel] = [join(prefix, "lib"), installWheel(NATIVE_WHEEL)];
  const [backend, bundled] = [join(wheel, "cyllama/llama"), join(wheel, "cyllama_rocm.libs")];
  // The native build links these, though none of our cases calls them.
  const empty = scratchTree();
  for (const name of ["libhipblas.so.2", "librocblas.so.4"])
    copyFileSync(buildC("-shared", "-xc", "/dev/null"), join(empty, name));
  const builds = {
    ours: { command: [link(`-L${cuda}`, "-lggml-cuda", "-lggml-base", `-Wl,-rpath,${cuda}`)], env: {} },
    native: {
      command: ["--real-hip", link(`-L${backend}`, "-lggml-hip", join(bundled, "libggml-base-43adcd29.so.0.9.11"))],
      env: {
        HIP_PATH: realHipPrefix(),
        LD_LIBRARY_PATH: [backend, bundled, empty, join(realHipPrefix(), "lib")].join(":"),
      },
    },
  };
  return { name: "llama.cpp", devices: DEVICES, cases: OPERATIONS, buildsFor: () => builds };
}
