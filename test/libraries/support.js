import { join } from "node:path";
import { LIBRARIES } from "../../scripts/libraries/table.js";
import { cc, NATIVE, ROOT, SHIM } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";

export const pathOf = (name) => join(NATIVE, "shim", LIBRARIES.find((library) => library.name === name).linux);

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
