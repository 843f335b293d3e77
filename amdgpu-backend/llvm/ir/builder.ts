import type { Target } from "../../targets.js";
import { FunctionText } from "./function-text.js";
import {
  type Argument,
  constant,
  FALSE,
  i1,
  i32,
  int,
  makeValue,
  poison,
  shapedLike,
  TRUE,
  type Type,
  typed,
  type Value,
  vector,
  VOID,
} from "./values.js";

export type IntegerPredicate = "eq" | "ne" | `${"u" | "s"}${"lt" | "le" | "gt" | "ge"}`;
export type FloatPredicate = `${"o" | "u"}${"eq" | "ne" | "lt" | "le" | "gt" | "ge"}` | "ord" | "uno";

export interface Access {
  /** The size of the value, unless given. */
  readonly align?: number;
  readonly volatile?: boolean;
  /** As in `syncscope("agent") acquire`. */
  readonly atomic?: string;
  readonly metadata?: string;
}

const FOLDS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << (b & 255n),
  lshr: (a, b) => a >> b,
  ashr: (a, b, bits) => BigInt.asIntN(bits, a) >> b,
} satisfies Record<string, (a: bigint, b: bigint, bits: number) => bigint>;

const PURE = "nounwind willreturn memory(none)";

/**
 * LLVM's instructions, with their operands' types checked. Integer operations on constants fold, so that a rule written
 * for the general case emits little for the usual one. Intrinsics need no declaration and no type suffix.
 */
export class Builder extends FunctionText {
  add = this.folding("add");
  sub = this.folding("sub");
  mul = this.folding("mul");
  and = this.folding("and");
  or = this.folding("or");
  xor = this.folding("xor");
  /** The three shifts give poison unless the amount is below the width. */
  shl = this.folding("shl");
  lshr = this.folding("lshr");
  ashr = this.folding("ashr");

  /** Sets apart the names of the functions that another kind of builder makes. */
  readonly suffix: string = "";

  constructor(readonly target: Target) {
    super();
  }

  forRoutine(): Builder {
    return new Builder(this.target);
  }

  /** Where an access to `pointer` goes. `load` and `store` ask this themselves. */
  locate(pointer: Value): Value {
    return pointer;
  }

  /** What `join` makes of several loads. Another kind of builder may locate them all at once. */
  loadTogether(type: Type, pointers: readonly Value[], join: (loaded: Value[]) => Value[], access?: Access): Value[] {
    return join(pointers.map((pointer) => this.load(type, pointer, access)));
  }

  not(value: Value): Value {
    return this.xor(value, -1);
  }

  binary(operation: string, left: Argument, right: Argument): Value {
    const a = leftOf(left, right);
    return this.value(a.type, `${operation} ${typed(a)}, ${beside(a, right).text}`);
  }

  fneg(value: Value): Value {
    return this.value(value.type, `fneg ${typed(value)}`);
  }

  icmp(predicate: IntegerPredicate, left: Argument, right: Argument): Value {
    const [a, b] = pair(left, right);
    if (a.constant === undefined || b.constant === undefined || a.type.element) {
      return this.value(shapedLike(a.type, i1), `icmp ${predicate} ${typed(a)}, ${b.text}`);
    }
    const read = (bits: bigint): bigint => (predicate.startsWith("s") ? BigInt.asIntN(a.type.bits, bits) : bits);
    const order = read(a.constant) - read(b.constant);
    const holdsFor = order === 0n ? /eq|le|ge/ : order < 0n ? /ne|lt|le/ : /ne|gt|ge/;
    return holdsFor.test(predicate) ? TRUE : FALSE;
  }

  /** A number here is the bits of a float, as everywhere in this class. */
  fcmp(predicate: FloatPredicate, left: Value, right: Argument): Value {
    const [a, b] = pair(left, right);
    return this.value(shapedLike(a.type, i1), `fcmp ${predicate} ${typed(a)}, ${b.text}`);
  }

