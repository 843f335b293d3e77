// A Windows machine for one test file: a fresh Wine prefix, whose server ends with this process.
import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { findProgram } from "../../dist/support/toolchain.js";
import { scratchFile, scratchTree } from "../support/scratch.js";

const PREFIX = scratchTree();
export const DRIVE_C = join(PREFIX, "drive_c");
export const SYSTEM32 = join(DRIVE_C, "windows/system32");

const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(ZLUDA_|HIP_|XDG_CACHE|NODE_|WINE|.*DISPLAY)/.test(name),
);

/** What every program is run with. */
export const environment = {
  ...Object.fromEntries(inherited),
  LC_ALL: "C.UTF-8",
  WINEPREFIX: PREFIX,
  WINEDEBUG: "-all",
  // No downloads of .NET and a browser, no menu entries, and no debugger that waits after a crash.
  WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
};

const server = (...args) => spawnSync(findProgram("wineserver"), args, { env: environment, stdio: "ignore" });

/**
 * Debian's Wine reserves no addresses before Linux places its heap at random, and a process cannot start if the heap
 * covers Windows's page at 0x7ffe0000: about one in 8,000. Some containers forbid turning the randomness off.
 */
const NOT_RANDOMIZED = spawnSync("setarch", ["-R", "true"]).status === 0 ? ["setarch", "-R"] : [];
const [STARTER, ...WINE] = [...NOT_RANDOMIZED, findProgram("wine")];

/** Output goes to files: Wine's own services would hold a pipe open, and Node for Windows cannot write to one. */
export function wine([program, ...args], env = {}, { input = "", ...options } = {}) {
  const files = [input, "", ""].map(scratchFile);
  const stdio = files.map((file, index) => openSync(file, index === 0 ? "r" : "a"));
  const all = { cwd: DRIVE_C, env: { ...environment, ...env }, stdio, timeout: 120_000, ...options };
  const { error, status } = spawnSync(STARTER, [...WINE, program, ...args], all);
  stdio.forEach((descriptor) => closeSync(descriptor));
  if (error) throw error;
  const [stdout, stderr] = files.slice(1).map((file) => readFileSync(file, "utf8").replaceAll("\r\n", "\n"));
  return { status, stdout, stderr };
}

/** The output of a program that must succeed. */
export function output(...args) {
  const { status, stdout, stderr } = wine(...args);
  assert.is(status, 0, `ended with ${status}: ${stdout}${stderr}`);
  return stdout;
}

export function windowsPath(path) {
  return (path.startsWith(DRIVE_C) ? `C:${path.slice(DRIVE_C.length)}` : `Z:${path}`).replaceAll("/", "\\");
}

let folders = 0;

/** A new folder on drive C. */
export function folder(name = "app") {
  const path = join(DRIVE_C, String(folders++), name);
  mkdirSync(path, { recursive: true });
  return path;
}

// Before the scratch files are removed.
process.prependListener("exit", () => ["-k", "-w"].forEach((flag) => server(flag)));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
// If this process is killed outright, the server leaves by itself a minute after its last program.
server("-p60");
output(["winecfg", "-v", "win10"], {}, { cwd: PREFIX });
