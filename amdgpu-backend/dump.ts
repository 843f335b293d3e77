import type { Module } from "../ptx-frontend/index.js";
import { buildNamed, KernelCompiler, PASSES } from "./compile-kernel.js";
import { printProgram } from "./mir/print.js";
import { verifyProgram } from "./mir/verify.js";
import type { Target } from "./targets.js";

export const PASS_NAMES = PASSES.map(({ name }) => name);

/** The mid-level IR of a kernel's build after the pass named `last`. Each pass on the way is verified. */
export function dumpKernel(module: Module, build: string, target: Target, last: string): string {
  const compiler = new KernelCompiler(...buildNamed(module, build));
  for (const name of PASS_NAMES.slice(0, PASS_NAMES.indexOf(last) + 1)) {
    const [fault] = verifyProgram(compiler.transform(target, name));
    if (fault !== undefined) throw new Error(`the pass ${name} left bad IR in ${fault}`);
  }
  return printProgram(compiler.transform(target, last));
}
