import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { systemPath } from "../support/file-names.js";
import { checkUnpackedSize } from "./limits.js";
import { BadInput, damagedFile } from "./problem.js";

/** Fills `into` with the bytes at `position`. */
type ReadAt = (into: Buffer, position: number) => void;

const FIRST_WINDOW_BYTES = 4096;
export const WINDOW_BYTES = 256 * 1024;

/** A range of a file or buffer, read on demand. Offsets count from its start, and every access is checked. */
export class ByteRange {
  constructor(
    private readonly readAt: ReadAt,
    /** Where it begins in the file. */
    readonly start: number,
    readonly size: number,
  ) {}

  static of(bytes: Buffer): ByteRange {
    return new ByteRange((into, position) => bytes.copy(into, 0, position), 0, bytes.length);
  }

  holds(offset: number, size: number): boolean {
    return offset >= 0 && size >= 0 && offset + size <= this.size;
  }

  /** `what` names the slice for the message, should it not fit. */
  slice(offset: number, size: number, what: string): ByteRange {
    if (!this.holds(offset, size)) throw damagedFile(`truncated or corrupt: ${what} lies beyond the end`);
    return new ByteRange(this.readAt, this.start + offset, size);
  }

  from(offset: number): ByteRange {
    return new ByteRange(this.readAt, this.start + offset, Math.max(0, this.size - offset));
  }

  read(offset: number, size: number, what: string): Buffer<ArrayBuffer> {
    const slice = this.slice(offset, size, what);
    checkUnpackedSize(what, size);
    return slice.peek(0, size);
  }

  /** Up to `size` bytes: fewer at the end. */
  peek(offset: number, size: number): Buffer<ArrayBuffer> {
    return this.peekInto(Buffer.allocUnsafe(Math.max(0, Math.min(size, this.size - offset))), offset);
  }

  /** As `peek`, reusing the caller's buffer. */
  peekInto(buffer: Buffer<ArrayBuffer>, offset: number): Buffer<ArrayBuffer> {
    const window = buffer.subarray(0, Math.max(0, this.size - offset));
    if (window.length > 0) this.readAt(window, this.start + offset);
    return window;
  }

  /** The first offset from `from` on that `search` picks in a window, else the size. Windows share `overlap` bytes. */
  find(from: number, search: (window: Buffer) => number, overlap = 0): number {
    let length = FIRST_WINDOW_BYTES;
    for (let offset = from; offset < this.size; length = Math.min(4 * length, WINDOW_BYTES)) {
      const found = search(this.peek(offset, length));
      if (found >= 0) return offset + found;
      offset += length - overlap;
    }
    return this.size;
  }
}

export interface OpenFile {
  readonly range: ByteRange;
  close(): void;
}

export function openFile(path: string): OpenFile {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const descriptor = openSync(systemPath(path), constants.O_RDONLY | constants.O_NONBLOCK);
  const stats = fstatSync(descriptor);
  if (!stats.isFile()) {
    closeSync(descriptor);
    throw notRegularFile();
  }
  const readAt: ReadAt = (into, position) => {
    for (let done = 0; done < into.length;) {
      const count = readSync(descriptor, into, done, into.length - done, position + done);
      if (count === 0) throw changedFile();
      done += count;
    }
  };
  return { range: new ByteRange(readAt, 0, stats.size), close: () => closeSync(descriptor) };
}

export function notRegularFile(): BadInput {
  return new BadInput("unreadable-file", "is not a regular file", "save its content to a file, and name that");
}

export function changedFile(): BadInput {
  return new BadInput("unreadable-file", "changed while it was being read", "run again once nothing is writing to it");
}
