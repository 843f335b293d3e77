// A kernel's way from its checked tree to LLVM IR, through the passes over the mid-level IR.
import type { Module, PtxFunction } from "../ptx-frontend/index.js";
import { CallGraph } from "./analysis/call-graph.js";
import { childKernels } from "./analysis/indirect-calls.js";
import { likelyThreads, maxThreads } from "./analysis/launch-bounds.js";
import { GENERAL_SUFFIX, type KernelModule, type Variant, VARIANTS } from "./interface.js";
import { lowerKernel } from "./lowering/functions.js";
import type { KernelPlan } from "./lowering/kernel-context.js";
import { planKernel } from "./lowering/plan-kernel.js";
import { subnormalsOf } from "./lowering/rule-table.js";
import { buildFunction, type MirFunction } from "./mir/function.js";
import type { MirProgram } from "./mir/program.js";
import { constantSelection } from "./passes/constant-selection.js";
import { contractFma } from "./passes/contract-fma.js";
import { conversionSinking } from "./passes/conversion-sinking.js";
import { copyBatching } from "./passes/copy-batching.js";
import { factorSinking } from "./passes/factor-sinking.js";
import { fillBatching } from "./passes/fill-batching.js";
import { guardedLoads } from "./passes/guarded-loads.js";
import { loadHoisting } from "./passes/load-hoisting.js";
import { loopBatching } from "./passes/loop-batching/index.js";
import { denormalMode } from "./passes/denormal-mode.js";
import { mmaAccumulators } from "./passes/mma-accumulators.js";
import { mmaConvergence } from "./passes/mma-convergence.js";
import { mmaDeepening } from "./passes/mma-deepening.js";
import { mmaElementwise } from "./passes/mma-elementwise/index.js";
import { mmaFactors } from "./passes/mma-factors.js";
import { mmaPairing } from "./passes/mma-pairing.js";
import { moduleState } from "./passes/module-state.js";
import type { Pass, Setting } from "./passes/pass.js";
import { scalarRows } from "./passes/scalar-rows.js";
import { storeSinking } from "./passes/store-sinking.js";
import { sumPinning } from "./passes/sum-pinning.js";
import { sumRegrouping } from "./passes/sum-regrouping.js";
import { threadScheduling } from "./passes/thread-scheduling/index.js";
import type { Target } from "./targets.js";

export const PASSES: readonly Pass<Setting>[] = [
  // Changes nothing, so that the program can be dumped as it was read.
  { name: "parse", run: (program) => program },
  moduleState,
  constantSelection,
  // These follow values through straight-line code, so they come before scheduling cuts it.
  contractFma,
  loadHoisting,
  guardedLoads,
  conversionSinking,
  storeSinking,
  loopBatching,
  fillBatching,
  factorSinking,
  mmaDeepening,
  denormalMode(subnormalsOf),
  threadScheduling,
  // These rely on the final blocks and loops.
  mmaConvergence,
  mmaPairing,
  mmaElementwise,
  mmaAccumulators,
  mmaFactors,
  copyBatching,
  sumRegrouping,
  scalarRows,
  sumPinning,
];

/** A build's name is its kernel's, followed by the suffix of any variant. */
export function buildNamed(module: Module, name: string): [PtxFunction, Variant] {
  const variant = VARIANTS.findLast((suffix) => name.endsWith(suffix)) ?? "";
  const kernel = module.symbols.get(name.slice(0, name.length - variant.length));
  if (kernel?.kind !== "function" || !kernel.isKernel) throw new Error(`the module has no kernel ${name}`);
  return [kernel, variant];
}

/** Compiles one kernel for any number of targets, which share all the work that they can. */
export class KernelCompiler {
  private readonly plan: KernelPlan;
  private readonly parsed: MirProgram;
  /** By a program, what each pass has made of it with each setting. */
  private readonly results = new Map<MirProgram, Map<string, MirProgram>>();

  constructor(kernel: PtxFunction, variant: Variant = "") {
    const graph = new CallGraph(kernel);
    const functions = Array.from(graph.bodies, ([fn, body]) => buildFunction(fn, body.statements));
    // A launch from the device cannot wait for another build to be compiled.
    const mayAssume = !variant.endsWith(GENERAL_SUFFIX) && !childKernels(kernel.module).includes(kernel);
    const assumedThreads = mayAssume ? likelyThreads(kernel, functions) : undefined;
    this.plan = planKernel(graph, variant, assumedThreads ?? maxThreads(kernel));
    const [own, ...callees] = functions as [MirFunction, ...MirFunction[]];
    this.parsed = { kernel: own, callees, flushesSubnormals: false, mayAssume, assumedThreads };
  }

  compile(target: Target): KernelModule {
    return lowerKernel(this.transform(target), this.plan, target);
  }

  /** The program after the pass named `last`, or after them all. */
  transform(target: Target, last?: string): MirProgram {
    let program = this.parsed;
    for (const pass of PASSES) {
      const setting = pass.settingFor?.(target);
      const key = `${pass.name} ${String(setting)}`;
      const known = this.results.get(program) ?? new Map<string, MirProgram>();
      this.results.set(program, known);
      program = known.get(key) ?? pass.run(program, this.plan.graph, setting);
      known.set(key, program);
      if (pass.name === last) break;
    }
    return program;
  }
}
