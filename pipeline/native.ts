// Where the C libraries are, and the environment that makes a program use them.
import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { findTarget, TARGETS } from "../amdgpu-backend/targets.js";
import { IS_WINDOWS } from "../support/platform.js";
import { findToolchain } from "../support/toolchain.js";
import { librariesWithout, type Library } from "./libraries.js";

/** A program cannot be run as asked; the message says what to do. */
export class LaunchError extends Error {}

export interface LaunchOptions {
  readonly simulate?: string;
  readonly zludaTrace?: boolean;
  readonly nvidiaTrace?: boolean;
  readonly record?: string;
  readonly without?: readonly string[];
}

const PACKAGE_ROOT = resolve(fileURLToPath(import.meta.url), "../../..");
const DRIVER = "libcuda.so.1";
const LINUX_FILES = { shim: `shim/${DRIVER}`, tracer: `trace/${DRIVER}`, simulator: "simulator/libamdhip64.so.6" };

/** An audit library makes glibc fix the size of static thread-local storage before it has seen a program's libraries. */
const STATIC_TLS_TUNABLE = "glibc.rtld.optional_static_tls";
const STATIC_TLS_BYTES = 16384;

const builtFile = (file: string): string => resolve(process.env.ZLUDA_NATIVE_DIR || join(PACKAGE_ROOT, "build"), file);

/** One of the DLLs and programs for Windows, which the package carries on every system. */
export function windowsFile(name: string): string {
  const path = builtFile(`windows/${name}`);
  if (existsSync(path)) return path;
  throw new LaunchError(
    `${path} is missing. Install the package from npm, or run "npm run build:windows" in a checkout on Linux or WSL`,
  );
}

export function nativeLibrary(name: keyof typeof LINUX_FILES): string {
  if (IS_WINDOWS && name === "shim") return windowsFile("nvcuda.dll");
  const path = builtFile(LINUX_FILES[name]);
  if (existsSync(path)) return path;
  throw new LaunchError(
    `the ${name} is not built (${path} is missing). Install a C compiler, as with "sudo apt-get install gcc libc6-dev", ` +
      `then run "npm run build" in ${PACKAGE_ROOT}`,
  );
}

/** The variables to set; all others are left as they are. */
export function launchEnvironment(options: LaunchOptions): Record<string, string> {
  const isTraced = options.zludaTrace === true || options.nvidiaTrace === true;
  const folder = dirname(nativeLibrary(isTraced ? "tracer" : "shim"));
  if (/[:;]/.test(folder))
    throw new LaunchError(`the loader cannot search ${folder}: move it to a path with no : or ;`);
  return {
    LD_LIBRARY_PATH: prepend(folder, process.env.LD_LIBRARY_PATH),
    LD_AUDIT: prepend(join(folder, "zluda_ld"), process.env.LD_AUDIT, (entry) => !entry.endsWith("/zluda_ld")),
    ZLUDA_LIBRARIES: options.nvidiaTrace
      ? ""
      : librariesWithout(options.without ?? [])
          .map(replacementPath)
          .join(delimiter),
    GLIBC_TUNABLES: prepend(`${STATIC_TLS_TUNABLE}=${STATIC_TLS_BYTES}`, process.env.GLIBC_TUNABLES),
    ZLUDA_PRECOMPILER:
      process.env.ZLUDA_PRECOMPILER || fileURLToPath(new URL("../cli/zluda_precompile.js", import.meta.url)),
    ZLUDA_NODE: process.env.ZLUDA_NODE || process.execPath,
    ...(options.record !== undefined && { ZLUDA_RECORD: resolve(options.record) }),
    ...(options.zludaTrace && { ZLUDA_CUDA_LIB: nativeLibrary("shim") }),
    ...(options.nvidiaTrace && { ZLUDA_CUDA_LIB: process.env.ZLUDA_CUDA_LIB || findNvidiaDriver() }),
    ...(options.simulate !== undefined && simulatorEnvironment(options.simulate)),
  };
}

/** Our versions of CUDA's libraries lie beside the shim. */
export const replacementPath = ({ linux, windows }: Library): string =>
  join(dirname(nativeLibrary("shim")), IS_WINDOWS ? windows : linux);

function prepend(first: string, list = "", keep = (entry: string): boolean => entry !== first): string {
  return [first, ...(list ? list.split(delimiter).filter(keep) : [])].join(delimiter);
}

/** Several targets, joined by commas, make several devices. */
function simulatorEnvironment(targets: string): Record<string, string> {
  const unknown = targets.split(",").find((target) => !findTarget(target));
  if (unknown !== undefined) {
    throw new LaunchError(`cannot simulate "${unknown}": choose one of ${TARGETS.map(({ name }) => name).join(", ")}`);
  }
  const llvm = process.env.ZLUDA_LLVM || findToolchain().libLlvm;
  return { ZLUDA_HIP_LIB: nativeLibrary("simulator"), ZLUDA_SIMULATE: targets, ZLUDA_LLVM: llvm };
}

/** Where the loader would find it, passing over our own folders, which have zluda_ld. */
function findNvidiaDriver(): string {
  const searched = (process.env.LD_LIBRARY_PATH ?? "").split(delimiter).filter(Boolean);
  const cache = spawnSync("/sbin/ldconfig", ["-p"], { encoding: "utf8" });
  const cached = cache.error ? [] : [...cache.stdout.matchAll(/libcuda\.so\.1 \(.*64.*\) => (.*)/g)];
  const driver = [...searched.map((folder) => join(folder, DRIVER)), ...cached.map((match) => match[1] ?? "")].find(
    (path) => existsSync(path) && !existsSync(join(dirname(path), "zluda_ld")),
  );
  if (!driver)
    throw new LaunchError(`cannot find NVIDIA's ${DRIVER}: install its driver, or name it in ZLUDA_CUDA_LIB`);
  return realpathSync(driver);
}
