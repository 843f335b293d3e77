// Runs an outside set of recorded cases: a folder whose check.py writes the kernels with --dump, and otherwise runs them
// through whichever libcuda.so.1 it finds. As a command: node scripts/conformance.js FOLDER [TARGET...] [--only REGEX]
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { readJson, ROOT, succeeds } from "./setup/commands.js";
import { conclude, sum } from "./test-runner.js";

export function runConformance(folder, targets, only = "") {
  const { bin } = readJson("package.json");
  const check = ["python3", "-B", join(folder, "check.py"), "--only", only];
  const scratch = mkdtempSync(join(tmpdir(), "zluda-conformance-"));
  const options = { cwd: ROOT, env: { ...process.env, ZLUDA_STORE: join(scratch, ".zluda"), ZLUDA_JIT: "0" } };
  const runOn = (target) => {
    const args = [bin.zluda, "--simulate", target, "--", ...check];
    const { stdout } = spawnSync(process.execPath, args, {
      ...options,
      stdio: ["ignore", "pipe", 2],
      encoding: "utf8",
    });
    console.log(stdout.trimEnd().replace(/^/gm, `${target}  `));
    const [, passed = 0, failed = 1] = /^(\d+) passed, (\d+) failed$/m.exec(stdout) ?? [];
    return { passed: Number(passed), failed: Number(failed) };
  };
  try {
    if (!succeeds([...check, "--dump", scratch])) return { failed: 1 };
    // A kernel that fails here fails its case below.
    succeeds([process.execPath, bin.zluda_precompile, scratch, "--target", targets.join()]);
    return sum(targets.map(runOn));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values, positionals } = parseArgs({ options: { only: { type: "string" } }, allowPositionals: true });
  const [folder = ".", ...targets] = positionals;
  conclude(runConformance(resolve(folder), targets.length > 0 ? targets : ["gfx1100"], values.only));
}
