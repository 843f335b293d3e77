// A module's manifest and data files, as bytes.
import type { DataSegment, KernelSignature, ModuleDescription } from "../amdgpu-backend/interface.js";
import type { Diagnostic } from "../support/diagnostic.js";
import { sha256 } from "../support/sha256.js";
import { decodeRecords, diagnosticFields, encodeRecords, type NewRecord, readDiagnostic } from "./records.js";

export type WeightedKernel = Pick<KernelSignature, "name" | "weight">;

/** A module that could not be read as a whole, and the kernels that its text seems to hold. */
export interface UnreadableModule {
  readonly error: Diagnostic;
  readonly kernels: readonly string[];
}

/** One of the modules that were linked, and the kernels that it defines. Its record is called `part`. */
export interface LinkInput {
  readonly key: string;
  readonly kernels: readonly string[];
}

/** What the precompiler needs of a manifest. The rest is for the shim. */
export interface Manifest {
  readonly compiler: string;
  readonly kernels: readonly WeightedKernel[];
  readonly error?: Diagnostic;
  /** Empty unless it is the result of a link. */
  readonly linkInputs: readonly LinkInput[];
  readonly dataFiles: readonly { readonly name: string; readonly sha256: string }[];
}

/** The contents of each file by its name, in the order in which they must be written. */
export type ModuleFiles = ReadonlyMap<string, Uint8Array>;

export const MANIFEST = "manifest";

export function encodeModule(
  compiler: string,
  module: ModuleDescription | UnreadableModule,
  linkInputs: readonly LinkInput[] = [],
): ModuleFiles {
  const records = "error" in module ? errorRecords(module) : moduleRecords(module);
  const bytes = encodeRecords(compiler, [...records, ...linkInputs.map(linkInputRecord)]);
  const segments = "error" in module ? [] : module.segments.filter(({ data }) => data.length > 0);
  return new Map(segments.map(({ name, data }) => [dataFile(name), data])).set(MANIFEST, bytes);
}

export function manifestOf(files: ModuleFiles): Manifest {
  return decodeManifest(Buffer.from(files.get(MANIFEST) ?? [])) as Manifest;
}

export function decodeManifest(bytes: Buffer): Manifest | undefined {
  const file = decodeRecords(bytes);
  if (!file) return undefined;
  const kernels = [...file.all("kernel"), ...file.all("lost")];
  return {
    compiler: file.compiler,
    kernels: kernels.map(({ name = "", weight = 0 }) => ({ name, weight: Number(weight) })),
    error: file.all("error").map(readDiagnostic)[0],
    linkInputs: file.all("part").map(({ key = "", kernels }) => ({ key, kernels: kernels ? kernels.split(",") : [] })),
    dataFiles: file.all("segment").flatMap(({ name = "", sha256 }) => (sha256 ? { name: dataFile(name), sha256 } : [])),
  };
}

function dataFile(segment: string): string {
  return `${segment}.data`;
}

function errorRecords({ error, kernels }: UnreadableModule): NewRecord[] {
  return [["error", diagnosticFields(error)], ...kernels.map((name): NewRecord => ["lost", { name }])];
}

function moduleRecords(module: ModuleDescription): NewRecord[] {
  return [
    ["ptx", { version: module.ptxVersion, target: module.ptxTarget }],
    ...module.segments.filter(({ size }) => size > 0).map(segmentRecord),
    ...module.variables.map(({ name, kind, segment, offset, size }): NewRecord => [
      "variable",
      { name, kind, segment, offset, size },
    ]),
    ...module.pointers.map(({ segment, offset, to, addend, from, bytes }): NewRecord => [
      "pointer",
      { segment, offset, to, addend, from, bytes },
    ]),
    ...module.kernels.map(kernelRecord),
  ];
}

function kernelRecord(kernel: KernelSignature): NewRecord {
  const { name, params, allParams, weight, maxntid, reqntid, sharedBound, isFaulty, token } = kernel;
  const places = (list: typeof allParams): string | undefined =>
    list?.map(({ offset, size }) => `${offset}:${size}`).join();
  const layout = { params: places(params), "all-params": places(allParams) };
  const limits = { maxntid: maxntid?.join(), reqntid: reqntid?.join(), "shared-bound": sharedBound };
  return ["kernel", { name, ...layout, weight, ...limits, faulty: isFaulty ? 1 : undefined, token }];
}

function linkInputRecord({ key, kernels }: LinkInput): NewRecord {
  return ["part", { key, kernels: kernels.join() }];
}

function segmentRecord({ name, size, align, data }: DataSegment): NewRecord {
  return ["segment", { name, size, align, ...(data.length > 0 && { data: data.length, sha256: sha256(data) }) }];
}
