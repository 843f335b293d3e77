// NVIDIA's copies, inside an application, of the libraries that the shim replaces.
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { LIBRARIES, type Library } from "./libraries.js";

/** Every build of our libraries is small and holds this text, and NVIDIA's do not. */
const SIGNATURE = "zluda_rocm_library";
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

export function isOurLibrary(path: string): boolean {
  try {
    return statSync(path).size < MOST_BYTES && readFileSync(path).includes(SIGNATURE);
  } catch {
    // Whoever goes on to read or write the file says what is wrong with it.
    return false;
  }
}
