// The driver API as C tables, from which the shim and the tracer make their entry points.
import { compareNames } from "../c-headers.js";
import { cFile, type GeneratedFile } from "../generated-file.js";
import type { DriverApi, DriverFunction, Parameter } from "./declarations.js";

const FOLDER = "runtime-shim/api/generated";

// A kind is a letter that tells the tracer how to show a parameter. runtime-shim/trace/format.c has the meanings.
const KINDS_OF_C_TYPES: Readonly<Record<string, string>> = {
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
const KINDS_OF_STRUCTS: Readonly<Record<string, string>> = {
  CUmemLocation: "l",
  CUipcMemHandle: "k",
  CUipcEventHandle: "k",
  CUeglFrame: "g",
};

/** A pointer with one of these names is an array, and not an output whose value the tracer can show. */
const ARRAY_NAMES =
  /^(kernelParams|extra|\w*[oO]ptions|\w*[vV]alues|data|\w*[nN]odes|from|to|dependencies|attributes|\w*[sS]izes|dsts|srcs|dptrs|functions|kernels|\w*Idxs)$/;

function kindOf({ name, base, isConst, stars }: Parameter, { types }: DriverApi): string {
  if (base === "char" && stars === 1) return isConst ? "s" : "x";
  const type = types.get(base) ?? base;
  const isOpaque = stars === 1 && (isConst || type === "struct" || /char|short|void/.test(type));
  if (stars > 0 && (isOpaque || ARRAY_NAMES.test(name))) return "x";
  if (stars > 1) return "X";
  const isAddress = ["handle", "callback"].includes(type) || base === "CUdeviceptr";
  const kind = isAddress ? "x" : type === "struct" ? KINDS_OF_STRUCTS[base] : KINDS_OF_C_TYPES[type];
  if (!kind) throw new Error(`the tracer cannot show a ${base}`);
  return stars === 0 ? kind : kind.toUpperCase();
}

const declare = ({ name, base, isConst, stars }: Parameter): string =>
  `${isConst ? "const " : ""}${base} ${"*".repeat(stars)}${name}`;

function functionRow({ symbol, name, perThreadSuffix, version, parameters }: DriverFunction, api: DriverApi): string {
  const columns = [
    symbol,
    name,
    version,
    `(${parameters.map(declare).join(", ") || "void"})`,
    `(${parameters.map((parameter) => parameter.name).join(", ")})`,
    `"${parameters.map((parameter) => kindOf(parameter, api)).join("")}"`,
  ].join(", ");
  if (!perThreadSuffix) return `FUNCTION(${columns})`;
  return `PER_THREAD(${symbol.slice(0, -perThreadSuffix.length)}, ${columns})`;
}

function typeRow(name: string, { types }: DriverApi): string {
  const type = types.get(name);
  if (!type) throw new Error(`CUDA's headers do not define ${name}`);
  if (type === "struct") return `typedef struct ${name} ${name};`;
  if (type === "handle") return `typedef struct ${name}_st *${name};`;
  if (type === "callback") return `typedef void (*${name})(void);`;
  return `typedef ${type} ${name};`;
}

function usedTypes({ functions, constants }: DriverApi): string[] {
  const ofParameters = functions.flatMap(({ parameters }) => parameters.map(({ base }) => base));
  const names = new Set([...Object.keys(constants), ...ofParameters]);
  return [...names].filter((name) => !(name in KINDS_OF_C_TYPES)).sort(compareNames);
}

export function driverTables(api: DriverApi): GeneratedFile[] {
  return [
    cFile(
      `${FOLDER}/functions.inc`,
      [
        "FUNCTION(symbol, name for cuGetProcAddress, first CUDA version that gets it or 0, parameters, arguments, kinds)",
        "PER_THREAD(the symbol's legacy-stream form, then as FUNCTION)",
      ],
      api.functions.map((entry) => functionRow(entry, api)),
    ),
    cFile(
      `${FOLDER}/types.inc`,
      ["Callbacks have no signature here: cast one before calling it."],
      usedTypes(api).map((name) => typeRow(name, api)),
    ),
    cFile(
      `${FOLDER}/constants.inc`,
      ["CONSTANT(enumeration, name, value)"],
      Object.entries(api.constants).flatMap(([type, members]) =>
        Object.entries(members).map(([name, value]) => `CONSTANT(${type}, ${name}, ${value})`),
      ),
    ),
  ];
}