  select(condition: Value, yes: Argument, no: Argument): Value {
    const [a, b] = pair(yes, no);
    if (condition.constant !== undefined) return condition.constant ? a : b;
    return this.value(a.type, `select ${typed(condition)}, ${typed(a)}, ${typed(b)}`);
  }

  min(a: Argument, b: Argument, signed = false): Value {
    return this.extreme(signed ? "smin" : "umin", signed ? "slt" : "ult", ...pair(a, b));
  }

  max(a: Argument, b: Argument, signed = false): Value {
    return this.extreme(signed ? "smax" : "umax", signed ? "sgt" : "ugt", ...pair(a, b));
  }

  cast(operation: string, value: Value, type: Type): Value {
    return value.type === type ? value : this.value(type, `${operation} ${typed(value)} to ${type.text}`);
  }

  /** Truncates or extends an integer, or each element of a vector. */
  resize(value: Value, type: Type, signed = false): Value {
    if (value.constant !== undefined) {
      return constant(
        type,
        signed ? BigInt.asIntN((value.type.element ?? value.type).bits, value.constant) : value.constant,
      );
    }
    return this.cast(type.bits < value.type.bits ? "trunc" : signed ? "sext" : "zext", value, type);
  }

  bitcast(value: Value, type: Type): Value {
    if (value.type === type) return value;
    if (value.type.bits !== type.bits) throw new Error(`bitcast of ${value.type.text} to ${type.text}`);
    const origin = value.origin ?? value;
    if (origin.type === type) return origin;
    if (origin.constant !== undefined && origin.type.length === type.length) return constant(type, origin.constant);
    return this.converted("bitcast", origin, type);
  }

  /** An integer of the pointer's width. */
  asPointer(address: Value, type: Type): Value {
    return this.converted("inttoptr", address, type);
  }

  /** The value as one integer. */
  bits(value: Value): Value {
    return this.bitcast(value, int(value.type.bits));
  }

  pack(elements: readonly Value[]): Value {
    const type = vector(elements[0]?.type ?? VOID, elements.length);
    return elements.reduce(
      (packed, element, index) => this.value(type, `insertelement ${typed(packed)}, ${typed(element)}, i32 ${index}`),
      poison(type),
    );
  }

  extract(packed: Value, index: Argument): Value {
    const at = typeof index === "object" ? index : constant(i32, index);
    return this.value(packed.type.element ?? VOID, `extractelement ${typed(packed)}, ${typed(at)}`);
  }

  /** Cuts any value into elements of `type`, the lowest first. */
  unpack(value: Value, type: Type): Value[] {
    const length = value.type.bits / type.bits;
    if (length === 1) return [this.bitcast(value, type)];
    const packed = this.bitcast(value, vector(type, length));
    const elements = new Array<Value>(length);
    for (let index = 0; index < length; index++) elements[index] = this.extract(packed, index);
    return elements;
  }

  /** The inverse of `unpack`, as one integer. */
  concatenate(elements: readonly Value[]): Value {
    const [only] = elements;
    return this.bits(only && elements.length === 1 ? only : this.pack(elements));
  }

  field(aggregate: Value, index: number, type: Type): Value {
    return this.value(type, `extractvalue ${typed(aggregate)}, ${index}`);
  }

  call(type: Type, callee: string, args: readonly Value[], attributes = ""): Value {
    let list = "";
    for (const argument of args) list += list ? `, ${typed(argument)}` : typed(argument);
    const text = `call ${type.text} ${callee}(${list})${attributes && ` ${attributes}`}`;
    if (type !== VOID) return this.value(type, text);
    this.statement(text);
    return poison(VOID);
  }

  /** Some fixed value in place of poison. */
  freeze(value: Value): Value {
    return this.value(value.type, `freeze ${typed(value)}`);
  }

  /** The same value, in VGPRs of its own, with its origin hidden from LLVM. It emits no instruction. */
  opaque(value: Value): Value {
    return value.constant === undefined ? this.throughVgprs(value, "") : value;
  }

