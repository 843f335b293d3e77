// `cuda_check --self-test` starts this: `main.js ZLUDA FOLDER ONLY`. FOLDER holds the cases and the probes.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { release, tmpdir, type } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { precompile, ToolchainError, UsageError } from "../cli/index.js";
import { packageVersion } from "../store/compiler-version.js";
import { type Case, readCases } from "./cases.js";
import type { Device } from "./driver.js";
import { type Launcher, runLaunched } from "./launched.js";
import { differingLines, type Probe, readProbes } from "./probes.js";
import { Report } from "./report.js";

const WORKER = [process.execPath, fileURLToPath(new URL("worker.js", import.meta.url))];
const [zluda = "", folder = "", only = ""] = process.argv.slice(2);

async function findDevice(launcher: Launcher, report: Report): Promise<Device | undefined> {
  let device: Device | undefined;
  const failure = await runLaunched(launcher, WORKER, (line) => (device = JSON.parse(line) as Device));
  if (failure.length > 0) report.add("starting the driver", failure);
  return device;
}

function describe(device: Device, report: Report): void {
  const isSimulated = Boolean(process.env.ZLUDA_SIMULATE);
  report.say(`GPU: ${device.name}, ${device.target}${isSimulated ? ", in the simulator" : ""}`);
  report.say(`HIP: ${device.hipRelease}`);
}

/** A kernel that fails here shows as a difference when it is run. */
async function compile(cases: Case[], probes: Probe[], target: string, scratch: string): Promise<void> {
  for (const [index, { ptx }] of cases.entries()) writeFileSync(join(scratch, `${index}.ptx`), ptx);
  const files = new Set(probes.map(({ ptxFile }) => ptxFile));
  await precompile([scratch, ...files], { targets: [target], out: join(scratch, ".zluda") });
}

/** When a worker fails, that counts against the case that it had reached, and the next worker goes on after it. */
async function runCases(cases: Case[], launcher: Launcher, report: Report): Promise<void> {
  let done = 0;
  const add = (differences: string[]): void => report.add(cases[done++]?.name ?? "ending the process", differences);
  while (done < cases.length) {
    const failure = await runLaunched(launcher, [...WORKER, folder, only, String(done)], (line) => {
      // The device's line, and whatever HIP prints, are not arrays.
      if (/^\[(\]|")/.test(line)) add(JSON.parse(line) as string[]);
    });
    if (failure.length > 0) add(failure);
  }
}

async function runProbe({ name, command, recorded }: Probe, launcher: Launcher, report: Report): Promise<void> {
  const printed: string[] = [];
  const failure = await runLaunched(launcher, command, (line) => printed.push(line));
  report.add(name, [...differingLines(printed, recorded), ...failure]);
}

async function runAll(scratch: string): Promise<Report> {
  const [cases, probes] = [readCases(folder, only), readProbes(folder, only)];
  if (cases.length + probes.length === 0) throw new UsageError(`no check has "${only}" in its name`);
  const report = new Report();
  report.say(`Self-test of zluda_precompile ${packageVersion()}, on ${type()} ${release()}`);
  const launcher = { zluda, env: { ...process.env, ZLUDA_STORE: join(scratch, ".zluda"), ZLUDA_JIT: "0" } };
  const device = await findDevice(launcher, report);
  if (!device) return report;
  describe(device, report);
  report.say("Compiling the kernels.");
  await compile(cases, probes, device.target, scratch);
  report.say(`Recorded cases to run: ${cases.length}`);
  await runCases(cases, launcher, report);
  report.say(`Probes to run: ${probes.length}`);
  for (const probe of probes) await runProbe(probe, launcher, report);
  return report;
}

const scratch = mkdtempSync(join(tmpdir(), "zluda-self-test-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));
try {
  const report = await runAll(scratch);
  report.say(`${report.passed} passed, ${report.failed} failed`);
  console.log(`Please attach this report to an issue, whatever it says: ${report.path}`);
  process.exitCode = report.failed > 0 ? 1 : 0;
} catch (error) {
  if (!(error instanceof UsageError || error instanceof ToolchainError)) throw error;
  console.error(`cuda_check: ${error.message}`);
  process.exitCode = 2;
}
