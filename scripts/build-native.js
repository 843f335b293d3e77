// Builds the C libraries with nothing but a C compiler, recompiling only what changed. dist/ must be built.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Argument, Command } from "commander";
import glob from "fast-glob";
import { all, compile, make, run, words } from "./native/make.js";
import { definesFor, HANDSHAKE, PRODUCTS } from "./native/products.js";
import { ROOT } from "../dist/scripts/setup/commands.js";

const COMPILE = ["-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-fPIC", "-pthread"];
const LINK = ["-shared", "-pthread", "-Wl,-Bsymbolic", "-Wl,-z,nodelete", "-Wl,--as-needed", "-ldl", "-lm"];
const SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer"];

const compiler = words(process.env.CC || "cc");
const exists = (command) => !spawnSync(command, ["--version"], { stdio: "ignore" }).error;

function sourcesOf(product, options) {
  return glob.sync(product.sources, { cwd: ROOT, ignore: options.handshake ? [] : [HANDSHAKE] }).sort();
}

function flagsOf(product, source) {
  return [...COMPILE, `-I${product.include}`, ...product.flags, ...definesFor(source)];
}

/** The flags that give every export this symbol version. */
function versioned(version, directory) {
  const script = path.join(directory, `${version}.map`);
  fs.writeFileSync(script, `${version} { global: *; };\n`);
  return [`-Wl,--version-script=${script}`];
}

async function build(product, options) {
  const sources = sourcesOf(product, options);
  if (sources.length === 0) return;
  const variant = [
    ...(options.sanitize && !product.unsanitized ? ["-O1", "-g", ...SANITIZE] : ["-O2", "-g1"]),
    ...words(process.env.CFLAGS ?? ""),
  ];
  const objectOf = (source) => path.join(options.out, "objects", source.replace(/\.c$/, ".o"));
  const commandFor = (source) => [...compiler, ...flagsOf(product, source), ...variant];
  await all(sources.map((source) => compile(commandFor(source), source, objectOf(source))));

  const objects = sources.map(objectOf);
  const library = path.join(options.out, product.file);
  const name = path.basename(library);
  const link = [...compiler, ...variant, ...objects, ...LINK, `-Wl,-soname,${name}`];
  if (product.symbolVersion) link.push(...versioned(product.symbolVersion, path.join(options.out, "objects")));
  await make(library, link, objects);
  if (product.copy) await make(path.join(options.out, product.copy), link, objects);
  const alias = product.alias && path.join(path.dirname(library), product.alias);
  if (alias && !fs.existsSync(alias)) fs.symlinkSync(name, alias);
}

async function tidy(products, options) {
  const tool = process.env.CLANG_TIDY || ["clang-tidy-22", "clang-tidy"].find(exists);
  if (!tool) throw new Error("clang-tidy is not installed");
  const flags = new Map(
    products.flatMap((each) => sourcesOf(each, options).map((file) => [file, flagsOf(each, file)])),
  );
  // The generated lists of exports repeat two macros thousands of times.
  const written = [...flags.keys()].filter((file) => !file.includes("/exports/"));
  const chosen = options.tidy === true ? written : options.tidy.map((file) => path.relative(ROOT, file));
  const unknown = chosen.find((file) => !flags.has(file));
  if (unknown) throw new Error(`${unknown} is not a source of the chosen libraries`);
  await all(chosen.map((file) => run([tool, "--quiet", file, "--", ...flags.get(file)])));
}

async function main(names, options) {
  const products = (names.length ? names : Object.keys(PRODUCTS)).map((name) => PRODUCTS[name]);
  if (options.tidy) return tidy(products, options);
  if (process.platform === "win32") return console.error("the DLLs are cross-built: see docs/windows.md");
  if (!exists(compiler[0])) {
    const problem = `no C compiler (${compiler[0]}): install gcc or clang, then run "npm run build"`;
    if (!options.ifPossible) throw new Error(problem);
    return console.error(`zluda_precompile works, but running programs needs the shim, and there is ${problem}`);
  }
  const usual = process.env.ZLUDA_NATIVE_DIR || path.join(ROOT, "build");
  const out = path.resolve(options.out ?? (options.sanitize ? path.join(ROOT, "build/sanitized") : usual));
  await all(products.map((product) => build(product, { ...options, out })));
}

await new Command("build-native")
  .addArgument(new Argument("[library...]", "what to build; everything by default").choices(Object.keys(PRODUCTS)))
  .option("--out <dir>", "where to build (default: ZLUDA_NATIVE_DIR, or build/)")
  .option("--sanitize", "add the address and undefined-behaviour sanitizers, and build in build/sanitized/")
  .option("--no-handshake", "leave out the answer to the start-up handshake of NVIDIA's runtime")
  .option("--if-possible", "succeed, with a note, where there is no C compiler")
  .option("--tidy [file...]", "run clang-tidy instead of the compiler")
  .action(main)
  .parseAsync()
  .catch((error) => {
    console.error(`build-native: ${error.message}`);
    process.exitCode = 1;
  });
