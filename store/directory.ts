// File operations that no symbolic link can redirect, and that no crash can leave half done.
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { decodeName, systemPath } from "../support/file-names.js";
import { IS_WINDOWS } from "../support/platform.js";
import { trustOf } from "./trust.js";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;

/** The shim ignores files that other users can write, so these stay strict even under a lax umask. */
const FILE_MODE = 0o644;
const DIRECTORY_MODE = 0o755;
const OTHERS_WRITE = 0o022;

/**
 * Node has no `openat`.
 * On Linux, `/proc/self/fd/N/name` does the same: it names a file in the directory opened as N.
 */
const DESCRIPTORS = "/proc/self/fd";
const HAS_DESCRIPTOR_PATHS = !IS_WINDOWS && fs.existsSync(DESCRIPTORS);

/** On Windows a virus scanner, an indexer or a reader may lock a file for a moment, so these errors are retried. */
const IN_USE = IS_WINDOWS ? ["EBUSY", "EPERM", "EACCES"] : [];
const LONGEST_WAIT_MS = 2048;

const TEMPORARY_NAME = /^\.tmp-[0-9a-f]{16}$/;

/** Files are hashed through one buffer, since fresh memory for each costs as much as the hashing. */
const WINDOW = Buffer.allocUnsafe(256 << 10);

/** A directory that is held open for the length of a callback. Names are single path components. */
export class Directory {
  private constructor(private readonly path: string) {}

