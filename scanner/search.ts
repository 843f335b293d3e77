// Finds device code in a range of bytes: strictly where only fatbins belong, and leniently anywhere else.
import { ELF_MAGIC } from "../support/elf.js";
import { type ByteRange, WINDOW_BYTES } from "./byte-range.js";
import { FATBIN_MAGIC, frameFatbin, resemblesFatbin } from "./framing.js";
import { gccOffloadString } from "./gcc-offload.js";
import { GZIP_MAGIC, gzipSize, isGzippedPtx } from "./gzip.js";
import type { Image } from "./interface.js";
import { BadInput, orFault } from "./problem.js";
import { embeddedPtx, hasSureBounds, isPtxHeader, PTX_MARK } from "./ptx-text.js";

/** An image, or the fault where one should have been. */
export type Finding =
  | (Pick<Image, "kind" | "hasUnsureBounds"> & { readonly extent: ByteRange; readonly isOffloaded?: boolean })
  | typeof CUBIN
  | typeof NVRTC_CALL
  | BadInput;

/** NVIDIA machine code outside any fatbin. It is no image, since it has nothing to compile. */
export const CUBIN = "cubin";
/** The name of NVRTC's main function, which a binary holds whether it imports that or looks it up as it runs. */
export const NVRTC_CALL = "nvrtcCompileProgram";

/**
 * Examines the magic bytes at `mark`, using nothing before `floor`.
 * Says what is there, and where the search goes on.
 */
type Probe = (data: ByteRange, mark: number, floor: number) => { finding?: Finding; next: number } | undefined;

const PROBES: readonly (readonly [mark: Buffer, probe: Probe])[] = [
  [FATBIN_MAGIC, probeFatbin],
  [GZIP_MAGIC, probeGzip],
  [PTX_MARK, probePtx],
  [ELF_MAGIC, probeCubin],
  [Buffer.from(NVRTC_CALL), (_, mark) => ({ finding: NVRTC_CALL, next: mark + 1 })],
];
const OVERLAP = Math.max(...PROBES.map(([mark]) => mark.length)) - 1;

/**
 * For a section that holds only fatbins and zeros.
 * Anything else is damage, and the search goes on from the next magic.
 */
export function* searchFatbins(section: ByteRange): Generator<Finding> {
  const skipZeros = (from: number): number => section.find(from, (window) => window.findIndex((byte) => byte !== 0));
  for (let offset = skipZeros(0); offset < section.size;) {
    const size = orFault(() => frameFatbin(section.from(offset)).size);
    if (size instanceof BadInput) {
      yield size;
      offset = nextMagic(section, offset);
    } else {
      yield { kind: "fatbin", extent: section.slice(offset, size, "a fatbin") };
      offset = skipZeros(offset + size);
    }
  }
}

/** For any other data. Magic bytes may occur there by chance, so they count only if what follows is valid. */
export function* searchData(data: ByteRange): Generator<Finding> {
  const buffer = Buffer.allocUnsafe(Math.min(data.size, WINDOW_BYTES));
  let floor = 0;
  for (let offset = 0; offset < data.size; offset = Math.max(offset + WINDOW_BYTES, floor + OVERLAP) - OVERLAP) {
    for (const { at, probe } of marksIn(data.peekInto(buffer, offset))) {
      const result = offset + at >= floor && probe(data, offset + at, floor);
      if (!result) continue;
      if (result.finding) yield result.finding;
      floor = result.next;
    }
  }
}

function marksIn(window: Buffer): { at: number; probe: Probe }[] {
  const marks = [];
  for (const [mark, probe] of PROBES) {
    for (let at = window.indexOf(mark); at >= 0; at = window.indexOf(mark, at + 1)) marks.push({ at, probe });
  }
  return marks.sort((a, b) => a.at - b.at);
}

function nextMagic(range: ByteRange, after: number): number {
  return range.find(after + 1, (window) => window.indexOf(FATBIN_MAGIC), FATBIN_MAGIC.length - 1);
}

function probeFatbin(data: ByteRange, mark: number): ReturnType<Probe> {
  const frame = orFault(() => frameFatbin(data.from(mark)));
  if (frame instanceof BadInput) {
    // A damaged fatbin is skipped whole, since its LZ4 data has pieces that read like PTX.
    return resemblesFatbin(data.from(mark)) ? { finding: frame, next: nextMagic(data, mark) } : undefined;
  }
  if (frame.entries.length === 0) return undefined;
  return { finding: { kind: "fatbin", extent: data.slice(mark, frame.size, "a fatbin") }, next: mark + frame.size };
}

function probeGzip(data: ByteRange, mark: number): ReturnType<Probe> {
  if (!isGzippedPtx(data.from(mark))) return undefined;
  const size = orFault(() => gzipSize(data.from(mark)));
  if (size instanceof BadInput) return { finding: size, next: mark + 1 };
  return { finding: { kind: "gzipped-ptx", extent: data.slice(mark, size, "gzipped PTX") }, next: mark + size };
}

/** A header with no kernel after it is a fragment that some code generator starts from, not a module. */
function probePtx(data: ByteRange, mark: number, floor: number): ReturnType<Probe> {
  if (!isPtxHeader(data, mark)) return undefined;
  const offloaded = orFault(() => gccOffloadString(data, mark));
  if (offloaded instanceof BadInput) return { finding: offloaded, next: mark + 1 };
  if (offloaded) {
    const finding = { kind: "ptx", extent: offloaded, isOffloaded: true } as const;
    return { finding, next: offloaded.start + offloaded.size - data.start };
  }
  const found = orFault(() => embeddedPtx(data, mark, floor));
  if (found instanceof BadInput) return { finding: found, next: mark + 1 };
  const { extent, hasKernel } = found;
  const finding = { kind: "ptx", extent, ...(!hasSureBounds(data, extent) && { hasUnsureBounds: true }) } as const;
  return { finding: hasKernel ? finding : undefined, next: extent.start + extent.size - data.start };
}

/** By its header: 64-bit and little-endian, an object or a program, for the machine EM_CUDA. */
function probeCubin(data: ByteRange, mark: number): ReturnType<Probe> {
  const isCubin = /^7f454c46020101.{18}0[123]00be00$/.test(data.peek(mark, 20).toString("hex"));
  return isCubin ? { finding: CUBIN, next: mark + 1 } : undefined;
}
