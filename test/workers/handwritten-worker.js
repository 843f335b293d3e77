// A lowering worker that gives handwritten IR. A kernel's name says how it treats LLVM.
import { appendFileSync } from "node:fs";
import { serve } from "../../dist/pipeline/workers/serve.js";

const BODIES = {
  good: "store i32 42, ptr addrspace(1) %out",
  environment: "%v = load i64, ptr addrspace(4) @zluda.environment\nstore i64 %v, ptr addrspace(1) %out",
  resources: `%a = alloca [100 x i32], addrspace(5)
    %i = load i32, ptr addrspace(1) %out
    %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
    store volatile i32 1, ptr addrspace(5) %p
    store volatile i32 1, ptr addrspace(3) @small`,
  // Only RDNA 2 and later have this instruction, and LLVM aborts where it cannot select one.
  dot: `%a = load i32, ptr addrspace(1) %out
    %v = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %a, i32 %a, i1 false)
    store i32 %v, ptr addrspace(1) %out`,
  oversized: "store volatile i32 1, ptr addrspace(3) @huge",
  unlinked: "call void @nowhere()",
  malformed: "no such instruction",
};

const PRELUDE = `target triple = "amdgcn-amd-amdhsa"
@zluda.environment = protected addrspace(4) externally_initialized constant [2 x i64] [i64 1229782938247303441, i64 0]
@small = internal addrspace(3) global [256 x i8] poison
@huge = internal addrspace(3) global [100000 x i8] poison
declare void @nowhere()
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
`;

const kindOf = (name) => name.replace(/\d+$/, "");

serve(() => ({ module, kernels, targets }) => {
  appendFileSync(module.image.file, `${JSON.stringify({ pid: process.pid, kernels })}\n`);
  if (kernels.includes("hang")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  if (kernels.includes("killed")) process.kill(process.pid, "SIGKILL");
  if (kernels.includes("throws")) throw new TypeError("a bug in lowering");
  const lowered = kernels.filter((name) => name !== "refused");
  const define = (name) =>
    `define amdgpu_kernel void @${name}(ptr addrspace(1) %out) {\n${BODIES[kindOf(name)]}\nret void\n}\n`;
  return targets.map(() => ({
    ir: Buffer.from(PRELUDE + lowered.map(define).join("")),
    kernels: lowered.map((name) => ({ name, shared: 0, maxThreads: 1024 })),
    failures: kernels.includes("refused") ? [{ kernel: "refused", diagnostic: { code: "refused", message: "" } }] : [],
  }));
});
