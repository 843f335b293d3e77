// The shim's copy of the table of builds that have PTX.
import { BUILDS_WITH_PTX } from "../../pipeline/builds-with-ptx.js";
import { cFile, type GeneratedFile } from "./generated-file.js";

export function generateBuilds(): GeneratedFile[] {
  const rows = [...BUILDS_WITH_PTX].map((row) => `{${row.map((text) => JSON.stringify(text)).join(", ")}},`);
  return [cFile("runtime-shim/support/generated/builds.inc", ["The rows of pipeline/builds-with-ptx.ts."], rows)];
}
