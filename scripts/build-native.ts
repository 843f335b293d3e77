// `node scripts/build-native.js`: the build of the C for Linux, with its options.
import { Command } from "commander";
import { build } from "./native/cmake.js";
import { linuxTree, type NativeOptions } from "./native/linux.js";
import { tidy } from "./native/tidy.js";
import { setUp } from "./setup/commands.js";

const command = new Command("build-native")
  .argument("[target...]", "what to build, such as shim, trace, audit, simulator or cublas12; everything by default")
  .option("--out <dir>", "where to build (default: ZLUDA_NATIVE_DIR, or build/)")
  .option("--sanitize", "add the address and undefined-behaviour sanitizers, and build in build/sanitized/")
  .option("--no-handshake", "leave out the answer to the start-up handshake of NVIDIA's runtime")
  .option("--tidy [file...]", "run clang-tidy instead of the compiler")
  .parse();
const options = command.opts<NativeOptions & { tidy?: true | string[] }>();

await setUp(() => {
  const tree = linuxTree(options);
  if (!options.tidy) build(tree, command.args);
  else if (!tidy(tree, options.tidy === true ? [] : options.tidy)) process.exitCode = 1;
});