  /** Gives undefined unless `path` is a directory, and not a link to one. With `create`, it is made one first. */
  static open<T>(path: string, create: boolean, use: (directory: Directory) => T): T | undefined {
    if (create) makeDirectory(systemPath(path));
    // On Windows, Node has no O_NOFOLLOW and cannot reach files through a descriptor.
    if (IS_WINDOWS) return unlessAbsent(() => fs.lstatSync(path))?.isDirectory() ? use(new Directory(path)) : undefined;
    const descriptor = unlessAbsent(() => fs.openSync(systemPath(path), O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    if (descriptor === undefined) return undefined;
    try {
      if (create) openToEveryone(descriptor, DIRECTORY_MODE);
      return use(new Directory(HAS_DESCRIPTOR_PATHS ? `${DESCRIPTORS}/${descriptor}` : path));
    } finally {
      fs.closeSync(descriptor);
    }
  }

  enter<T>(name: string, create: boolean, use: (directory: Directory) => T): T | undefined {
    return Directory.open(join(this.path, name), create, use);
  }

  list(): string[] {
    return (unlessAbsent(() => fs.readdirSync(systemPath(this.path), "buffer")) ?? []).map(decodeName).sort();
  }

  ownStat(): fs.Stats {
    return fs.statSync(systemPath(this.path));
  }

  stat(name: string): fs.Stats | undefined {
    return unlessAbsent(() => fs.lstatSync(this.pathOf(name)));
  }

  /** Undefined for anything but a regular file that may be read. */
  read(name: string, accepts: (stats: fs.Stats) => boolean = () => true): Buffer | undefined {
    return this.withFile(name, (descriptor, stats) => (accepts(stats) ? fs.readFileSync(descriptor) : undefined));
  }

  /** As `read`, with the file's status. */
  readWithStatus(name: string): { bytes: Buffer; stats: fs.Stats } | undefined {
    return this.withFile(name, (descriptor, stats) => ({ bytes: fs.readFileSync(descriptor), stats }));
  }

  /** The status of a file that `read` could read, if it has this SHA-256. */
  verify(name: string, checksum: string): fs.Stats | undefined {
    return this.withFile(name, (descriptor, stats) => {
      const hash = createHash("sha256");
      for (let count; (count = fs.readSync(descriptor, WINDOW)) > 0;) hash.update(WINDOW.subarray(0, count));
      return hash.digest("hex") === checksum ? stats : undefined;
    });
  }

  /** As `read`, but also undefined for a file that another ordinary user could have written. */
  readTrusted(name: string): Buffer | undefined {
    return this.read(name, trustOf());
  }

  /** Takes away others' right to write it, if it is ours and they have put nothing in it. */
  claimIfEmpty(): void {
    const { uid, mode } = this.ownStat();
    if (uid !== process.geteuid?.() || this.list().length > 0) return;
    ignoring(["EPERM", "ENOTSUP", "EROFS"], () => {
      fs.chmodSync(systemPath(this.path), mode & ~OTHERS_WRITE);
      if (this.list().length > 0) fs.chmodSync(systemPath(this.path), mode);
    });
  }

  /** Readers see the old file or the new one. Nothing is synced: checksums catch what a power cut loses. */
  write(name: string, bytes: Uint8Array): void {
    const temporary = temporaryIn(this.path);
    const descriptor = fs.openSync(temporary, "wx", FILE_MODE);
    try {
      try {
        fs.writeFileSync(descriptor, bytes);
        openToEveryone(descriptor, FILE_MODE);
      } finally {
        fs.closeSync(descriptor);
      }
      if (this.stat(name)?.isDirectory()) this.remove(name);
      retryingWhileLocked(() => fs.renameSync(temporary, this.pathOf(name)));
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  }

  /** Removes a file, a link, or a directory with its contents. */
  remove(name: string): void {
    if (this.stat(name)?.isDirectory()) this.removeFrom(name, () => true);
    else unlessAbsent(() => fs.unlinkSync(this.pathOf(name)));
  }

  /** Removes the chosen entries of a directory, and then the directory if nothing else is in it. */
  removeFrom(name: string, isChosen: (entry: string) => boolean): void {
    const visited = this.enter(name, false, (child) =>
      child
        .list()
        .filter(isChosen)
        .map((entry) => child.remove(entry)),
    );
    // A writer may have put something there since.
    if (visited) ignoring(["ENOENT", "ENOTEMPTY"], () => fs.rmdirSync(this.pathOf(name)));
  }

  /** Bytes in a file, or in all the files under a directory. */
  size(name: string): number {
    const stats = this.stat(name);
    if (!stats?.isDirectory()) return stats?.size ?? 0;
    const sizeOf = (child: Directory): number => child.list().reduce((sum, entry) => sum + child.size(entry), 0);
    return ignoring(["EACCES"], () => this.enter(name, false, sizeOf)) ?? 0;
  }

  private withFile<T>(name: string, use: (descriptor: number, stats: fs.Stats) => T): T | undefined {
    if (IS_WINDOWS && !this.stat(name)?.isFile()) return undefined;
    const open = (): number => fs.openSync(this.pathOf(name), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    const descriptor = ignoring(["EACCES"], () => unlessAbsent(open));
    if (descriptor === undefined) return undefined;
    try {
      const stats = fs.fstatSync(descriptor);
      return stats.isFile() && stats.size < 2 ** 31 ? use(descriptor, stats) : undefined;
    } finally {
      fs.closeSync(descriptor);
    }
  }

  private pathOf(name: string): string | Buffer {
    return systemPath(join(this.path, name));
  }
}

export function isTemporary(name: string): boolean {
  return TEMPORARY_NAME.test(name);
}

function temporaryIn(directory: string): string {
  return join(directory, `.tmp-${randomBytes(8).toString("hex")}`);
}

/** On Windows `access` does not look at permissions, so only trying can tell. */
export function isWritable(directory: string): boolean {
  try {
    if (IS_WINDOWS) {
      const trial = temporaryIn(directory);
      fs.mkdirSync(trial);
      unlessAbsent(() => fs.rmdirSync(trial));
    } else fs.accessSync(systemPath(directory), fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Like `mkdir -p`, with the store's permissions. */
export function makeDirectories(path: string): void {
  if (fs.existsSync(systemPath(path))) return;
  // A drive that does not exist is its own parent.
  if (dirname(path) !== path) makeDirectories(dirname(path));
  ignoring(["EEXIST"], () => fs.mkdirSync(systemPath(path), DIRECTORY_MODE));
  if (IS_WINDOWS) return;
  const descriptor = fs.openSync(systemPath(path), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  try {
    openToEveryone(descriptor, DIRECTORY_MODE);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** A file or link of the same name is removed first. */
function makeDirectory(path: fs.PathLike): void {
  const stats = unlessAbsent(() => fs.lstatSync(path));
  if (stats?.isDirectory()) return;
  if (stats) ignoring(["ENOENT", "EISDIR"], () => fs.unlinkSync(path));
  ignoring(["EEXIST"], () => fs.mkdirSync(path, DIRECTORY_MODE));
}

/** What root installs must be readable by every user, whatever root's umask. */
function openToEveryone(descriptor: number, mode: number): void {
  // Some file systems have no permissions to set.
  if (process.geteuid?.() === 0) ignoring(["EPERM", "ENOTSUP"], () => fs.fchmodSync(descriptor, mode));
}

function unlessAbsent<T>(operation: () => T): T | undefined {
  return ignoring(["ENOENT", "ENOTDIR", "ELOOP", "ENXIO", "ESTALE"], () => retryingWhileLocked(operation));
}

function retryingWhileLocked<T>(operation: () => T): T {
  for (let wait = 4; ; wait *= 2) {
    try {
      return operation();
    } catch (error) {
      if (wait > LONGEST_WAIT_MS || !IN_USE.includes(errorCode(error) ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
}

function ignoring<T>(codes: readonly string[], operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (codes.includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}
