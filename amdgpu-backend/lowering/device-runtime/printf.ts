// printf sends its format and arguments to the host, which does the formatting. runtime-shim/services/format.c reads
// conversions by the same grammar.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, FALSE, i1, i32, i64, i8, type Value } from "../../llvm/ir/values.js";
import { routine } from "../routines.js";
import { loadGeneric } from "./fields.js";
import { type Recorder, sendRecord } from "./output.js";

const MAX_ARGUMENTS = 32;
const INTEGERS = "cdiouxX";
const ALWAYS_WIDE = "aAeEfFgGnps";
const WIDENERS = "ljzt";
const FLAGS_AND_NUMBERS = " #'*+-.0123456789";

export const vprintf = routine("vprintf", i32, [i64, i64], (ir, [format, args], environment) => {
  const result = ir.stackSlot(i32, constant(i32, -1));
  ir.when(ir.icmp("ne", format, 0), () =>
    sendRecord(ir, environment.address(ir, "printf"), (recorder) => {
      recorder.string(format);
      result.set(recordArguments(ir, recorder, format, args));
    }),
  );
  return result.get();
});

/**
 * A word for each argument, and after the address of a string its characters. Returns how many arguments there were.
 */
function recordArguments(ir: Builder, recorder: Recorder, format: Value, args: Value): Value {
  const [cursor, next, count] = [ir.stackSlot(i64), ir.stackSlot(i64), ir.stackSlot(i32)];
  // Of the current conversion. The precision is -1 until its dot.
  const [isOpen, isWide, precision] = [ir.stackSlot(i1), ir.stackSlot(i1), ir.stackSlot(i32)];
  cursor.set(format);
  next.set(args);
  count.set(constant(i32, 0));
  isOpen.set(FALSE);
  isWide.set(FALSE);
  precision.set(constant(i32, -1));

  ir.repeatUntil(() => {
    const character = ir.resize(loadGeneric(ir, cursor.get(), i8), i32);
    const is = (characters: string): Value => isOneOf(ir, character, characters);
    cursor.set(ir.add(cursor.get(), 1));
    const inside = isOpen.get();
    const hasDot = ir.icmp("sge", precision.get(), 0);
    const isStar = is("*");

    ir.when(ir.and(ir.and(inside, ir.icmp("ne", args, 0)), ir.or(isStar, is(INTEGERS + ALWAYS_WIDE))), () => {
      const wide = ir.or(is(ALWAYS_WIDE), ir.and(isWide.get(), ir.not(ir.or(isStar, is("c")))));
      const size = ir.select(wide, constant(i64, 8), 4);
      const address = ir.add(next.get(), ir.and(ir.sub(args, next.get()), ir.sub(size, 1)));
      const low = loadGeneric(ir, address, i32);
      const value = ir.concatenate([low, loadGeneric(ir, ir.add(address, ir.sub(size, 4)), i32)]);
      recorder.word(value);
      ir.when(is("s"), () => recorder.string(value, precision.get()));
      precision.set(ir.select(ir.and(isStar, hasDot), low, precision.get()));
      next.set(ir.add(address, size));
      count.set(ir.add(count.get(), 1));
    });

    const digit = ir.sub(character, "0".charCodeAt(0));
    const extended = ir.select(
      ir.and(hasDot, ir.icmp("ult", digit, 10)),
      ir.add(ir.mul(precision.get(), 10), digit),
      precision.get(),
    );
    precision.set(ir.select(inside, ir.select(is("."), 0, extended), -1));
    isWide.set(ir.and(inside, ir.or(isWide.get(), is(WIDENERS))));
    isOpen.set(ir.select(inside, ir.or(is(FLAGS_AND_NUMBERS), is(`hL${WIDENERS}`)), is("%")));
    return ir.or(ir.icmp("eq", character, 0), ir.icmp("eq", count.get(), MAX_ARGUMENTS));
  });
  return count.get();
}

/** The characters lie within 62 of each other. */
function isOneOf(ir: Builder, character: Value, characters: string): Value {
  const codes = Array.from(characters, (each) => each.charCodeAt(0));
  const first = Math.min(...codes);
  if (codes.length === 1) return ir.icmp("eq", character, first);
  const members = codes.reduce((bits, code) => bits | (1n << BigInt(code - first)), 0n);
  const index = ir.min(ir.sub(character, first), 63);
  return ir.resize(ir.lshr(constant(i64, members), ir.resize(index, i64)), i1);
}
