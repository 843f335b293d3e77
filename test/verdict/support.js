import { precompile } from "../../dist/cli/index.js";
import { build, run, SIMULATED } from "../shim/support.js";

// The precompiler in this process, and the programs that it starts, share one cache.
Object.assign(process.env, { XDG_CACHE_HOME: SIMULATED.XDG_CACHE_HOME, ZLUDA_LLVM: SIMULATED.ZLUDA_LLVM });

export const OPTIONS = { targets: ["gfx1100"], jobs: 1 };
export const LOADER = build("load.c");

export const compile = (paths, options) => precompile([paths].flat(), { ...OPTIONS, ...options });
export const codesOf = ({ problems }) => problems.map(({ code }) => code);

/** Whether the file's kernel `k` runs with no compiler. */
export const loads = (file, through = []) => /^k: \d+\n$/.test(run([...through, LOADER, "file", file, "k"]).stdout);
