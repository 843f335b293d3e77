/** An LLVM type. Equal types are the same object. */
export interface Type {
  readonly text: string;
  /** With the space that comes before a value. */
  readonly spaced: string;
  readonly kind: "integer" | "float" | "pointer" | "vector" | "aggregate" | "void";
  readonly bits: number;
  readonly element?: Type;
  readonly length?: number;
}

export interface Value {
  readonly type: Type;
  readonly text: string;
  /** The bits of a constant; of each element, for a splat. */
  readonly constant?: bigint;
  /** What this is a bitcast of, so that a round trip emits nothing. */
  readonly origin?: Value;
  /** Where this is another value plus a constant. */
  readonly sum?: { readonly base: Value; readonly offset: bigint };
  readonly isNeverSubnormal?: true;
}

/** Gives every value one shape, which V8 reads several times as fast. */
export function makeValue(type: Type, text: string, facts?: Partial<Value>): Value {
  const { constant, origin, sum, isNeverSubnormal } = facts ?? NO_FACTS;
  return { type, text, constant, origin, sum, isNeverSubnormal };
}

const NO_FACTS: Partial<Value> = {};

/** An integer written in place takes the type of the operand beside it. */
export type Argument = Value | number | bigint;

export function makeType(text: string, kind: Type["kind"], bits: number, element?: Type, length?: number): Type {
  return { text, spaced: `${text} `, kind, bits, element, length };
}

const types = new Map<string, Type>();

function intern(type: Type): Type {
  if (!types.has(type.text)) types.set(type.text, type);
  return types.get(type.text) ?? type;
}

const integers: Type[] = [];

export function int(bits: number): Type {
  return (integers[bits] ??= makeType(`i${bits}`, "integer", bits));
}

/** By element, then length. */
const vectors = new Map<Type, Type[]>();

export function vector(element: Type, length: number): Type {
  let known = vectors.get(element);
  if (!known) vectors.set(element, (known = []));
  return (known[length] ??= makeType(
    `<${length} x ${element.text}>`,
    "vector",
    element.bits * length,
    element,
    length,
  ));
}

export function array(element: Type, length: number): Type {
  return intern(makeType(`[${length} x ${element.text}]`, "aggregate", element.bits * length));
}

export function struct(fields: readonly Type[]): Type {
  return intern(makeType(`{${fields.map((field) => field.text).join(", ")}}`, "aggregate", 0));
}

/** `scalar` in the shape of `like`: a vector of them if that is a vector. */
export function shapedLike(like: Type, scalar: Type): Type {
  return like.length === undefined ? scalar : vector(scalar, like.length);
}

export const [i1, i8, i16, i32, i64, i128] = [int(1), int(8), int(16), int(32), int(64), int(128)];
export const f16 = makeType("half", "float", 16);
export const f32 = makeType("float", "float", 32);
export const f64 = makeType("double", "float", 64);
export const VOID = makeType("void", "void", 0);

/** AMDGPU's address spaces, by their PTX names. */
export const POINTERS = {
  generic: makeType("ptr", "pointer", 64),
  global: makeType("ptr addrspace(1)", "pointer", 64),
  shared: makeType("ptr addrspace(3)", "pointer", 32),
  const: makeType("ptr addrspace(4)", "pointer", 64),
  local: makeType("ptr addrspace(5)", "pointer", 32),
} as const;

const COMMON_CONSTANTS = 4096;
/** Most constants are small, and to spell one costs more than to look it up. */
const common = new Map<Type, Value[]>([i1, i16, i32, i64].map((type) => [type, new Array<Value>(COMMON_CONSTANTS)]));

/** The value of `type` that has these bits. For a vector type, each element has them. */
export function constant(type: Type, value: number | bigint): Value {
  const index = Number(value);
  const known = index >= 0 && index < COMMON_CONSTANTS ? common.get(type) : undefined;
  return known ? (known[index] ??= spell(type, value)) : spell(type, value);
}

function spell(type: Type, value: number | bigint): Value {
  const scalar = type.element ?? type;
  const bits = BigInt.asUintN(scalar.bits, BigInt(value));
  const digits = String(bits);
  const text = scalar.kind === "float" ? `bitcast (i${scalar.bits} ${digits} to ${scalar.text})` : digits;
  return makeValue(type, type.element ? `splat (${scalar.text} ${text})` : text, { constant: bits });
}

export function poison(type: Type): Value {
  return makeValue(type, "poison");
}

export const TRUE = constant(i1, 1);
export const FALSE = constant(i1, 0);

export function typed(value: Value): string {
  return value.type.spaced + value.text;
}
