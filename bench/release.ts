// The release that benchmarks compare with, built from this repository's history.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Command, downloadOnce, ROOT, SetupError, succeeds } from "../scripts/setup/commands.js";

/** The last that started a compiler for each miss. */
export const RELEASE = "3999100";

export function commandOfRelease(name: "zluda" | "zluda_precompile", directory: string): Command {
  const folder = downloadOnce(join(directory, `release-${RELEASE}`), (target) => {
    mkdirSync(target, { recursive: true });
    const archive = execFileSync("git", ["archive", RELEASE], { cwd: ROOT, maxBuffer: Infinity });
    execFileSync("tar", ["-x"], { cwd: target, input: archive });
    if (!succeeds([process.execPath, "scripts/build.js"], { cwd: target }))
      throw new SetupError(`cannot build ${RELEASE}`);
  });
  return [process.execPath, join(folder, `dist/cli/${name}.js`)];
}
