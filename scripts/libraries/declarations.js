// Reads the functions, types and enumerations of one of NVIDIA's libraries out of its headers.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cudaHeaders } from "../../dist/scripts/setup/headers.js";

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
`;

/** Lends `use` the compiler's flags for including the library's headers, and a scratch folder. */
export function withHeaders(include, use) {
  const folder = mkdtempSync(join(tmpdir(), "library-api-"));
  try {
    writeFileSync(join(folder, "runtime_types.h"), RUNTIME_TYPES);
    for (const name of RUNTIME_HEADERS) writeFileSync(join(folder, `${name}.h`), '#include "runtime_types.h"\n');
    return use(["-w", ...[folder, include, cudaHeaders().at(-1)].map((each) => `-I${each}`)], folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Some functions are declared for C++ alone, and there may be no C++ compiler: so pretend, without any system header. */
const SYSTEM_HEADERS = ["stddef.h", "stdint.h", "stdio.h"];

function preprocess({ include, headers }) {
  return withHeaders(include, (flags, folder) => {
    for (const name of SYSTEM_HEADERS) writeFileSync(join(folder, name), "");
    const asCpp = [...flags, "-E", "-P", "-nostdinc", "-D__cplusplus=201103L", "-DNVML_NO_UNVERSIONED_FUNC_DEFS"];
    return headers.map((name) => cc(asCpp, `#include <${name}>`)).join("");
  });
}

const cc = (flags, input) => execFileSync("cc", [...flags, "-xc", "-"], { input, encoding: "utf8", maxBuffer: 1e8 });

function parseParameter(text) {
  const [, type, name, array] = /^(.*?)(\w+) ?(\[.*\])?$/.exec(text.trim());
  const spaced = `${type}${array ? "*" : ""}`.replace(/ ?\* ?/g, "*").replace(/(\w)\*/g, "$1 *");
  return {
    name,
    type: spaced.replace(/^const (?!.*\*)|(?<=\*)const $/, ""),
    base: type.replace(/\bconst\b|\*/g, "").trim(),
    stars: spaced.split("*").length - 1,
    isArray: Boolean(array),
  };
}

function readFunctions(flat) {
  const prototypes = flat.matchAll(/(?<=[;@}] ?)([\w *]+?) ?\b((?:cu|nvml)\w+) ?\(([^()]*)\) ?(?=;)/g);
  return [...prototypes].map(([, result, name, parameters]) => ({
    name,
    result: result.replace("extern", "").replace(/ ?\*/, " *").trim(),
    get parameters() {
      return ["", "void"].includes(parameters.trim()) ? [] : parameters.split(",").map(parseParameter);
    },
  }));
}

/** Maps each name to `{ sort, spelling }`. Every enumeration is spelt as an int. */
function readTypes(flat) {
  const types = new Map();
  for (const [, from, name] of flat.matchAll(/typedef ([^;()]*?) ?(\w+) ?;/g)) {
    const pointer = /^(const )?(?:struct )?(\w+)( const)? ?\*$/.exec(from);
    if (pointer) {
      types.set(name, {
        sort: "handle",
        spelling: `${pointer[1] || pointer[3] ? "const " : ""}struct ${pointer[2]} *`,
      });
    } else if (from.startsWith("enum")) types.set(name, { sort: "int", spelling: "int " });
    else if (/^(struct|union)/.test(from)) types.set(name, { sort: "struct", spelling: `struct ${name} ` });
    else types.set(name, types.get(from) ?? { sort: from, spelling: `${from} ` });
  }
  // C++ lets a tag stand for the type.
  for (const [, tag] of flat.matchAll(/typedef enum (\w+)/g)) types.set(tag, { sort: "int", spelling: "int " });
  return types;
}

function readEnumerations(text) {
  return [...text.matchAll(/typedef enum ?\w* ?\{([^{}]*)\} ?(\w+) ?;/g)].map(([, members, type]) => ({
    type,
    members: members.split(",").flatMap((member) => /\w+/.exec(member) ?? []),
  }));
}

export function readDeclarations(vendorPackage) {
  const text = preprocess(vendorPackage)
    .replace(/^#.*|extern "C" \{/gm, "")
    .replace(/__attribute__ ?(\((?:"[^"]*"|[^()"]|\((?:"[^"]*"|[^()"]|\((?:"[^"]*"|[^()"])*\))*\))*\))/g, "")
    .replace(/\s+/g, " ");
  let flat = text;
  while (flat.includes("{")) flat = flat.replace(/\{[^{}]*\}/g, "@");
  const byKey = (rows, key) => new Map(rows.map((row) => [row[key], row]));
  return {
    functions: byKey(readFunctions(flat), "name"),
    types: readTypes(flat),
    enumerations: byKey(readEnumerations(text), "type"),
  };
}

/** `[type, name, value]` for each member. Only a compiler knows the values. */
export function evaluateConstants({ include, headers }, enumerations) {
  const rows = enumerations.flatMap(({ type, members }) => members.map((name) => [type, name]));
  const prints = rows.map(([, name]) => `printf("%d\\n", (int)${name});`).join("\n");
  const values = withHeaders(include, (flags, folder) => {
    const program = join(folder, "constants");
    cc([...flags, "-o", program], `#include <stdio.h>\n#include <${headers.at(-1)}>\nint main(void) { ${prints} }`);
    return execFileSync(program, { encoding: "utf8" }).split("\n");
  });
  return rows.map((row, index) => [...row, values[index]]);
}
