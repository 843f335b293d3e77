// Runs zluda_precompile as a user does, and looks at the stores that it writes without using its code.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import * as assert from "uvu/assert";
import { scratchTree } from "./scratch.js";

export const CLI = fileURLToPath(new URL("../../dist/cli/zluda_precompile.js", import.meta.url));

/** Variables under which a machine has GPUs with these `gfx_target_version` numbers. Node 0 is the processor. */
export function machineWith(...versions) {
  const nodes = [0, ...versions].map((version, node) => [
    `class/kfd/kfd/topology/nodes/${node}/properties`,
    `cpu_cores_count 0\ngfx_target_version ${version}\nvendor_id 4098\n`,
  ]);
  return { ZLUDA_SYSFS: scratchTree(Object.fromEntries(nodes)), HSA_OVERRIDE_GFX_VERSION: "" };
}

const NO_GPU = machineWith();
const QUICK_START = { NODE_EXTRA_CA_CERTS: undefined };
const STALE_COMPILER = "compiler=0.0.1+000000000000";

/** `through` is a command to put in front. The promise has the process as `child`. */
export function run(args, { env = {}, through = [], ...options } = {}) {
  const [command, ...rest] = [...through, process.execPath, CLI, ...args];
  const child = spawn(command, rest, { env: { ...process.env, ...QUICK_START, ...NO_GPU, ...env }, ...options });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const result = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status, signal) => resolve({ status, signal, ...output }));
  });
  return Object.assign(result, { child });
}

export async function runJson(args, options) {
  const result = await run([...args, "--json"], options);
  if (!result.stdout) throw new Error(`no report: ${result.stderr}`);
  return { ...result, report: JSON.parse(result.stdout) };
}

/** A module with one variable, whose kernels each add it `length` times to their argument's target. */
export function ptxModule(kernels, { length = 1, bad = [] } = {}) {
  const kernel = (name) => `
.visible .entry ${name}(.param .u64 out)
{
  .reg .u32 %r<2>;
  .reg .u64 %address;
  ld.param.u64 %address, [out];
  ld.global.u32 %r0, [%address];
  ld.global.u32 %r1, [step];
${"  add.u32 %r0, %r0, %r1;\n".repeat(length)}${bad.includes(name) ? "  frobnicate.u32 %r0;\n" : ""}  st.global.u32 [%address], %r0;
  ret;
}
`;
  return `.version 8.0\n.target sm_86\n.address_size 64\n.global .u32 step = 7;\n${kernels.map(kernel).join("")}`;
}

/** `count` modules of one kernel each, as files for `scratchTree`. */
export function ptxFiles(count, length = (index) => index + 1) {
  const file = (_, index) => [`${index}.ptx`, ptxModule([`kernel${index}`], { length: length(index) })];
  return Object.fromEntries(Array.from({ length: count }, file));
}

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** The path of everything under `directory` whose name ends in `suffix`. */
export function filesIn(directory, suffix = "") {
  const names = readdirSync(directory, { recursive: true }).filter((name) => name.endsWith(suffix));
  return names.sort().map((name) => join(directory, name));
}

/** By relative path, the hash of each file, and what each other entry is. */
export function snapshot(directory) {
  const describe = (path) => {
    const stats = lstatSync(path);
    if (stats.isFile()) return sha256(readFileSync(path));
    return stats.isDirectory() ? "directory" : "other";
  };
  return Object.fromEntries(filesIn(directory).map((path) => [path.slice(directory.length + 1), describe(path)]));
}

/** Changes the text of a manifest or index, and mends its checksum. */
export function editRecords(path, edit) {
  const body = edit(readFileSync(path, "latin1").replace(/checksum .*\n$/, ""));
  writeFileSync(path, `${body}checksum sha256=${sha256(body)}\n`);
}

/** Makes a store look like an earlier compiler's, whose parts have other names. */
export function makeStale(store) {
  for (const path of [...filesIn(store, "manifest"), ...filesIn(store, ".index")]) {
    editRecords(path, (text) => text.replace(/compiler=\S+/, STALE_COMPILER));
  }
  for (const path of [...filesIn(store, ".index"), ...filesIn(store, ".hsaco")]) {
    renameSync(path, join(dirname(path), `old${basename(path)}`));
  }
}

/** Words that make root obey permissions as any user does. */
export const OBEYING_PERMISSIONS =
  process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];

/** Every file with a proper name is the clean store's own, and no record is there before the data that it names. */
export function assertNothingHalfWritten(store, cleanStore) {
  const clean = snapshot(cleanStore);
  for (const path of filesIn(store)) {
    const name = path.slice(store.length + 1);
    if (clean[name] === "directory" || /\/(\.tmp-|old)\w+(\.\w+)?$/.test(name)) continue;
    const bytes = readFileSync(path);
    if (!bytes.includes(STALE_COMPILER)) assert.is(sha256(bytes), clean[name], name);
    if (name.endsWith(".index")) assert.ok(existsSync(path.replace(/index$/, "hsaco")), name);
    if (name.endsWith("manifest")) assert.ok(existsSync(join(dirname(path), "device.data")), name);
  }
}
