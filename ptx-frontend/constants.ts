// PTX ISA, "Constants": literals, and expressions with C's operators over 64-bit integers and doubles.
import type { Lexer } from "./lexer.js";
import { quote } from "./source.js";
import type { PtxType } from "./types.js";

interface Integer {
  readonly kind: "integer";
  readonly value: bigint;
  readonly unsigned: boolean;
}

/** Floats are kept as bits, so that a NaN's payload survives. */
export type Constant = Integer | { readonly kind: "float"; readonly width: 32 | 64; readonly bits: bigint };

const scratch = new DataView(new ArrayBuffer(8));

function integer(value: bigint, unsigned = false): Integer {
  return { kind: "integer", value: unsigned ? BigInt.asUintN(64, value) : BigInt.asIntN(64, value), unsigned };
}

function truth(holds: boolean): Integer {
  return integer(holds ? 1n : 0n);
}

function floatBits(value: number, width: number): bigint {
  if (width === 64) scratch.setFloat64(0, value);
  else scratch.setFloat32(0, value);
  return width === 64 ? scratch.getBigUint64(0) : BigInt(scratch.getUint32(0));
}

function double(value: number): Constant {
  return { kind: "float", width: 64, bits: floatBits(value, 64) };
}

function toNumber(constant: Constant): number {
  if (constant.kind === "integer") return Number(constant.value);
  scratch.setBigUint64(0, constant.bits);
  return constant.width === 64 ? scratch.getFloat64(0) : scratch.getFloat32(4);
}

/** The constant's bits as a value of `type`, unless it cannot be one. */
export function encodeConstant(constant: Constant, type: PtxType): bigint | undefined {
  const isReal = type.name === "f32" || type.name === "f64";
  if (constant.kind === "integer") {
    if (type.kind === "predicate") return constant.value === 0n ? 0n : 1n;
    if (type.kind === "float") return constant.value === 0n ? 0n : undefined;
    return BigInt.asUintN(type.bits, constant.value);
  }
  if (!isReal && type.name !== "b32" && type.name !== "b64") return undefined;
  if (constant.width === type.bits) return constant.bits;
  return isReal ? floatBits(toNumber(constant), type.bits) : undefined;
}

export function startsConstant(lexer: Lexer): boolean {
  return lexer.kind === "number" || (lexer.kind === "punctuation" ? "(+-~!".includes(lexer.text) : lexer.is("WARP_SZ"));
}

/** constant = binary [ "?" constant ":" constant ] */
export function parseConstant(lexer: Lexer): Constant {
  const condition = parseBinary(lexer, 1);
  if (!lexer.accept("?")) return condition;
  return lexer.nested(() => {
    const yes = parseConstant(lexer);
    lexer.expect(":");
    const no = parseConstant(lexer);
    const chosen = requireInteger(lexer, condition).value === 0n ? no : yes;
    if (yes.kind === "float" || no.kind === "float") return chosen;
    return integer(requireInteger(lexer, chosen).value, yes.unsigned || no.unsigned);
  });
}

export function parseInteger(lexer: Lexer): bigint {
  return requireInteger(lexer, parseConstant(lexer)).value;
}

/** A plain literal, where an operator after it would belong to something else. */
export function parseCount(lexer: Lexer): number {
  return Number(requireInteger(lexer, parseLiteral(lexer)).value);
}

function requireInteger(lexer: Lexer, constant: Constant): Integer {
  if (constant.kind !== "integer") throw lexer.error("expected an integer, found a floating-point number");
  return constant;
}

const PRECEDENCE = new Map(
  ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"].flatMap((operators, level) =>
    operators.split(" ").map((operator) => [operator, level + 1] as const),
  ),
);

/** binary = unary { operator unary } */
function parseBinary(lexer: Lexer, lowest: number): Constant {
  let left = parseUnary(lexer);
  for (let level; (level = PRECEDENCE.get(lexer.text) ?? 0) >= lowest;) {
    const { at } = lexer;
    const operator = lexer.next();
    const right = parseBinary(lexer, level + 1);
    const result =
      left.kind === "integer" && right.kind === "integer"
        ? applyToIntegers(operator, left, right)
        : applyToDoubles(operator, toNumber(left), toNumber(right));
    if (!result) throw lexer.error(`'${operator}' is not defined for these operands`, at);
    left = result;
  }
  return left;
}

