// What the sections of `npm run bench` share.
import { join } from "node:path";
import { describeImage, type ModuleSource, readPtx } from "../fatbin/index.js";
import { findFiles, scanFile } from "../scanner/index.js";
import { scratchTree } from "../scripts/scratch.js";
import { Clock, type ClockReading } from "./clock.js";
import { type Measurement, mustRun } from "./measure.js";
import { PRECOMPILER } from "./programs.js";

/** A result, and the bound that it should keep. */
export interface Figure {
  readonly name: string;
  readonly value: number;
  readonly atMost?: number;
  readonly atLeast?: number;
}

/** Gives the folder of a package of the corpus. */
export type FindPackage = (name: string) => string;
export type Benchmark = (findPackage: FindPackage, directory: string) => Figure[] | Promise<Figure[]>;

export interface PrecompileRun extends Measurement, ClockReading {
  readonly store: string;
}

export interface PackageModule extends ModuleSource {
  readonly file: string;
  readonly read: () => Buffer;
}

/** For gfx1100, into `store` or an empty one. */
export async function precompile(
  args: readonly string[],
  store = join(scratchTree(), "store"),
): Promise<PrecompileRun> {
  const clock = new Clock();
  const env = { ...process.env, ...clock.env };
  const run = await mustRun([...PRECOMPILER, ...args, "--target", "gfx1100", "--out", store, "--quiet"], { env });
  return { ...run, ...clock.read(), store };
}

/** The modules of a package, in the order of its files. */
export function modulesOf(folder: string): PackageModule[] {
  const images = findFiles([folder]).files.flatMap(({ path }) => scanFile(path).images);
  return images.flatMap((image) => {
    const { module } = describeImage(image);
    return module ? { ...module, file: image.file, read: () => readPtx(image) } : [];
  });
}
