import type { Branch, Instruction, Operand } from "../../ptx-frontend/index.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import type { Value } from "../llvm/ir/values.js";
import type { Operation } from "../mir/statements.js";
import { lowerCall, lowerParameterCopy, lowerReturn } from "./abi/calls.js";
import { CUDA_ERROR_INVALID_PC, CUDA_ERROR_LAUNCH_FAILED } from "./abi/environment.js";
import { Edges } from "./edges.js";
import type { FunctionContext } from "./function-context.js";
import { InstructionContext } from "./instruction-context.js";
import { storeCopies } from "./instructions/async-copy.js";
import { settleCarriedTiles } from "./matrix/accumulators.js";
import { readOperand } from "./operands.js";
import { crowdedLoops, Recomputer } from "./recomputed.js";
import { findRule } from "./rule-table.js";

/** Lowers a body into `fn.ir`. `prologue` runs where its first statement would. */
export function lowerBody(fn: FunctionContext, prologue: (fn: FunctionContext) => void): void {
  const { ir } = fn;
  const edges = new Edges(fn);
  const crowded = crowdedLoops(fn);
  const recomputer = crowded.length > 0 ? new Recomputer(fn, crowded, lowerInstruction) : undefined;
  for (const block of fn.mir.blocks) {
    fn.block = block;
    if (block.order === 0) prologue(fn);
    else edges.open(block);
    settleCarriedTiles(fn);
    recomputer?.openBlock();
    const last = block.statements.at(-1);
    fn.index = 0;
    for (const statement of block.statements) {
      recomputer?.emitDue();
      if (statement === last && statement.kind === "branch") edges.close(block);
      fn.at = statement.at;
      if (statement.guard) lowerGuarded(fn, edges, statement, statement.guard);
      else lowerStatement(fn, edges, statement);
      if (statement.kind === "instruction" && fn.mir.storesCopies?.has(statement)) storeCopies(fn);
      fn.index++;
    }
    recomputer?.emitDue();
    if (last?.kind !== "branch") edges.close(block);
    if (block.next) ir.jump(edges.to(block.next), edges.hints);
    else lowerReturn(fn, false);
  }
  edges.finish();
  fn.registers.finish();
}

function lowerGuarded(fn: FunctionContext, edges: Edges, statement: Operation, guard: Operand): void {
  const { ir, block } = fn;
  const condition = readOperand(fn, guard, typeNamed("pred"));
  const target = statement.kind === "branch" && !statement.index ? statement.targets[0] : undefined;
  if (target && block.next) {
    ir.branch(condition, edges.toLabel(target.label), edges.to(block.next), edges.hints);
    return;
  }
  fn.isGuarded = true;
  ir.when(condition, () => lowerStatement(fn, edges, statement));
  fn.isGuarded = false;
}

function lowerStatement(fn: FunctionContext, edges: Edges, statement: Operation): void {
  switch (statement.kind) {
    case "instruction": {
      lowerInstruction(fn, statement);
      return;
    }
    case "branch": {
      lowerBranch(fn, edges, statement);
      return;
    }
    case "call": {
      lowerCall(fn, statement);
      return;
    }
    case "copy": {
      lowerParameterCopy(fn, statement);
      return;
    }
    case "ret":
    case "exit": {
      lowerReturn(fn, statement.kind === "exit");
      return;
    }
    case "trap": {
      fn.environment.fail(fn.ir, CUDA_ERROR_LAUNCH_FAILED);
      return;
    }
  }
}

function lowerInstruction(fn: FunctionContext, instruction: Instruction): void {
  const { form, text } = instruction.mnemonic;
  const { family, rule } = findRule(form) ?? fn.refuse(text);
  fn.ir.endRegionIfLong();
  const context = new InstructionContext(fn, instruction, family);
  const results = rule(context) as Value | Value[] | undefined;
  context.writeResults(Array.isArray(results) ? results : results ? [results] : []);
  const pinned = fn.mir.pins?.get(instruction);
  if (!pinned) return;
  for (const each of pinned) fn.pin(each);
  fn.ir.endRegion();
}

function lowerBranch(fn: FunctionContext, edges: Edges, { targets, index }: Branch): void {
  const { ir } = fn;
  const labels = targets.map(({ label }) => edges.toLabel(label));
  if (!index) {
    ir.jump(labels[0] ?? "", edges.hints);
    return;
  }
  const outOfRange = ir.newLabel();
  ir.switch(readOperand(fn, index, typeNamed("u32")), [...labels.entries()], outOfRange);
  ir.place(outOfRange);
  fn.environment.fail(ir, CUDA_ERROR_INVALID_PC);
}
