// Before version 3.0, PTX may declare registers and local variables outside any function. A thread has one of each,
// whichever function names it, so those functions are inlined.
import type { Body, PtxFunction } from "../../ptx-frontend/index.js";
import { quote } from "../../ptx-frontend/source.js";
import type { Pass } from "./pass.js";
import { inlineCallees, MOST_GROWTH } from "./thread-scheduling/inline.js";

export const moduleState: Pass = {
  name: "module-state",
  run(program, graph) {
    if (![...graph.bodies].some(([fn, body]) => !fn.isKernel && namesModuleState(fn, body))) return program;
    const { fn: kernel, recursions } = inlineCallees(program, graph, {
      wanted: new Set(graph.bodies.keys()),
      growth: MOST_GROWTH,
      addInstruction: (code, instruction) => code.keep(instruction),
    });
    const [recursion] = recursions;
    if (!recursion) return { ...program, kernel, callees: [] };
    const message = `${quote(recursion.callee.name)} cannot be recursive, as the module has registers or local variables`;
    throw recursion.caller.module.source.error(recursion.call.at, "type-error", message);
  },
};

function namesModuleState({ module }: PtxFunction, { moduleRegisters, references }: Body): boolean {
  for (const symbol of references) {
    if (symbol.kind === "variable" && symbol.space === "local" && module.symbols.get(symbol.name) === symbol)
      return true;
  }
  return moduleRegisters.size > 0;
}
