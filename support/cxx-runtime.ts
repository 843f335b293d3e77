// conda-forge's LLVM needs a newer libstdc++ than RHEL 8 and 9 or Ubuntu 20.04 have, and comes with one. But a process
// holds only one, and Node has loaded the system's before it can ask for LLVM.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

const MAPS = "/proc/self/maps";

/** The variables that start Node with the libstdc++ beside `libLlvm`, if that is newer than the one it would load. */
export function cxxRuntimeFor(libLlvm: string): NodeJS.ProcessEnv {
  const beside = join(dirname(realpathSync(libLlvm)), "libstdc++.so.6");
  if (!existsSync(beside) || !existsSync(MAPS)) return {};
  const isNewer = revisionIn(realpathSync(beside)) > revisionIn(readFileSync(MAPS, "utf8"));
  // The loader splits its list at these, and would look for the pieces in the current directory.
  if (!isNewer || /[\s:]/.test(beside)) return {};
  return { LD_PRELOAD: [process.env.LD_PRELOAD, beside].filter(Boolean).join(":") };
}

/** NaN if the text names no libstdc++. */
function revisionIn(text: string): number {
  return Number(/\/libstdc\+\+\.so\.6\.0\.(\d+)$/m.exec(text)?.[1]);
}
