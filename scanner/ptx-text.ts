// Recognises PTX text, as a file of its own and as a string among other data.
import { decodeText, withLineFeeds } from "../support/text.js";
import type { ByteRange } from "./byte-range.js";
import { checkUnpackedSize, MAX_PREAMBLE_BYTES } from "./limits.js";

/** What a search for PTX among other data looks for. A `mark` below is the offset of one. */
export const PTX_MARK = Buffer.from(".version");

const COMMENT = String.raw`//[^\n\0]*|/\*[^\0]*?(?:\*/|$)`;
const COMMENTS = new RegExp(COMMENT, "g");
const BLANK = new RegExp(String.raw`(?:[ \t\r\n\f\v]+|${COMMENT})*`, "y");
/** `.target` alone counts too, so that a file which lacks `.version` gets the parser's message and not silence. */
const FIRST_DIRECTIVE = /\.version\s+\d|\.target\s+sm_\d/y;
const VERSION = /^\.version\s+\d+\.\d+/;
const LONE_NUL = /(?<!\0)\0(?!\0)/g;
const STRUCTURE = new RegExp(String.raw`${COMMENT}|"[^"\n]*"|[{};=]`, "g");
/** What may follow a function, a declaration or a directive's string: the first on its line, the second anywhere. */
const PUNCTUATION = /[ \t]*[;,"]/y;
const DIRECTIVE = /\.[a-z]{3}/y;
/** Enough for a directive and its operand. */
const LOOK_AHEAD = 64;
const TAIL_BYTES = 16;
const HEADER_BYTES = 4096;

/** Whether a text starts as PTX does. `head` gives its first bytes, and is asked for more while they are comments. */
export function startsAsPtx(head: (size: number) => Buffer): boolean {
  for (let size = HEADER_BYTES; size <= MAX_PREAMBLE_BYTES; size *= 16) {
    const bytes = head(size);
    // PTX with NULs in it, such as unmarked UTF-16, must be recognised so that it is refused and not passed over.
    const text = withLineFeeds(decodeText(bytes).replace(LONE_NUL, ""));
    const first = skipBlank(text, 0);
    if (matchesAt(FIRST_DIRECTIVE, text, first)) return true;
    if (first + LOOK_AHEAD < text.length || bytes.length < size) break;
  }
  return false;
}

/**
 * For a file that does not start as PTX: whether it is PTX after all.
 * The name is not enough, as other formats use .ptx.
 */
export function isPtxWithBadStart(path: string, range: ByteRange): boolean {
  return /\.ptx$/i.test(path) && /\.target\s+sm_\d/.test(range.peek(0, HEADER_BYTES).toString("latin1"));
}

/** The architecture that a module names, as `sm_86`. */
export function targetOf(text: Buffer): string {
  const within = (size: number): string | undefined => {
    const head = withoutComments(withLineFeeds(text.toString("latin1", 0, size)));
    // The last word may be cut short, as sm_8 for sm_86.
    return /\.target\s[\w\s,]*?\b(sm_\d+[af]?)\b/.exec(size < text.length ? head.replace(/\w{1,8}$/, "") : head)?.[1];
  };
  return within(HEADER_BYTES) ?? within(MAX_PREAMBLE_BYTES + HEADER_BYTES) ?? "unknown";
}

/** Whether `.version` and then `.target` stand at `mark`. */
export function isPtxHeader(data: ByteRange, mark: number): boolean {
  const text = data.peek(mark, HEADER_BYTES).toString("latin1");
  const version = VERSION.exec(text);
  if (!version || !text.startsWith(".target", skipBlank(text, version[0].length))) return false;
  const isCommentedOut = /^[^{"\0]*\*\//.test(withoutComments(text));
  return !isCommentedOut;
}

/** The string that holds the header at `mark`, from its opening comments, starting no earlier than `floor`. */
export function embeddedPtx(data: ByteRange, mark: number, floor: number): { extent: ByteRange; hasKernel: boolean } {
  const end = endOfText(data, mark);
  checkUnpackedSize("a PTX string", end - mark);
  const text = data.peek(mark, end - mark).toString("latin1");
  const length = moduleLength(text, isPtxHeader(data, end));
  const start = mark - preambleLength(data, Math.max(floor, mark - MAX_PREAMBLE_BYTES), mark);
  const extent = data.slice(start, mark + length - start, "a PTX string");
  return { extent, hasKernel: /\.entry\s/.test(text.slice(0, length)) };
}

/**
 * Whether a string is surely just what the program hands to the driver. A blank at its start or end may as well be a
 * byte of other data, such as a length, and a comment may be the end of another string.
 */
export function hasSureBounds(data: ByteRange, string: ByteRange): boolean {
  const start = string.start - data.start;
  const before = Buffer.concat([Buffer.alloc(8), data.peek(Math.max(0, start - 8), Math.min(start, 8))]).subarray(-8);
  const isShorterLength = (length: number): boolean => length < string.size && length > string.size / 2;
  const [head, tail] = [string.peek(0, LOOK_AHEAD), data.peek(start + string.size - TAIL_BYTES, TAIL_BYTES + 1)];
  return (
    before.at(-1) === 0 &&
    ![before.readUInt32LE(0), before.readUInt32LE(4)].some(isShorterLength) &&
    /^(\.version|\/\/\s|\/\*)/.test(head.toString("latin1")) &&
    /}(\r?\n)*\0$/.test(tail.toString("latin1"))
  );
}

/** The first byte after `mark` that is not text, or the next module's header. */
function endOfText(data: ByteRange, mark: number): number {
  const stop = (window: Buffer): number => {
    const next = window.indexOf(PTX_MARK);
    const binary = (next < 0 ? window : window.subarray(0, next)).findIndex(isBinary);
    return binary < 0 ? next : binary;
  };
  let end = mark;
  do end = data.find(end + 1, stop, PTX_MARK.length - 1);
  while (data.peek(end, 1)[0] === PTX_MARK[0] && !isPtxHeader(data, end));
  return end;
}

/**
 * The length of the comments and blanks that lead up to `mark`.
 * Other data may come before them with no NUL between.
 */
function preambleLength(data: ByteRange, floor: number, mark: number): number {
  const before = data.peek(floor, mark - floor);
  const text = before.toString("latin1", before.findLastIndex(isBinary) + 1) + ".";
  const opening = /\/[/*]/g;
  for (let start = 0; ;) {
    const end = skipBlank(text, start);
    if (end === text.length - 1) return end - start;
    opening.lastIndex = end + 1;
    start = opening.exec(text)?.index ?? text.length - 1;
  }
}

/** Rust and Go put strings end to end with no NUL, so a module also ends where what follows a statement is not PTX. */
function moduleLength(text: string, anotherFollows: boolean): number {
  let depth = 0;
  let isInInitializer = false;
  for (const { 0: token, index } of text.matchAll(STRUCTURE)) {
    if (token === "{") depth++;
    if (token === "}") depth--;
    if (depth > 0 || token.startsWith("/")) continue;
    isInInitializer = token === "=" || (isInInitializer && token !== ";");
    const end = index + token.length;
    if (isInInitializer || matchesAt(PUNCTUATION, text, end)) continue;
    const next = skipBlank(text, end);
    // A pragma may stand between a function's parameters and its body.
    const goesOn = matchesAt(DIRECTIVE, text, next) || (token === ";" && text[next] === "{");
    const endsHere = next === text.length ? anotherFollows || hasOpenComment(text.slice(end)) : !goesOn;
    if (endsHere) return skip(/[\t\r\n ]*/y, text, end);
  }
  return text.length;
}

function hasOpenComment(text: string): boolean {
  return text.lastIndexOf("/*") > text.lastIndexOf("*/");
}

function isBinary(byte: number): boolean {
  return byte < 0x09 || (byte > 0x0d && byte < 0x20);
}

function withoutComments(text: string): string {
  return text.replace(COMMENTS, " ");
}

function skipBlank(text: string, from: number): number {
  return skip(BLANK, text, from);
}

function skip(pattern: RegExp, text: string, from: number): number {
  return matchesAt(pattern, text, from) ? pattern.lastIndex : from;
}

function matchesAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}
