// PTX ISA, "Initializers". Tables run to megabytes, so the outline skips them and they are read on demand.
import type { ModuleSymbol, Variable } from "./ast.js";
import { encodeConstant, parseConstant, parseCount, parseInteger, type Constant } from "./constants.js";
import { Lexer } from "./lexer.js";
import { MAX_INITIALIZED_BYTES } from "./limits.js";
import { quote } from "./source.js";

/** Bytes `from` to `from + bytes` of the address `symbol + addend` belong at `offset`. */
export interface AddressInitializer {
  readonly offset: number;
  readonly symbol: ModuleSymbol;
  readonly addend: number;
  readonly from: number;
  readonly bytes: number;
}

export interface Initializer {
  /** The variable's first bytes; the rest are zero. */
  readonly bytes: Uint8Array;
  readonly addresses: readonly AddressInitializer[];
}

const [ZERO, COMMA, SPACE] = [0x30, 0x2c, 0x20];

export function skipInitializer(lexer: Lexer): void {
  if (lexer.is("{")) lexer.skipBlock();
  else while (!lexer.is(",") && !lexer.is(";") && !lexer.is("}") && !lexer.isKind("end")) lexer.next();
}

/** Skips a list, and returns its length. */
export function countInitializer(lexer: Lexer): number {
  let count = 0;
  eachItem(lexer, () => {
    count++;
    skipInitializer(lexer);
  });
  return count;
}

function eachItem(lexer: Lexer, item: (index: number) => void): void {
  lexer.expect("{");
  for (let index = 0; !lexer.accept("}"); index++) {
    if (index > 0) lexer.expect(",");
    item(index);
  }
}

export function parseInitializer(variable: Variable): Initializer {
  if (variable.initializer === undefined) return { bytes: new Uint8Array(), addresses: [] };
  return new InitializerParser(variable, new Lexer(variable.module.source, variable.initializer)).parse();
}

class InitializerParser {
  private bytes = new Uint8Array(64);
  private length = 0;
  private readonly addresses: AddressInitializer[] = [];
  private readonly elementSize: number;

  constructor(
    private readonly variable: Variable,
    private readonly lexer: Lexer,
  ) {
    this.elementSize = variable.type.bits / 8;
  }

  parse(): Initializer {
    const { lexer, variable } = this;
    // NVIDIA's driver ignores the fields that a reference is given here: only what the host sets counts.
    if (variable.type.kind === "opaque") return { bytes: new Uint8Array(), addresses: [] };
    if (variable.shape.length === 0) this.element(0);
    else this.list(0, 0);
    if (!lexer.is(";") && !lexer.is(",")) throw lexer.unexpected("';'");
    return { bytes: this.bytes.subarray(0, this.length), addresses: this.addresses };
  }

  /**
   * list = "{" [ ( list | element ) { "," ( list | element ) } ] "}"
   *
   * As in NVIDIA's assembler, and unlike C, a short row is not padded: the next one follows it at once.
   */
  private list(dimension: number, start: number): number {
    const { lexer } = this;
    const { shape, name } = this.variable;
    const length = shape[dimension] ?? 1;
    const isRow = dimension >= shape.length - 1;
    let offset = start;
    eachItem(lexer, (index) => {
      if (isRow && this.elementSize === 1) offset = this.plainBytes(offset, start + length);
      if ((isRow ? (offset - start) / this.elementSize : index) >= length) {
        throw lexer.error(`too many initial values for ${quote(name)}`);
      }
      if (!isRow) offset = lexer.nested(() => this.list(dimension + 1, offset));
      else {
        this.element(offset);
        offset += this.elementSize;
      }
    });
    return offset;
  }

  /** Most of a large table is decimal bytes, each with its comma. This reads a run of them without making tokens. */
  private plainBytes(start: number, end: number): number {
    const { lexer } = this;
    const { text } = lexer.source;
    let [offset, next] = [start, lexer.at];
    while (offset < end) {
      let [at, value] = [next, 0];
      for (let digit; (digit = text.charCodeAt(at) - ZERO) >= 0 && digit <= 9; at++) value = 10 * value + digit;
      const isOctal = at - next > 1 && text.charCodeAt(next) === ZERO;
      if (at === next || value > 255 || isOctal || text.charCodeAt(at) !== COMMA) break;
      this.put(offset++, value);
      next = at + (text.charCodeAt(at + 1) === SPACE ? 2 : 1);
    }
    if (offset > start) lexer.seek(next);
    return offset;
  }

  /** element = constant | address | mask "(" ( constant | address ) ")" */
  private element(offset: number): void {
    const { lexer, elementSize } = this;
    const { at } = lexer;
    if (this.startsAddress()) {
      this.address(offset, 0, elementSize);
      return;
    }
    if (lexer.isKind("number")) {
      lexer.next();
      const isMask = lexer.is("(");
      lexer.seek(at);
      if (isMask) {
        this.masked(offset);
        return;
      }
    }
    const bits = this.encode(parseConstant(lexer), at);
    for (let byte = 0; byte < elementSize; byte++) this.put(offset + byte, Number((bits >> BigInt(8 * byte)) & 255n));
  }

  private encode(constant: Constant, at: number): bigint {
    const { type } = this.variable;
    const bits = encodeConstant(constant, type);
    if (bits === undefined) throw this.lexer.error(`this constant is not a .${type.name}`, at, "type-error");
    return bits;
  }

  private masked(offset: number): void {
    const { lexer } = this;
    const { at } = lexer;
    const from = Math.log2(parseCount(lexer) / 255) / 8;
    if (!Number.isInteger(from)) throw lexer.error("a mask must select one whole byte", at);
    lexer.expect("(");
    if (this.startsAddress()) this.address(offset, from, 1);
    else this.put(offset, Number((parseInteger(lexer) >> BigInt(8 * from)) & 255n));
    lexer.expect(")");
  }

  private startsAddress(): boolean {
    return this.lexer.isKind("name") && !this.lexer.is("WARP_SZ");
  }

  /** address = ( name | "generic" "(" name ")" ) [ ( "+" | "-" ) constant ] */
  private address(offset: number, from: number, bytes: number): void {
    const { lexer } = this;
    const { at } = lexer;
    let name = lexer.next();
    if (name === "generic" && lexer.accept("(")) {
      name = lexer.expectKind("name");
      lexer.expect(")");
    }
    const symbol = this.variable.module.symbols.get(name);
    if (!symbol) throw lexer.error(`${quote(name)} is not declared`, at, "undeclared-name");
    if (bytes > 8 || (symbol.kind === "variable" && symbol.space !== "global" && symbol.space !== "const")) {
      throw lexer.error(`the address of ${quote(name)} cannot be an initial value here`, at, "type-error");
    }
    const addend = lexer.is("+") || lexer.is("-") ? Number(parseInteger(lexer)) : 0;
    this.addresses.push({ offset, symbol, addend, from, bytes });
  }

  private put(offset: number, byte: number): void {
    if (byte === 0) return;
    if (offset >= this.bytes.length) {
      if (offset >= MAX_INITIALIZED_BYTES) {
        throw this.lexer.error(`more than ${MAX_INITIALIZED_BYTES} initialised bytes`, this.lexer.at, "limit-exceeded");
      }
      const grown = new Uint8Array(Math.min(2 * offset, MAX_INITIALIZED_BYTES));
      grown.set(this.bytes);
      this.bytes = grown;
    }
    this.bytes[offset] = byte;
    this.length = offset + 1;
  }
}
