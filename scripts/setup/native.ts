import { SetupError, succeeds } from "./commands.js";

export function buildNative(...flags: string[]): void {
  if (!succeeds([process.execPath, "scripts/build-native.js", ...flags])) {
    throw new SetupError("the C sources do not compile; see above");
  }
}
