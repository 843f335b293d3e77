// Reads a module's PTX from the files that were scanned, and parses it.
import { readPtx } from "../../fatbin/index.js";
import { linkModules, type Module, parseModule, type Program } from "../../ptx-frontend/index.js";
import type { ModuleLocator } from "./protocol.js";

/**
 * Each input's text.
 * Its key is checked again, so that a file rebuilt since the scan is not stored under the old key.
 */
export function readTexts({ inputs }: ModuleLocator): Buffer[] {
  return inputs.map(({ key, image }) => readPtx(image, image.bytes ? undefined : key));
}

export function parseTexts(texts: readonly Buffer[]): Module | Program {
  return texts.length === 1 && texts[0] ? parseModule(texts[0]) : linkModules(texts);
}
