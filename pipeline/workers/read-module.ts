// Reads a module's PTX from the files that were scanned, and parses it.
import { describeImage, readPtx } from "../../fatbin/index.js";
import { linkModules, type Module, parseModule, type Program } from "../../ptx-frontend/index.js";
import { InputError } from "../../scanner/problem.js";
import type { ModuleLocator } from "./protocol.js";

/**
 * Each input's text.
 * Its key is checked again, so that a file rebuilt since the scan is not stored under the old key.
 */
export function readTexts({ inputs }: ModuleLocator): Buffer[] {
  return inputs.map(({ key, image }) => {
    const ptx = readPtx(image);
    if (image.bytes || describeImage(image).module?.key === key) return ptx;
    throw new InputError({
      code: "unreadable-file",
      file: image.file,
      message: "the file changed while it was being compiled",
      remedy: "run again once it is complete",
    });
  });
}

export function parseTexts(texts: readonly Buffer[]): Module | Program {
  return texts.length === 1 && texts[0] ? parseModule(texts[0]) : linkModules(texts);
}
