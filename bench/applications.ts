// Installs real applications, runs a job of each in the simulator and on the CPU, and writes docs/applications.md.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { buildNative } from "../scripts/native/linux.js";
import { ROOT, setUp } from "../scripts/setup/commands.js";
import { installTools, TO_FETCH_CONDA_PACKAGES, TO_RUN } from "../scripts/setup/tools.js";
import { conclude } from "../scripts/test-runner.js";
import type { Application } from "./applications/application.js";
import { faultsOf, faultsWithoutPtx } from "./applications/findings.js";
import { install } from "./applications/install.js";
import { LISTED, WITHOUT_PTX } from "./applications/listed.js";
import { makePage, PAGE, readRows, type Row, rowOf } from "./applications/page.js";
import { tryApplication } from "./applications/trial.js";
import { tableRow } from "./markdown.js";
import { fromUser } from "./packages.js";

function writeRow(title: string, row: Row): void {
  const path = join(ROOT, PAGE);
  const rows = readRows(existsSync(path) ? readFileSync(path, "utf8") : "");
  writeFileSync(path, makePage(LISTED, rows.set(title, row)));
}

/** Whether it passed. */
function check(application: Application, directory: string): boolean {
  const { title, tolerance } = application;
  console.log(`\n== ${title}`);
  const findings = tryApplication(application, install(application, directory));
  const row = rowOf(findings, tolerance);
  const faults = WITHOUT_PTX.includes(application) ? faultsWithoutPtx(findings) : faultsOf(findings, tolerance);
  writeRow(title, row);
  console.log(tableRow(title, ...row));
  for (const fault of faults) console.log(`FAIL ${title}: ${fault}`);
  return faults.length === 0;
}

function run(directory: string, names: readonly string[]): void {
  installTools([...TO_RUN, ...TO_FETCH_CONDA_PACKAGES]);
  buildNative();
  const chosen = LISTED.filter(({ name }) => names.length === 0 || names.includes(name));
  const passed = chosen.filter((application) => check(application, fromUser(directory))).length;
  console.log();
  conclude({ passed, failed: chosen.length - passed });
}

await new Command("npm run applications --")
  .argument("<directory>", "where the applications are installed, in about 7 GB")
  .addArgument(new Argument("[name...]", "those to run; all by default").choices(LISTED.map(({ name }) => name)))
  .action((directory: string, names: string[]) => setUp(() => run(directory, names)))
  .parseAsync();
