// The text form of manifests and indexes: one record a line, between a format record and a checksum.
import { range } from "../support/collections.js";
import type { Diagnostic } from "../support/diagnostic.js";
import { sha256 } from "../support/sha256.js";

export const NEWEST_FORMAT = 2;
const KNOWN_VERSIONS = range(NEWEST_FORMAT).map((index) => String(index + 1));
/** These say what a kernel needs of the shim. A reader of format 1 would skip them, and the kernel would go wrong. */
const FIELDS_OF_VERSION_2 = [
  ...["all-params", "windows", "assumed-threads", "one-row"],
  ...["aligned-rows", "full-waves", "half-waves", "parent", "textures"],
];

export type Fields = Readonly<Record<string, string | undefined>>;
export type NewRecord = readonly [word: string, fields: Readonly<Record<string, string | number | undefined>>];

export interface RecordFile {
  readonly compiler: string;
  /** The records that begin with `word`, in order. */
  all(word: string): Fields[];
}

const CHECKSUM_LINE_LENGTH = checksumLine("").length;

export function encodeRecords(compiler: string, records: readonly NewRecord[]): Buffer {
  const needsVersion2 = records.some(([, fields]) => FIELDS_OF_VERSION_2.some((name) => fields[name] !== undefined));
  const format: NewRecord = ["format", { version: needsVersion2 ? 2 : 1, compiler }];
  const text = [format, ...records].map(encodeRecord).join("");
  return Buffer.from(text + checksumLine(text));
}

/** Undefined for a file that is damaged, or in a format that this release does not know. */
export function decodeRecords(bytes: Buffer): RecordFile | undefined {
  const body = bytes.subarray(0, Math.max(0, bytes.length - CHECKSUM_LINE_LENGTH));
  if (bytes.toString("latin1", body.length) !== checksumLine(body)) return undefined;
  const records = body.toString("latin1").split("\n").map(decodeRecord);
  const all = (word: string): Fields[] => records.filter((record) => record.word === word).map(({ fields }) => fields);
  const [format] = all("format");
  return KNOWN_VERSIONS.includes(format?.version ?? "") ? { compiler: format?.compiler ?? "", all } : undefined;
}

export function diagnosticFields({ code, message, remedy, part, line, column }: Diagnostic): NewRecord[1] {
  return { code, message, remedy, part, line, column };
}

export function readDiagnostic({ code = "", message = "", remedy, part, line, column }: Fields): Diagnostic {
  const position = { line: optionalNumber(line), column: optionalNumber(column) };
  return { code, message, remedy, ...(part !== undefined && { part: Number(part) }), ...position };
}

export function optionalNumber(value: string | undefined): number | undefined {
  return value === undefined ? undefined : Number(value);
}

function checksumLine(body: Uint8Array | string): string {
  return `checksum sha256=${sha256(body)}\n`;
}

function encodeRecord([word, fields]: NewRecord): string {
  const pairs = Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${escape(String(value))}`,
  );
  return `${[word, ...pairs].join(" ")}\n`;
}

export function decodeRecord(line: string): { word: string; fields: Fields } {
  const pairs = line.split(" ");
  const word = pairs.shift() ?? "";
  const fields: Record<string, string> = {};
  for (const pair of pairs) {
    const equals = pair.indexOf("=");
    fields[pair.slice(0, equals)] = unescape(pair.slice(equals + 1));
  }
  return { word, fields };
}

function escape(value: string): string {
  return value.replace(/[^!-$&-~]+/g, (run) => Buffer.from(run).toString("hex").toUpperCase().replace(/../g, "%$&"));
}

function unescape(value: string): string {
  if (!value.includes("%")) return value;
  return value.replace(/(?:%[0-9A-Fa-f]{2})+/g, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}
