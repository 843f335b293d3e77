#!/usr/bin/env node
// The cuda_check command: one line for each of our libraries, saying whether it works on this machine.
import { Command } from "commander";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LIBRARIES } from "../pipeline/libraries.js";
import { formatLines } from "./output/format.js";
import { becomeWindowsProgram } from "./windows-program.js";

if (process.platform === "win32") becomeWindowsProgram("cuda_check");

/**
 * Each library has a probe, which runs in a process of its own because a broken ROCm may crash. It is given an empty
 * directory and its name, and prints the path of the ROCm library that served, then notes; or it fails and gives the
 * cause.
 */
const PROBES = {
  nvcuda: "probe-driver.js",
  ...Object.fromEntries(LIBRARIES.map(({ name }) => [name, "probe-library.js"])),
};

const NAME_WIDTH = 10;
const TIMEOUT_SECONDS = 120;

function runProbe(script: string, name: string): { ok: boolean; text: string; notes: string[] } {
  const scratch = mkdtempSync(join(tmpdir(), "cuda_check-"));
  const args = [fileURLToPath(new URL(script, import.meta.url)), scratch, name];
  const run = spawnSync(process.execPath, args, { encoding: "utf8", timeout: TIMEOUT_SECONDS * 1000 });
  rmSync(scratch, { recursive: true, force: true });
  const [path = "", ...notes] = run.stdout.trimEnd().split("\n");
  if (run.status === 0) return { ok: true, text: `OK (${path})`, notes };

  const causes = run.stderr.split("\n").map((line) => line.replace(/^zluda: /, "").trim());
  const ending = run.error ? `no answer in ${TIMEOUT_SECONDS} s` : run.signal && `crashed with ${run.signal}`;
  if (ending) causes.push(`${ending}; check that ROCm supports this GPU, as with rocminfo`);
  return { ok: false, text: `ERROR: ${causes.filter(Boolean).join(" ")}`, notes: [] };
}

const command = new Command("cuda_check")
  .description("Check that CUDA programs can run on this machine. With no option, check every library.")
  .showHelpAfterError("Try: cuda_check --help")
  .exitOverride((error) => process.exit(error.exitCode === 0 ? 0 : 2));
for (const name of Object.keys(PROBES)) command.option(`--${name}`, `check ${name}`);
const chosen = Object.keys(command.parse().opts());

for (const [name, script] of Object.entries(PROBES)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const { ok, text, notes } = runProbe(script, name);
  process.stdout.write(formatLines([`${name.padEnd(NAME_WIDTH)}: ${text}`]));
  process.stderr.write(formatLines(notes));
  // Most programs need none of the libraries, so one counts only if it was asked for.
  if (!ok && (chosen.length > 0 || name === "nvcuda")) process.exitCode = 1;
}
