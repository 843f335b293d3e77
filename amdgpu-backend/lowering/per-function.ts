import type { Frame } from "./frame.js";

/**
 * Something that an idiom keeps while one function is lowered, made when first asked for. A WeakMap would do, but what
 * it holds survives the young collections, and with it the function's whole tree and text.
 */
export function perFunction<T>(create: (frame: Frame) => T): (frame: Frame) => T {
  return (frame) => {
    let kept = frame.kept.get(create) as T | undefined;
    if (kept === undefined) frame.kept.set(create, (kept = create(frame)));
    return kept;
  };
}
