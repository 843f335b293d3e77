// The check that NVIDIA's driver makes of a whole module when it is loaded.
import { type Module, parseBody, PtxError } from "../ptx-frontend/index.js";
import { CallGraph } from "./analysis/call-graph.js";

/**
 * Throws the first fault in any body, or call that a kernel makes to a function defined nowhere. An instruction or
 * directive that we do not know may be newer than we are, so it fails only its own kernels, unless that is all of them.
 */
export function validateModule({ functions }: Module): void {
  let doubtful: PtxError | undefined;
  let hasSoundKernel = false;
  for (const fn of functions) {
    try {
      if (fn.isKernel) new CallGraph(fn);
      else parseBody(fn);
      hasSoundKernel ||= fn.isKernel;
    } catch (error) {
      if (!(error instanceof PtxError) || !/^(unknown|unsupported)-/.test(error.diagnostic.code)) throw error;
      doubtful ??= error;
    }
  }
  if (doubtful && !hasSoundKernel) throw doubtful;
}
