// Reads the functions, types and enumerations of one of NVIDIA's libraries out of its headers.
import { cudaHeaders } from "../../setup/headers.js";
import {
  baseType,
  emptyFiles,
  type Enumeration,
  type Headers,
  preprocess,
  readEnumerations,
  splitParameters,
  withoutBodies,
} from "../c-headers.js";
import type { VendorPackage } from "./vendor.js";

export interface Parameter {
  readonly name: string;
  /** Ends in a space or a star, so that the name can follow. An array is spelt as a pointer. */
  readonly type: string;
  readonly base: string;
  readonly stars: number;
  readonly isArray: boolean;
}

export interface Prototype {
  readonly name: string;
  readonly result: string;
  readonly parameters: readonly Parameter[];
}

export interface Typedef {
  /** "handle", "struct", or the C type that it stands for, which is int for an enumeration. */
  readonly sort: string;
  /** What goes between `typedef` and the name. */
  readonly spelling: string;
}

export interface Declarations {
  readonly functions: ReadonlyMap<string, Prototype>;
  readonly types: ReadonlyMap<string, Typedef>;
  readonly enumerations: readonly Enumeration[];
}

/** What the libraries take from the runtime's headers, which would otherwise need the compiler's as well. */
const RUNTIME_HEADERS = "cuComplex cuda_bf16 cuda_fp16 cuda_runtime cuda_runtime_api driver_types".split(" ");
const RUNTIME_TYPES = `#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <library_types.h>
#define __host__
#define __device__
typedef struct CUstream_st *cudaStream_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct { float x, y; } cuComplex;
typedef struct { double x, y; } cuDoubleComplex;
typedef struct { uint16_t bits; } __half;
typedef struct { uint16_t bits; } __nv_bfloat16;
`;

export function headersOf({ include }: VendorPackage): Headers {
  const redirected = RUNTIME_HEADERS.map((name) => [`${name}.h`, '#include "runtime_types.h"\n'] as const);
  return {
    includeDirectories: [include, ...cudaHeaders().slice(-1)],
    standIns: { "runtime_types.h": RUNTIME_TYPES, ...Object.fromEntries(redirected) },
  };
}

/** Some functions are declared for C++ alone, and there may be no C++ compiler. So C's preprocessor poses as one. */
function preprocessAsCpp(vendor: VendorPackage): string {
  const { includeDirectories, standIns } = headersOf(vendor);
  const headers = { includeDirectories, standIns: { ...standIns, ...emptyFiles(["stddef.h", "stdint.h", "stdio.h"]) } };
  const flags = ["-nostdinc", "-D__cplusplus=201103L", "-DNVML_NO_UNVERSIONED_FUNC_DEFS"];
  return (
    vendor.headers.map((name) => preprocess(headers, `#include <${name}>`, flags)).join("") +
    (vendor.privatePrototypes ?? "")
  );
}

function parseParameter(text: string): Parameter {
  const [, type = "", name = "", array] = /^(.*?)(\w+) ?(\[.*\])?$/.exec(text) ?? [];
  const spaced = `${type}${array ? "*" : ""}`.replace(/ ?\* ?/g, "*").replace(/(\w)\*/g, "$1 *");
  return {
    name,
    // A `const` on the parameter itself is no part of the function's type.
    type: spaced.replace(/^const (?!.*\*)|(?<=\*)const $/, ""),
    base: baseType(type),
    stars: spaced.split("*").length - 1,
    isArray: Boolean(array),
  };
}

function readFunctions(flat: string): Map<string, Prototype> {
  const prototypes = flat.matchAll(/(?<=[;@}] ?)([\w *]+?) ?\b((?:cu|nvml)\w+) ?\(([^()]*)\) ?(?=;)/g);
  return new Map(
    [...prototypes].map(([, result = "", name = "", parameters = ""]) => [
      name,
      {
        name,
        result: result.replace("extern", "").replace(/ ?\*/, " *").trim(),
        parameters: splitParameters(parameters).map(parseParameter),
      },
    ]),
  );
}

const ENUMERATION: Typedef = { sort: "int", spelling: "int " };

function readTypes(flat: string): Map<string, Typedef> {
  const types = new Map<string, Typedef>();
  for (const [, from = "", name = ""] of flat.matchAll(/typedef ([^;()]*?) ?(\w+) ?;/g)) {
    const pointee = /^(?:const )?(?:struct )?(\w+)(?: const)? ?\*$/.exec(from)?.[1];
    const qualifier = /\bconst\b/.test(from) ? "const " : "";
    if (pointee)
      types.set(name, { sort: "handle", spelling: `${qualifier}${pointee === "void" ? "" : "struct "}${pointee} *` });
    else if (from.startsWith("enum")) types.set(name, ENUMERATION);
    else if (/^(struct|union)/.test(from)) types.set(name, { sort: "struct", spelling: `struct ${name} ` });
    else types.set(name, types.get(from) ?? { sort: from, spelling: `${from} ` });
  }
  // C++ lets a tag stand for the type.
  for (const [, tag = ""] of flat.matchAll(/typedef enum (\w+)/g)) types.set(tag, ENUMERATION);
  return types;
}

/** An attribute, with parentheses nested up to three deep and strings that may hold more. */
const ATTRIBUTE = /__attribute__ ?(\((?:"[^"]*"|[^()"]|\((?:"[^"]*"|[^()"]|\((?:"[^"]*"|[^()"])*\))*\))*\))/g;

export function readDeclarations(vendor: VendorPackage): Declarations {
  const text = preprocessAsCpp(vendor)
    .replace(/^#.*|extern "C" \{/gm, "")
    .replace(ATTRIBUTE, "")
    .replace(/\s+/g, " ");
  const flat = withoutBodies(text);
  // A family's headers may each include the same one.
  const enumerations = new Map(readEnumerations(text).map((each) => [each.type, each]));
  return { functions: readFunctions(flat), types: readTypes(flat), enumerations: [...enumerations.values()] };
}
