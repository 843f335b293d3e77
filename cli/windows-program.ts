// On Windows, `zluda` and `cuda_check` are programs of their own. The commands that npm installs hand over to them.
import { spawnSync } from "node:child_process";
import { LaunchError, windowsFile } from "../pipeline/native.js";

export function becomeWindowsProgram(name: string): never {
  // The program hears Ctrl-C itself.
  for (const signal of ["SIGINT", "SIGBREAK"]) process.on(signal, () => undefined);
  try {
    const env = { ...process.env, ZLUDA_NODE: process.env.ZLUDA_NODE || process.execPath };
    const { error, status } = spawnSync(windowsFile(`${name}.exe`), process.argv.slice(2), { env, stdio: "inherit" });
    if (error) throw new LaunchError(error.message);
    process.exit(status ?? 1);
  } catch (error) {
    if (!(error instanceof LaunchError)) throw error;
    console.error(`${name}: ${error.message}`);
    process.exit(2);
  }
}
