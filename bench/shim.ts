// node scripts/run.js bench/shim.ts
// What the shim adds to a launch and to loading a kernel, over a HIP that does nothing.
import { join } from "node:path";
import { precompile } from "../cli/index.js";
import { NATIVE_DIRECTORY } from "../scripts/native/cmake.js";
import { buildNative } from "../scripts/native/linux.js";
import { scratchTree } from "../scripts/scratch.js";
import { ROOT, setUp } from "../scripts/setup/commands.js";
import { installTools, TO_RUN } from "../scripts/setup/tools.js";
import { mustRun } from "./measure.js";
import { buildC, fileEndingIn } from "./programs.js";

const SHIM_DIRECTORY = join(NATIVE_DIRECTORY, "shim");

const step = (index: number): string => `ld.global.u32 %a, [%p+${4 * index}];\nmad.lo.u32 %sum, %sum, %a, ${index};\n`;
const module = (steps: number): string => `.version 8.0\n.target sm_86\n.address_size 64
.visible .entry work(.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 d, .param .u32 e, .param .u32 f) {
.reg .u32 %a, %sum;\n.reg .u64 %p;\nld.param.u64 %p, [a];\nmov.u32 %sum, %tid.x;
${Array.from({ length: steps }, (_, index) => step(index)).join("")}st.global.u32 [%p], %sum;\nret;\n}\n`;

await setUp(async () => {
  installTools(TO_RUN);
  buildNative();
  const flags = ["-O2", `-I${join(ROOT, "runtime-shim")}`];
  const sources = ["bench/shim/cost.c", "runtime-shim/store/sha256.c"].map((file) => join(ROOT, file));
  const cost = buildC(...flags, ...sources, join(SHIM_DIRECTORY, "libcuda.so.1"));
  const env = {
    ...process.env,
    LD_LIBRARY_PATH: SHIM_DIRECTORY,
    ZLUDA_HIP_LIB: buildC(...flags, "-shared", "-fPIC", join(ROOT, "bench/shim/null-hip.c")),
    ZLUDA_JIT: "0",
    ZLUDA_STORE: "",
    XDG_CACHE_HOME: scratchTree(),
  };

  for (const steps of [200, 2000]) {
    const directory = scratchTree({ "work.ptx": module(steps) });
    await precompile([directory], { targets: ["gfx1100"], jobs: 1 });
    const files = ["work.ptx", "manifest", ".index", ".hsaco"].map((suffix) => fileEndingIn(directory, suffix));
    const { stdout } = await mustRun([cost, ...files], { env });
    process.stdout.write(`${2 * steps} instructions: ${stdout}`);
  }
});
