// Writes out every PTX entry of every image, as `cuobjdump -xptx all` does.
import { closeSync, mkdirSync, openSync, rmSync, writeFile } from "node:fs";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";
import { readAllPtx } from "../fatbin/index.js";
import { scanFile } from "../scanner/index.js";
import { UsageError } from "../support/errors.js";
import { findInputs, orProblem } from "./inventory.js";
import type { ScanOptions } from "./options.js";
import { type Problem, SCHEMA_VERSION } from "./report.js";
import { eachStep } from "./steps.js";

export interface ExtractReport {
  readonly schemaVersion: typeof SCHEMA_VERSION;
  readonly ok: boolean;
  readonly extracted: readonly { readonly path: string; readonly file: string; readonly fatbin: number }[];
  readonly problems: readonly Problem[];
}

const LONGEST_STEM = 160;

/**
 * Each file is named `INPUT.IMAGE.TARGET.ptx`.
 * Only numbers from an input's content enter a name, so it cannot choose a path.
 */
export async function extract(
  paths: readonly string[],
  directory: string,
  options: ScanOptions = {},
): Promise<ExtractReport> {
  const inputs = findInputs(paths, { ...options, out: directory });
  const problems: Problem[] = [...inputs.problems];
  const extracted: ExtractReport["extracted"][number][] = [];
  const isInput = new Set(inputs.files.map(({ path }) => resolve(path).toLowerCase()));
  const taken = new Set<string>();

  function freePath(stem: string): string {
    for (let copy = 1; ; copy++) {
      const path = join(directory, `${stem}${copy > 1 ? `.${copy}` : ""}.ptx`);
      if (taken.has(path.toLowerCase()) || isInput.has(resolve(path).toLowerCase())) continue;
      taken.add(path.toLowerCase());
      return path;
    }
  }

  // One entry is written while the next is unpacked.
  let writing = Promise.resolve();
  await eachStep("scan", inputs.files, options, async ({ path: file }) => {
    const scanned = scanFile(file);
    problems.push(...scanned.problems);
    const stem = Buffer.from(basename(file)).toString("utf8", 0, LONGEST_STEM);
    for (const image of scanned.images) {
      for (const { target, text } of untilProblem(problems, readAllPtx(image))) {
        const path = freePath(`${stem}.${image.index}.${/^sm_\d{1,4}[af]?$/.test(target) ? target : "unknown"}`);
        await writing;
        writing = write(directory, path, text);
        extracted.push({ path, file, fatbin: image.index });
      }
    }
    await writing;
  });
  options.signal?.throwIfAborted();
  return { schemaVersion: SCHEMA_VERSION, ok: problems.length === 0, extracted, problems };
}

/** Yields the items until reading one fails, and notes that problem. */
function* untilProblem<T>(problems: Problem[], items: Iterator<T>): Generator<T> {
  for (;;) {
    const next = orProblem(problems, () => items.next());
    if (!next || next.done) return;
    yield next.value;
  }
}

/** Removes whatever has the name first, so that it never writes through a link. */
async function write(directory: string, path: string, text: Buffer): Promise<void> {
  try {
    mkdirSync(directory, { recursive: true });
    rmSync(path, { force: true });
    // Opened synchronously, so that the write is under way while the caller unpacks the next entry.
    const file = openSync(path, "wx");
    await promisify(writeFile)(file, text).finally(() => closeSync(file));
  } catch (error) {
    throw new UsageError(`cannot extract to ${directory}: ${(error as Error).message}`);
  }
}
