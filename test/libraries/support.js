import { join } from "node:path";
import { LIBRARIES } from "../../dist/pipeline/libraries.js";
import { cc, NATIVE, output, ROOT, SHIM } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";
import { llvmTool } from "../support/tools.js";

export const pathOf = (name) => join(NATIVE, "shim", LIBRARIES.find((library) => library.name === name).linux);

/** The functions of NVIDIA's API that a built library exports, each with its symbol version if it has one. */
export function exportsOf(library) {
  const dump = output([llvmTool("llvm-readelf"), "--dyn-syms", pathOf(library)]);
  const symbols = dump.matchAll(/FUNC +GLOBAL +DEFAULT +\d+ (?!zluda_)(\w+)(?:@@(\S+))?/g);
  return Array.from(symbols, ([, name, version]) => ({ name, version }));
}

export function compileProgram(source) {
  const object = join(scratchTree(), "program.o");
  cc("-c", join(ROOT, "test/libraries/programs", source), "-o", object);
  return object;
}

/** With the shim and these libraries or flags. */
export function linkProgram(object, ...inputs) {
  const program = join(scratchTree(), "program");
  cc(object, SHIM, ...inputs, "-lm", "-o", program);
  return program;
}
