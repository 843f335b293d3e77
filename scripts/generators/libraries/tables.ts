// A family's generated C: the declarations that its sources use, and one table of all its releases' entry points.
import { compareNames } from "../c-headers.js";
import { cFile, type GeneratedFile } from "../generated-file.js";
import type { Parameter, Prototype } from "./declarations.js";
import type { Family, Release } from "./family.js";
import type { ResultKind } from "./release-api.js";
import { mergeRows, type Row, versionedLines, versionMacros } from "./version-column.js";

/** A kind is a letter that tells the tracer how to show a value. runtime-shim/trace/format.c has the meanings. */
const KINDS: Readonly<Record<string, string>> = {
  int: "i",
  unsigned: "u",
  "unsigned int": "u",
  size_t: "z",
  uint64_t: "z",
  "unsigned long long": "z",
  int64_t: "q",
  "long long": "q",
  "long long int": "q",
  double: "d",
  float: "d",
  int32_t: "i",
  uint32_t: "u",
};

/** Only these fill in host memory that the tracer may read: any other pointer may be the device's. */
const HAS_HOST_OUTPUTS = /Get|Create|Plan|Estimate|bufferSize/;
const INPUT_ARRAYS = ["n", "inembed", "onembed"];

function kindOf(functionName: string, { name, type, base, stars, isArray }: Parameter, { types }: Family): string {
  const sort = types.get(base)?.sort ?? base;
  const kind = sort === "handle" ? "x" : KINDS[sort];
  if (stars === 0) {
    if (!kind) throw new Error(`${functionName}: the tracer cannot show a ${base}`);
    return kind;
  }
  if (type === "const char *") return "s";
  const isInput = isArray || type.startsWith("const") || INPUT_ARRAYS.includes(name);
  const isHostOutput = stars === 1 && !isInput && HAS_HOST_OUTPUTS.test(functionName);
  return isHostOutput && kind && kind !== "d" ? kind.toUpperCase() : "x";
}

const declare = (parameters: readonly Parameter[]): string =>
  `(${parameters.map(({ type, name }) => type + name).join(", ") || "void"})`;

function implementedRow({ name, result, parameters }: Prototype, family: Family): string {
  const names = `(${parameters.map((parameter) => parameter.name).join(", ")})`;
  if (result === "void") return `PROCEDURE(${name}, ${declare(parameters)}, ${names})`;
  if (/Complex$|^(float|double)$/.test(result)) return `UNTRACED(${result}, ${name}, ${declare(parameters)}, ${names})`;
  const resultKind = result === "const char *" ? "s" : (KINDS[result] ?? "i");
  const kinds = parameters.map((parameter) => kindOf(name, parameter, family)).join("");
  return `IMPLEMENTED(${result}, ${name}, ${declare(parameters)}, ${names}, "${kinds}", '${resultKind}')`;
}

function missingRow(name: string, result: ResultKind): string {
  return result === "status" ? `MISSING(${name})` : `MISSING_VALUE(${name})`;
}

function functionRows(release: Release, family: Family): Row[] {
  return Object.entries(release.functions).map(([name, result]) => {
    const prototype = family.implemented.get(name);
    return { name, text: prototype ? implementedRow(prototype, family) : missingRow(name, result) };
  });
}

function constantRows(release: Release, family: Family): Row[] {
  return Object.keys(family.constants).flatMap((type) =>
    Object.entries(release.constants[type] ?? {}).map(([name, value]) => ({
      name,
      text: `CONSTANT(${type}, ${name}, ${value})`,
    })),
  );
}

function versionRows({ name, version }: Release): Row[] {
  return [{ name, text: `VERSION(${version.split(".").slice(0, 3).join(", ")})` }];
}

function exportsFile(family: Family): GeneratedFile {
  const versions = mergeRows(family.releases, versionRows);
  const constants = mergeRows(family.releases, (release) => constantRows(release, family));
  const functions = mergeRows(family.releases, (release) => functionRows(release, family));
  functions.sort((a, b) => compareNames(a.name, b.name));
  return cFile(
    `runtime-shim/libraries/${family.name}/generated/exports.c`,
    [
      "The build compiles this once for each release, whose major version is RELEASE. A row's first column lists the",
      "releases that have it, and libraries/common/exports.h defines what the row becomes.",
    ],
    [
      "// clang-format off",
      `#include "libraries/${family.name}/${family.name}.h"`,
      '#include "libraries/common/exports.h"',
      ...versionMacros([...versions, ...constants, ...functions]),
      ...versionedLines(versions),
      "const Constant release_constants[] = {",
      ...versionedLines(constants),
      "{NULL, NULL, 0}};",
      ...versionedLines(functions),
    ],
  );
}

function apiFile({ name: family, types, constants, implemented }: Family): GeneratedFile {
  const members = Object.values(constants).flatMap((each) => Object.entries(each));
  return cFile(
    `runtime-shim/libraries/${family}/generated/api.inc`,
    ["The types, constants and functions that the family's sources use, as the newest release has them."],
    [
      ...[...types].map(
        ([name, { spelling }]) => `typedef ${spelling}${name};${name.startsWith("__") ? " // NOLINT" : ""}`,
      ),
      "enum {",
      ...members.map(([name, value]) => `  ${name} = ${value},`),
      "};",
      ...[...implemented.values()].map(
        ({ name, result, parameters }) => `DECLARE(${result}, ${name}, ${declare(parameters)})`,
      ),
    ],
  );
}

export const familyTables = (family: Family): GeneratedFile[] => [apiFile(family), exportsFile(family)];
