// Temporary files for tests and benchmarks, removed when the process ends.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const base = realpathSync(mkdtempSync(join(tmpdir(), "zluda-test-")));
process.on("exit", () => rmSync(base, { recursive: true, force: true }));
let count = 0;

/** A new directory that holds `files`: contents by relative path. */
export function scratchTree(files: Readonly<Record<string, string | Uint8Array>> = {}): string {
  const root = join(base, String(count++));
  mkdirSync(root);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

/** A new file. Its name has no extension, since content alone must decide what it is. */
export function scratchFile(content: string | Uint8Array): string {
  const path = join(base, String(count++));
  writeFileSync(path, content);
  return path;
}
