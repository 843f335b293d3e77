import type { CallGraph } from "../analysis/call-graph.js";
import type { MirProgram } from "../mir/program.js";
import type { Target } from "../targets.js";

export type Setting = string | number | boolean | undefined;

/** One step of `compile-kernel.ts`. It leaves its input as it is, since several targets may share that. */
export interface Pass<Own extends Setting = undefined> {
  /** As `--dump-after` takes it. */
  readonly name: string;
  /** All that it needs to know of the target. Targets that agree on it share one run. */
  settingFor?(target: Target): Own;
  /** The call graph is that of the PTX as it was written. */
  run(program: MirProgram, graph: CallGraph, setting: Own): MirProgram;
}
