// How much longer real applications take from an empty cache than the second time, now and at an earlier release.
import { join } from "node:path";
import { scratchTree } from "../scripts/scratch.js";
import { type Command, ROOT } from "../scripts/setup/commands.js";
import { findLibLlvm, findLlvmProgram } from "../support/toolchain.js";
import { Clock } from "./clock.js";
import { COMMON_CASE } from "./llama/cases.js";
import { Installation } from "./llama/installation.js";
import { machineSeconds, mustRun, type Times } from "./measure.js";
import { pythonWithFrameworks } from "./packages.js";
import { LAUNCHER } from "./programs.js";
import { commandOfRelease, RELEASE } from "./release.js";
import type { Figure, FindPackage } from "./runs.js";

/** The first run less the second. A template kernel may miss again in a later run, so that is the faster of two. */
async function firstRunWait(launcher: Command, application: Command, more: NodeJS.ProcessEnv = {}): Promise<Times> {
  // The release links with lld.
  const tools = { ZLUDA_LLVM: findLibLlvm(), ZLUDA_LLD: findLlvmProgram("ld.lld") };
  const env = { ...process.env, ...tools, XDG_CACHE_HOME: scratchTree(), ZLUDA_JIT: "", ZLUDA_STORE: "" };
  const run = async (own: NodeJS.ProcessEnv = {}): Promise<Times> => {
    const before = machineSeconds();
    const { wall } = await mustRun([...launcher, "--simulate", "gfx1100", "--", ...application], {
      env: { ...env, ...own },
      isQuiet: true,
    });
    return { wall, cpu: machineSeconds() - before };
  };
  const [first, second, third] = [await run(more), await run(), await run()];
  const later = second.wall < third.wall ? second : third;
  return { wall: first.wall - later.wall, cpu: first.cpu - later.cpu };
}

export async function firstRun(_: FindPackage, directory: string): Promise<Figure[]> {
  const llama = new Installation(directory, "gfx1100");
  const python = join(pythonWithFrameworks(directory), "bin/python");
  const promptAndToken = ["--n-prompt", "64", "--n-gen", "1", "--repetitions", "1", "--no-warmup", "--flash-attn", "1"];
  const applications = {
    "llama.cpp": [llama.program("llama-bench"), "--model", llama.model(COMMON_CASE.weights), ...promptAndToken],
    XGBoost: [python, join(ROOT, "bench/first-run/trees.py")],
    PyTorch: [python, join(ROOT, "bench/first-run/network.py")],
  };
  const release = commandOfRelease("zluda", directory);
  const figures: Figure[] = [];
  for (const [name, application] of Object.entries(applications)) {
    const clock = new Clock();
    const [then, now] = [
      await firstRunWait(release, application),
      await firstRunWait([LAUNCHER], application, clock.env),
    ];
    const { inLlvm, starts } = clock.read();
    const cost = `${now.cpu.toFixed(1)} s of CPU, ${inLlvm.toFixed(1)} s in LLVM, ${starts} starts of Node`;
    console.log(`${name.padEnd(10)}waits ${now.wall.toFixed(1)} s (${cost}); ${then.wall.toFixed(1)} s at ${RELEASE}`);
    figures.push({ name: `The wait of ${name}, over that at ${RELEASE}`, value: now.wall / then.wall, atMost: 0.35 });
    if (name !== "llama.cpp") continue;
    figures.push({
      name: "Percent of the CPU time of that wait in LLVM",
      value: (100 * inLlvm) / now.cpu,
      atLeast: 50,
    });
  }
  return figures;
}
