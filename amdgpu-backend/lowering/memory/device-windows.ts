// Tells at run time whether an address is in the GPU's own memory. For each argument that the address probably comes
// from, the shim passes a window: the allocation of device memory that the argument points into, if there is one.
import type { Operand } from "../../../ptx-frontend/index.js";
import { type Origin, PointerOrigins } from "../../analysis/pointer-origins.js";
import { constant, FALSE, i64, makeValue, POINTERS, type Value } from "../../llvm/ir/values.js";
import { parameterLayout } from "../abi/layout.js";
import type { FunctionContext } from "../function-context.js";
import { perFunction } from "../per-function.js";
import { toInteger, variablePointer } from "./addresses.js";

export const WINDOW_BYTES = 16;
export const WINDOWS: Value = makeValue(POINTERS.const, "%windows");
/** Each costs the launch a search. */
const MOST_WINDOWS = 16;
/** Above this a kernel's arguments are near CUDA's limit, for which the shim has room. */
const MOST_PARAMETER_BYTES = 32000;

const layoutOf = perFunction(({ plan }) => parameterLayout(plan.kernel));
const originsOf = perFunction((fn) => new PointerOrigins(fn.mir, layoutOf(fn).offsets));

/** False where that cannot be told. `pointer` is the value of `address`, and is global or generic. */
export function isInDeviceMemory(fn: FunctionContext, address: Operand, pointer: Value): Value {
  const { ir } = fn;
  const origins = originsOf(fn).of(address);
  return origins.reduce((isInAny, origin) => {
    const [start, size] = windowOf(fn, origin) ?? [];
    return start && size ? ir.or(ir.icmp("ult", ir.sub(toInteger(ir, pointer, i64), start), size), isInAny) : isInAny;
  }, FALSE);
}

function windowOf(fn: FunctionContext, origin: Origin): [start: Value, size: Value] | undefined {
  const { ir, environment } = fn;
  if (typeof origin !== "number") return [toInteger(ir, variablePointer(fn, origin), i64), constant(i64, origin.size)];
  const { windows } = environment;
  const { size } = layoutOf(fn);
  if (!fn.source.isKernel || origin < 0 || origin + 8 > size || size > MOST_PARAMETER_BYTES) return undefined;
  if (!windows.includes(origin)) {
    if (windows.length === MOST_WINDOWS) return undefined;
    windows.push(origin);
  }
  environment.usesLaunchInfo = true;
  const field = (offset: number): Value =>
    ir.load(i64, ir.offset(WINDOWS, WINDOW_BYTES * windows.indexOf(origin) + offset));
  return [field(0), field(8)];
}
