// Loaded into every process of a run with --import. An LLVM worker adds to the file LLVM_CLOCK, after each batch, its process
// id and the CPU seconds that it has spent in LLVM and lld.
import { appendFileSync } from "node:fs";
import { childSeconds } from "./measure.js";

if (process.argv[1].endsWith("llvm-worker.js")) {
  const { CodeGenerator } = await import("../dist/amdgpu-backend/llvm/codegen.js");
  const { compile } = CodeGenerator.prototype;
  const send = process.send.bind(process);
  let inLlvm = 0;
  CodeGenerator.prototype.compile = function (...args) {
    const before = process.cpuUsage();
    try {
      return compile.apply(this, args);
    } finally {
      const { user, system } = process.cpuUsage(before);
      inLlvm += (user + system) / 1e6;
    }
  };
  process.send = (...args) => {
    appendFileSync(process.env.LLVM_CLOCK, `${process.pid} ${inLlvm + childSeconds()}\n`);
    return send(...args);
  };
}
