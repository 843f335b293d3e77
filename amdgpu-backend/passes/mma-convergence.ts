// Finds the products that both warps of a wave always reach together. MFMA writes to all 64 lanes, so any other
// product must first test that they are all active.
//
//   mma {d}, {a}, {b}, {c};  !whole-wave
//   @odd_warp bra DONE;
//   mma {d}, {a}, {b}, {d};
import type { Instruction } from "../../ptx-frontend/index.js";
import type { CallGraph } from "../analysis/call-graph.js";
import { branchesOf, ControlDependence } from "../analysis/control-dependence.js";
import { fitsTiles } from "../analysis/matrix-products.js";
import { Ssa } from "../analysis/ssa.js";
import { Uniformity } from "../analysis/uniformity.js";
import { loopsAround } from "../mir/loops.js";
import { annotate, type MirFunction } from "../mir/function.js";
import type { MirStatement } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const mmaConvergence: Pass<boolean> = {
  name: "mma-convergence",
  settingFor: ({ matrixUnit }) => matrixUnit === "mfma",
  run(program, graph, hasMfma) {
    if (!hasMfma || ![...graph.mnemonics].some((mnemonic) => fitsTiles(mnemonic, "mfma"))) return program;
    // A callee is left alone, since one warp may call it without the other.
    const { kernel, aligned } = program;
    return { ...program, kernel: markWholeWaves(kernel, graph), aligned: aligned && markWholeWaves(aligned, graph) };
  },
};

function markWholeWaves(fn: MirFunction, graph: CallGraph): MirFunction {
  // A warp that has left without a branch shows in no control dependence, yet it may have an epilogue to run.
  const mayLeave = (each: MirStatement): boolean =>
    (each.kind === "ret" || each.kind === "exit") && each.guard !== undefined;
  const calleeMayExit = [...graph.bodies.keys()].some((each) => each !== graph.kernel && graph.mayExit(each));
  if (calleeMayExit || fn.statements.some(mayLeave)) return fn;

  const control = new ControlDependence(fn.nodes);
  const threads = { scope: "block", rows: "any", shape: undefined } as const;
  const uniformity = new Uniformity({ ssa: new Ssa(fn), control }, threads, () => false);
  const wholeWave = new Set<Instruction>();
  for (const block of fn.blocks) {
    const products = block.statements.filter(
      (each): each is Instruction => each.kind === "instruction" && !each.guard && fitsTiles(each.mnemonic, "mfma"),
    );
    if (products.length === 0 || loopsAround(block).some(({ isReducible }) => !isReducible)) continue;
    if (branchesOf(control.controllingRuns([block])).some((branch) => uniformity.diverges(branch))) continue;
    for (const product of products) wholeWave.add(product);
  }
  return annotate(fn, { wholeWave });
}
