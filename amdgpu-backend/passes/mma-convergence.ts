// Finds the products that both warps of a wave always reach together. MFMA writes to all 64 lanes, so any other
// product must first test that they are all active. If there is no other, and every wave is known to have two warps, the
// kernel can use the large shapes, in which all lanes work for each warp in turn.
//
//   mma {d}, {a}, {b}, {c};  !whole-wave
//   @odd_warp bra DONE;
//   mma {d}, {a}, {b}, {d};
import type { Instruction } from "../../ptx-frontend/index.js";
import type { CallGraph } from "../analysis/call-graph.js";
import { branchesOf, ControlDependence } from "../analysis/control-dependence.js";
import { maxThreads } from "../analysis/launch-bounds.js";
import { fitsTiles, loadsFactor } from "../analysis/matrix-products.js";
import { Ssa } from "../analysis/ssa.js";
import { Uniformity } from "../analysis/uniformity.js";
import { loopsAround } from "../mir/loops.js";
import { annotate, type MirFunction } from "../mir/function.js";
import type { MirStatement } from "../mir/statements.js";
import { WARP_SIZE } from "../targets.js";
import type { Pass } from "./pass.js";

export const mmaConvergence: Pass<boolean> = {
  name: "mma-convergence",
  settingFor: ({ matrixUnit }) => matrixUnit === "mfma",
  run(program, graph, hasMfma) {
    if (!hasMfma || ![...graph.mnemonics].some((mnemonic) => fitsTiles(mnemonic, "mfma"))) return program;
    // A callee is left alone, since one warp may call it without the other.
    const isRequired = graph.kernel.directives.has("reqntid");
    // A kernel is all but always launched with the most threads that it declares, and a large one with pairs of warps.
    const isBounded = graph.kernel.directives.has("maxntid") || program.assumedThreads !== undefined;
    const isKnown = isRequired || (program.mayAssume && isBounded);
    const hasFullWaves = isKnown && maxThreads(graph.kernel) % (2 * WARP_SIZE) === 0 && !program.hasHalfWaves;
    const kernel = markWholeWaves(program.kernel, graph, hasFullWaves);
    const aligned = program.aligned && markWholeWaves(program.aligned, graph, hasFullWaves);
    const assumesFullWaves = !isRequired && [kernel, aligned].some((fn) => fn?.hasWideTiles);
    return { ...program, kernel, aligned, assumesFullWaves };
  },
};

const isProduct = ({ mnemonic }: Instruction): boolean => fitsTiles(mnemonic, "mfma");

function isOfTiles(statement: MirStatement): statement is Instruction {
  return statement.kind === "instruction" && (isProduct(statement) || loadsFactor(statement.mnemonic));
}

function markWholeWaves(fn: MirFunction, graph: CallGraph, hasFullWaves: boolean): MirFunction {
  // A warp that has left without a branch shows in no control dependence, yet it may have an epilogue to run.
  const mayLeave = (each: MirStatement): boolean =>
    (each.kind === "ret" || each.kind === "exit") && each.guard !== undefined;
  const calleeMayExit = [...graph.bodies.keys()].some((each) => each !== graph.kernel && graph.mayExit(each));
  if (calleeMayExit || fn.statements.some(mayLeave)) return fn;

  const control = new ControlDependence(fn.nodes);
  const threads = { scope: "block", rows: "any", shape: undefined } as const;
  const uniformity = new Uniformity({ ssa: new Ssa(fn), control }, threads, () => false);
  const wholeWave = new Set<Instruction>();
  let hasWideTiles = hasFullWaves;
  for (const block of fn.blocks) {
    const instructions = block.statements.filter(isOfTiles);
    if (instructions.length === 0) continue;
    const isWhole =
      loopsAround(block).every(({ isReducible }) => isReducible) &&
      !branchesOf(control.controllingRuns([block])).some((branch) => uniformity.diverges(branch));
    for (const instruction of instructions) {
      if (!isWhole || instruction.guard) hasWideTiles = false;
      else if (isProduct(instruction)) wholeWave.add(instruction);
    }
  }
  return annotate(fn, { wholeWave, hasWideTiles: hasWideTiles && wholeWave.size > 0 });
}
