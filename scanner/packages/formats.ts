// Recognises the files in which applications are shipped: wheels, tar files, installers and the like.
import { ELF_MAGIC } from "../../support/elf.js";
import { ARCHIVE_MAGIC } from "../archive.js";
import type { ByteRange } from "../byte-range.js";
import { GZIP_MAGIC, gzipHead } from "../gzip.js";
import { ZSTD_MAGIC, zstdHead } from "../zstd.js";
import { BLOCK_BYTES, isTarHeader } from "./tar.js";
import { endsAsZip } from "./zip.js";

/** `closed` is any that we have no reader for. */
export type PackageFormat = "zip" | "deb" | "tar" | "tar.gz" | "tar.zst" | "closed";

/** 7-Zip, RPM, SquashFS, RAR, a cabinet, a thin `ar` archive, and an AppImage. */
// eslint-disable-next-line no-control-regex -- magic numbers
const CLOSED = /^(7z\xbc\xaf\x27\x1c|\xed\xab\xee\xdb|hsqs|Rar!\x1a\x07|MSCF\0|!<thin>\n|\x7fELF[^]{4}AI[\x01\x02])/;
/** xz and bzip2. Without unpacking them, only the name tells a tar file from any other. */
const CLOSED_STREAM = /^(\xfd7zXZ|BZh\d)/;
const TAR_NAME = /\.(tar\.\w+|t[bx]z2?)$/i;
const PYINSTALLER_MAGIC = Buffer.from("MEI\x0c\x0b\x0a\x0b\x0e", "latin1");
/** Enough for the section table or signature that may follow what is appended to a program. */
const TAIL_BYTES = 16 << 10;

export function packageFormat(range: ByteRange, name: string): PackageFormat | undefined {
  const head = range.peek(0, BLOCK_BYTES);
  const text = head.toString("latin1");
  const startsWith = (magic: Buffer): boolean => head.subarray(0, magic.length).equals(magic);
  if (text.startsWith("PK\x03\x04")) return "zip";
  if (startsWith(ARCHIVE_MAGIC) && text.includes("debian-binary")) return "deb";
  if (isTarHeader(head)) return "tar";
  if (startsWith(GZIP_MAGIC)) return isTarHeader(gzipHead(range, BLOCK_BYTES)) ? "tar.gz" : undefined;
  if (startsWith(ZSTD_MAGIC)) return isTarHeader(zstdHead(range, BLOCK_BYTES)) ? "tar.zst" : undefined;
  if (CLOSED.test(text) || (CLOSED_STREAM.test(text) && TAR_NAME.test(name))) return "closed";

  const isScript = text.startsWith("#!");
  if (!isScript && !startsWith(ELF_MAGIC) && !text.startsWith("MZ")) return undefined;
  const tail = range.peek(Math.max(0, range.size - TAIL_BYTES), TAIL_BYTES);
  if (endsAsZip(tail)) return "zip";
  // A script that ends in binary data is an installer, as NVIDIA's and conda's are.
  return (isScript ? tail.includes(0) : tail.includes(PYINSTALLER_MAGIC)) ? "closed" : undefined;
}