  /** A zero in the scalar unit, which LLVM does not know to be one. */
  opaqueZero(type: Type): Value {
    const words = int(Math.max(type.bits, 32));
    const zero = this.call(words, 'asm "", "=s,0"', [constant(words, 0)], PURE);
    return this.bitcast(this.resize(zero, int(type.bits)), type);
  }

  /** The same value, which LLVM may not compute in a later block than this. It emits no instruction. */
  pinned(value: Value): Value {
    return this.throughVgprs(value, "convergent ");
  }

  /** The same integer, which LLVM's middle end does not fold into its uses. It may stay in the scalar unit. */
  shielded(value: Value): Value {
    return value.constant === undefined ? this.intrinsic(value.type, "expect", value, constant(value.type, 0)) : value;
  }

  /** `llvm.NAME`. Numbers among the arguments are i32. */
  intrinsic(type: Type, name: string, ...args: readonly Argument[]): Value {
    const values = args.map((argument) => (typeof argument === "object" ? argument : constant(i32, argument)));
    return this.call(type, `@llvm.${name}`, values);
  }

  /** `pointer` moved by a number of bytes. */
  offset(pointer: Value, bytes: Argument): Value {
    const index = typeof bytes === "object" ? bytes : constant(int(pointer.type.bits), bytes);
    if (index.constant === 0n) return pointer;
    return this.value(pointer.type, `getelementptr i8, ${typed(pointer)}, ${typed(index)}`);
  }

  load(type: Type, pointer: Value, access: Access = {}): Value {
    const from = typed(this.locate(pointer));
    return this.value(type, `load ${qualifiers(access)}${type.text}, ${from}${trailer(type, access)}`);
  }

  store(value: Value, pointer: Value, access: Access = {}): void {
    const to = typed(this.locate(pointer));
    this.statement(`store ${qualifiers(access)}${typed(value)}, ${to}${trailer(value.type, access)}`);
  }

  private throughVgprs(value: Value, attributes: string): Value {
    const { type } = value;
    if (type.bits < 32) {
      const word = this.throughVgprs(this.resize(this.bits(value), i32), attributes);
      return this.bitcast(this.resize(word, int(type.bits)), type);
    }
    return this.call(value.type, 'asm "", "=v,0"', [value], attributes + PURE);
  }

  private folding(operation: keyof typeof FOLDS): (left: Argument, right: Argument) => Value {
    return (left, right) => {
      const a = leftOf(left, right);
      const b = beside(a, right);
      if (a.constant !== undefined && b.constant !== undefined) {
        return constant(a.type, FOLDS[operation](a.constant, b.constant, (a.type.element ?? a.type).bits));
      }
      if (b.constant === 0n) return operation === "and" || operation === "mul" ? b : a;
      const result = this.binary(operation, a, b);
      if (operation !== "add" || b.constant === undefined) return result;
      return makeValue(a.type, result.text, {
        sum: { base: a.sum?.base ?? a, offset: (a.sum?.offset ?? 0n) + b.constant },
      });
    };
  }

  private extreme(name: string, wins: IntegerPredicate, a: Value, b: Value): Value {
    if (a.constant === undefined || b.constant === undefined) return this.intrinsic(a.type, name, a, b);
    return this.select(this.icmp(wins, a, b), a, b);
  }
}

function pair(left: Argument, right: Argument): [Value, Value] {
  const a = leftOf(left, right);
  return [a, beside(a, right)];
}

/** Two numbers are i32. */
function leftOf(left: Argument, right: Argument): Value {
  return typeof left === "object" ? left : constant(typeof right === "object" ? right.type : i32, left);
}

function beside(a: Value, right: Argument): Value {
  const b = typeof right === "object" ? right : constant(a.type, right);
  if (a.type !== b.type) throw new Error(`operands of types ${a.type.text} and ${b.type.text}`);
  return b;
}

function qualifiers(access: Access): string {
  return `${access.atomic ? "atomic " : ""}${access.volatile ? "volatile " : ""}`;
}

function trailer(type: Type, { atomic, align = type.bits / 8, metadata }: Access): string {
  return `${atomic ? ` ${atomic}` : ""}, align ${align}${metadata ? `, ${metadata}` : ""}`;
}
