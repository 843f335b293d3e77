// Puts collectives in the form that the search for hazards expects: none has a guard, each barrier is in a block of its
// own, and a counted barrier is an arrival and then a spin loop.
import { SINK } from "../../../ptx-frontend/ast.js";
import type { Instruction } from "../../../ptx-frontend/index.js";
import { hasCount } from "../../analysis/barriers.js";
import type { MirBuilder } from "../../mir/builder.js";
import { copyOf, newLabel, newRegister, not } from "../../mir/builder.js";

export function addInstruction(code: MirBuilder, instruction: Instruction): void {
  const { isBarrier, convergence } = instruction.mnemonic.properties;
  if (!isBarrier && (!instruction.guard || convergence === "none")) {
    code.keep(instruction);
    return;
  }
  addCollective(code, instruction);
}

function addCollective(code: MirBuilder, instruction: Instruction): void {
  code.when(instruction.guard, () => {
    code.keep(newLabel());
    if (instruction.mnemonic.properties.isBarrier && hasCount(instruction)) addCountedBarrier(code, instruction);
    else code.keep(copyOf(instruction, { guard: undefined }));
    code.keep(newLabel());
  });
}

function addCountedBarrier(code: MirBuilder, barrier: Instruction): void {
  const { sources } = barrier;
  const [count] = sources.slice(1);
  const done = newLabel();
  if (count?.kind === "register" && barrier.mnemonic.modifiers.action !== "arrive") {
    code.when(code.compute("pred", "setp.eq.u32", count, 0), () => {
      code.keep(copyOf(barrier, { guard: undefined, sources: sources.with(1, SINK) }));
      code.jump(done);
    });
  }
  addRound(code, barrier);
  code.keep(done);
}

/** The wait becomes a loop like any other, in which a warp can give way to the other one of its wave. */
function addRound(code: MirBuilder, { mnemonic, sources, destinations: [result] }: Instruction): void {
  const { action, reduction } = mnemonic.modifiers;
  const [id = 0, count = 0, predicate] = sources;
  const vote = predicate && reduction === "and" ? not(predicate) : (predicate ?? code.compute("pred", "mov.pred", 0));
  const join = mnemonic.properties.convergence === "aligned" ? "round.join.aligned" : "round.join";
  const round = code.compute("u32", join, id, count, vote);
  if (action === "arrive") return;
  const [again, isOver, votes] = [newLabel(), newRegister("pred"), newRegister("u32")];
  code.keep(again);
  code.emit("round.test", isOver, votes, id, round);
  code.jump(again, not(isOver));
  if (!result) return;
  if (reduction === "popc") code.emit("mov.u32", result, votes);
  else code.emit(reduction === "and" ? "setp.eq.u32" : "setp.ne.u32", result, votes, 0);
}
