import type { PtxError } from "../support/diagnostic.js";
import { MAX_NESTING } from "./limits.js";
import { quote, type Source } from "./source.js";

/** A directive is any word after a dot, so types, state spaces and vector elements are too. */
export type TokenKind = "name" | "directive" | "number" | "string" | "punctuation" | "end";

export const INVALID_PTX = "the PTX is damaged or invalid: check it with ptxas, or reinstall the application";

const SPACE = 1;
const DIGIT = 2;
const LETTER = 4;
const SEPARATOR = 8;
const WORD = DIGIT | LETTER;
const CLASSES = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[ \t-\r]/.test(character)) return SPACE;
  if (/[0-9]/.test(character)) return DIGIT;
  if (",;[](){}+-@#:*/%~^?".includes(character)) return SEPARATOR;
  return /[A-Za-z_$]/.test(character) ? LETTER : 0;
});

const [DOT, SLASH, STAR, COLON, PERCENT, QUOTE] = Array.from('./*:%"', (character) => character.charCodeAt(0));
const NUMBER = /0[xXfFdDbB]\w+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\w*/y;
const STRING = /"(?:[^"\\\n]|\\.)*"/y;
/** Passes over the line comments that can hide no mark, which is nearly all of them. */
const BLOCK_MARK = /[{}"]|\/\*|\/\/(?=[^\n{}"/*]*[{}"/*])/g;
const OPERATORS = /<<|>>|[<>=!]=|&&|\|\||[<>=!&|]/y;

/** Holds one token at a time, so that a module of many megabytes allocates no token list. */
export class Lexer {
  kind: TokenKind = "end";
  text = "";
  /** Where the token starts. */
  at = 0;
  private end = 0;
  private depth = 0;
  private readonly input: string;

  constructor(
    readonly source: Source,
    start = 0,
  ) {
    this.input = source.text;
    this.seek(start);
  }

  seek(at: number): void {
    // A place that V8 has boxed as a float would make it box the place of every later token and statement.
    this.end = at | 0;
    this.next();
  }

  /** Moves on, and returns the token that was current. */
  next(): string {
    const { input, text } = this;
    const at = (this.at = this.skipBlank(this.end));
    if (at >= input.length) {
      this.take("end", at);
      return text;
    }
    const code = input.charCodeAt(at);
    const kind = CLASSES[code];
    if (kind === LETTER || (code === PERCENT && this.has(at + 1, WORD))) this.takeWord("name");
    else if (kind === SEPARATOR) this.take("punctuation", at + 1);
    else if (kind === DIGIT) this.takeNumber();
    else if (code === DOT && this.has(at + 1, LETTER)) this.takeWord("directive");
    else if (code === DOT) this.takeMatch("number", NUMBER);
    else if (code === QUOTE) this.takeMatch("string", STRING);
    else this.takeMatch("punctuation", OPERATORS);
    return text;
  }

  // Methods, since the type checker takes a compared field to keep its value across `next()`.
  is(text: string): boolean {
    return this.text === text;
  }

  isKind(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  accept(text: string): boolean {
    if (this.text !== text) return false;
    this.next();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(`'${text}'`);
  }

  expectKind(kind: TokenKind, what = `a ${kind}`): string {
    if (this.kind !== kind) throw this.unexpected(what);
    return this.next();
  }

  /** list = item { "," item } */
  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    return items;
  }

  /** enclosed = open [ list ] close */
  enclosed<T>(open: string, close: string, item: () => T): T[] {
    this.expect(open);
    const items = this.is(close) ? [] : this.list(item);
    this.expect(close);
    return items;
  }

  /** Runs a rule that may recurse, within the limit on nesting. */
  nested<T>(rule: () => T): T {
    if (++this.depth > MAX_NESTING) throw this.tooDeep(this.at);
    const result = rule();
    this.depth--;
    return result;
  }

  isLabel(): boolean {
    return this.kind === "name" && this.input.charCodeAt(this.skipBlank(this.end)) === COLON;
  }

  /** Reads an opcode with its modifiers as one word. Some, like `.2d`, would not be tokens elsewhere. */
  mnemonic(): string {
    if (this.kind !== "name") throw this.unexpected("an instruction");
    let text = "";
    let start = this.at;
    let end = this.end;
    do {
      while (this.input.charCodeAt(end) === DOT && this.has(end + 1, WORD)) end = this.wordEnd(end + 1);
      text += this.input.slice(start, end);
      start = end = this.skipBlank(end);
    } while (this.input.charCodeAt(end) === DOT && this.has(end + 1, WORD));
    this.seek(end);
    return text;
  }

  /** Passes over a block in braces without reading its tokens, and returns where it ends. */
  skipBlock(): number {
    if (!this.is("{")) throw this.unexpected("'{'");
    const { input, at: start } = this;
    let depth = 0;
    BLOCK_MARK.lastIndex = start;
    while (BLOCK_MARK.test(input)) {
      const end = BLOCK_MARK.lastIndex;
      const mark = input[end - 1];
      if (mark === "{") {
        if (++depth > MAX_NESTING) throw this.tooDeep(end - 1);
      } else if (mark === "}") {
        if (--depth > 0) continue;
        this.seek(end);
        return end;
      } else if (mark === '"') {
        STRING.lastIndex = end - 1;
        if (STRING.test(input)) BLOCK_MARK.lastIndex = STRING.lastIndex;
      } else BLOCK_MARK.lastIndex = this.skipBlank(end - 2);
    }
    throw this.error("this '{' is never closed", start);
  }

  skipLine(): void {
    const end = this.input.indexOf("\n", this.at);
    this.seek(end < 0 ? this.input.length : end);
  }

  error(message: string, at = this.at, code = "syntax-error"): PtxError {
    return this.source.error(at, code, message, INVALID_PTX);
  }

  unexpected(wanted: string): PtxError {
    return this.error(`expected ${wanted}, found ${this.kind === "end" ? "the end of the text" : quote(this.text)}`);
  }

  private tooDeep(at: number): PtxError {
    return this.error(`nested more than ${MAX_NESTING} deep`, at, "limit-exceeded");
  }

  private has(at: number, classes: number): boolean {
    return at < this.input.length && ((CLASSES[this.input.charCodeAt(at)] ?? 0) & classes) !== 0;
  }

  private skip(from: number, classes: number): number {
    const { input } = this;
    let at = from;
    while (at < input.length && ((CLASSES[input.charCodeAt(at) & 255] ?? 0) & classes) !== 0) at++;
    return at;
  }

  private wordEnd(from: number): number {
    for (let at = from; ; at += 2) {
      at = this.skip(at, WORD);
      if (this.input.charCodeAt(at) !== COLON || this.input.charCodeAt(at + 1) !== COLON) return at;
    }
  }

  private skipBlank(from: number): number {
    const { input } = this;
    for (let at = from; ;) {
      at = this.skip(at, SPACE);
      if (input.charCodeAt(at) !== SLASH) return at;
      const second = input.charCodeAt(at + 1);
      if (second === SLASH) {
        at = input.indexOf("\n", at);
        if (at < 0) return input.length;
      } else if (second === STAR) {
        const close = input.indexOf("*/", at + 2);
        if (close < 0) throw this.error("this comment is never closed", at);
        at = close + 2;
      } else return at;
    }
  }

  private take(kind: TokenKind, end: number): void {
    this.kind = kind;
    this.end = end;
    this.text = this.input.slice(this.at, end);
  }

  private takeWord(kind: TokenKind): void {
    this.take(kind, this.wordEnd(this.at + 1));
  }

  private takeNumber(): void {
    const end = this.skip(this.at, DIGIT);
    if (this.has(end, SEPARATOR)) this.take("number", end);
    else this.takeMatch("number", NUMBER);
  }

  private takeMatch(kind: TokenKind, pattern: RegExp): void {
    pattern.lastIndex = this.at;
    if (pattern.test(this.input)) {
      this.take(kind, pattern.lastIndex);
      return;
    }
    if (kind === "string") throw this.error("this string is never closed");
    throw this.error(`unexpected character ${quote(this.input.charAt(this.at))}`);
  }
}
