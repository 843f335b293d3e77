// Installs the pinned Python frameworks, and runs our checks of them in the simulator. docs/python.md has the results.
import { Argument, Command } from "commander";
import { buildNative } from "../scripts/native/linux.js";
import { setUp } from "../scripts/setup/commands.js";
import { installTools, TO_FETCH_CONDA_PACKAGES, TO_RUN } from "../scripts/setup/tools.js";
import { conclude } from "../scripts/test-runner.js";
import { fromUser } from "./packages.js";
import { type Check, CHECKS, runCheck, type Settings } from "./python/checks.js";
import { pythonOf } from "./python/environments.js";

function run(directory: string, chosen: Check | undefined, steps: readonly string[], settings: Settings): void {
  installTools([...TO_RUN, ...TO_FETCH_CONDA_PACKAGES]);
  buildNative();
  const outcomes = (chosen ? [chosen] : (Object.keys(CHECKS) as Check[])).map((check) => {
    console.log(`\n== ${check}`);
    return runCheck(pythonOf(CHECKS[check], fromUser(directory)), check, steps, settings);
  });
  const passed = outcomes.filter(Boolean).length;
  console.log();
  conclude({ passed, failed: outcomes.length - passed });
}

await new Command("npm run python --")
  .argument("<directory>", "where the frameworks are installed, in about 20 GB")
  .addArgument(new Argument("[check]", "the one to run; all by default").choices(Object.keys(CHECKS)))
  .argument("[step...]", "the steps or operators to run; all by default")
  .option("--target <gpu>", "the GPU to simulate", "gfx1100")
  .option("--real-hip", "run on AMD's own HIP, which has none of ROCm's libraries beside it")
  .action((directory: string, check: Check | undefined, steps: string[], settings: Settings) =>
    setUp(() => run(directory, check, steps, settings)),
  )
  .parseAsync();
