// For tests that run as root and act as another user.
import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, cpSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { scratchTree } from "./scratch.js";

export const NOBODY = { uid: 65534, gid: 65534 };

/** A new directory that the other user owns and can reach. */
export function theirDirectory() {
  const directory = scratchTree();
  chmodSync(dirname(directory), 0o711);
  chownSync(directory, NOBODY.uid, NOBODY.gid);
  return directory;
}

/** A system's library is used where it is. A private one is copied with those that it needs from beside it. */
export function reachableCopyOf(library, directory) {
  if (library.startsWith("/usr/")) return library;
  const needed = [...execFileSync("ldd", [library], { encoding: "utf8" }).matchAll(/=> (\/\S+)/g)];
  const neighbours = needed.map(([, path]) => path).filter((path) => path.startsWith(dirname(library)));
  for (const path of [library, ...neighbours]) cpSync(path, join(directory, basename(path)), { dereference: true });
  return join(directory, basename(library));
}
