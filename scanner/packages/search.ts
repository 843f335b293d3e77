// Looks into packages just far enough to tell whether they hold device code. Nothing is compiled from them, since the
// shim would not look for a store beside a package.
import { createGunzip } from "node:zlib";
import { readMembers } from "../archive.js";
import { ByteRange, openFile, WINDOW_BYTES } from "../byte-range.js";
import { MAX_ARCHIVE_DEPTH, MAX_PACKAGE_BYTES, tooLarge } from "../limits.js";
import { kindOf } from "../scan-file.js";
import { NVRTC_CALL, searchData } from "../search.js";
import { ByteStream, type PackedFile } from "./byte-stream.js";
import { type PackageFormat, packageFormat } from "./formats.js";
import { tarMembers } from "./tar.js";
import { zipMembers } from "./zip.js";

/** Enough to tell a member's kind, even if that takes a whole block of Zstandard. */
const HEAD_BYTES = 160 << 10;
/** What opening a member counts as. */
const MEMBER_BYTES = 16 << 10;
const SEARCH_BYTES = 4 << 20;
/** A zip file is read from its end, so one within another package is held in memory. */
const MOST_HELD_BYTES = 128 << 20;

export interface PackageFindings {
  /** The first that has device code. */
  readonly member?: string;
  /** False if some of it could not be searched. */
  readonly isComplete: boolean;
}

/** All the packages of one search share `MAX_PACKAGE_BYTES`. */
export class PackageSearch {
  private spent = 0;
  private isComplete = true;

  /** Members that `isUnpacked` knows are passed over. */
  constructor(
    private readonly isUnpacked: (name: string, size: number) => boolean,
    private readonly signal?: AbortSignal,
  ) {}

  async search(path: string): Promise<PackageFindings> {
    this.isComplete = true;
    try {
      const file = openFile(path);
      try {
        const format = packageFormat(file.range, path) ?? "closed";
        const member = await this.searchMembers(this.membersOf(format, file.range), 1);
        return { member, isComplete: this.isComplete };
      } finally {
        file.close();
      }
    } catch {
      // It is damaged, or too large. Either way the program that unpacks it is the one to judge.
      return { isComplete: false };
    }
  }

  private async *membersOf(format: PackageFormat, source: ByteRange | ByteStream): AsyncGenerator<PackedFile> {
    const stream = source instanceof ByteStream ? source : ByteStream.of(source);
    if (format === "tar") yield* tarMembers(this.counting(stream));
    else if (format === "tar.gz") yield* tarMembers(this.counting(stream.through(createGunzip())));
    else if (format === "tar.zst") yield* tarMembers(this.counting(stream.throughZstd()));
    else if (format === "closed") this.isComplete = false;
    else {
      const range = source instanceof ByteRange ? source : ByteRange.of(await source.read(MOST_HELD_BYTES));
      if (format === "zip") yield* zipMembers(range);
      else
        for (const { name, content } of readMembers(range))
          yield { name, size: content.size, content: ByteStream.of(content) };
    }
  }

  private async searchMembers(members: AsyncIterable<PackedFile>, depth: number): Promise<string | undefined> {
    for await (const { name, size, content } of members) {
      this.spend(MEMBER_BYTES);
      if (!content) this.isComplete = false;
      if (!content || this.isUnpacked(name, size)) continue;
      const head = ByteRange.of(await content.peek(HEAD_BYTES));
      const kind = kindOf(head);
      const format = packageFormat(head, name);
      if (format && depth === MAX_ARCHIVE_DEPTH) this.isComplete = false;
      else if (format) {
        const member = await this.searchMembers(this.membersOf(format, content), depth + 1);
        if (member !== undefined) return member;
      } else if (kind === "gzipped-ptx" || kind === "zstd-ptx" || kind === "ptx") return name;
      else if (kind !== "other" && (await this.holdsDeviceCode(content))) return name;
    }
    return undefined;
  }

  /** A fatbin that a window cuts short is found as a damaged one. */
  private async holdsDeviceCode(content: ByteStream): Promise<boolean> {
    do {
      const window = await content.peek(SEARCH_BYTES + WINDOW_BYTES);
      this.spend(window.length);
      for (const finding of searchData(ByteRange.of(window))) if (finding !== NVRTC_CALL) return true;
    } while ((await content.read(SEARCH_BYTES)).length === SEARCH_BYTES);
    return false;
  }

  /** A tar file has no directory, so even what is passed over must be read. */
  private counting(stream: ByteStream): ByteStream {
    const chunks = stream.chunks();
    const next = (): Promise<IteratorResult<Buffer>> => {
      this.spend(WINDOW_BYTES);
      return chunks.next();
    };
    return new ByteStream({ next });
  }

  private spend(bytes: number): void {
    this.signal?.throwIfAborted();
    if ((this.spent += bytes) > MAX_PACKAGE_BYTES) throw tooLarge("a package");
  }
}
