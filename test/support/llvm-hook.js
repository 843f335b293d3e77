// Lets a test watch LLVM or hold it up. Under the variables that `beforeLlvm` gives, every LLVM worker loads this file.
import { execSync } from "node:child_process";

/** Variables under which a worker runs this shell script before each kernel, with the IR as its input. */
export const beforeLlvm = (script) => ({ NODE_OPTIONS: `--import=${import.meta.url}`, BEFORE_LLVM: script });

if (process.env.BEFORE_LLVM && process.argv[1]?.endsWith("llvm-worker.js")) {
  const { CodeGenerator } = await import("../../dist/amdgpu-backend/llvm/codegen.js");
  const { compile } = CodeGenerator.prototype;
  CodeGenerator.prototype.compile = function (ir, target) {
    execSync(`${process.env.BEFORE_LLVM}\ncat >/dev/null`, { input: ir });
    return compile.call(this, ir, target);
  };
}
