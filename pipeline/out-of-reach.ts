// Finds the kernels that a run passes over: those in packages, and those behind links that it does not follow.
import { statSync } from "node:fs";
import { basename } from "node:path";
import { findFiles, type InputFile, PackageSearch, scanFile } from "../scanner/index.js";
import { realPath, systemPath } from "../support/file-names.js";
import { counted } from "../support/quantities.js";
import { buildWithPtx } from "./builds-with-ptx.js";
import type { Inventory } from "./inventory.js";
import type { ScanOptions } from "./options.js";
import { replacementFor } from "./replaced.js";
import type { Problem } from "./report.js";
import { eachStep } from "./steps.js";

/** A link may lead to a whole disk of data, and is looked into only to warn. */
const MOST_LINKED_FILES = 20_000;
const UNPACK = "unpack or install it, and precompile the result";

export async function findOutOfReach(inventory: Inventory, options: ScanOptions): Promise<Problem[]> {
  return [...(await inPackages(inventory, options)), ...(await behindLinks(inventory, options))];
}

async function inPackages(
  { packages, files, cubinFiles }: Inventory,
  { signal, onProgress }: ScanOptions,
): Promise<Problem[]> {
  if (packages.length === 0) return [];
  const sizeOf = (path: string): number | undefined => statSync(systemPath(path), { throwIfNoEntry: false })?.size;
  const scanned = new Set(
    [...files.map(({ path }) => path), ...cubinFiles].map((path) => `${sizeOf(path)} ${basename(path)}`),
  );
  const isUnpacked = (name: string, size: number): boolean => scanned.has(`${size} ${basename(name)}`);
  const shared = new PackageSearch(isUnpacked, signal);
  const problems: Problem[] = [];
  const unsearched: InputFile[] = [];
  for (const input of packages) {
    const { path: file, isNamed } = input;
    const { member, isComplete } = await (isNamed ? new PackageSearch(isUnpacked, signal) : shared).search(file);
    if (signal?.aborted) return [];
    if (member !== undefined) {
      const known = buildWithPtx(member);
      const remedy = known ? `${UNPACK}; but ${known}` : UNPACK;
      problems.push({ code: "packed-kernels", file, member, message: "this archive holds kernels", remedy });
    } else if (!isComplete && (isNamed || files.length === 0)) {
      const message = "this archive may hold kernels, and could not be searched";
      problems.push({ code: "unsearched-archive", file, message, remedy: UNPACK });
    } else if (!isComplete) unsearched.push(input);
  }
  if (unsearched[0]) {
    const message = `${counted(unsearched.length, "archive")}, such as ${unsearched[0].path}, could not be searched for kernels`;
    onProgress?.({ type: "note", message });
  }
  return problems;
}

export async function behindLinks(
  { outwardLinks, files }: Inventory,
  { followLinks, signal, onProgress }: ScanOptions,
): Promise<Problem[]> {
  if (followLinks !== undefined || outwardLinks.length === 0) return [];
  const scanned = new Set(files.map(({ path }) => realPath(path)));
  const holdsKernels = ({ path }: InputFile): boolean =>
    !replacementFor(path) && scanFile(path).images.length > 0 && !scanned.has(realPath(path));
  const problems: Problem[] = [];
  await eachStep("scan", outwardLinks, { signal }, (file) => {
    const { files: linked, isComplete } = findFiles([file], { followLinks: true, limit: MOST_LINKED_FILES });
    if (linked.some(holdsKernels)) {
      problems.push({
        code: "unfollowed-link",
        file,
        message: "this symbolic link leads to kernels that were not scanned",
        remedy: "add --follow-links, or --no-follow-links if the application does not use them",
      });
    } else if (!isComplete) {
      onProgress?.({
        type: "note",
        message: `the link ${file} leads to too many files to search without --follow-links`,
      });
    }
  });
  return problems;
}
