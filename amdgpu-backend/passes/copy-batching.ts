// Lets a run of `cp.async` issue all its loads before any of its stores, so that it waits for memory once. LLVM would
// wait for each, since it cannot tell that the stores leave the sources alone.
//
//   cp.async.cg.shared.global [s], [g], 16;  !stores-later
//   cp.async.cg.shared.global [s+16], [g+16], 16;
import type { Instruction } from "../../ptx-frontend/index.js";
import asyncCopy from "../../ptx-frontend/instructions/async-copy.js";
import type { Block } from "../mir/cfg.js";
import { annotate, type MirFunction } from "../mir/function.js";
import { ordersMemory } from "../mir/hoisting.js";
import { mapFunctions } from "../mir/program.js";
import type { Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

const COPY_FORMS = new Set(asyncCopy.copy);

/** Each holds up to four registers for its data, and one for its address. */
const LONGEST_RUN = 20;

export const copyBatching: Pass = {
  name: "copy-batching",
  run: (program, { mnemonics }) =>
    [...mnemonics].some(({ form }) => COPY_FORMS.has(form)) ? mapFunctions(program, batch) : program,
};

function batch(fn: MirFunction): MirFunction {
  const storesLater = new Set<Instruction>();
  let run: Instruction[] = [];
  fn.blocks.forEach((block, order) => {
    if (!leadsOnlyTo(fn.blocks[order - 1], block)) run = [];
    for (const statement of block.statements) {
      if (statement.kind === "instruction" && !statement.guard && COPY_FORMS.has(statement.mnemonic.form)) {
        const previous = run.at(-1);
        if (previous) storesLater.add(previous);
        if (run.push(statement) === LONGEST_RUN) run = [];
      } else if (!leavesMemoryAlone(statement)) run = [];
    }
  });
  return annotate(fn, { storesLater });
}

/** As the body of an `if` does. Control may also reach the next block by other paths, which skip the copies so far. */
function leadsOnlyTo(block: Block | undefined, next: Block): boolean {
  return block?.successors.length === 1 && block.successors[0] === next && block.loop === next.loop;
}

function leavesMemoryAlone(statement: Operation): boolean {
  if (statement.kind !== "instruction") return statement.kind === "branch";
  const { text, properties } = statement.mnemonic;
  return text === "cp.async.commit_group" || (!ordersMemory(statement) && properties.reads !== "weakly");
}
