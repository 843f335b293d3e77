// A hash of the compiler's own code. In the bundles, scripts/bundle.ts puts the result in this module's place.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

const DIST = fileURLToPath(new URL("..", import.meta.url));

// All the code that decides the bytes of a stored object or record. Scanning, job scheduling and reporting do not.
const COMPILER_FOLDERS = ["support", "ptx-frontend", "amdgpu-backend"];
const OTHER_FILES = [
  // What a manifest says, and which kernels share a code object.
  "pipeline/outline.js",
  "pipeline/workers/read-module.js",
  "pipeline/workers/batches.js",
  "pipeline/workers/compile-batch.js",
  "pipeline/workers/death.js",
  // How the records are written.
  "store/manifest.js",
  "store/part.js",
  "store/records.js",
];

export function hashCompiler(): string {
  const files = COMPILER_FOLDERS.flatMap((folder) =>
    readdirSync(join(DIST, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".js"))
      .map((name) => join(folder, name).replaceAll(sep, "/")),
  );
  const hash = createHash("sha256");
  for (const file of [...files, ...OTHER_FILES].sort()) hash.update(`${file}\0`).update(readFileSync(join(DIST, file)));
  return hash.digest("hex").slice(0, 12);
}
