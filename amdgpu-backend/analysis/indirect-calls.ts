// Which functions a call through a pointer may reach: those of its signature whose address the program takes.
import { parameterBits } from "../../ptx-frontend/ast.js";
import {
  type Call,
  hasDeviceRuntime,
  isDefined,
  isLibcudadevrt,
  type Module,
  type ModuleSymbol,
  parseBody,
  parseInitializer,
  PtxError,
  type PtxFunction,
  type Signature,
} from "../../ptx-frontend/index.js";
import { externalOf } from "./externals.js";

export function possibleCallees(call: Call, module: Module): readonly PtxFunction[] {
  if (call.callee.kind === "function") return [call.callee];
  const shape = shapeOf(call.signature);
  const candidates = [...new Set(call.candidates ?? addressTaken(module))];
  return candidates.filter((fn) => (isDefined(fn) || externalOf(fn)) && !fn.isKernel && shapeOf(fn) === shape);
}

/** The kernels that device code may launch. Nothing reaches the code that launches libcudadevrt's own. */
export function childKernels(module: Module): readonly PtxFunction[] {
  return hasDeviceRuntime(module) ? addressTaken(module).filter((fn) => fn.isKernel && !isLibcudadevrt(fn.module)) : [];
}

function shapeOf({ results, params }: Signature): string {
  return `${results.map(parameterBits).join()};${params.map(parameterBits).join()}`;
}

const taken = new WeakMap<Module["functions"], readonly PtxFunction[]>();

function addressTaken(module: Module): readonly PtxFunction[] {
  let functions = taken.get(module.functions);
  if (!functions) {
    const named = new Set([
      ...module.variables.flatMap((variable) => parseInitializer(variable).addresses.map(({ symbol }) => symbol)),
      ...module.functions.flatMap(referencesOf),
    ]);
    // By name, since each part of a linked program has its own declaration of a function such as `free`.
    const byName = new Map([...named].filter((symbol) => symbol.kind === "function").map((fn) => [fn.name, fn]));
    taken.set(module.functions, (functions = [...byName.values()]));
  }
  return functions;
}

function referencesOf(fn: PtxFunction): ModuleSymbol[] {
  try {
    return [...parseBody(fn).references].filter((symbol) => symbol.kind === "function");
  } catch (error) {
    // A body that does not parse never runs, so it takes no address.
    if (error instanceof PtxError) return [];
    throw error;
  }
}
