// What the cross build makes, and how. It uses clang and lld with MinGW-w64's headers and libraries: unlike GCC and its
// linker, they give Windows real thread-local storage and dependable weak symbols.
// This imports from dist/, so load it only after the TypeScript is built.
import fs from "node:fs";
import path from "node:path";
import glob from "fast-glob";
import { TARGETS } from "../../dist/amdgpu-backend/targets.js";
import { findLlvmProgram, findToolchain, LLVM_MAJOR } from "../../dist/support/toolchain.js";
import { PTX } from "../../dist/cli/check-kernel.js";
import { precompile } from "../../dist/cli/index.js";
import { FAMILIES, LIBRARIES } from "../libraries/table.js";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { detours } from "../../dist/scripts/setup/windows.js";
import { all, compile, make, run } from "./make.js";
import { definesFor, HANDSHAKE, PRODUCTS } from "./products.js";

export const WINDOWS = path.resolve(process.env.ZLUDA_NATIVE_DIR || path.join(ROOT, "build"), "windows");
const OBJECTS = path.join(WINDOWS, "../objects/windows");

const TARGET = "--target=x86_64-w64-mingw32";
export const crossCompiler = () => [findLlvmProgram("clang"), TARGET];
const COMPILE = [
  "-std=c11",
  "-D_GNU_SOURCE",
  "-D_WIN32_WINNT=0x0A00",
  "-Wall",
  "-Wextra",
  "-Werror",
  "-ffunction-sections",
];
/** Nothing is left to a DLL of MinGW's: the C library is Windows's own msvcrt.dll. */
export const linkFlags = () => [
  `--ld-path=${findToolchain().lld}`,
  "-fuse-ld=lld",
  "-static",
  "-Wl,--gc-sections",
  "-Wl,--no-insert-timestamp",
  "-s",
  "-lntdll",
];

const SUPPORT = ["runtime-shim/support/*.c", "runtime-shim/support/windows/*.c"];
const LINUX_ONLY = ["runtime-shim/support/{posix,*_linux}.c"];
/** For clang-tidy, which sees the rest as Linux's. */
const WINDOWS_ONLY = /\/(launcher|windows)[/.]/;

/** Where ROCm for Windows does not simply call it NAME.dll. */
const SIMULATED_NAMES = { amdhip64: "amdhip64_6.dll", hipblaslt: "libhipblaslt.dll" };

const asOnLinux = (product, file) => ({
  file,
  include: product.include,
  sources: [...product.sources, ...SUPPORT],
  flags: [],
});

/** Detours needs only `new` and `delete` of C++'s library, and malloc and free can stand for those. */
const ALLOCATION = { _Znwy: "malloc", _Znay: "malloc", _ZdlPv: "free", _ZdaPv: "free" };
const HOOKING = {
  hooks: true,
  libraries: Object.entries(ALLOCATION).map(([name, standIn]) => `-Wl,-Xlink=-alternatename:${name}=${standIn}`),
};

/** The project's tables, for runtime-shim/launcher/. */
const TABLES = {
  LLVM_MAJOR,
  TARGETS: JSON.stringify(TARGETS.map(({ name }) => name).join(", ")),
  FAMILIES: JSON.stringify(FAMILIES.join(", ")),
  LIBRARIES: LIBRARIES.map(({ name, family, windows }) => `{"${name}","${family}","${windows}"}`).join(),
};

function launcherProduct(file, sources, more = {}) {
  return {
    file,
    include: "runtime-shim",
    sources: [...sources.map((name) => `runtime-shim/launcher/${name}.c`), ...SUPPORT],
    flags: [],
    launcherFlags: [
      "-isystem",
      path.join(detours(), "src"),
      ...Object.entries(TABLES).map(([name, value]) => `-D${name}=${value}`),
    ],
    ...more,
  };
}

