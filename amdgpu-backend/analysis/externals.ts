// The functions that PTX declares and NVIDIA's driver supplies. `lowering/device-runtime/` has our definitions.
import { parameterBits } from "../../ptx-frontend/ast.js";
import { isDefined, type PtxFunction } from "../../ptx-frontend/index.js";

const SIGNATURES = {
  vprintf: { params: 2, results: 1 },
  __assertfail: { params: 5, results: 0 },
  // The C library's spelling lacks only the size of a character.
  __assert_fail: { params: 4, results: 0 },
  malloc: { params: 1, results: 1 },
  __cuda_syscall_aligned_malloc: { params: 2, results: 1 },
  free: { params: 1, results: 0 },
  cudaGraphSetConditional: { params: 2, results: 0 },
  // What our own device runtime is built on.
  __zluda_launches: { params: 0, results: 1 },
  __zluda_swap_error: { params: 1, results: 1 },
};

/** Functions of NVIDIA's device runtime that we do not supply. No link would define them. */
export const UNSUPPLIED =
  /^(cudaGraphLaunch|cudaGraphKernelNode\w+|cudaDeviceSynchronize|__cudaDeviceSynchronizeDeprecationAvoidance)$/;

export type External = keyof typeof SIGNATURES;

/** Which of them a function is, if the module only declares it and the declaration fits. */
export function externalOf(fn: PtxFunction): External | undefined {
  if (isDefined(fn) || !Object.hasOwn(SIGNATURES, fn.name)) return undefined;
  const name = fn.name as External;
  const fits =
    fn.params.length === SIGNATURES[name].params &&
    fn.results.length <= SIGNATURES[name].results &&
    [...fn.params, ...fn.results].every((each) => [32, 64].includes(parameterBits(each)));
  return fits ? name : undefined;
}
