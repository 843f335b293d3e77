// A lowering worker that gives handwritten IR. A kernel's name says how it treats LLVM.
import { appendFileSync } from "node:fs";
import { KERNEL_SYMBOL } from "../../dist/amdgpu-backend/interface.js";
import { NOT_HELD } from "../../dist/pipeline/workers/protocol.js";
import { serve } from "../../dist/pipeline/workers/serve.js";
import { sha256 } from "../../dist/support/sha256.js";

const BODIES = {
  good: "store i32 42, ptr addrspace(1) %out",
  environment: "%v = load i64, ptr addrspace(4) @zluda.environment\nstore i64 %v, ptr addrspace(1) %out",
  resources: `%a = alloca [100 x i32], addrspace(5)
    %i = load i32, ptr addrspace(1) %out
    %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
    store volatile i32 1, ptr addrspace(5) %p
    store volatile i32 1, ptr addrspace(3) @small`,
  // Only RDNA 3 and later have this instruction, and LLVM aborts where it cannot select one.
  dot: `%a = load i32, ptr addrspace(1) %out
    %v = call i32 @llvm.amdgcn.sudot4(i1 true, i32 %a, i1 true, i32 %a, i32 %a, i1 false)
    store i32 %v, ptr addrspace(1) %out`,
  oversized: "store volatile i32 1, ptr addrspace(3) @huge",
  unlinked: "call void @nowhere()",
  malformed: "no such instruction",
};

const PRELUDE = `target triple = "amdgcn-amd-amdhsa"
@zluda.environment = external protected addrspace(4) constant [8 x i64]
@small = internal addrspace(3) global [256 x i8] poison
@huge = internal addrspace(3) global [100000 x i8] poison
declare hidden void @nowhere()
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
`;

const kindOf = (name) => name.replace(/\d+$/, "");

function moduleOf(name) {
  const body = BODIES[kindOf(name)];
  const ir = `${PRELUDE}define protected amdgpu_kernel void @${KERNEL_SYMBOL}(ptr addrspace(1) %out) {\n${body}\nret void\n}\n`;
  const environment = name === "environment" ? [1] : [];
  return { kernel: { name, shared: 0, maxThreads: 1024 }, ir: Buffer.from(ir), irSha256: sha256(ir), environment };
}

serve(() => ({ module, kernels, targets }) => {
  if (module.inputs.length === 0) return NOT_HELD;
  appendFileSync(module.inputs[0].image.file, `${JSON.stringify({ pid: process.pid, kernels })}\n`);
  if (kernels.includes("hang")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  if (kernels.includes("killed")) process.kill(process.pid, "SIGKILL");
  if (kernels.includes("throws")) throw new TypeError("a bug in lowering");
  return targets.map(() => ({
    modules: kernels.filter((name) => name !== "refused").map(moduleOf),
    failures: kernels.includes("refused") ? [{ kernel: "refused", diagnostic: { code: "refused", message: "" } }] : [],
  }));
});
