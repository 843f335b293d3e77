// What a miss costs beside the compiling itself: a further module, look-ups, and a large module or cache.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { NATIVE_DIRECTORY } from "../scripts/native/cmake.js";
import { scratchTree } from "../scripts/scratch.js";
import { ROOT } from "../scripts/setup/commands.js";
import { at, range } from "../support/collections.js";
import { sha256 } from "../support/sha256.js";
import { findLibLlvm } from "../support/toolchain.js";
import { Clock } from "./clock.js";
import { generatedModule } from "./generated.js";
import { median, mustRun } from "./measure.js";
import { buildC, LAUNCHER } from "./programs.js";
import type { Figure } from "./runs.js";

const STEPS = 4;
const REPEATS = 5;
const CACHED_MODULES = 5000;

/** Seconds for a load and a launch. */
type Round = Readonly<Record<"first" | "further" | "one" | "many" | "inFullCache", number>>;
type Load = readonly [file: string, lookUps: number];

export async function misses(): Promise<Figure[]> {
  const source = join(ROOT, "bench/first-run/misses.c");
  const program = buildC("-O2", `-I${join(ROOT, "runtime-shim")}`, source, join(NATIVE_DIRECTORY, "shim/libcuda.so.1"));

  /** The seconds of each load and launch, from an empty cache unless `more` names one. */
  async function time(loads: readonly Load[], more: NodeJS.ProcessEnv = {}): Promise<number[]> {
    const env = { ...process.env, ZLUDA_LLVM: findLibLlvm(), XDG_CACHE_HOME: scratchTree(), ...more };
    const { stdout } = await mustRun([LAUNCHER, "--simulate", "gfx1100", program, ...loads.flat().map(String)], {
      env,
      isQuiet: true,
    });
    return stdout.trim().split("\n").map(Number);
  }

  let seed = 0;
  const small = (): Load => [generatedModule(1, STEPS, ++seed), 1];
  const large = generatedModule(200, STEPS);
  const fullCache = scratchTree();
  await time([small()], { XDG_CACHE_HOME: fullCache });
  const store = join(fullCache, "zluda_precompile/store");
  const original = join(store, at(readdirSync(store), 0));
  for (const copy of range(CACHED_MODULES)) cpSync(original, join(store, sha256(String(copy))), { recursive: true });

  const rounds: Round[] = [];
  for (let round = 0; round < REPEATS; round++) {
    const [first = 0, ...further] = await time(range(8).map(small));
    const [one = 0] = await time([[large, 1]]);
    const [many = 0] = await time([[large, 200]]);
    const [, ...inFullCache] = await time(range(8).map(small), { XDG_CACHE_HOME: fullCache });
    rounds.push({ first, further: median(further), one, many, inFullCache: median(inFullCache) });
  }
  const usual = (name: keyof Round): number => median(rounds.map((round) => round[name]));
  for (const name of Object.keys(at(rounds, 0)) as (keyof Round)[]) {
    console.log(`${name.padEnd(12)}${(1000 * usual(name)).toFixed(1)} ms`);
  }
  const clock = new Clock();
  await time(range(8).map(small), clock.env);
  return [
    {
      name: "A further small module, loaded and launched, over the first",
      value: usual("further") / usual("first"),
      atMost: 0.1,
    },
    { name: "Starts of Node for eight modules", value: clock.read().starts, atMost: 3 },
    { name: "200 look-ups and one launch, over one of each", value: usual("many") / usual("one"), atMost: 1.5 },
    {
      name: `A miss with ${CACHED_MODULES} modules in the cache, over one with none`,
      value: usual("inFullCache") / usual("further"),
      atMost: 2,
    },
  ];
}
