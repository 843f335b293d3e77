// Installs the files of pinned conda packages in a directory, whole or not at all, with no program but Node.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import glob from "fast-glob";
import { formatBytes } from "../../support/quantities.js";
import { ToolchainError } from "../../support/toolchain.js";
import type { ScanOptions } from "../options.js";
import { type CondaPackage, download } from "./download.js";
import { unpack } from "./unpack.js";

export interface Bundle {
  readonly packages: readonly CondaPackage[];
  /** Matches the paths to unpack. */
  readonly wanted: RegExp;
  /** Symbolic links to add, by path. `tar` refuses to unpack one that leads to another. */
  readonly links?: Readonly<Record<string, string>>;
}

export type FetchOptions = Pick<ScanOptions, "signal" | "onProgress">;

/** Says what was installed, and marks the directory as ours to replace. */
const RECEIPT = "fetched.json";

interface Receipt {
  readonly packages: readonly string[];
  /** By path. */
  readonly sizes: Readonly<Record<string, number>>;
}

/** Returns false if the directory had it all already. A damaged or outdated installation is replaced. */
export async function installBundle(bundle: Bundle, directory: string, options: FetchOptions = {}): Promise<boolean> {
  try {
    if (isInstalled(bundle, directory)) return false;
    // A link that the user made, to a larger disk for instance, stays.
    const place = existsSync(directory) ? realpathSync(directory) : directory;
    checkReplaceable(place);
    mkdirSync(join(place, ".."), { recursive: true });
    await install(bundle, place, options);
    return true;
  } catch (error) {
    if (!(error instanceof Error && ("syscall" in error || "tarCode" in error))) throw error;
    throw new ToolchainError(`cannot install in ${directory}: ${error.message}`);
  }
}

async function install(bundle: Bundle, place: string, { signal, onProgress }: FetchOptions): Promise<void> {
  const work = mkdtempSync(`${place}.partial-`);
  try {
    const fresh = join(work, "new");
    mkdirSync(fresh);
    for (const pinned of bundle.packages) {
      onProgress?.({ type: "note", message: `fetching ${basename(pinned.path)} (${formatBytes(pinned.size)})` });
      await unpack(await download(pinned, signal), bundle.wanted, fresh);
    }
    for (const [path, target] of Object.entries(bundle.links ?? {})) symlinkSync(target, join(fresh, path));
    writeFileSync(join(fresh, RECEIPT), JSON.stringify(receiptFor(bundle, fresh)));
    try {
      // Another run may have been quicker, and its files may be in use by now.
      if (isInstalled(bundle, place)) return;
      checkReplaceable(place);
      if (existsSync(place)) renameSync(place, join(work, "old"));
      renameSync(fresh, place);
    } catch (error) {
      if (!isInstalled(bundle, place)) throw error;
    }
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

function checkReplaceable(place: string): void {
  if (!existsSync(place)) return;
  const { sizes = {} } = readReceipt(place) ?? {};
  const foreign = filesIn(place).find((path) => path !== RECEIPT && !Object.hasOwn(sizes, path));
  if (foreign)
    throw new ToolchainError(`${place} holds ${foreign}, which was not fetched. Move the folder away first.`);
}

function isInstalled(bundle: Bundle, directory: string): boolean {
  const { packages, sizes = {} } = readReceipt(directory) ?? {};
  return (
    String(packages) === String(checksums(bundle)) &&
    Object.entries(sizes).every(([path, size]) => sizeOf(join(directory, path)) === size)
  );
}

function readReceipt(directory: string): Partial<Receipt> | undefined {
  try {
    return JSON.parse(readFileSync(join(directory, RECEIPT), "utf8")) as Receipt;
  } catch {
    return undefined;
  }
}

function receiptFor(bundle: Bundle, directory: string): Receipt {
  const sizes = filesIn(directory).map((path) => [path, lstatSync(join(directory, path)).size] as const);
  return { packages: checksums(bundle), sizes: Object.fromEntries(sizes) };
}

const checksums = ({ packages }: Bundle): string[] => packages.map(({ sha256 }) => sha256);
const sizeOf = (path: string): number | undefined => lstatSync(path, { throwIfNoEntry: false })?.size;

/** Links count as files. */
function filesIn(directory: string): string[] {
  return glob
    .sync("**", { cwd: directory, dot: true, followSymbolicLinks: false, onlyFiles: false, markDirectories: true })
    .filter((path) => !path.endsWith("/"));
}
