// package.json's "bin" names two Linux programs in build/bin/, so that no interpreter comes between a user's shell and
// the program that `zluda` becomes. npm has one "bin" for all systems, so where they cannot run, a script stands in.
// npm runs this as `preinstall`, before it links the commands and before a checkout has dist/: hence plain JavaScript.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../build/bin", import.meta.url));

/** npm reads the first line, and writes commands for cmd, PowerShell and Git Bash that start Node. */
const forWindows = (name) => `#!/usr/bin/env node
import("../../dist/cli/windows-command.js").then(({ runWindowsProgram }) => runWindowsProgram("${name}"));
`;

const forNoBuild = (name) => `#!/bin/sh
built=$ZLUDA_NATIVE_DIR/bin/${name}
if [ -n "$ZLUDA_NATIVE_DIR" ] && [ -x "$built" ] && ! [ "$built" -ef "$0" ]; then exec "$built" "$@"; fi
echo '${name}: the C programs are not built for this machine. With a C compiler installed,' \\
  'run "npm run build" in a checkout, and install the package from there' >&2
exit 2
`;

function standIn(path, script) {
  rmSync(path, { force: true });
  writeFileSync(path, script, { mode: 0o755 });
  // Older than every source, so that the next build replaces it.
  utimesSync(path, 1, 1);
}

mkdirSync(BIN, { recursive: true });
for (const name of ["zluda", "cuda_check"]) {
  const path = join(BIN, name);
  if (process.platform === "win32") {
    standIn(path, forWindows(name));
    // Before 20.10, Node refuses a file with no extension in a package of ES modules.
    writeFileSync(join(BIN, "package.json"), "{}\n");
  } else if (spawnSync(path, ["--help"]).status !== 0) {
    standIn(path, forNoBuild(name));
  }
  // An installation that runs no scripts leaves the Linux program. cmd, asked for that, finds this in its place.
  if (!existsSync(`${path}.cmd`)) writeFileSync(`${path}.cmd`, `@"%~dp0..\\windows\\${name}.exe" %*\r\n`);
}
