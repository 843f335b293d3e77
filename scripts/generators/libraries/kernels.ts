// The PTX of our cuDNN's own kernels, as a C string. It is committed so that building needs no nvcc.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { scratchFile } from "../../scratch.js";
import { ROOT } from "../../setup/commands.js";
import { nvccOf } from "../../setup/conda-programs.js";
import { cFile, type GeneratedFile } from "../generated-file.js";

const FOLDER = "runtime-shim/libraries/cudnn";

export function cudnnKernels(): GeneratedFile {
  const output = scratchFile("");
  const options = ["-ptx", "-arch=compute_86", "-Iruntime-shim", "-Werror=all-warnings", "-o", output];
  execFileSync(nvccOf(12.9), [...options, `${FOLDER}/kernels/all.cu`], { cwd: ROOT });
  const lines = readFileSync(output, "utf8")
    .split("\n")
    .map((line) =>
      line
        .replace(/\/\/.*/, "")
        .replace(/\s+/g, " ")
        .trim(),
    )
    .filter(Boolean);
  return cFile(
    `${FOLDER}/generated/kernels.c`,
    ["The PTX of kernels/all.cu."],
    ["// clang-format off", "const char kernels_ptx[] =", ...lines.map((line) => JSON.stringify(`${line}\n`)), ";"],
  );
}
