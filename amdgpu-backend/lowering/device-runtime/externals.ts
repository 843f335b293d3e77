// The functions that PTX declares and NVIDIA's driver supplies.
import { parameterBits } from "../../../ptx-frontend/ast.js";
import { isDefined, type PtxFunction } from "../../../ptx-frontend/index.js";
import { VOID } from "../../llvm/ir/values.js";
import type { Routine } from "../routines.js";
import { assertFail } from "./assert.js";
import { alignedMalloc, free, malloc } from "./heap.js";
import { vprintf } from "./printf.js";

const EXTERNALS = new Map([
  ["vprintf", vprintf],
  ["__assertfail", assertFail],
  // The C library's spelling lacks only the size of a character.
  ["__assert_fail", assertFail],
  ["malloc", malloc],
  ["__cuda_syscall_aligned_malloc", alignedMalloc],
  ["free", free],
]);

/** Our definition of a function that the module only declares, if the declaration fits it. */
export function findExternal(fn: PtxFunction): Routine | undefined {
  const external = isDefined(fn) ? undefined : EXTERNALS.get(fn.name);
  if (!external) return undefined;
  const { params, result } = external;
  const spare = fn.name === "__assertfail" ? 1 : 0;
  const fits =
    fn.params.length === params.length + spare &&
    fn.results.length <= (result === VOID ? 0 : 1) &&
    [...fn.params, ...fn.results].every((each) => [32, 64].includes(parameterBits(each)));
  return fits ? external : undefined;
}
