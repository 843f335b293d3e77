// Reads the facts of the driver API (names, versions, parameter types, constants) out of CUDA's headers.
import {
  baseType,
  compareNames,
  type Constants,
  emptyFiles,
  evaluateConstants,
  type Headers,
  preprocess,
  readEnumerations,
  splitParameters,
  withoutBodies,
} from "../c-headers.js";

export interface Parameter {
  readonly name: string;
  readonly base: string;
  readonly isConst: boolean;
  readonly stars: number;
}

export interface DriverFunction {
  /** As it is exported: cuMemcpyHtoD_v2_ptds. */
  readonly symbol: string;
  /** As cuGetProcAddress takes it: cuMemcpyHtoD. */
  readonly name: string;
  /** "_ptsz" or "_ptds" for the form with a per-thread default stream; otherwise empty. */
  readonly perThreadSuffix: string;
  /** The first CUDA version for which cuGetProcAddress returns this symbol, or 0 if none does. */
  readonly version: number;
  readonly parameters: readonly Parameter[];
}

export interface DriverApi {
  /** By name, then oldest first, with a per-thread form after its legacy one. */
  readonly functions: readonly DriverFunction[];
  /** For each type's name: "struct", "handle", "callback", or the C type that it stands for. */
  readonly types: ReadonlyMap<string, string>;
  readonly constants: Constants;
}

/** The enumerations whose members the shim needs. */
const ENUMERATIONS = `CUresult CUdevResourceType CUaddress_mode CUarray_format CUfilter_mode CUresourcetype
  CUctx_flags CUdevice_attribute CUdevice_P2PAttribute CUdriverProcAddress_flags
  CUdriverProcAddressQueryResult CUevent_flags CUfunction_attribute CUgraphInstantiate_flags CUgraphInstantiateResult
  CUgraphExecUpdateResult CUgraphNodeType CUjit_option CUjitInputType CUlaunchAttributeID CUlibraryOption CUlimit CUmemAllocationType
  CUmemAttach_flags CUmemLocationType CUmemorytype CUmemPool_attribute CUmoduleLoadingMode CUpointer_attribute CUstream_flags
  CUstreamCaptureMode CUstreamCaptureStatus CUgraphConditionalNodeType CUgraphMem_attribute CUgraphDebugDot_flags
  CUuserObject_flags CUuserObjectRetain_flags CUstreamBatchMemOpType CUstreamWaitValue_flags CUstreamWriteValue_flags
  CUipcMem_flags`.split(/\s+/);

const HEADERS = ["cuda", "cudaGL", "cudaEGL", "cudaVDPAU", "cudaProfiler"].map((name) => `${name}Typedefs.h`);

/** What those include from other packages. Only the preprocessor sees them, so they can be empty. */
const ABSENT_HEADERS = ["GL/gl.h", "EGL/egl.h", "EGL/eglext.h", "vdpau/vdpau.h", "cudaProfiler.h"];
const FOREIGN_TYPES = `
  typedef unsigned int GLuint; typedef unsigned int GLenum; typedef int EGLint; typedef void *EGLImageKHR;
  typedef void *EGLStreamKHR; typedef void *EGLSyncKHR; typedef unsigned int VdpDevice;
  typedef unsigned int VdpVideoSurface; typedef unsigned int VdpOutputSurface; typedef struct V VdpGetProcAddress;
  typedef int CUoutput_mode;`;

/** The headers define these as they are on this machine, and the tables must serve Windows too. */
const STANDARD_TYPES = ["size_t", "uint32_t", "uint64_t"];

const headersIn = (include: string): Headers => ({
  includeDirectories: [include],
  standIns: emptyFiles(ABSENT_HEADERS),
});

function declarationsIn(include: string): string {
  const source = FOREIGN_TYPES + HEADERS.map((name) => `\n#include <${name}>`).join("");
  return preprocess(headersIn(include), source, ["-D__CUDA_API_VERSION_INTERNAL"]).replace(/\s+/g, " ");
}

