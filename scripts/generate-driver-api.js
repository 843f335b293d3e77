// Reads the facts of the driver API (names, versions, parameter types, constants) out of CUDA's headers.
//   node scripts/generate-driver-api.js [--check] INCLUDE_DIR...     one for each of CUDA 11, 12 and 13, oldest first
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { writeGenerated } from "./generated-file.js";

const HEADERS = ["cuda", "cudaGL", "cudaEGL", "cudaVDPAU", "cudaProfiler"].map((name) => `${name}Typedefs.h`);

/** What those include from other packages. Only the preprocessor sees them, so they can be empty. */
const ABSENT_HEADERS = ["GL/gl.h", "EGL/egl.h", "EGL/eglext.h", "vdpau/vdpau.h", "cudaProfiler.h"];
const FOREIGN_TYPES = `
  typedef unsigned int GLuint; typedef unsigned int GLenum; typedef int EGLint; typedef void *EGLImageKHR;
  typedef void *EGLStreamKHR; typedef void *EGLSyncKHR; typedef unsigned int VdpDevice;
  typedef unsigned int VdpVideoSurface; typedef unsigned int VdpOutputSurface; typedef struct V VdpGetProcAddress;
  typedef int CUoutput_mode;`;

/** The enumerations whose members the shim needs. */
const ENUMERATIONS = `CUresult CUaddress_mode CUarray_format CUfilter_mode CUresourcetype
  CUctx_flags CUdevice_attribute CUdevice_P2PAttribute CUdriverProcAddress_flags
  CUdriverProcAddressQueryResult CUevent_flags CUfunction_attribute CUgraphInstantiate_flags CUgraphInstantiateResult
  CUgraphNodeType CUjit_option CUjitInputType CUlaunchAttributeID CUlibraryOption CUlimit CUmemAllocationType
  CUmemAttach_flags CUmemLocationType CUmemorytype CUmoduleLoadingMode CUpointer_attribute CUstream_flags`.split(/\s+/);

const C_TYPES = {
  int: "i",
  char: "i",
  "unsigned char": "u",
  "unsigned short": "u",
  unsigned: "u",
  "unsigned int": "u",
  uint32_t: "u",
  size_t: "z",
  uint64_t: "z",
  "unsigned long long": "z",
  float: "f",
  void: "",
};
const STRUCTS_BY_VALUE = { CUmemLocation: "l", CUipcMemHandle: "k", CUipcEventHandle: "k", CUeglFrame: "g" };
const ARRAY_NAMES =
  /^(kernelParams|extra|\w*[oO]ptions|\w*[vV]alues|data|\w*[nN]odes|from|to|dependencies|attributes|\w*[sS]izes|dsts|srcs|dptrs|functions|kernels|\w*Idxs)$/;

function compile(include, text, use) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "driver-api-"));
  try {
    for (const file of ABSENT_HEADERS.map((name) => path.join(folder, name))) {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, "");
    }
    const cc = (...flags) =>
      execFileSync("cc", [`-I${folder}`, `-I${include}`, ...flags, "-xc", "-"], { input: text, encoding: "utf8" });
    return use(cc, folder);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

function preprocess(include) {
  const text = FOREIGN_TYPES + HEADERS.map((name) => `\n#include <${name}>`).join("");
  return compile(include, text, (cc) => cc("-E", "-P", "-D__CUDA_API_VERSION_INTERNAL")).replace(/\s+/g, " ");
}

function parseParameters(text) {
  if (["", "void"].includes(text.trim())) return [];
  return text.split(",").map((parameter) => {
    const [, type, name] = /^(.*?)(\w+)$/.exec(parameter.trim());
    const base = type.replace(/\bconst\b|\*/g, "").trim();
    return { name, base, constant: /\bconst\b/.test(type), stars: type.split("*").length - 1 };
  });
}

/** Maps each type's name to "struct", "handle", "callback" or the C type that it stands for. */
function readTypes(text, types) {
  let flat = text;
  while (flat.includes("{")) flat = flat.replace(/\{[^{}]*\}/g, "@");
  for (const [, body] of flat.matchAll(/typedef ([^;]*);/g)) {
    const callback = /\( ?\* ?(\w+) ?\)/.exec(body);
    const [, from, name] = callback ? [0, "", callback[1]] : (/^(.*?) ?(\w+) ?$/.exec(body) ?? []);
    if (!name || name in C_TYPES) continue;
    if (callback) types.set(name, "callback");
    else if (from.endsWith("*")) types.set(name, "handle");
    else if (from.startsWith("enum")) types.set(name, "int");
    else if (/^(struct|union)/.test(from)) types.set(name, "struct");
    else types.set(name, types.get(from) ?? from);
  }
}

const SYMBOL = /^(\w+?)(?:_v(\d+))?(_ptsz|_ptds)?$/;

