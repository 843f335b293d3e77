// Where the CPU time of the precompiler's processes went, as llvm-clock.ts notes it from inside them.
import { chmodSync, readFileSync } from "node:fs";
import { scratchFile } from "../scripts/scratch.js";
import { shellLine } from "../support/platform.js";

export interface ClockReading {
  /** Of Node. */
  readonly starts: number;
  /** CPU seconds. */
  readonly inLlvm: number;
  readonly inMainProcess: number;
}

export class Clock {
  private readonly file = scratchFile("");
  /** Variables for the precompiler, or for a program that starts it. */
  readonly env: NodeJS.ProcessEnv;

  constructor() {
    const NODE_OPTIONS = `--import=${new URL("llvm-clock.js", import.meta.url).href}`;
    // The shim keeps a program's NODE_OPTIONS from the compiler.
    const ZLUDA_NODE = scratchFile(
      `#!/bin/sh\nexec ${shellLine(["env", `NODE_OPTIONS=${NODE_OPTIONS}`, process.execPath])} "$@"\n`,
    );
    chmodSync(ZLUDA_NODE, 0o755);
    this.env = { LLVM_CLOCK: this.file, NODE_OPTIONS, ZLUDA_NODE };
  }

  read(): ClockReading {
    const lines = [...readFileSync(this.file, "utf8").matchAll(/^(\d+) (\w+) (.+)$/gm)];
    const latest = (what: string): number[] => [
      ...new Map(lines.filter((line) => line[2] === what).map(([, pid, , seconds]) => [pid, Number(seconds)])).values(),
    ];
    const total = (what: string): number => latest(what).reduce((sum, seconds) => sum + seconds, 0);
    return { starts: latest("start").length, inLlvm: total("llvm"), inMainProcess: total("main") };
  }
}
