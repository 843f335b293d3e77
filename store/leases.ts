// A running program holds a lease on each module that it takes from the user's cache, so that trimming spares it.
// docs/store-format.md, "The user's cache". Node cannot lock a file, so the system is called directly.
import { closeSync, constants, openSync } from "node:fs";
import { createRequire } from "node:module";
import { join, toNamespacedPath } from "node:path";
import type Koffi from "koffi";
import { cacheDirectory, IS_WINDOWS } from "../support/platform.js";

/** Calls `act` unless the byte at `offset` is locked, and meanwhile keeps others from locking it. */
type UnlessLocked = (path: string, offset: bigint, act: () => void) => void;

/** Only trimming needs it, and most runs trim nothing. */
const loadKoffi = (): typeof Koffi => createRequire(import.meta.url)("koffi") as typeof Koffi;

function onLinux(): UnlessLocked {
  const [F_OFD_SETLK, F_WRLCK, EAGAIN] = [37, 1n, 11];
  const koffi = loadKoffi();
  const fcntl = koffi.load(null).func("int fcntl(int, int, ...)");
  return (path, offset, act) => {
    const file = openSync(path, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW, 0o644);
    try {
      const lock = BigInt64Array.of(F_WRLCK, offset, 1n, 0n);
      // A file system without locks has no leases either.
      if (fcntl(file, F_OFD_SETLK, "void *", lock) === 0 || koffi.errno() !== EAGAIN) act();
    } finally {
      closeSync(file);
    }
  };
}

function onWindows(): UnlessLocked {
  const [GENERIC_READ, SHARE_ALL, OPEN_ALWAYS, EXCLUSIVE_AT_ONCE] = [0x80000000, 7, 4, 3];
  const kernel32 = loadKoffi().load("kernel32.dll");
  const open = kernel32.func("intptr_t CreateFileW(str16, uint32, uint32, void *, uint32, uint32, void *)");
  const lock = kernel32.func("int LockFileEx(intptr_t, uint32, uint32, uint32, uint32, void *)");
  const close = kernel32.func("int CloseHandle(intptr_t)");
  return (path, offset, act) => {
    const file = open(toNamespacedPath(path), GENERIC_READ, SHARE_ALL, null, OPEN_ALWAYS, 0, null) as number;
    try {
      const overlapped = BigInt64Array.of(0n, 0n, offset, 0n);
      if (lock(file, EXCLUSIVE_AT_ONCE, 0, 1, 0, overlapped) !== 0) act();
    } finally {
      close(file);
    }
  };
}

let unlessLocked: UnlessLocked | undefined;

export function unlessLeased(key: string, act: () => void): void {
  unlessLocked ??= IS_WINDOWS ? onWindows() : onLinux();
  unlessLocked(join(cacheDirectory(), "leases"), BigInt(`0x${key.slice(0, 15)}`), act);
}
