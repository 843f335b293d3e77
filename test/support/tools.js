// Where the tests' outside programs are. `npm test` installs them; a single file run by hand only looks.
import { findLlvmProgram, findProgram } from "../../dist/support/toolchain.js";

export { findLibLlvm } from "../../dist/support/toolchain.js";

const found = new Map();

function locate(name, find) {
  if (!found.has(name)) found.set(name, find(name));
  if (!found.get(name)) throw new Error(`${name} is not installed: run \`npm test\` once to install it`);
  return found.get(name);
}

/** The path of one of LLVM 22's programs, such as `clang`, `llvm-objdump` or `llvm-readelf`. */
export const llvmTool = (name) => locate(name, findLlvmProgram);

/** The path of any other program, such as `cc` or `python3`. */
export const tool = (name) => locate(name, findProgram);
