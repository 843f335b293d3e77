// cuBLAS's API from before handles. Each routine calls its _v2 twin, whose parameters come in the same order.
import { cFile, type GeneratedFile } from "../generated-file.js";
import type { Parameter, Prototype } from "./declarations.js";

/** The functions in legacy.h that turn a letter into a constant. */
const LETTERS: Readonly<Record<string, string>> = {
  cublasOperation_t: "legacy_operation",
  cublasFillMode_t: "legacy_fill",
  cublasDiagType_t: "legacy_diagonal",
  cublasSideMode_t: "legacy_side",
};

const twinOf = (name: string): string => `${name}_v2`;

/** Those of the declared functions whose twins are implemented. The few that return a status are written by hand. */
export function legacyRoutines(declared: Iterable<Prototype>, isImplemented: (name: string) => boolean): Prototype[] {
  return [...declared].filter(({ name, result }) => !result.startsWith("cublasStatus") && isImplemented(twinOf(name)));
}

function argumentOf(given: Parameter, wanted: Parameter): string {
  if (wanted.base in LETTERS) return `${LETTERS[wanted.base]}(${given.name})`;
  return wanted.stars > given.stars ? `&${given.name}` : given.name;
}

function definition({ name, result, parameters }: Prototype, twin: Prototype): string {
  // trmm's twin has an output of its own, and works in place if that is its last input.
  const given = name.endsWith("trmm") ? [...parameters, ...parameters.slice(-2)] : parameters;
  const [, ...wanted] = twin.parameters;
  const hasResult = result !== "void";
  if (wanted.length !== given.length + Number(hasResult)) throw new Error(`${name} does not match ${twin.name}`);
  const values = given.map((each, at) => argumentOf(each, wanted[at] ?? each)).join(", ");
  const body = hasResult ? `LEGACY_VALUE(${result}, ${name}, ${values})` : `LEGACY_CALL(${name}, ${values})`;
  return `${result} do_${name}(${parameters.map(({ type, name }) => type + name).join(", ")}) { ${body}; }`;
}

export function legacyFile(implemented: ReadonlyMap<string, Prototype>): GeneratedFile {
  const routines = legacyRoutines(implemented.values(), (name) => implemented.has(name));
  return cFile(
    "runtime-shim/libraries/cublas/generated/legacy_routines.c",
    ["cuBLAS's routines from before handles, each over its _v2 twin."],
    [
      "// clang-format off",
      '#include "libraries/cublas/legacy.h"',
      ...routines.map((each) => definition(each, implemented.get(twinOf(each.name)) ?? each)),
    ],
  );
}
