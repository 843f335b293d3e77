// tar files: for each member a header block (name in 100 bytes, size in 12 at 124, type at 156), then its padded data.
import { alignUp } from "../../support/align.js";
import { cString } from "../../support/text.js";
import { MAX_NAME_BYTES } from "../limits.js";
import { damagedFile } from "../problem.js";
import { ByteStream, type PackedFile } from "./byte-stream.js";

export const BLOCK_BYTES = 512;
const [GNU_LONG_NAME, PAX_FIELDS] = ["L", "x"];

export const isTarHeader = (block: Buffer): boolean => block.toString("latin1", 257, 262) === "ustar";

/** Each member can be read until the next is asked for. */
export async function* tarMembers(stream: ByteStream): AsyncGenerator<PackedFile> {
  let longName: string | undefined;
  for (let header; isTarHeader((header = await stream.read(BLOCK_BYTES)));) {
    const size = Number.parseInt(header.toString("latin1", 124, 136), 8);
    if (Number.isNaN(size)) throw damagedFile("a member of the tar file has no size");
    const chunks = stream.chunks(size);
    const content = new ByteStream(chunks);
    const type = header.toString("latin1", 156, 157);
    if (type === GNU_LONG_NAME) longName = cString(await content.read(MAX_NAME_BYTES));
    else if (type === PAX_FIELDS) longName = /^\d+ path=(.*)/m.exec(String(await content.read(MAX_NAME_BYTES)))?.[1];
    else {
      yield { name: longName ?? cString(header.subarray(0, 100)), size, content };
      longName = undefined;
    }
    while (!(await chunks.next()).done);
    await stream.read(alignUp(size, BLOCK_BYTES) - size);
  }
}
