// One application, precompiled on Linux, with a program for each way of reaching the driver. Each has a kernel of its own.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { crossBuild, DRIVER, embedded, precompileOnLinux } from "./programs.js";
import { folder } from "./wine.js";

const original = folder();
const inside = (name) => join(original, name);
crossBuild("programs/imports.c", inside("imports.exe"), embedded(1), DRIVER);
crossBuild("programs/imports.c", inside("delays.exe"), embedded(2), DRIVER, "-Wl,--delayload=nvcuda.dll", "-ldelayimp");
crossBuild("programs/imports.c", inside("plugin.dll"), embedded(3), DRIVER, "-DPLUGIN");
crossBuild("programs/loads.c", inside("loads.exe"), embedded(4));
crossBuild("programs/parent.c", inside("parent.exe"));
await precompileOnLinux(original, ["gfx1030", "gfx1100"]);

export const ANSWERS = { imports: "7\n", delays: "14\n", plugin: "21\n", loads: "28\n" };
export const DECOY = crossBuild("programs/decoy.c", join(folder(), "decoy.dll"));

/** A copy, in a new folder of this name. */
export function application(name) {
  const directory = folder(name);
  cpSync(original, directory, { recursive: true });
  return directory;
}
