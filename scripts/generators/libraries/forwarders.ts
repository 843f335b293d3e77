// The functions of cuBLAS for which rocBLAS has a twin that takes the same arguments in the same order.
import { cFile, type GeneratedFile } from "../generated-file.js";
import type { Parameter, Prototype } from "./declarations.js";

/** Each stands for all the types in which cuBLAS has it. All of them are in ROCm 6.0. */
const ROUTINES = [
  "amax amin asum axpy copy dot dotc dotu nrm2 rot rotm scal swap",
  "gbmv gemv gemvBatched gemvStridedBatched ger gerc geru hbmv hemv her her2 hpmv hpr hpr2",
  "sbmv spmv spr spr2 symv syr syr2 tbmv tbsv tpmv tpsv trmv trsv",
  "dgmm hemm her2k herk herkx symm syr2k syrk syrkx trmm",
].flatMap((line) => line.split(" "));
const TYPES = "[SDCZ]|Sc|Dz|Cs|Zd|I[sdcz]|HS[HS]|TS[ST]";
const WITH_TYPE_ARGUMENTS = ["Axpy", "Dot", "Dotc", "Nrm2", "Rot", "Scal"];
const FORWARDED = new RegExp(
  `^cublas((?:${TYPES})(?:${ROUTINES.join("|")})|(?:${WITH_TYPE_ARGUMENTS.join("|")})Ex)(?:_v2)?(?:_64)?$`,
);

/** The functions in cublas.h that turn these into rocBLAS's constants. */
const CONSTANTS: Readonly<Record<string, string>> = {
  cublasOperation_t: "rocblas_operation",
  cublasFillMode_t: "rocblas_fill",
  cublasDiagType_t: "rocblas_diagonal",
  cublasSideMode_t: "rocblas_side",
  cudaDataType: "rocblas_type",
};

/** Left out are the functions from before handles, and those with a 64-bit index as their result. */
export function isForwarded({ name, parameters }: Prototype): boolean {
  return (
    FORWARDED.test(name) &&
    parameters[0]?.type === "cublasHandle_t " &&
    !parameters.some(({ type }) => type === "int64_t *")
  );
}

function twinOf({ name }: Prototype): string {
  const [, stem = ""] = FORWARDED.exec(name) ?? [];
  return `rocblas_${stem.replace(/Strided|Batched|Ex$/g, "_$&").toLowerCase()}`;
}

const isStride = ({ base }: Parameter): boolean => base.startsWith("long long");

function twinType(parameter: Parameter): string {
  if (parameter.stars > 0) return "const void *";
  return isStride(parameter) ? "int64_t" : "int";
}

function twinRow(prototype: Prototype): string {
  const types = prototype.parameters.slice(1).map(twinType);
  return `  X(${twinOf(prototype)}, (rocblas_handle, ${types.join(", ")})) \\`;
}

function argumentOf({ name, type, base, stars }: Parameter): string {
  if (stars > 1) return `(const void *)${name}`;
  return base in CONSTANTS ? `${CONSTANTS[base]}(${name})` : type === "int64_t " ? `(int)${name}` : name;
}

function forwarder(prototype: Prototype): string[] {
  const given = prototype.parameters.slice(1);
  const wide = given.filter(({ type }) => type === "int64_t ").map(({ name }) => name);
  const checks = given.flatMap((each) => {
    if (each.base === "cudaDataType") return [`TRY(check_type(${each.name}))`];
    return each.base in CONSTANTS ? [`REQUIRE(${argumentOf(each)} != UNMAPPED)`] : [];
  });
  const statements = [
    "REQUIRE_OR(NOT_INITIALIZED, handle)",
    ...(wide.length > 0 ? [`REQUIRE_INTS(${wide.join(", ")})`] : []),
    ...checks,
    `RETURN_ROCBLAS(rocm.${twinOf(prototype)}, ${given.map(argumentOf).join(", ")})`,
  ];
  const parameters = prototype.parameters.map(({ type, name }) => type + name).join(", ");
  return [`cublasStatus_t do_${prototype.name}(${parameters}) { ${statements.join("; ")}; }`];
}

export function forwarderFiles(prototypes: readonly Prototype[]): GeneratedFile[] {
  const folder = "runtime-shim/libraries/cublas/generated";
  return [
    cFile(
      `${folder}/twins.inc`,
      ["The functions of rocBLAS that forwarders.c calls, as rows like those of rocblas.h."],
      [
        '#include "libraries/cublas/rocblas.h"',
        "#define ROCBLAS_TWINS(X) \\",
        ...new Set(prototypes.map(twinRow)),
        "  /* The end. */",
      ],
    ),
    cFile(
      `${folder}/forwarders.c`,
      ["rocBLAS checks the sizes and the pointers. scripts/generators/libraries/forwarders.ts lists the routines."],
      ["// clang-format off", '#include "libraries/cublas/cublas.h"', ...prototypes.flatMap(forwarder)],
    ),
  ];
}
