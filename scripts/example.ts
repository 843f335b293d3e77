// What `npm start` does with no PATH: precompiles the build of examples/primes, and runs it in the simulator.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Command, PACKAGE, ROOT, succeeds } from "./setup/commands.js";

const FOLDER = "build/example";
const TARGET = "gfx1100";

function step(title: string, [name = "", ...args]: Command): boolean {
  console.log(`\n${title}\n$ ${[name, ...args].join(" ")}`);
  const program = new Map(Object.entries(PACKAGE.bin)).get(name) ?? name;
  const command = [...(program.endsWith(".js") ? [process.execPath] : []), program, ...args];
  return succeeds(command, { stdio: "inherit", env: { ...process.env, ZLUDA_JIT: "0" } });
}

/** Returns whether the answer was right. */
export function runExample(): boolean {
  rmSync(join(ROOT, FOLDER, ".zluda"), { recursive: true, force: true });
  const run = ["zluda", "--simulate", TARGET, "--", `${FOLDER}/primes`, `${FOLDER}/primes.ptx`];
  const isRight =
    step("1. Precompile the kernels of a CUDA program", ["zluda_precompile", FOLDER, "--target", TARGET]) &&
    step("2. Run it on a simulated AMD GPU", run);
  if (isRight) console.log("\nFor your own application: npm start -- PATH");
  return isRight;
}