/** unary = ( "+" | "-" | "!" | "~" | "(.s64)" | "(.u64)" ) unary | "(" constant ")" | literal */
function parseUnary(lexer: Lexer): Constant {
  if (lexer.kind !== "punctuation") return lexer.accept("WARP_SZ") ? integer(32n) : parseLiteral(lexer);
  return lexer.nested(() => {
    const operand = (): bigint => requireInteger(lexer, parseUnary(lexer)).value;
    if (lexer.accept("+")) return parseUnary(lexer);
    if (lexer.accept("-")) return negate(parseUnary(lexer));
    if (lexer.accept("!")) return truth(operand() === 0n);
    if (lexer.accept("~")) return integer(~operand(), true);
    if (!lexer.accept("(")) throw lexer.unexpected("a constant");
    const cast = lexer.is(".s64") || lexer.is(".u64") ? lexer.next() : undefined;
    const inner = cast ? undefined : parseConstant(lexer);
    lexer.expect(")");
    return inner ?? integer(operand(), cast === ".u64");
  });
}

function negate(constant: Constant): Constant {
  if (constant.kind === "integer") return integer(-constant.value, constant.unsigned);
  return { ...constant, bits: constant.bits ^ (1n << BigInt(constant.width - 1)) };
}

/** A few literals make up most uses. A longer one than this is a slice, and would keep its module in memory. */
const LONGEST_KEPT_LITERAL = 12;
const MOST_KEPT_LITERALS = 1 << 14;
const literals = new Map<string, Constant>();

function parseLiteral(lexer: Lexer): Constant {
  const { at } = lexer;
  const text = lexer.expectKind("number");
  const known = literals.get(text);
  if (known) return known;
  const literal = readLiteral(lexer, text, at);
  if (text.length <= LONGEST_KEPT_LITERAL && literals.size < MOST_KEPT_LITERALS) literals.set(text, literal);
  return literal;
}

function readLiteral(lexer: Lexer, text: string, at: number): Constant {
  if (/^(?:0|[1-9]\d{0,17})$/.test(text)) return { kind: "integer", value: BigInt(text), unsigned: false };
  if (/^0(?:f[\da-f]{8}|d[\da-f]{16})$/i.test(text)) {
    return { kind: "float", width: text.length === 10 ? 32 : 64, bits: BigInt(`0x${text.slice(2)}`) };
  }
  const digits = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)U?$/i.exec(text)?.[1];
  if (digits !== undefined) {
    const value = BigInt(digits.replace(/^0(?=\d)/, "0o"));
    if (value >> 64n) throw lexer.error(`${quote(text)} does not fit in 64 bits`, at);
    return integer(value, digits !== text || value >> 63n !== 0n);
  }
  if (/^[\d.]+(?:e[+-]?\d+)?$/i.test(text) && /[.e]/i.test(text)) return double(Number(text));
  throw lexer.error(`${quote(text)} is not a number`, at);
}

function compare<T extends number | bigint>(operator: string, a: T, b: T): Constant | undefined {
  const holds = { "==": a === b, "!=": a !== b, "<": a < b, ">": a > b, "<=": a <= b, ">=": a >= b }[operator];
  return holds === undefined ? undefined : truth(holds);
}

function applyToDoubles(operator: string, a: number, b: number): Constant | undefined {
  const value = { "+": a + b, "-": a - b, "*": a * b, "/": a / b }[operator];
  return value === undefined ? compare(operator, a, b) : double(value);
}

function applyToIntegers(operator: string, left: Integer, right: Integer): Constant | undefined {
  if (operator === "<<" || operator === ">>") {
    const count = right.value & 63n;
    return integer(operator === "<<" ? left.value << count : left.value >> count, left.unsigned);
  }
  // Unlike C, PTX takes the operands of % as unsigned.
  const unsigned = left.unsigned || right.unsigned || operator === "%";
  const a = integer(left.value, unsigned).value;
  const b = integer(right.value, unsigned).value;
  if (operator === "&&") return truth(a !== 0n && b !== 0n);
  if (operator === "||") return truth(a !== 0n || b !== 0n);
  if (operator === "/" || operator === "%") {
    return b === 0n ? undefined : integer(operator === "/" ? a / b : a % b, unsigned);
  }
  const value = { "+": a + b, "-": a - b, "*": a * b, "&": a & b, "|": a | b, "^": a ^ b }[operator];
  return value === undefined ? compare(operator, a, b) : integer(value, unsigned);
}
