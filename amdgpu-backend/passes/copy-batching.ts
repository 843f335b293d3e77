// Lets a run of `cp.async` issue all its loads before any of its stores, so that it waits for memory once. LLVM would
// wait for each, since it cannot tell that the stores leave the sources alone. Where registers are plentiful, the stores
// also come after the work that follows, up to the program's own wait.
//
//   cp.async.cg.shared.global [s], [g], 16;
//   cp.async.cg.shared.global [s+16], [g+16], 16;  !stores-copies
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

export const copyBatching: Pass<boolean> = {
  name: "copy-batching",
  settingFor: ({ hasLargeRegisterFile = false }) => hasLargeRegisterFile,
  run: (program, { mnemonics }, overlaps) =>
    [...mnemonics].some(({ form }) => COPY_FORMS.has(form))
      ? mapFunctions(program, (fn) => batch(fn, overlaps))
      : program,
};

function batch(fn: MirFunction, overlaps: boolean): MirFunction {
  const storesCopies = new Set<Instruction>();
  let run: { readonly copies: number; readonly last: Instruction } | undefined;
  const extend = (last: Instruction, copies: number): void => {
    if (run) storesCopies.delete(run.last);
    storesCopies.add(last);
    run = { copies, last };
  };
  fn.blocks.forEach((block, order) => {
    if (!leadsOnlyTo(fn.blocks[order - 1], block)) run = undefined;
    for (const statement of block.statements) {
      if (statement.kind === "instruction" && COPY_FORMS.has(statement.mnemonic.form)) {
        if (run?.copies === LONGEST_RUN) run = undefined;
        extend(statement, (run?.copies ?? 0) + 1);
      } else if (endsRun(statement, overlaps)) run = undefined;
      else if (run && overlaps && statement.kind === "instruction") extend(statement, run.copies);
    }
  });
  return annotate(fn, { storesCopies });
}

/** As the body of an `if` does. Control may also reach the next block by other paths, which skip the copies so far. */
function leadsOnlyTo(block: Block | undefined, next: Block): boolean {
  return block?.successors.length === 1 && block.successors[0] === next && block.loop === next.loop;
}

/** A program may not read what it copies before it has waited, so other loads may pass the stores. */
function endsRun(statement: Operation, overlaps: boolean): boolean {
  if (statement.kind !== "instruction") return statement.kind !== "branch";
  const { text, properties } = statement.mnemonic;
  if (text === "cp.async.commit_group") return false;
  return ordersMemory(statement) || (!overlaps && properties.reads === "weakly");
}
