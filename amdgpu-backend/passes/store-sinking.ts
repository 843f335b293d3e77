// Lets the conditional loads that fill a shared tile start together, by moving their stores down to the last one. Each
// store waits for its load, and LLVM moves nothing across the branch around the next.
//
//   @p ld.global.b32 a, [g];                    @p ld.global.b32 a, [g];
//   st.shared.b32 [s], a;               ->      @q ld.global.b32 b, [g+128];
//   @q ld.global.b32 b, [g+128];                st.shared.b32 [s], a;
//   st.shared.b32 [s+128], b;                   st.shared.b32 [s+128], b;
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Register } from "../../ptx-frontend/index.js";
import { Block } from "../mir/cfg.js";
import { type MirFunction, withReplacements } from "../mir/function.js";
import { isGlobalLoad, isSharedStore, ordersMemory } from "../mir/hoisting.js";
import { forEachRead, forEachWrite } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { MirStatement, Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const storeSinking: Pass<number> = {
  name: "store-sinking",
  // The data that waits to be stored holds this many registers at most.
  settingFor: ({ hasLargeRegisterFile }) => (hasLargeRegisterFile ? 32 : 16),
  run: (program, _, room) => mapFunctions(program, (fn) => sinkStores(fn, room)),
};

/** Stores that a thread runs either all or none of, with nothing between them that could tell when. */
class Run {
  readonly stores: Instruction[] = [];
  /** How many of them it pays to gather: each of those follows a conditional load. */
  worthwhile = 0;
  private readonly operands = new Set<Register>();
  private hasLoaded = false;
  /** The position of the block at which all paths from the start have met again. */
  private join: number;

  constructor(
    private readonly start: Block,
    private room: number,
  ) {
    this.join = start.position;
  }

  /** False if the block can be reached without passing the start. */
  enter({ predecessors, position }: Block): boolean {
    return predecessors.every((each) => each.position >= this.start.position && each.position < position);
  }

  leave({ successors, position }: Block): boolean {
    this.join = Math.max(this.join, ...successors.map((each) => each.position));
    return successors.length > 0 && successors.every((each) => each.position > position);
  }

  add(store: Instruction, block: Block): boolean {
    this.room -= elementsOf(store.sources[1]).length;
    if (block.position < this.join || this.room < 0) return false;
    this.stores.push(store);
    if (this.hasLoaded) this.worthwhile = this.stores.length;
    this.hasLoaded = false;
    forEachRead(store, (register) => this.operands.add(register));
    return true;
  }

  /** False if the stores cannot move below the statement. */
  pass(statement: Operation, block: Block): boolean {
    if (statement.kind !== "instruction") return statement.kind === "branch";
    const { reads, convergence } = statement.mnemonic.properties;
    const isLoad = isGlobalLoad(statement);
    if (ordersMemory(statement) || convergence !== "none" || (reads === "weakly" && !isLoad)) return false;
    this.hasLoaded ||= isLoad && (statement.guard !== undefined || block.position < this.join);
    let keepsOperands = true;
    forEachWrite(statement, (register) => (keepsOperands &&= !this.operands.has(register)));
    return keepsOperands;
  }
}

function sinkStores(fn: MirFunction, room: number): MirFunction {
  const replacements = new Map<MirStatement, readonly MirStatement[]>();
  for (const { stores, worthwhile } of runsOf(fn, room)) {
    const gathered = stores.slice(0, worthwhile);
    for (const store of gathered) replacements.set(store, store === gathered.at(-1) ? gathered : []);
  }
  return withReplacements(fn, replacements);
}

function runsOf({ nodes }: MirFunction, room: number): Run[] {
  const runs: Run[] = [];
  let run: Run | undefined;
  for (const block of nodes) {
    if (!(block instanceof Block)) continue;
    if (!run?.enter(block)) run = undefined;
    for (const statement of block.statements) {
      if (statement.kind !== "instruction" || !isSharedStore(statement)) {
        if (!run?.pass(statement, block)) run = undefined;
      } else if (!run?.add(statement, block)) {
        runs.push((run = new Run(block, room)));
        run.add(statement, block);
      }
    }
    if (!run?.leave(block)) run = undefined;
  }
  return runs;
}
