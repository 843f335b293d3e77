// Loaded into every Node process of a run with --import. Each adds lines to the file LLVM_CLOCK: its process id, what it
// measures, and the CPU seconds of that so far. bench/clock.ts reads them.
import { openSync, writeSync } from "node:fs";

const { LLVM_CLOCK } = process.env;

const secondsOf = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1e6;

if (LLVM_CLOCK) {
  const clock = openSync(LLVM_CLOCK, "a");
  const note = (what: string, seconds: number): number => writeSync(clock, `${process.pid} ${what} ${seconds}\n`);
  note("start", 0);
  if (!process.send) process.on("exit", () => note("main", secondsOf(process.cpuUsage())));
  if (process.argv[1]?.endsWith("llvm-worker.js")) {
    const { CodeGenerator } = await import("../amdgpu-backend/llvm/codegen.js");
    const compile = Reflect.get(CodeGenerator.prototype, "compile");
    let inLlvm = 0;
    CodeGenerator.prototype.compile = function (ir, target) {
      const before = process.cpuUsage();
      try {
        return compile.call(this, ir, target);
      } finally {
        note("llvm", (inLlvm += secondsOf(process.cpuUsage(before))));
      }
    };
  }
}
