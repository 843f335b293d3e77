// Runs an outside set of recorded cases: a folder whose check.py writes the kernels with --dump, and otherwise runs them
// through whichever libcuda.so.1 it finds. Each .jsonl.gz there is a set of cases. As a command:
// node scripts/run.js scripts/conformance.ts FOLDER [TARGET...] [--only REGEX] [--seed N]...
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { type Command, PACKAGE, ROOT, succeeds } from "./setup/commands.js";
import { conclude, type Counts, sum } from "./test-runner.js";

/** `seeds` are those of the simulator's order of waves; an empty one means none. */
export function runConformance(folder: string, targets: readonly string[], { only = "", seeds = [""] } = {}): Counts {
  const sets = readdirSync(folder).filter((name) => name.endsWith(".jsonl.gz"));
  const checkOf = (set: string): Command => [
    "python3",
    "-B",
    join(folder, "check.py"),
    join(folder, set),
    "--only",
    only,
  ];
  return sum(sets.map((set) => runSet(checkOf(set), targets, seeds)));
}

function runSet(check: Command, targets: readonly string[], seeds: readonly string[]): Counts {
  const { bin } = PACKAGE;
  const scratch = mkdtempSync(join(tmpdir(), "zluda-conformance-"));
  const env = { ...process.env, ZLUDA_STORE: join(scratch, ".zluda"), ZLUDA_JIT: "0" };
  const runOn = (target: string, seed: string): Counts => {
    const { stdout } = spawnSync(join(ROOT, bin.zluda), ["--simulate", target, "--", ...check], {
      cwd: ROOT,
      env: { ...env, ZLUDA_SIMULATE_SEED: seed },
      stdio: ["ignore", "pipe", 2],
      encoding: "utf8",
    });
    console.log(stdout.trimEnd().replace(/^/gm, `${target}${seed && `, seed ${seed}`}  `));
    const [, passed = 0, failed = 1] = /^(\d+) passed, (\d+) failed$/m.exec(stdout) ?? [];
    return { passed: Number(passed), failed: Number(failed) };
  };
  try {
    if (!succeeds([...check, "--dump", scratch])) return { failed: 1 };
    // A kernel that fails here fails its case below.
    succeeds([process.execPath, bin.zluda_precompile, scratch, "--target", targets.join()]);
    return sum(targets.flatMap((target) => seeds.map((seed) => runOn(target, seed))));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const options = { only: { type: "string" }, seed: { type: "string", multiple: true } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [folder = ".", ...targets] = positionals;
  conclude(
    runConformance(resolve(folder), targets.length > 0 ? targets : ["gfx1100"], {
      only: values.only,
      seeds: values.seed,
    }),
  );
}
