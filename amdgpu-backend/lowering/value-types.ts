import type { PtxType } from "../../ptx-frontend/types.js";
import { f16, f32, f64, int, type Type, vector } from "../llvm/ir/values.js";

const NATIVE_FLOATS: Partial<Record<string, Type>> = { f16, f32, f64 };
const known = new Map<PtxType, Type>();

/** How a rule sees a value. Floats that the hardware lacks are integers, and a packed type is a vector. */
export function irType(type: PtxType): Type {
  let found = known.get(type);
  if (!found) {
    const element = NATIVE_FLOATS[type.element] ?? int(type.bits / type.lanes);
    found = type.lanes === 1 ? element : element.bits < 8 ? int(type.bits) : vector(element, type.lanes);
    known.set(type, found);
  }
  return found;
}
