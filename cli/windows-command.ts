// On Windows, npm's `zluda` and `cuda_check` hand over to the programs of those names. scripts/stand-ins.js says why.
import { spawnSync } from "node:child_process";
import { windowsFile } from "../pipeline/native.js";

export function runWindowsProgram(name: string): never {
  // The program hears Ctrl-C itself.
  for (const signal of ["SIGINT", "SIGBREAK"]) process.on(signal, () => undefined);
  try {
    const env = { ...process.env, ZLUDA_NODE: process.env.ZLUDA_NODE || process.execPath };
    const { error, status } = spawnSync(windowsFile(`${name}.exe`), process.argv.slice(2), { env, stdio: "inherit" });
    if (error) throw error;
    process.exit(status ?? 1);
  } catch (error) {
    console.error(`${name}: ${(error as Error).message}`);
    process.exit(2);
  }
}
