#!/usr/bin/env node
// The launcher: sets up the environment for the shim, then becomes the program.
import { Command, Option } from "commander";
import { writeSync } from "node:fs";
import { constants } from "node:os";
import { getSystemErrorMap } from "node:util";
import { LIBRARY_NAMES, parseLibraryNames } from "../pipeline/libraries.js";
import { launchEnvironment, LaunchError, type LaunchOptions } from "../pipeline/native.js";
import { startProfile } from "../pipeline/profile.js";
import { UsageError } from "../support/errors.js";
import { IS_WINDOWS } from "../support/platform.js";
import { ToolchainError } from "../support/toolchain.js";
import { exec } from "./exec.js";
import { becomeWindowsProgram } from "./windows-program.js";

/** The last two are a shell's. */
const EXIT = { usage: 2, cannotRun: 126, notFound: 127 };

function fail(message: string, status: number): never {
  writeSync(2, `zluda: ${message}\n`);
  process.exit(status);
}

function launch(args: string[], options: LaunchOptions): void {
  try {
    const environment = launchEnvironment(options);
    if (options.record !== undefined) startProfile(options.record);
    const errno = exec(args, environment);
    const reason = getSystemErrorMap().get(-errno)?.[1] ?? `error ${errno}`;
    fail(
      `cannot run ${JSON.stringify(args[0])}: ${reason}`,
      errno === constants.errno.ENOENT ? EXIT.notFound : EXIT.cannotRun,
    );
  } catch (error) {
    if (error instanceof LaunchError || error instanceof ToolchainError || error instanceof UsageError)
      fail(error.message, EXIT.usage);
    throw error;
  }
}

if (IS_WINDOWS) becomeWindowsProgram("zluda");

new Command("zluda")
  .usage("[options] -- PROGRAM [ARG...]")
  .description("Run a CUDA program on an AMD GPU, with the code that zluda_precompile stored for it.")
  .argument("<PROGRAM...>", "the program and its arguments")
  .option("--simulate <target>", "run on the CPU, in a simulator of this GPU (such as gfx1100)")
  .option("--record <file>", "add the kernels that it uses to a profile, for zluda_precompile --profile")
  .option(
    "--without <libraries>",
    `let the program use its own copy of these: ${LIBRARY_NAMES.join(", ")}`,
    parseLibraryNames,
  )
  .option("--zluda-trace", "log every call of the driver and the libraries to a folder under ZLUDA_LOG_DIR")
  .addOption(
    new Option("--nvidia-trace", "the same, but on NVIDIA's driver (or ZLUDA_CUDA_LIB)").conflicts([
      "zludaTrace",
      "simulate",
      "record",
    ]),
  )
  .passThroughOptions()
  .showHelpAfterError("Try: zluda --help")
  .exitOverride((error) => process.exit(error.exitCode === 0 ? 0 : EXIT.usage))
  .action(launch)
  .parse();
