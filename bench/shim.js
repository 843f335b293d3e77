// `node bench/shim.js`: what the shim adds to a launch and to loading a kernel, over a HIP that does nothing.
import { join } from "node:path";
import { cc, output, precompiled, ROOT, SHIM } from "../test/shim/support.js";
import { filesIn } from "../test/support/precompiler.js";
import { scratchTree } from "../test/support/scratch.js";

const step = (index) => `ld.global.u32 %a, [%p+${4 * index}];\nmad.lo.u32 %sum, %sum, %a, ${index};\n`;
const module = (steps) => `.version 8.0\n.target sm_86\n.address_size 64
.visible .entry work(.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 d, .param .u32 e, .param .u32 f) {
.reg .u32 %a, %sum;\n.reg .u64 %p;\nld.param.u64 %p, [a];\nmov.u32 %sum, %tid.x;
${Array.from({ length: steps }, (_, index) => step(index)).join("")}st.global.u32 [%p], %sum;\nret;\n}\n`;

const tools = scratchTree();
const [hip, cost] = [join(tools, "hip.so"), join(tools, "cost")];
cc("-O2", "-shared", "-fPIC", join(ROOT, "bench/shim/null-hip.c"), "-o", hip);
cc("-O2", join(ROOT, "bench/shim/cost.c"), join(ROOT, "runtime-shim/store/sha256.c"), SHIM, "-o", cost);

for (const steps of [200, 2000]) {
  const directory = await precompiled({ "work.ptx": module(steps) });
  const files = ["work.ptx", "manifest", ".index", ".hsaco"].flatMap((suffix) => filesIn(directory, suffix));
  process.stdout.write(`${2 * steps} instructions: ${output([cost, ...files], { ZLUDA_HIP_LIB: hip })}`);
}
