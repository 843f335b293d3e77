// Names the compiler that wrote a file. It includes a hash of the code, so any change, released or not, makes files
// stale.
import { readFileSync } from "node:fs";
import { hashCompiler } from "./compiler-hash.js";

let version: string | undefined;

export function packageVersion(): string {
  return (JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")) as { version: string })
    .version;
}

export function compilerVersion(): string {
  return (version ??= `${packageVersion()}+${hashCompiler()}`);
}
