import { at } from "../../../support/collections.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { i32, type Value, vector } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { routine, type Routine } from "../routines.js";
import { packSums, productOf, unpackSums } from "./fragments.js";
import { type Fetch, multiplyUnrolled, readRow, readWholeColumns } from "./in-lanes.js";

const routines = new Map<string, Routine>();

/**
 * One `mma` of 16-bit floats, as a call. A long run of them in line would fill the instruction cache many times over,
 * and take LLVM ten times as long.
 */
export function multiplyByCall(context: InstructionContext): Value[] {
  const { fn, instruction, modifiers } = context;
  const { target } = fn;
  const [a, b, c] = [context.values(0), context.values(1), context.values(2)];
  // The sums come first, and so lie in the registers that the result is returned in.
  const words = [...c, ...a, ...b].map((value) => context.ir.bits(value));
  const name = `${instruction.mnemonic.text}.${target.name}`;
  const result = vector(i32, instruction.mnemonic.destinations[0]?.length ?? 0);
  const emit = (ir: Builder, args: readonly Value[]): Value => {
    const product = productOf(modifiers, args.slice(c.length, -b.length), args.slice(-b.length));
    const addends = args.slice(0, c.length).map((word) => ir.bitcast(word, at(c, 0).type));
    const initial = unpackSums(ir, addends, modifiers.ctype);
    const rows: Fetch = (register, type) => readRow(ir, register, type);
    const columns: Fetch = (register, type) => readWholeColumns(ir, register, type);
    const sums = multiplyUnrolled({ ir, modifiers }, product, initial, rows, columns);
    return ir.pack(packSums(ir, sums, modifiers.dtype).map((sum) => ir.bits(sum)));
  };
  const callee =
    routines.get(name) ??
    routine(
      name,
      result,
      words.map(({ type }) => type),
      emit,
    );
  routines.set(name, callee);
  return context.ir.unpack(callee.call(context.ir, fn.environment, words), i32);
}