function parseParameters(text: string): Parameter[] {
  return splitParameters(text).map((parameter) => {
    const [, type = "", name = ""] = /^(.*?)(\w+)$/.exec(parameter) ?? [];
    return { name, base: baseType(type), isConst: /\bconst\b/.test(type), stars: type.split("*").length - 1 };
  });
}

function readTypes(text: string): Map<string, string> {
  const types = new Map<string, string>();
  for (const [, body = ""] of withoutBodies(text).matchAll(/typedef ([^;]*);/g)) {
    const callback = /\( ?\* ?(\w+) ?\)/.exec(body)?.[1];
    const [, from = "", name = ""] = /^(.*?) ?(\w+) ?$/.exec(body) ?? [];
    if (callback) types.set(callback, "callback");
    else if (!name || STANDARD_TYPES.includes(name)) continue;
    else if (from.endsWith("*")) types.set(name, "handle");
    else if (from.startsWith("enum")) types.set(name, "int");
    else if (/^(struct|union)/.test(from)) types.set(name, "struct");
    else types.set(name, types.get(from) ?? from);
  }
  return types;
}

/** The number is a revision in a symbol (cuMemAlloc_v2), and a CUDA version in a typedef (PFN_cuMemAlloc_v3020). */
function parseSymbol(symbol: string): { name: string; number: number; perThreadSuffix: string } {
  const [, name = "", number = "1", perThreadSuffix = ""] = /^(\w+?)(?:_v(\d+))?(_ptsz|_ptds)?$/.exec(symbol) ?? [];
  return { name, number: Number(number), perThreadSuffix };
}

/** Pairs a function's revisions with the versions of its PFN_ typedefs, from the newest of each. */
function readFunctions(text: string): DriverFunction[] {
  const prototypes = new Map<string, Parameter[]>();
  const versions = new Map<string, Set<number>>();
  for (const [, symbol = "", parameters = ""] of text.matchAll(/CUresult (cu\w+) ?\(([^)]*)\) ?;/g)) {
    prototypes.set(symbol, parseParameters(parameters));
  }
  for (const [, typedef = "", parameters = ""] of text.matchAll(/\( ?\*PFN_(\w+)\) ?\(([^)]*)\)/g)) {
    const { name, number, perThreadSuffix } = parseSymbol(typedef);
    versions.set(name + perThreadSuffix, new Set(versions.get(name + perThreadSuffix)).add(number));
    // Their prototypes are in cudaProfiler.h, which the packages lack.
    if (name.startsWith("cuProfiler")) prototypes.set(name, parseParameters(parameters));
  }

  const revisions = [...prototypes]
    .map(([symbol, parameters]) => ({ symbol, parameters, ...parseSymbol(symbol) }))
    .sort((a, b) => compareNames(a.name, b.name) || a.number - b.number || compareNames(a.symbol, b.symbol));
  return revisions.map(({ number, ...entry }) => {
    const form = entry.name + entry.perThreadSuffix;
    const newer = revisions.filter((other) => other.name + other.perThreadSuffix === form && other.number > number);
    const newestFirst = [...(versions.get(form) ?? [])].sort((a, b) => b - a);
    return { ...entry, version: newestFirst[newer.length] ?? 0 };
  });
}

function readConstants(include: string): Constants {
  const declared = readEnumerations(declarationsIn(include));
  const wanted = ENUMERATIONS.map((type) => {
    const enumeration = declared.find((each) => each.type === type);
    if (!enumeration) throw new Error(`cuda.h has no enumeration ${type}`);
    return { type, members: enumeration.members.filter((name) => !name.endsWith("_MAX")) };
  });
  return evaluateConstants(headersIn(include), "cuda.h", wanted);
}

/** `includes` has a directory for each major release of CUDA, oldest first. A later declaration wins. */
export function readDriverApi(includes: readonly string[]): DriverApi {
  const text = includes.map(declarationsIn).join(" ");
  return { functions: readFunctions(text), types: readTypes(text), constants: readConstants(includes.at(-1) ?? "") };
}
