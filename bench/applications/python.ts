// Jobs that are Python scripts of this folder. Each takes the device, and prints its results as JSON.
import { join } from "node:path";
import { ROOT } from "../../scripts/setup/commands.js";
import type { Application, Results } from "./application.js";

export const PYTHON = ["python=3.13.16", "numpy=2.5.4"];

/** `library` is relative to the prefix, and is the script's second argument. */
export function pythonJob(script: string, library = ""): Application["job"] {
  return ({ prefix, device, launch }) => {
    const python = [join(prefix, "bin/python"), "-B", join(ROOT, "bench/applications", script)];
    return JSON.parse(launch([...python, device, join(prefix, library)]).toString()) as Results;
  };
}
