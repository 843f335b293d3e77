// Loaded into every process of a run with --import. After each batch, an LLVM worker adds a line to the file
// LLVM_CLOCK: its process id, and the CPU seconds that it has spent in LLVM and lld so far.
import { appendFileSync } from "node:fs";
import { childSeconds } from "./measure.js";

const { LLVM_CLOCK } = process.env;

if (LLVM_CLOCK && process.send && process.argv[1]?.endsWith("llvm-worker.js")) {
  const { CodeGenerator } = await import("../amdgpu-backend/llvm/codegen.js");
  let inLlvm = 0;
  const compile = Reflect.get(CodeGenerator.prototype, "compile");
  CodeGenerator.prototype.compile = function (ir, target) {
    const before = process.cpuUsage();
    try {
      return compile.call(this, ir, target);
    } finally {
      const { user, system } = process.cpuUsage(before);
      inLlvm += (user + system) / 1e6;
    }
  };
  const send = process.send.bind(process);
  process.send = (reply: unknown) => {
    appendFileSync(LLVM_CLOCK, `${process.pid} ${inLlvm + childSeconds()}\n`);
    return send(reply);
  };
}
