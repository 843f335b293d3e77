// The C libraries, as they are built for Linux. windows.js builds the same sources.
import { compilerVersion } from "../../dist/store/compiler-version.js";
import { libraryProducts } from "../libraries/table.js";

export const HANDSHAKE = "runtime-shim/api/handshake.c";

/** The compiler's version changes with every edit of it, so only one source sees it. */
export function definesFor(source) {
  return source === "runtime-shim/store/compiler.c" ? [`-DCOMPILER_VERSION="${compilerVersion()}"`] : [];
}

/** Sources include headers relative to `include`. Only what a source marks as visible is exported. */
export const PRODUCTS = {
  shim: {
    file: "shim/libcuda.so.1",
    alias: "libcuda.so",
    include: "runtime-shim",
    sources: ["runtime-shim/{api,hip,images,services,store,support}/*.c", "runtime-shim/driver/**/*.c"],
    flags: ["-fvisibility=hidden"],
  },
  trace: {
    file: "trace/libcuda.so.1",
    alias: "libcuda.so",
    include: "runtime-shim",
    sources: ["runtime-shim/{api,support,trace}/*.c", "runtime-shim/store/{image,sha256}.c"],
    flags: ["-fvisibility=hidden"],
  },
  audit: {
    file: "shim/zluda_ld",
    include: "runtime-shim",
    copy: "trace/zluda_ld",
    sources: ["runtime-shim/audit/*.c"],
    // The dynamic loader runs it before any sanitizer's runtime can start.
    unsanitized: true,
    flags: ["-fvisibility=hidden"],
  },
  simulator: {
    file: "simulator/libamdhip64.so.6",
    include: "simulator",
    sources: ["simulator/!(libraries)/*.c"],
    // Lane loops must vectorise, registers are read as several types, and a * b + c must round twice.
    flags: [
      "-fvisibility=hidden",
      "-ftree-vectorize",
      "-fno-math-errno",
      "-fno-trapping-math",
      "-fno-strict-aliasing",
      "-ffp-contract=off",
    ],
  },
};
Object.assign(PRODUCTS, libraryProducts(PRODUCTS.simulator.flags));
