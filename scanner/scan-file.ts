// Tells what a file is by its content, and searches it accordingly.
import { ELF_MAGIC } from "../support/elf.js";
import { ARCHIVE_MAGIC, readMembers } from "./archive.js";
import { type ByteRange, openFile } from "./byte-range.js";
import { DeviceLinks } from "./device-links.js";
import { readElf } from "./elf.js";
import { FATBIN_MAGIC } from "./framing.js";
import { isGzippedPtx } from "./gzip.js";
import { type HostFile, isCudaLibrary } from "./host-file.js";
import type { FileKind, Image, InputProblem, ScannedFile } from "./interface.js";
import { MAX_ARCHIVE_DEPTH } from "./limits.js";
import { packageFormat } from "./packages/formats.js";
import { isCoff, isPe, readCoff, readPe } from "./pe.js";
import { BadInput, type InputLocation, orFault, toProblem } from "./problem.js";
import { isPtxWithBadStart, startsAsPtx } from "./ptx-text.js";
import { CUBIN, type Finding, NVRTC_CALL, searchData, searchFatbins } from "./search.js";
import { isZstdPtx } from "./zstd.js";

const HOST_READERS = { elf: readElf, pe: readPe, coff: readCoff };

export function scanFile(path: string): ScannedFile {
  const scan = new Scan();
  let kind: FileKind = "other";
  let isPackage = false;
  try {
    const file = openFile(path);
    try {
      kind = kindOf(file.range);
      if (kind === "other" && isPtxWithBadStart(path, file.range)) {
        const message = "something other than comments comes before the PTX's .version";
        throw new BadInput("damaged-file", message, "remove it, or write the file again");
      }
      isPackage = packageFormat(file.range, path) !== undefined;
      scan.search(file.range, kind, { file: path }, 0);
    } finally {
      file.close();
    }
  } catch (error) {
    scan.problems.push(toProblem(error, { file: path }));
  }
  const { images, imports, importedFunctions, hasCubin, usesNvrtc, soname, problems } = scan;
  const linkage = { imports: [...imports], importedFunctions: [...importedFunctions], ...(soname ? { soname } : {}) };
  return { kind, images, links: scan.links.list(), ...linkage, hasCubin, usesNvrtc, isPackage, problems };
}

export function kindOf(range: ByteRange): FileKind {
  const startsWith = (magic: Buffer): boolean => range.peek(0, magic.length).equals(magic);
  if (startsWith(ELF_MAGIC)) return "elf";
  if (startsWith(ARCHIVE_MAGIC)) return "archive";
  if (startsWith(FATBIN_MAGIC)) return "fatbin";
  if (isPe(range)) return "pe";
  if (isCoff(range)) return "coff";
  if (isGzippedPtx(range)) return "gzipped-ptx";
  if (isZstdPtx(range)) return "zstd-ptx";
  return startsAsPtx((size) => range.peek(0, size)) ? "ptx" : "other";
}

class Scan {
  readonly images: Image[] = [];
  readonly links = new DeviceLinks();
  readonly imports = new Set<string>();
  readonly problems: InputProblem[] = [];
  readonly importedFunctions = new Set<string>();
  hasCubin = false;
  usesNvrtc = false;
  soname?: string;
  private lastIndex = 0;

  search(range: ByteRange, kind: FileKind, location: InputLocation, depth: number): void {
    if (kind === "archive") this.searchArchive(range, location, depth + 1);
    else if (kind === "fatbin") this.record(searchFatbins(range), location);
    else if (kind === "ptx" || kind === "gzipped-ptx" || kind === "zstd-ptx")
      this.record([{ kind, extent: range }], location);
    else if (kind !== "other") this.searchHost(range, HOST_READERS[kind], location);
  }

  private searchHost(range: ByteRange, read: (range: ByteRange) => HostFile, location: InputLocation): void {
    const host = orFault(() => read(range));
    if (host instanceof BadInput) {
      // The headers are damaged, so the whole file is searched as plain data. Further damage gets no message of its
      // own.
      this.problems.push(toProblem(host, location));
      this.record(
        [...searchData(range)].filter((finding) => !(finding instanceof BadInput)),
        location,
      );
      return;
    }
    for (const name of host.imports.filter(isCudaLibrary)) this.imports.add(name);
    for (const name of host.importedFunctions ?? []) if (/^(cu|nvml)/.test(name)) this.importedFunctions.add(name);
    if (location.member === undefined) this.soname = host.soname;

    const earlier = this.images.length;
    let done = 0;
    for (const section of host.fatbinSections.toSorted((a, b) => a.start - b.start)) {
      const start = section.start - range.start;
      // Only a corrupt table has sections that overlap; their bytes are searched once.
      if (start < done) continue;
      this.record(searchData(range.slice(done, start - done, "data")), location);
      this.record(searchFatbins(section), location);
      done = start + section.size;
    }
    this.record(searchData(range.from(done)), location);
    const isRelocatable = ({ offset }: Image): boolean =>
      host.relocatableSections.some((section) => section.holds(offset - section.start, 1));
    this.links.add(this.images.slice(earlier).filter(isRelocatable), host.moduleIdSections);
  }

  private searchArchive(archive: ByteRange, location: InputLocation, depth: number): void {
    const fault = orFault(() => {
      if (depth > MAX_ARCHIVE_DEPTH) {
        const message = `archives are nested deeper than the limit of ${MAX_ARCHIVE_DEPTH}`;
        throw new BadInput("limit-exceeded", message, "unpack it with `ar x`, and name the result");
      }
      for (const { name, content } of readMembers(archive)) {
        const member = location.member === undefined ? name : `${location.member}(${name})`;
        this.search(content, kindOf(content), { file: location.file, member }, depth);
      }
    });
    if (fault instanceof BadInput) this.problems.push(toProblem(fault, location));
  }

  private record(findings: Iterable<Finding>, location: InputLocation): void {
    for (const finding of findings) {
      if (finding === CUBIN) {
        this.hasCubin = true;
      } else if (finding === NVRTC_CALL) {
        this.usesNvrtc = true;
      } else if (finding instanceof BadInput) {
        this.problems.push(toProblem(finding, { ...location, fatbin: ++this.lastIndex }));
      } else {
        const { extent, isOffloaded, ...found } = finding;
        const image = { ...found, ...location, index: ++this.lastIndex, offset: extent.start, size: extent.size };
        this.images.push(image);
        if (isOffloaded) this.links.addOffloaded(image);
      }
    }
  }
}
