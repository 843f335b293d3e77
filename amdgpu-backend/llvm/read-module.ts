import { describeImage, readPtx } from "../../fatbin/index.js";
import { InputError } from "../../scanner/index.js";
import type { ModuleLocator } from "./protocol.js";

/** A module's text. Checking the key again keeps code from being stored under the key of an earlier build. */
export function readModule({ key, image }: ModuleLocator): Buffer {
  const ptx = readPtx(image);
  if (describeImage(image).module?.key === key) return ptx;
  throw new InputError({
    code: "unreadable-file",
    file: image.file,
    message: "the file changed while it was being compiled",
    remedy: "run again once it is complete",
  });
}
