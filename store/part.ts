// A part is one batch of kernels as stored for one target: a code object, and an index of what became of each kernel.
import type { KernelFailure } from "../amdgpu-backend/interface.js";
import type { BatchContents, CompiledBatch, CompiledKernel } from "../amdgpu-backend/llvm/interface.js";
import { sha256 } from "../support/sha256.js";
import {
  decodeRecords,
  diagnosticFields,
  encodeRecords,
  type Fields,
  type NewRecord,
  optionalNumber,
  readDiagnostic,
} from "./records.js";

export interface PartIndex {
  readonly compiler: string;
  readonly objectSha256?: string;
  readonly irSha256?: string;
  readonly kernels: readonly CompiledKernel[];
  readonly failures: readonly KernelFailure[];
}

export const INDEX_SUFFIX = ".index";
export const OBJECT_SUFFIX = ".hsaco";

export function partName(
  compiler: string,
  { kernels, failures }: Pick<BatchContents, "failures"> & { readonly kernels: readonly { readonly name: string }[] },
): string {
  const names = [...kernels.map(({ name }) => name), ...failures.map(({ kernel }) => kernel)];
  return sha256([compiler, ...names.sort()].join("\n")).slice(0, 16);
}

export function encodeIndex(
  compiler: string,
  { object, irSha256, environment, descriptors, kernels, failures }: CompiledBatch,
): Buffer {
  const records: NewRecord[] = [];
  if (object) {
    const range = environment && `${environment.offset}:${environment.size}`;
    const patches = { environment: range, descriptors: descriptors?.join() };
    records.push(["object", { size: object.length, sha256: sha256(object), ...patches, ir: irSha256 }]);
  }
  for (const kernel of kernels) records.push(["kernel", kernelFields(kernel)]);
  for (const { kernel, diagnostic } of failures) records.push(["failure", { kernel, ...diagnosticFields(diagnostic) }]);
  return encodeRecords(compiler, records);
}

export function decodeIndex(bytes: Buffer): PartIndex | undefined {
  const file = decodeRecords(bytes);
  if (!file) return undefined;
  return {
    compiler: file.compiler,
    objectSha256: file.all("object")[0]?.sha256,
    irSha256: file.all("object")[0]?.ir,
    kernels: file.all("kernel").map(readKernel),
    failures: file
      .all("failure")
      .map((fields) => ({ kernel: fields.kernel ?? "", diagnostic: readDiagnostic(fields) })),
  };
}

function kernelFields(kernel: CompiledKernel): NewRecord[1] {
  return {
    name: kernel.name,
    vgprs: kernel.vgprs,
    sgprs: kernel.sgprs,
    lds: kernel.lds,
    scratch: kernel.scratch,
    "dynamic-stack": Number(kernel.dynamicStack),
    shared: kernel.shared,
    "max-threads": kernel.maxThreads,
    "launch-info": kernel.launchInfo,
    windows: kernel.windows?.join(),
    "aligned-width": kernel.alignedWidth,
    "assumed-threads": kernel.assumedThreads,
    "one-row": kernel.assumesOneRow ? 1 : undefined,
    "aligned-rows": kernel.assumesAlignedRows ? 1 : undefined,
    "full-waves": kernel.assumesFullWaves ? 1 : undefined,
    "half-waves": kernel.hasHalfWaves ? 1 : undefined,
    "fixed-shared": kernel.hasFixedShared ? 1 : undefined,
    parent: kernel.isParent ? 1 : undefined,
    textures: kernel.readsTextures ? 1 : undefined,
  };
}

function readKernel(fields: Fields): CompiledKernel {
  return {
    name: fields.name ?? "",
    vgprs: Number(fields.vgprs),
    sgprs: Number(fields.sgprs),
    lds: Number(fields.lds),
    scratch: Number(fields.scratch),
    dynamicStack: fields["dynamic-stack"] === "1",
    shared: Number(fields.shared),
    maxThreads: Number(fields["max-threads"]),
    launchInfo: optionalNumber(fields["launch-info"]),
    windows: fields.windows?.split(",").map(Number),
    alignedWidth: optionalNumber(fields["aligned-width"]),
    assumedThreads: optionalNumber(fields["assumed-threads"]),
    assumesOneRow: fields["one-row"] === "1",
    assumesAlignedRows: fields["aligned-rows"] === "1",
    assumesFullWaves: fields["full-waves"] === "1",
    hasHalfWaves: fields["half-waves"] === "1",
    hasFixedShared: fields["fixed-shared"] === "1",
    isParent: fields.parent === "1",
    readsTextures: fields.textures === "1",
  };
}
