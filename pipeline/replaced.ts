// NVIDIA's copies, inside an application, of the libraries that the shim replaces.
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { NEWEST_FORMAT } from "../store/records.js";
import { systemPath } from "../support/file-names.js";
import { LIBRARIES, type Library } from "./libraries.js";

/** Every build of our libraries is small and holds this text, and NVIDIA's do not. */
const SIGNATURE = "zluda_rocm_library";
/** The same for the shim and NVIDIA's driver. */
const SHIM_SIGNATURE = "ZLUDA_STORE";
const MOST_BYTES = 16 << 20;

/**
 * Our library that replaces this file, judged by its name on Linux or Windows, such as `libcublas.so.12.9.1`. A part of
 * cuDNN, such as `libcudnn_ops.so.9`, counts as cuDNN, which alone loads it.
 */
export function replacementFor(path: string): Library | undefined {
  const name = basename(path)
    .toLowerCase()
    .replace(/^((?:lib)?cudnn)_\w+?(?=\.so|64_)/, "$1");
  const stem = name.replace(/(\.so\.\d+)(\.\d+)+$/, "$1");
  return LIBRARIES.find(({ linux, windows }) => stem === linux.toLowerCase() || stem === windows.toLowerCase());
}

export const isOurLibrary = (path: string): boolean => isSigned(path, SIGNATURE);

/** Whether it is a copy of the shim, as `--copy-shim` leaves with an application. */
export const isOurShim = (path: string): boolean => isDriver(basename(path)) && isSigned(path, SHIM_SIGNATURE);

export const isDriver = (name: string): boolean => /^(libcuda\.so|nvcuda\.dll)/i.test(name);

/** Whether a copy of the shim would refuse some of what we store. One that names no format reads only the first. */
export function isOutdatedShim(path: string): boolean {
  const [, newest = 1] = /store formats 1 to (\d+)/.exec(readFileSync(systemPath(path), "latin1")) ?? [];
  return Number(newest) < NEWEST_FORMAT;
}

function isSigned(path: string, signature: string): boolean {
  try {
    return statSync(systemPath(path)).size < MOST_BYTES && readFileSync(systemPath(path)).includes(signature);
  } catch {
    // Whoever goes on to read or write the file says what is wrong with it.
    return false;
  }
}
