// The corpus's llama.cpp with what it needs to run, and the seeded model in its formats.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { scratchFile, scratchTree } from "../../scripts/scratch.js";
import { type Command, downloadOnce } from "../../scripts/setup/commands.js";
import { corpusPackage, downloadFromConda } from "../packages.js";
import { LAUNCHER } from "../programs.js";
import { seededModel } from "./model.js";

/** It also asks for NVIDIA's cuBLAS, which ours replaces. */
export const DEPENDENCIES = [
  ...["cuda-cudart=12.9.79", "cuda-cudart_linux-64=12.9.79"],
  ...["libgcc=15.2.0", "libgomp=15.2.0", "libstdcxx=15.2.0", "openssl=3.6.0"],
];

export class Installation {
  /** The one that holds the kernels. */
  readonly library: string;
  readonly prefix: string;
  private readonly models = scratchTree();

  constructor(
    directory: string,
    readonly target: string,
  ) {
    const download = (prefix: string): void =>
      downloadFromConda(prefix, corpusPackage("llama.cpp").spec, ...DEPENDENCIES);
    this.prefix = downloadOnce(join(directory, "llama.cpp-runnable"), download);
    this.library = join(this.prefix, "lib/libggml-cuda.so");
  }

  program(name: string): string {
    return join(this.prefix, "bin", name);
  }

  /** Runs through the launcher, since even the programs that use no GPU link the driver. */
  command(program: string, launcherOptions: readonly string[] = []): Command {
    return [LAUNCHER, "--simulate", this.target, ...launcherOptions, "--", this.program(program)];
  }

  /** `weights` is a format by llama-quantize's name for it. */
  model(weights: string, feedForward?: number): string {
    const path = join(this.models, `${weights}-${feedForward ?? "usual"}.gguf`);
    const [command = "", ...args] = this.command("llama-quantize");
    if (!existsSync(path))
      execFileSync(command, [...args, scratchFile(seededModel(feedForward)), path, weights], { stdio: "pipe" });
    return path;
  }
}
