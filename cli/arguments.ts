// The command line of zluda_precompile.
import { Command, InvalidArgumentError, Option } from "commander";
import { parseLibraryNames } from "../pipeline/libraries.js";
import type { PrecompileOptions } from "../pipeline/options.js";
import type { Shard } from "../pipeline/report.js";
import { packageVersion } from "../store/compiler-version.js";
import { UsageError } from "../support/errors.js";

const STORE = ["out", "cache"];
const CHECK = [
  ...STORE,
  "followLinks",
  "skipReplaced",
  "target",
  "device",
  "shard",
  "acceptFailures",
  "profile",
  "used",
  "link",
  "allVariants",
];
/** Includes options that --list ignores, so that it can be added to a command line that compiles. */
const LOOK = [...STORE, "followLinks", "skipReplaced", "target", "device", "jobs"];
const COMPILE = [...CHECK, "jobs", "timeBudget", "timeout", "emitLlvm", "strict"];

/** Each mode, and the options that mean something in it. */
const MODES = {
  compile: COMPILE,
  hook: COMPILE,
  check: [...CHECK, "jobs"],
  list: LOOK,
  extract: [...LOOK, "list"],
  dumpAfter: [...LOOK, "profile", "used", "link"],
  showStore: [...STORE, "followLinks"],
  prune: [...STORE, "followLinks", "skipReplaced", "target", "link"],
  removeStore: [...STORE, "followLinks"],
  copyShim: ["without"],
  cmakeDir: [],
  fetchLlvm: [],
} satisfies Record<string, readonly string[]>;

export type Mode = keyof typeof MODES;

export interface Arguments {
  readonly mode: Mode;
  readonly paths: readonly string[];
  readonly options: PrecompileOptions;
  readonly extract?: string;
  readonly dumpAfter?: string;
  readonly without?: readonly string[];
  readonly list?: boolean;
  readonly json?: boolean;
  readonly quiet?: boolean;
}

type Flags = PrecompileOptions &
  Omit<Arguments, "mode" | "paths" | "options"> & { readonly target?: string[]; readonly profile?: string[] };

/** Throws commander's own error once it has printed help, the version or a complaint. */
export function parseArguments(argv: readonly string[]): Arguments {
  const command = defineCommand().parse(argv, { from: "user" });
  const flags = command.opts<Flags>();
  const given = Object.keys(flags);
  const modes = (Object.keys(MODES) as Mode[]).filter((name) => given.includes(name));
  const mode = modes.at(-1) ?? "compile";
  const allowed: readonly string[] = [mode, "json", "quiet", ...MODES[mode]];
  const stray = given.find((name) => !allowed.includes(name));
  if (stray) throw new UsageError(`${flagOf(stray)} cannot be used with ${flagOf(mode)}`);
  const { target, profile, extract, dumpAfter, without, list, json, quiet, ...options } = flags;
  return {
    mode,
    paths: command.args,
    options: { ...options, targets: target, profiles: profile },
    extract,
    dumpAfter,
    without,
    list,
    json,
    quiet,
  };
}

function defineCommand(): Command {
  return new Command("zluda_precompile")
    .description("Compile the CUDA kernels in programs and libraries for AMD GPUs, ahead of their first run.")
    .usage("PATH... [options]")
    .argument("[PATH...]", "files, directories or globs to scan")
    .option("-t, --target <gfx,...>", "GPUs to compile for (default: those installed, else gfx1100)", targets)
    .addOption(new Option("-d, --device <N>", "compile for this installed GPU, from 0").argParser(integer))
    .option("--follow-links", "follow symbolic links in directories")
    .option("--no-follow-links", "pass over them, even those that lead to kernels")
    .option("--skip-replaced", "skip NVIDIA's copies of cuBLAS and the other libraries that the shim replaces")
    .option("-o, --out <DIR>", "the store (default: .zluda in the scanned directory)")
    .option("--cache", "use the user's cache as the store")
    .option("-j, --jobs <N>", "workers busy at once (default: as cores and memory allow)", integer)
    .option("--profile <FILE>", "compile only the kernels that zluda --record noted; may be repeated", repeated)
    .option("--used", "compile only the kernels that your programs have used, as after an upgrade")
    .option("--all-variants", "also compile the builds that only some launches need, to run with no compiler")
    .option("--link", "link all the PTX that is found into one program, for one that calls cuLinkComplete")
    .option("--strict", "fail a whole module if any function in it is invalid, as NVIDIA's driver does")
    .option("--fetch-llvm", "download LLVM into the user's data directory, which needs no root")
    .option("--json", "print the report as JSON")
    .option("-q, --quiet", "print only errors")
    .version(packageVersion())
    .helpOption("-h, --help", "show this help")
    .optionsGroup("Installers and build pipelines:")
    .option("--hook", "compile for the installed GPUs at low priority, and always exit with 0")
    .option("--time-budget <SECONDS>", "stop after this long; the next run goes on from there", seconds)
    .option("--check", "write nothing; fail if the store is missing, stale or damaged")
    .option("--accept-failures <FILE>", "kernels whose failure does not fail the run")
    .option("--shard <I/N>", "do the Ith of N equal shares, from 1", shard)
    .option("--copy-shim", "copy the shim and its libraries into PATH, to ship with the application")
    .option("--without <LIBRARY,...>", "with --copy-shim, leave out these libraries, or all", parseLibraryNames)
    .option("--cmake-dir", "print the directory that holds ZludaPrecompile.cmake")
    .optionsGroup("The store:")
    .option("--show-store", "show its size and contents")
    .option("--prune", "remove what no file under PATH needs; with --target, other targets too")
    .option("--remove-store", "remove it")
    .optionsGroup("Looking inside:")
    .option("--list", "list the fatbins and their PTX; compile nothing")
    .option("--extract <DIR>", "write out every PTX entry; compile nothing")
    .option("--dump-after <PASS>", "print the mid-level IR of each kernel after a pass, such as parse; compile nothing")
    .option("--emit-llvm <DIR>", "compile afresh, and write each kernel's LLVM IR")
    .option("--timeout <SECONDS>", "give up on a kernel after this long", seconds)
    .addHelpText(
      "after",
      "\nExit status: 0 all is stored, 1 some kernels or files failed or nothing can run, 2 wrong usage or environment.",
    )
    .showHelpAfterError("Try --help.")
    .exitOverride();
}

function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function targets(text: string, earlier: readonly string[] = []): string[] {
  const names = text.split(/[\s,;]+/).filter(Boolean);
  if (names.length === 0) throw new InvalidArgumentError("Expected targets, as in gfx1100,gfx1201.");
  return [...earlier, ...names];
}

function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

function integer(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

function seconds(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError("Expected a number of seconds.");
  return Number(text);
}

function shard(text: string): Shard {
  const parts = /^(\d+)\/(\d+)$/.exec(text);
  if (!parts) throw new InvalidArgumentError("Expected I/N, as in 2/8.");
  return { index: Number(parts[1]), count: Number(parts[2]) };
}
