// Expands PATH arguments into regular files: in the order given, and by name within a directory or pattern.
import type FastGlob from "fast-glob";
import { type BigIntStats, type Dirent, existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import { decodeName, realPath, systemPath } from "../support/file-names.js";
import { IS_WINDOWS } from "../support/platform.js";
import { notRegularFile } from "./byte-range.js";
import type { FindOptions, FoundFiles, InputFile, InputProblem } from "./interface.js";
import { isSystemError, toProblem } from "./problem.js";

const STORE_NAME = ".zluda";
/** What `stat` says of a path, or of a link, that leads nowhere. */
const ABSENT = new Set(["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"]);

export function findFiles(paths: readonly string[], options: FindOptions = {}): FoundFiles {
  const finder = new Finder(options);
  for (const path of paths) finder.addArgument(IS_WINDOWS ? withoutStrayQuote(path) : path);
  const { files, problems } = finder;
  return { files, problems, outwardLinks: finder.outwardLinks(), isComplete: !finder.isAtLimit() };
}

/**
 * Windows passes the argument "C:\My App\" as C:\My App". No file name there can hold a quote, so it meant a backslash.
 */
function withoutStrayQuote(path: string): string {
  return path.replace(/"$/, sep);
}

interface Root {
  readonly path: string;
  readonly real: string;
}

class Finder {
  readonly files: InputFile[] = [];
  readonly problems: InputProblem[] = [];
  private readonly unfollowed: string[] = [];
  private readonly followLinks: boolean;
  private readonly limit: number;
  private readonly excluded: readonly string[];
  /** Real paths, so that a loop of links ends, and a file reached in two ways counts once. Hard links each count. */
  private readonly seen = new Set<string>();

  constructor({ followLinks = false, exclude = [], limit = Infinity }: FindOptions) {
    this.limit = limit;
    this.followLinks = followLinks;
    this.excluded = exclude.filter(existsSync).map(realPath);
  }

  addArgument(path: string): void {
    this.attempt(path, () => {
      const stats = statIfPresent(path);
      if (!stats) this.addPattern(path);
      else if (stats.isFile() || stats.isDirectory()) this.visit(path, stats);
      else throw notRegularFile();
    });
  }

  isAtLimit(): boolean {
    return this.seen.size >= this.limit;
  }

  /** One link for each target. A link to a directory above itself leads to no part of the application. */
  outwardLinks(): string[] {
    const byTarget = new Map<string, string>();
    for (const link of this.unfollowed.filter((each) => existsSync(systemPath(each)))) {
      const target = realPath(link);
      if (!this.seen.has(target) && !isWithin(realPath(dirname(link)), target)) byTarget.set(target, link);
    }
    return [...byTarget.values()];
  }

  /** Each match is taken as if the shell had expanded the pattern. */
  private addPattern(pattern: string): void {
    const isPattern = pattern !== "" && fastGlob().isDynamicPattern(pattern.replaceAll(sep, "/"));
    const matches = isPattern ? this.match(pattern) : [];
    for (const path of matches) this.addEntry(path);
    if (matches.length > 0) return;
    this.problems.push({
      code: "no-such-path",
      file: pattern,
      message: isPattern ? "nothing matches this pattern" : "no such file or directory",
      remedy: `check the spelling${isPattern && !this.followLinks ? "; links match only with --follow-links" : ""}`,
    });
  }

  private match(pattern: string): string[] {
    const [base, rest] = splitAtExistingDirectory(pattern);
    const list = (directory: string): Dirent[] =>
      isLoop(directory) ? [] : this.list(join(base, relative(base, directory)));
    const stat = (path: string): Stats => statSync(systemPath(path));
    const entries = fastGlob().sync(rest, {
      cwd: base,
      dot: true,
      caseSensitiveMatch: !IS_WINDOWS,
      onlyFiles: false,
      objectMode: true,
      followSymbolicLinks: this.followLinks,
      suppressErrors: true,
      ignore: [`**/${STORE_NAME}/**`],
      fs: { readdirSync: list as unknown as FastGlob.FileSystemAdapter["readdirSync"], statSync: stat },
    });
    const pathsOf = (areLinks: boolean): string[] =>
      entries
        .filter(({ dirent }) => dirent.isSymbolicLink() === areLinks)
        .map(({ path }) => join(base, path))
        .sort();
    for (const link of pathsOf(true)) this.unfollowed.push(link);
    return pathsOf(false);
  }

  private addEntry(path: string, root?: Root): void {
    if (this.isAtLimit()) return;
    this.attempt(path, () => {
      const stats = statSync(systemPath(path), { bigint: true });
      if (!stats.isDirectory() || !this.excluded.includes(realPath(path))) this.visit(path, stats, root);
    });
  }

  private visit(path: string, stats: BigIntStats, above?: Root): void {
    const real = realPath(path);
    if (this.seen.has(real)) return;
    this.seen.add(real);
    const home = stats.isDirectory() ? real : dirname(real);
    const given = above ?? rootAt(stats.isDirectory() ? path : dirname(path));
    const root = isWithin(home, given.real) ? given : { path: home, real: home };
    if (stats.isDirectory()) this.walk(path, root);
    else if (stats.isFile())
      this.files.push({ path, root: root.path, isNamed: !above, identity: identify(stats, real) });
  }

  private walk(directory: string, root: Root): void {
    const entries = this.list(directory).sort((a, b) => (a.name < b.name ? -1 : 1));
    const pathOf = (entry: Dirent): string => `${directory}${directory.endsWith(sep) ? "" : sep}${entry.name}`;
    for (const entry of entries) if (!entry.isSymbolicLink()) this.addEntry(pathOf(entry), root);
    // Links go last, so that a library is listed under its own name.
    for (const link of entries.filter((entry) => entry.isSymbolicLink()).map(pathOf)) {
      if (!this.followLinks) this.unfollowed.push(link);
      else if (this.attempt(link, () => statIfPresent(link))) this.addEntry(link, root);
    }
  }

  private list(directory: string): Dirent[] {
    const entries = this.attempt(directory, () => readEntries(directory)) ?? [];
    return entries.filter((entry) => (IS_WINDOWS ? entry.name.toLowerCase() : entry.name) !== STORE_NAME);
  }

  private attempt<T>(file: string, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      this.problems.push(toProblem(error, { file }));
      return undefined;
    }
  }
}

/** A store's path is joined to its root's, which drops any `..` without following the link before it. */
function rootAt(path: string): Root {
  return { path, real: existsSync(systemPath(resolve(path))) ? realPath(resolve(path)) : resolve(path) };
}

function isWithin(path: string, directory: string): boolean {
  return join(path, sep).startsWith(join(directory, sep));
}

function readEntries(directory: string): Dirent[] {
  // Node's types do not have this pair of options, with which each name is a Buffer.
  const options = { withFileTypes: true, encoding: "buffer" as BufferEncoding } as const;
  return readdirSync(systemPath(directory), options).map((entry) =>
    Object.assign(entry, { name: decodeName(entry.name as unknown as Buffer) }),
  );
}

function statIfPresent(path: string): BigIntStats | undefined {
  try {
    return statSync(systemPath(path), { bigint: true });
  } catch (error) {
    if (isSystemError(error) && ABSENT.has(error.code)) return undefined;
    throw error;
  }
}

/** Device and inode, or the real path on a file system that gives every file the inode 0. */
function identify(stats: BigIntStats, real: string): string {
  return stats.ino === 0n ? real : `${stats.dev}:${stats.ino}`;
}

/** The leading directories that exist are taken literally, as in `My Game [x64]/*.dll`. */
function splitAtExistingDirectory(pattern: string): [base: string, rest: string] {
  const parts = pattern.replaceAll(sep, "/").split("/");
  for (let count = parts.length - 1; count > 0; count--) {
    const base = `${parts.slice(0, count).join("/")}/`;
    const rest = parts.slice(count).join("/");
    if (rest !== "" && statIfPresent(base)?.isDirectory()) return [base, rest];
  }
  return [".", parts.join("/")];
}

/** Whether the way to `directory` has already passed through it. */
function isLoop(directory: string): boolean {
  const real = realPath(directory);
  for (let above = resolve(directory); above !== dirname(above);) {
    above = dirname(above);
    if (realPath(above) === real) return true;
  }
  return false;
}

/** Loaded on demand: it takes a sixth of the command's start-up time, and few runs have a pattern. */
function fastGlob(): typeof FastGlob {
  return createRequire(import.meta.url)("fast-glob") as typeof FastGlob;
}
