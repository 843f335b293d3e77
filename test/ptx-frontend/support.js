import { parseBody, parseInitializer, parseModule, PtxError } from "../../dist/ptx-frontend/index.js";

export const HEADER = ".version 8.7\n.target sm_86\n.address_size 64\n";

/** A module whose kernel `k` has `body`, starting on line 6 if there are no `declarations`. */
export function moduleWith(body, declarations = "") {
  const registers = ".reg .pred p; .reg .b16 h; .reg .b32 r; .reg .u32 u; .reg .b64 d; .reg .f32 f;";
  return `${HEADER}${declarations}.visible .entry k(.param .u64 out) {\n${registers}\n${body}\n}\n`;
}

export const outline = (text) => parseModule(Buffer.from(text, "latin1"));

/** Reads everything, the parts that the outline leaves included. */
export function parseWhole(text) {
  const module = outline(text);
  module.variables.forEach(parseInitializer);
  return module.functions.map(parseBody);
}

/** The diagnostic that `action` ends with, if any. Any other exception is a fault of ours, and is thrown on. */
export function diagnosticOf(action) {
  try {
    action();
    return undefined;
  } catch (error) {
    if (error instanceof PtxError) return error.diagnostic;
    throw error;
  }
}
