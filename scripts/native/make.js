// Runs compilers, one for each core, and only for what changed.
import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ROOT } from "../../dist/scripts/setup/commands.js";

export const words = (text) => text.split(/\s+/).filter(Boolean);
const modified = (file) => fs.statSync(path.resolve(ROOT, file), { throwIfNoEntry: false })?.mtimeMs;

let idleCores = os.availableParallelism();
const waiting = [];

export async function run([command, ...args]) {
  if (idleCores-- <= 0) await new Promise((resolve) => waiting.push(resolve));
  const status = await new Promise((resolve) => {
    spawn(command, args, { cwd: ROOT, stdio: ["ignore", 2, 2] })
      .on("error", (error) => resolve(error.message))
      .on("exit", (code, signal) => resolve(code ?? signal));
  });
  idleCores++;
  waiting.shift()?.();
  if (status !== 0) throw new Error(`${command} failed (${status})`);
}

/** Waits for every job, so that a failure leaves no compiler running. */
export async function all(jobs) {
  const failure = (await Promise.allSettled(jobs)).find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
}

/** Runs `command` unless `output` was made by the same command and is newer than its inputs. */
export async function make(output, command, inputs) {
  const stamp = `${output}.command`;
  const recipe = command.join(" ").replaceAll(ROOT, "");
  const made = modified(output);
  const sameCommand = fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === recipe;
  if (made && sameCommand && inputs.every((input) => modified(input) <= made)) return;
  // A running program may have the old file mapped, so replace it instead of writing into it. A DLL records its name.
  const temporary = path.join(`${output}.${process.pid}.tmp`, path.basename(output));
  fs.mkdirSync(path.dirname(temporary), { recursive: true });
  try {
    await run([...command, "-o", temporary]);
    fs.renameSync(temporary, output);
  } finally {
    fs.rmSync(path.dirname(temporary), { recursive: true, force: true });
  }
  fs.writeFileSync(stamp, recipe);
}

function recordedInputs(depfile) {
  if (!fs.existsSync(depfile)) return [depfile];
  const rule = fs.readFileSync(depfile, "utf8").replaceAll("\\\n", " ");
  return words(rule.slice(rule.indexOf(":") + 1));
}

const compiled = {};

/** Products share sources, and two compilers must not write one object, so each is made once. */
export function compile(compiler, source, object) {
  const depfile = `${object}.d`;
  const command = [...compiler, "-MMD", "-MT", "object", "-MF", depfile, "-c", source];
  return (compiled[object] ??= make(object, command, recordedInputs(depfile)));
}
