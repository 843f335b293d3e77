// Unsigned 64-bit division. LLVM's own is 150 instructions in line, a third of some kernels, and slow to compile.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f32, i32, i64, type Value } from "../../llvm/ir/values.js";
import { fma, literal, powerOfTwo } from "../float/operations.js";

export type Division = Readonly<Record<"quotient" | "remainder", Value>>;

/** The roundings in an estimate come to 2^-21 at most, so with this factor it is low, by 1.5 * 2^-20 at most. */
const UNDERESTIMATE = 1 - 2 ** -20;
/** An estimate below two to this power is therefore short by one at most. */
const TRUSTED_BITS = 19;

function approximate(ir: Builder, value: Value): Value {
  const [low, high] = ir.unpack(value, i32).map((word) => ir.cast("uitofp", word, f32)) as [Value, Value];
  return fma(ir, high, powerOfTwo(f32, 32), low);
}

/** Takes about 19 bits of the quotient in each round, so most divisions need one. `divisor` must not be zero. */
export function longDivision(ir: Builder, dividend: Value, divisor: Value): Division {
  const reciprocal = ir.intrinsic(f32, "amdgcn.rcp", approximate(ir, divisor));
  const factor = ir.binary("fmul", reciprocal, literal(f32, UNDERESTIMATE));
  const [taken, left] = [ir.stackSlot(i64), ir.stackSlot(i64)];
  taken.set(constant(i64, 0));
  left.set(dividend);
  ir.repeatUntil(() => {
    const estimate = ir.binary("fmul", approximate(ir, left.get()), factor);
    const part = ir.cast("fptoui", estimate, i64);
    taken.set(ir.add(taken.get(), part));
    left.set(ir.sub(left.get(), ir.mul(part, divisor)));
    return ir.fcmp("olt", estimate, powerOfTwo(f32, TRUSTED_BITS));
  });
  return corrected(ir, { quotient: taken.get(), remainder: left.get() }, divisor);
}

/** For a quotient that is short by one at most. */
function corrected(ir: Builder, { quotient, remainder }: Division, divisor: Value): Division {
  const isShort = ir.icmp("uge", remainder, divisor);
  return {
    quotient: ir.add(quotient, ir.resize(isShort, quotient.type)),
    remainder: ir.sub(remainder, ir.select(isShort, divisor, 0)),
  };
}
