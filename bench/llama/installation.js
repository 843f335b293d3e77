// The corpus's llama.cpp with what it needs to run, and the seeded model in its formats.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { downloadOnce, readJson, ROOT } from "../../dist/scripts/setup/commands.js";
import { createCondaPrefix } from "../../dist/scripts/setup/tools.js";
import { scratchFile, scratchTree } from "../../test/support/scratch.js";
import { readTable } from "../packages.js";
import { seededModel } from "./model.js";

/** It also asks for NVIDIA's cuBLAS, which ours replaces. */
const DEPENDENCIES = [
  ...["cuda-cudart=12.9.79", "cuda-cudart_linux-64=12.9.79"],
  ...["libgcc=15.2.0", "libgomp=15.2.0", "libstdcxx=15.2.0", "openssl=3.6.0"],
];
const LAUNCHER = [process.execPath, join(ROOT, readJson("package.json").bin.zluda)];

export class Installation {
  #models = scratchTree();

  constructor(directory, target) {
    const { spec } = readTable().find(({ name }) => name === "llama.cpp");
    const download = (prefix) => createCondaPrefix(prefix, [spec, ...DEPENDENCIES], { CONDA_OVERRIDE_CUDA: "13.2" });
    this.prefix = downloadOnce(join(directory, "llama.cpp-runnable"), download);
    this.library = join(this.prefix, "lib/libggml-cuda.so");
    this.target = target;
  }

  /** Even the programs that use no GPU link the driver. */
  command(program, launcherOptions = []) {
    return [...LAUNCHER, "--simulate", this.target, ...launcherOptions, "--", join(this.prefix, "bin", program)];
  }

  /** `weights` is a format by llama-quantize's name for it. */
  model(weights) {
    const path = join(this.#models, `${weights}.gguf`);
    const [command, ...args] = this.command("llama-quantize");
    if (!existsSync(path))
      execFileSync(command, [...args, scratchFile(seededModel()), path, weights], { stdio: "pipe" });
    return path;
  }
}