/** Pairs each exported symbol with the CUDA version from which cuGetProcAddress returns it. */
function readFunctions(texts) {
  const symbols = new Map();
  const versions = new Map();
  for (const text of texts) {
    for (const [, name, parameters] of text.matchAll(/CUresult (cu\w+) ?\(([^)]*)\) ?;/g)) {
      symbols.set(name, parseParameters(parameters));
    }
    for (const [, name, parameters] of text.matchAll(/\( ?\*PFN_(\w+)\) ?\(([^)]*)\)/g)) {
      const [, base, version, form = ""] = SYMBOL.exec(name);
      versions.set(base + form, new Set(versions.get(base + form)).add(Number(version)));
      if (base.startsWith("cuProfiler")) symbols.set(base, parseParameters(parameters));
    }
  }
  const functions = [...symbols].map(([name, parameters]) => {
    const [, base, revision = 1, form = ""] = SYMBOL.exec(name);
    return { name, base, revision: Number(revision), form, parameters };
  });
  for (const entry of functions) {
    const newer = functions.filter(
      (f) => f.base === entry.base && f.form === entry.form && f.revision > entry.revision,
    );
    const newestFirst = [...(versions.get(entry.base + entry.form) ?? [])].sort((a, b) => b - a);
    entry.version = newestFirst[newer.length] ?? 0;
  }
  return functions.sort((a, b) => compare(a.base, b.base) || a.revision - b.revision || compare(a.form, b.form));
}

const compare = (a, b) => Number(a > b) - Number(a < b);

/** How the tracer shows a parameter; runtime-shim/trace/format.c has the meanings. */
function kindOf({ name, base, constant, stars }, types) {
  if (base === "char" && stars === 1) return constant ? "s" : "x";
  const type = types.get(base) ?? base;
  const isAddress = ["handle", "callback"].includes(type) || base === "CUdeviceptr";
  const kind = isAddress ? "x" : type === "struct" ? STRUCTS_BY_VALUE[base] : C_TYPES[type];
  if (stars === 0 && !kind) throw new Error(`cannot pass a ${base} by value`);
  if (stars === 0) return kind;
  if (ARRAY_NAMES.test(name) || (stars === 1 && (constant || type === "struct" || /char|short|void/.test(type)))) {
    return "x";
  }
  return stars > 1 ? "X" : kind.toUpperCase();
}

function functionRow({ name, base, form, version, parameters }, types) {
  const declare = (p) => `${p.constant ? "const " : ""}${p.base} ${"*".repeat(p.stars)}${p.name}`;
  const columns = [
    name,
    base,
    version,
    `(${parameters.map(declare).join(", ") || "void"})`,
    `(${parameters.map((parameter) => parameter.name).join(", ")})`,
    `"${parameters.map((parameter) => kindOf(parameter, types)).join("")}"`,
  ];
  return form ? `PER_THREAD(${name.slice(0, -form.length)}, ${columns.join(", ")})` : `FUNCTION(${columns.join(", ")})`;
}

function typeRow(name, type) {
  if (type === "struct") return `typedef struct ${name} ${name};`;
  if (type === "handle") return `typedef struct ${name}_st *${name};`;
  if (type === "callback") return `typedef void (*${name})(void);`;
  return `typedef ${type} ${name};`;
}

function constantRows(include, text) {
  const prints = ENUMERATIONS.flatMap((type) => {
    const [, members] = new RegExp(`\\{([^{}]*)\\} ?${type} ?;`).exec(text);
    const names = members.split(",").flatMap((member) => /\w+/.exec(member) ?? []);
    return names
      .filter((name) => !/_MAX$/.test(name))
      .map((name) => `printf("CONSTANT(${type}, ${name}, %d)\\n", ${name});`);
  });
  const program = `#include <cuda.h>\n#include <stdio.h>\nint main(void) { ${prints.join("\n")} }`;
  return compile(include, program, (cc, folder) => {
    cc("-o", `${folder}/constants`);
    return execFileSync(`${folder}/constants`, { encoding: "utf8" }).trim().split("\n");
  });
}

const { values, positionals: includes } = parseArgs({
  options: { check: { type: "boolean" } },
  allowPositionals: true,
});
if (includes.length === 0) throw new Error("name the include directories of CUDA 11, 12 and 13, oldest first");
const texts = includes.map(preprocess);
const types = new Map();
for (const text of texts) readTypes(text, types);
const functions = readFunctions(texts);
const used = new Set([...ENUMERATIONS, ...functions.flatMap((entry) => entry.parameters.map(({ base }) => base))]);

const write = (name, legend, rows) => {
  const mark = "Generated by scripts/generate-driver-api.js. Do not edit.";
  writeGenerated(`runtime-shim/api/${name}`, `/* ${mark}\n   ${legend} */\n${rows.join("\n")}\n`, values.check);
};
write(
  "functions.inc",
  "FUNCTION(symbol, name for cuGetProcAddress, first CUDA version that gets it or 0, parameters, arguments, kinds)\n" +
    "   PER_THREAD(the symbol's legacy-stream form, then as FUNCTION)",
  functions.map((entry) => functionRow(entry, types)),
);
write(
  "types.inc",
  "Callbacks have no signature here: cast one before calling it.",
  [...used]
    .filter((name) => !(name in C_TYPES))
    .sort(compare)
    .map((name) => typeRow(name, types.get(name))),
);
write("constants.inc", "CONSTANT(enumeration, name, value)", constantRows(includes.at(-1), texts.at(-1)));
