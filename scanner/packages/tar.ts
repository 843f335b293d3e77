// tar files, which are read in order and only as far as their members are asked for.
import type { ReadEntry } from "tar";
import { WINDOW_BYTES } from "../byte-range.js";
import { damagedFile } from "../problem.js";
import { ByteStream, type PackedFile } from "./byte-stream.js";

export const BLOCK_BYTES = 512;

export const isTarHeader = (block: Buffer): boolean => block.toString("latin1", 257, 262) === "ustar";

/** Each member can be read until the next is asked for. */
export async function* tarMembers(stream: ByteStream): AsyncGenerator<PackedFile> {
  const { Parser } = await import("tar/parse");
  const entries: ReadEntry[] = [];
  const faults: string[] = [];
  const parser = new Parser({
    onReadEntry: (entry) => entries.push(entry),
    onwarn: (_, message) => faults.push(message),
  });

  /** False at the end. */
  async function feed(): Promise<boolean> {
    const chunk = await stream.read(WINDOW_BYTES);
    if (chunk.length > 0) parser.write(chunk);
    if (faults.length > 0) throw damagedFile("the tar file is damaged");
    return chunk.length > 0;
  }

  async function* contentOf(entry: ReadEntry): AsyncGenerator<Buffer> {
    for (let chunk; (chunk = entry.read()) || entry.remain > 0;) {
      if (chunk) yield chunk;
      else if (!(await feed())) throw damagedFile("the tar file is cut short");
    }
  }

  while (await feed()) {
    for (let entry; (entry = entries.shift());) {
      const chunks = contentOf(entry);
      yield { name: entry.path, size: entry.size, content: new ByteStream(chunks) };
      while (!(await chunks.next()).done);
      // The parser gives no further entry until this one has flowed to its end.
      entry.resume();
    }
  }
}
