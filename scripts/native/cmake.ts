// Runs CMake and Ninja on the checkout's CMakeLists.txt. They print nothing unless they fail.
import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { TARGETS } from "../../amdgpu-backend/targets.js";
import { compilerVersion } from "../../store/compiler-version.js";
import { LLVM_MAJOR } from "../../support/toolchain.js";
import { type Command, ROOT, say, SetupError, succeeds } from "../setup/commands.js";
import { findCMake } from "../setup/tools.js";

export const NATIVE_DIRECTORY = resolve(process.env.ZLUDA_NATIVE_DIR || join(ROOT, "build"));

export interface BuildTree {
  /** Where CMake keeps its objects and compile_commands.json. */
  readonly directory: string;
  /** CMake's variables, as `-D` sets them. */
  readonly variables: Readonly<Record<string, string | boolean>>;
}

/** CMake would take these from the environment, where they are meant for the user's own projects. */
const NOT_INHERITED = /^(?:CC|CFLAGS|CXX|CXXFLAGS|LDFLAGS|CMAKE_\w+|NINJA_STATUS)$/;
const PROGRESS_LINE = /^\[\d+\/\d+\] .*\n/gm;

/** Builds the targets, or all. */
export function build(tree: BuildTree, targets: readonly string[] = []): void {
  whileLocked(tree.directory, () => {
    // Ninja reruns CMake when a file changes, but cannot know when our arguments do, nor mend a build.ninja that it
    // cannot load. So the stamp holds the arguments, and only a build that succeeds leaves one.
    const stamp = join(tree.directory, "configured-by");
    const configure = configureCommand(tree);
    const isConfigured = existsSync(stamp) && readFileSync(stamp, "utf8") === configure.join("\n");
    rmSync(stamp, { force: true });
    if (!isConfigured) {
      say("compiling C");
      // The cache holds on to the first compiler and paths that CMake saw. The objects stay, for Ninja to judge.
      rmSync(join(tree.directory, "CMakeCache.txt"), { force: true });
      run(configure, "CMake cannot configure the build");
    }
    run(["ninja", "-C", tree.directory, `-j${availableParallelism()}`, ...targets], "the C sources do not compile");
    writeFileSync(stamp, configure.join("\n"));
  });
}

/** Brings the tree's compile_commands.json up to date, and returns its path. */
export function compilationDatabase(tree: BuildTree): string {
  build(tree, ["build.ninja"]);
  return join(tree.directory, "compile_commands.json");
}

function configureCommand({ directory, variables }: BuildTree): Command {
  const tables = {
    COMPILER_VERSION: compilerVersion(),
    TARGETS: TARGETS.map(({ name }) => name).join(", "),
    LLVM_MAJOR,
    NODE: process.execPath,
  };
  const definitions = Object.entries({ ...tables, ...variables }).map(([name, value]) => `-D${name}=${String(value)}`);
  return [findCMake() ?? "cmake", "-G", "Ninja", "-S", ROOT, "-B", directory, ...definitions];
}

/** Two Ninjas in one tree would spoil each other's files. The lock lasts as long as our descriptor is open. */
function whileLocked(directory: string, work: () => void): void {
  mkdirSync(directory, { recursive: true });
  const lock = openSync(join(directory, "lock"), "w");
  try {
    succeeds(["flock", "0"], { stdio: [lock, 2, 2] });
    work();
  } finally {
    closeSync(lock);
  }
}

function run([program = "", ...args]: Command, failure: string): void {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name)));
  const { error, status, stdout, stderr } = spawnSync(program, args, { env, encoding: "utf8", maxBuffer: Infinity });
  if (error) throw new SetupError(`${failure}: ${error.message}`);
  if (status === 0) return;
  process.stderr.write(stdout.replace(PROGRESS_LINE, "") + stderr);
  throw new SetupError(`${failure}; see above`);
}
