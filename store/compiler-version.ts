// Names the compiler that wrote a file. The hash makes objects stale after any change to it, released or not.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

const DIST = fileURLToPath(new URL("..", import.meta.url));
const COMPILER_FOLDERS = ["ptx-frontend", "amdgpu-backend"];

let version: string | undefined;

export function packageVersion(): string {
  return (JSON.parse(readFileSync(join(DIST, "../package.json"), "utf8")) as { version: string }).version;
}

export function compilerVersion(): string {
  return (version ??= `${packageVersion()}+${hashCompiler()}`);
}

function hashCompiler(): string {
  const files = COMPILER_FOLDERS.flatMap((folder) =>
    readdirSync(join(DIST, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".js"))
      .map((name) => join(folder, name).replaceAll(sep, "/")),
  );
  const hash = createHash("sha256");
  for (const file of files.sort()) hash.update(`${file}\0`).update(readFileSync(join(DIST, file)));
  return hash.digest("hex").slice(0, 12);
}
