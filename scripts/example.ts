// What `npm start` does with no PATH: builds examples/primes, precompiles it, and runs it in the simulator.
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Command, PACKAGE, ROOT, succeeds } from "./setup/commands.js";
import { cCompiler } from "./setup/tools.js";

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
  const [program, ptx] = [`${FOLDER}/primes`, `${FOLDER}/primes.ptx`];
  rmSync(join(ROOT, FOLDER), { recursive: true, force: true });
  mkdirSync(join(ROOT, FOLDER), { recursive: true });
  copyFileSync(join(ROOT, "examples/primes/primes.ptx"), join(ROOT, ptx));
  const isRight =
    step("1. Build a CUDA program", [
      ...cCompiler(),
      "examples/primes/primes.c",
      "build/shim/libcuda.so.1",
      "-o",
      program,
    ]) &&
    step("2. Precompile its kernels", ["zluda_precompile", FOLDER, "--target", TARGET]) &&
    step("3. Run it on a simulated AMD GPU", ["zluda", "--simulate", TARGET, "--", program, ptx]);
  if (isRight) console.log("\nFor your own application: npm start -- PATH");
  return isRight;
}
