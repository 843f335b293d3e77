// Bytes that can only be read in order, as those of a compressed file.
import { pipeline, type Transform } from "node:stream";
import { Decompress } from "fzstd";
import { type ByteRange, WINDOW_BYTES } from "../byte-range.js";
import { PIECE_BYTES } from "../zstd.js";

type Chunks = Iterator<Uint8Array> | AsyncIterator<Uint8Array>;

export class ByteStream {
  private held: Buffer = Buffer.alloc(0);

  constructor(private readonly source: Chunks) {}

  static of(range: ByteRange): ByteStream {
    function* windows(): Generator<Buffer> {
      for (let at = 0; at < range.size; at += WINDOW_BYTES) yield range.peek(at, WINDOW_BYTES);
    }
    return new ByteStream(windows());
  }

  /** Up to `size` bytes: fewer at the end. */
  async peek(size: number): Promise<Buffer> {
    const pieces: Uint8Array[] = [this.held];
    for (let count = this.held.length; count < size;) {
      const next = await this.source.next();
      if (next.done) break;
      pieces.push(next.value);
      count += next.value.length;
    }
    if (pieces.length > 1) this.held = Buffer.concat(pieces);
    return this.held.subarray(0, size);
  }

  async read(size: number): Promise<Buffer> {
    const bytes = await this.peek(size);
    this.held = this.held.subarray(bytes.length);
    return bytes;
  }

  /** The next `size` bytes, or all the rest. */
  async *chunks(size = Infinity, chunkSize = WINDOW_BYTES): AsyncGenerator<Buffer> {
    for (let left = size; left > 0; left -= chunkSize) {
      const chunk = await this.read(Math.min(left, chunkSize));
      if (chunk.length === 0) return;
      yield chunk;
    }
  }

  through(decoder: Transform): ByteStream {
    // An error ends the decoder, and so reaches its reader.
    return new ByteStream(pipeline(this.chunks(), decoder, () => undefined)[Symbol.asyncIterator]());
  }

  throughZstd(): ByteStream {
    async function* unpack(pieces: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
      const blocks: Uint8Array[] = [];
      const decoder = new Decompress((block) => blocks.push(block));
      for await (const piece of pieces) {
        decoder.push(piece);
        yield* blocks.splice(0);
      }
    }
    return new ByteStream(unpack(this.chunks(Infinity, PIECE_BYTES)));
  }
}

/** A file in a package. */
export interface PackedFile {
  readonly name: string;
  /** Once unpacked. */
  readonly size: number;
  /** Undefined if it is encrypted, or compressed in a way that we cannot read. */
  readonly content?: ByteStream;
}
