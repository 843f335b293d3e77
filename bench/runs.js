// What the sections of the benchmark share.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readPtx, describeImage } from "../dist/fatbin/index.js";
import { findFiles, scanFile } from "../dist/scanner/index.js";
import { scratchFile, scratchTree } from "../test/support/scratch.js";
import { measure, PRECOMPILER } from "./measure.js";

export async function mustRun(command, options) {
  const run = await measure(command, options);
  if (run.status !== 0) throw new Error(`${command.join(" ")} ended with status ${run.status}`);
  return run;
}

/** For gfx1100, into `store` or an empty one. Also gives `inLlvm`, the CPU seconds of LLVM and lld. */
export async function precompile(args, store = join(scratchTree(), "store")) {
  const clock = scratchFile("");
  const env = {
    ...process.env,
    LLVM_CLOCK: clock,
    NODE_OPTIONS: `--import=${new URL("llvm-clock.js", import.meta.url)}`,
  };
  const run = await mustRun([...PRECOMPILER, ...args, "--target", "gfx1100", "--out", store, "--quiet"], { env });
  const latest = new Map(
    readFileSync(clock, "utf8")
      .split("\n")
      .map((line) => line.split(" ")),
  );
  return { ...run, store, inLlvm: [...latest.values()].reduce((sum, seconds = 0) => sum + Number(seconds), 0) };
}

/** The modules of a package in the order of its files, each with a way to read its PTX. */
export function modulesOf(folder) {
  const images = findFiles([folder], {}).files.flatMap(({ path }) => scanFile(path).images);
  return images.flatMap((image) => {
    const { module } = describeImage(image);
    return module ? { ...module, file: image.file, read: () => readPtx(image) } : [];
  });
}