/** With no ifunc to choose at load time, the simulator asks for AVX2 outright. MinGW's own fma is not exact. */
function simulatorProduct(product) {
  const [, stem] = /lib(\w+)\.so/.exec(product.file);
  const file = `simulator/${SIMULATED_NAMES[stem] ?? `${stem}.dll`}`;
  return { ...product, file, flags: [...product.flags, "-march=x86-64-v3"], libraries: ["-lwinpthread"] };
}

function products() {
  const { shim, trace } = PRODUCTS;
  return [
    ...Object.values(PRODUCTS)
      .filter(({ include }) => include === "simulator")
      .map(simulatorProduct),
    ...LIBRARIES.map(({ name, windows }) => asOnLinux(PRODUCTS[name], windows)),
    asOnLinux(shim, "nvcuda.dll"),
    asOnLinux(trace, "trace/nvcuda.dll"),
    launcherProduct("zluda_redirect.dll", ["redirect", "inject"], HOOKING),
    launcherProduct("zluda.exe", ["zluda", "options", "libraries", "inject", "program"], HOOKING),
    launcherProduct("cuda_check.exe", ["cuda_check", "probes", "libraries", "program"]),
    launcherProduct("zluda_precompile.exe", ["zluda_precompile", "program"]),
  ];
}

function sourcesOf(product, { handshake }) {
  return glob.sync(product.sources, { cwd: ROOT, ignore: [...LINUX_ONLY, ...(handshake ? [] : [HANDSHAKE])] }).sort();
}

function flagsOf(product, source) {
  const own = source.includes("/launcher/") ? product.launcherFlags : product.flags;
  return [...COMPILE, `-I${product.include}`, ...own, ...definesFor(source)];
}

/** As C++98 it needs none of C++'s headers. */
async function compileDetours() {
  const command = [
    ...crossCompiler(),
    "-O1",
    "-w",
    "-std=gnu++98",
    "-nostdinc++",
    "-fno-exceptions",
    "-fno-rtti",
    "-fcheck-new",
    "-ffunction-sections",
  ];
  const objectOf = (name) => path.join(OBJECTS, "detours", `${name}.o`);
  const names = ["creatwth", "detours", "disasm", "modules"];
  await all(names.map((name) => compile(command, path.join(detours(), "src", `${name}.cpp`), objectOf(name))));
  return names.map(objectOf);
}

async function build(product, options) {
  const sources = sourcesOf(product, options);
  const objectOf = (source) => path.join(OBJECTS, source.replace(/\.c$/, ".o"));
  await all(
    sources.map((source) =>
      compile([...crossCompiler(), ...flagsOf(product, source), "-O2"], source, objectOf(source)),
    ),
  );
  const objects = [...sources.map(objectOf), ...(product.hooks ? await compileDetours() : [])];
  const kind = product.file.endsWith(".dll") ? ["-shared"] : [];
  await make(
    path.join(WINDOWS, product.file),
    [...crossCompiler(), ...kind, ...objects, ...linkFlags(), ...(product.libraries ?? [])],
    objects,
  );
}

async function precompileCheck() {
  const source = path.join(WINDOWS, "check/squares.ptx");
  fs.mkdirSync(path.dirname(source), { recursive: true });
  fs.writeFileSync(source, PTX);
  const report = await precompile([source], { targets: TARGETS.map(({ name }) => name), jobs: 1 });
  if (!report.ok) throw new Error("cuda_check's kernel does not compile");
}

export async function buildWindows(options) {
  await all([...products().map((product) => build(product, options)), precompileCheck()]);
  fs.copyFileSync(path.join(detours(), "LICENSE.md"), path.join(WINDOWS, "LICENSE-Detours.md"));
}

export async function tidyWindows(chosen) {
  const flags = new Map(products().flatMap((each) => sourcesOf(each, {}).map((file) => [file, flagsOf(each, file)])));
  const files = chosen ?? [...flags.keys()].filter((file) => WINDOWS_ONLY.test(file));
  await all(
    files.map((file) => run([findLlvmProgram("clang-tidy"), "--quiet", file, "--", TARGET, ...flags.get(file)])),
  );
}
