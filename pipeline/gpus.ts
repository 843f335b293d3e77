// Chooses the targets: those that the user named, or else those of the installed GPUs. On Linux the kernel driver lists
// the GPUs. On Windows, and in WSL 2, only HIP can.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findTarget, type Target, TARGETS } from "../amdgpu-backend/targets.js";
import { UsageError } from "../support/errors.js";
import { IS_WINDOWS } from "../support/platform.js";
import type { CheckOptions } from "./options.js";

const DEFAULT_TARGET = "gfx1100";
const HIP_TIMEOUT_MS = 60_000;
const SUPPORTED = `The targets are ${TARGETS.map(({ name }) => name).join(", ")}.`;

/** The target of each AMD GPU, in the driver's order and as HIP will see it. */
export function installedGpus(): string[] {
  // WSL 2 reaches Windows's GPUs through the device dxg, and has no amdkfd.
  return IS_WINDOWS || existsSync(inSysfs("class/misc/dxg")) ? gpusOfHip() : gpusOfKernelDriver();
}

function inSysfs(path: string): string {
  return join(process.env.ZLUDA_SYSFS || "/sys", path);
}

/** Asks in a process of its own, because a broken HIP may crash or hang. */
function gpusOfHip(): string[] {
  const script = fileURLToPath(new URL("list-gpus.js", import.meta.url));
  const run = spawnSync(process.execPath, [script], { encoding: "utf8", timeout: HIP_TIMEOUT_MS, windowsHide: true });
  return run.error ? [] : (run.stdout.match(/^gfx\w+/gm) ?? []);
}

function gpusOfKernelDriver(): string[] {
  const nodes = inSysfs("class/kfd/kfd/topology/nodes");
  const numbers = orEmpty(() => readdirSync(nodes)).sort((a, b) => Number(a) - Number(b));
  return numbers.flatMap((node) => {
    // A container can see the node of a GPU that it may not use, but cannot read it.
    const [properties = ""] = orEmpty(() => [readFileSync(join(nodes, node, "properties"), "utf8")]);
    const version = Number(/^gfx_target_version (\d+)$/m.exec(properties)?.[1] ?? 0);
    if (version === 0) return [];
    const own = targetName(Math.floor(version / 10000), Math.floor(version / 100) % 100, version % 100);
    return override(`HSA_OVERRIDE_GFX_VERSION_${node}`) ?? override("HSA_OVERRIDE_GFX_VERSION") ?? own;
  });
}

export function chooseTargets({ targets, device, onProgress }: CheckOptions): Target[] {
  const note = (message: string): void => onProgress?.({ type: "note", message });
  if (targets?.length) {
    if (device !== undefined) throw new UsageError("give either targets or a device, not both");
    return [...new Set(targets.map(namedTarget))];
  }
  const gpus = installedGpus();
  if (gpus.length === 0 && device === undefined) {
    const name = override("HSA_OVERRIDE_GFX_VERSION") ?? DEFAULT_TARGET;
    note(`no AMD GPU found, so the target is ${name}; choose others with --target`);
    return [namedTarget(name)];
  }
  const chosen = [...new Set(device === undefined ? gpus : [gpuAt(gpus, device)])];
  const supported = chosen.flatMap((name) => findTarget(name) ?? []);
  if (supported.length === 0)
    throw new UsageError(`the installed ${chosen.join(" and ")} is not supported. ${SUPPORTED}`);
  for (const name of chosen) note(findTarget(name) ? `found a ${name} GPU` : `skipping the unsupported ${name} GPU`);
  return supported;
}

/** HIP adds features to a name, as in `gfx1010:xnack-`. They are dropped, since our objects load with any setting. */
export function namedTarget(name: string): Target {
  const target = findTarget(name.toLowerCase().replace(/(:(xnack|sramecc)[+-])+$/, ""));
  if (!target) throw new UsageError(`unknown target "${name}". ${SUPPORTED}`);
  return target;
}

function gpuAt(gpus: readonly string[], device: number): string {
  const found = gpus.map((name, index) => `${index} (${name})`).join(", ");
  const advice = found ? `The AMD GPUs here are ${found}.` : "No AMD GPU was found: name a target with --target.";
  const gpu = gpus[device];
  if (gpu === undefined) throw new UsageError(`there is no device ${device}. ${advice}`);
  return gpu;
}

/** The target that a variable such as HSA_OVERRIDE_GFX_VERSION makes ROCm use in place of the GPU's own. */
function override(variable: string): string | undefined {
  const value = process.env[variable];
  if (!value) return undefined;
  const parts = /^(\d+)\.(\d+)\.(\d+)$/.exec(value.trim());
  if (!parts) throw new UsageError(`${variable} is "${value}". Give three numbers, as in 10.3.0, or unset it.`);
  return targetName(Number(parts[1]), Number(parts[2]), Number(parts[3]));
}

function targetName(major: number, minor: number, stepping: number): string {
  return `gfx${major}${minor.toString(16)}${stepping.toString(16)}`;
}

function orEmpty(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
