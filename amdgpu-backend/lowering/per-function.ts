import { Variation } from "../analysis/variation.js";
import type { FunctionContext } from "./function-context.js";

/**
 * Emitted values that some rules share while one function is lowered, made when first asked for. A WeakMap would do,
 * but what it holds survives the young collections, and with it the function's whole tree and text.
 */
export function perFunction<T>(create: (fn: FunctionContext) => T): (fn: FunctionContext) => T {
  return (fn) => {
    let kept = fn.kept.get(create) as T | undefined;
    if (kept === undefined) fn.kept.set(create, (kept = create(fn)));
    return kept;
  };
}

export const variationOf = perFunction(({ mir }) => new Variation(mir.defUse));
