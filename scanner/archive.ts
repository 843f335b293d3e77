// `ar` archives, in the GNU, BSD and Microsoft dialects.
//
//   "!<arch>\n", then members at even offsets: a 60-byte text header (name in 16, size in 10 at 48, "`\n") and the data
import { cString } from "../support/text.js";
import { type ByteRange } from "./byte-range.js";
import { MAX_NAME_BYTES } from "./limits.js";
import { damagedFile } from "./problem.js";

export const ARCHIVE_MAGIC = Buffer.from("!<arch>\n");
const HEADER_BYTES = 60;
const LONG_NAMES = "//";
const SYMBOL_INDEX = /^(?:\/|\/SYM64\/|\/<\w+>\/|__\.SYMDEF.*)$/;

export interface Member {
  readonly name: string;
  readonly content: ByteRange;
}

/** Yields the members up to the first damaged one, and then throws. */
export function* readMembers(archive: ByteRange): Generator<Member> {
  let longNames = archive.from(archive.size);
  for (let offset = ARCHIVE_MAGIC.length; offset < archive.size; offset += offset % 2) {
    const what = `the archive member at byte ${offset}`;
    const header = archive.read(offset, HEADER_BYTES, what);
    const size = /^(\d+) *`\n$/.exec(header.toString("latin1", 48))?.[1];
    if (size === undefined) throw damagedFile(`${what} has a corrupt header`);
    const content = archive.slice(offset + HEADER_BYTES, Number(size), what);
    offset += HEADER_BYTES + content.size;

    const field = header.toString("utf8", 0, 16).trimEnd();
    if (field === LONG_NAMES) longNames = content;
    else if (!SYMBOL_INDEX.test(field)) yield resolveName(field, content, longNames);
  }
}

function resolveName(field: string, content: ByteRange, longNames: ByteRange): Member {
  // BSD: the name, of this length, comes before the data.
  if (/^#1\/\d+$/.test(field)) {
    const length = Number(field.slice(3));
    return { name: cString(content.peek(0, Math.min(length, MAX_NAME_BYTES))), content: content.from(length) };
  }
  // GNU and Microsoft: the name is at this offset among the long names.
  const text = /^\/\d+$/.test(field) ? cString(longNames.peek(Number(field.slice(1)), MAX_NAME_BYTES)) : field;
  return { name: text.replace(/\/?(?:\n[^]*)?$/, ""), content };
}
