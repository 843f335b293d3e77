// Reads the images that the scanner located. Each function opens the file itself, so any process can call it, and
// throws the scanner's InputError for bad input.
import { ByteRange, changedFile, openFile } from "../scanner/byte-range.js";
import { openElf } from "../scanner/elf.js";
import type { Image } from "../scanner/index.js";
import { BadInput, damagedFatbin, InputError, orFault, toProblem } from "../scanner/problem.js";
import { targetOf } from "../scanner/ptx-text.js";
import type { SymbolKind } from "../support/elf.js";
import { sha256 } from "../support/sha256.js";
import { readStored, unpack } from "./decompress.js";
import { chooseEntry, type Entry, readable, readEntries, readOptions } from "./entry.js";
import type { ImageDescription, ModuleSource, PtxEntry } from "./interface.js";
import { bodyOf, normalize, readLooseText, upToNul } from "./text.js";

export type * from "./interface.js";

const STT_FUNC = 2;
const STB_GLOBAL = 1;
/** In `st_other` of a cubin's symbol: a kernel, not a device function. */
const STO_CUDA_ENTRY = 0x10;

const COMPRESSIONS = { ptx: "none", "gzipped-ptx": "gzip", "zstd-ptx": "zstd" } as const;

/** Decompresses no fatbin entry. */
export function describeImage(image: Image): ImageDescription {
  return withImage(image, (range) =>
    image.kind === "fatbin" ? describeFatbin(range) : describeText(range, image.kind, image.hasUnsureBounds),
  );
}

/**
 * The chosen PTX as UTF-8, without byte-order mark, CR before LF, or NUL. Given the `key` that the image had, it refuses
 * a file that has been rebuilt since.
 */
export function readPtx(image: Image, key?: string): Buffer {
  const verified = (keyed: Buffer): Buffer => {
    if (key === undefined || sha256(keyed) === key) return keyed;
    throw new BadInput(
      "unreadable-file",
      "the file changed while it was being compiled",
      "run again once it is complete",
    );
  };
  return withImage(image, (range) => {
    if (image.kind !== "fatbin") return verified(normalize(readLooseText(range, image.kind)));
    const entry = chooseEntry(readEntries(range), "ptx");
    if (!entry) throw damagedFatbin("the fatbin holds no PTX");
    const keyed = verified(keyedBytes(entry));
    return entry.compression === "none" ? keyed : normalize(upToNul(unpack(entry, keyed)));
  });
}

/** Every PTX entry, unpacked one at a time. */
export function* readAllPtx(image: Image): Generator<PtxEntry> {
  if (image.kind !== "fatbin") {
    const text = withImage(image, (range) => readLooseText(range, image.kind));
    yield { target: targetOf(text), text };
    return;
  }
  // The file is opened anew for each, so that none stays open while the caller has control.
  for (const { target, number } of withImage(image, (range) => readable(readEntries(range), "ptx"))) {
    yield withImage(image, (range) => {
      const entry = readEntries(range)[number - 1];
      if (!entry) throw changedFile();
      return { target, text: upToNul(unpack(entry)) };
    });
  }
}

/** The kernels that a fatbin holds as NVIDIA machine code, by the cubin nearest to our device. Empty without one. */
export function readCubinKernels(image: Image): string[] {
  return cubinSymbolNames(image, ({ type, other }) => type === STT_FUNC && (other & STO_CUDA_ENTRY) !== 0);
}

/** The global functions and variables that the same cubin defines. */
export function readCubinSymbols(image: Image): string[] {
  return cubinSymbolNames(image, ({ binding, sectionIndex }) => binding === STB_GLOBAL && sectionIndex !== 0);
}

function cubinSymbolNames(image: Image, isWanted: (symbol: SymbolKind) => boolean): string[] {
  if (image.kind !== "fatbin") return [];
  return withImage(image, (range) => {
    const entry = chooseEntry(readEntries(range), "cubin");
    if (!entry) return [];
    const cubin = entry.compression === "none" ? entry.payload : ByteRange.of(unpack(entry));
    const symbols = orFault(() => openElf(cubin).readSymbols(isWanted));
    if (symbols instanceof Error) throw damagedFatbin(`in the cubin of entry ${entry.number}: ${symbols.message}`);
    return symbols.map(({ name }) => name);
  });
}

function describeFatbin(range: ByteRange): ImageDescription {
  const all = readEntries(range);
  const entries = all.map(({ kind, target, compression, size }) => ({ kind, target, compression, size }));
  const chosen = chooseEntry(all, "ptx");
  return chosen ? { module: describeModule(chosen), entries } : { entries };
}

function describeModule(entry: Entry): ModuleSource {
  return { key: sha256(keyedBytes(entry)), target: entry.target, size: entry.size, options: readOptions(entry) };
}

/** What the key is a hash of. That is specified in docs/store-format.md, and the shim computes it too. */
function keyedBytes(entry: Entry): Buffer {
  const stored = readStored(entry);
  return entry.compression === "none" ? normalize(upToNul(stored)) : stored;
}

function describeText(range: ByteRange, kind: keyof typeof COMPRESSIONS, hasUnsureBounds = false): ImageDescription {
  const text = normalize(readLooseText(range, kind));
  const [target, size] = [targetOf(text), text.length];
  return {
    module: { key: sha256(text), ...(hasUnsureBounds && { bodyKey: sha256(bodyOf(text)) }), target, size, options: "" },
    entries: [{ kind: "ptx", target, compression: COMPRESSIONS[kind], size }],
  };
}

function withImage<T>({ file: path, member, index, offset, size, bytes }: Image, read: (range: ByteRange) => T): T {
  try {
    if (bytes) return read(ByteRange.of(bytes).slice(offset, size, "the image"));
    const file = openFile(path);
    try {
      if (!file.range.holds(offset, size)) throw changedFile();
      return read(file.range.slice(offset, size, "the image"));
    } finally {
      file.close();
    }
  } catch (error) {
    throw new InputError(toProblem(error, { file: path, ...(member === undefined ? {} : { member }), fatbin: index }));
  }
}
