import type { Branch, Instruction, Label, Statement } from "../../ptx-frontend/index.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import { FlowGraph } from "../analysis/flow-graph.js";
import type { Value } from "../llvm/ir/values.js";
import { lowerCall, lowerReturn } from "./calls.js";
import { Edges } from "./edges.js";
import { CUDA_ERROR_INVALID_PC, CUDA_ERROR_LAUNCH_FAILED } from "./environment.js";
import type { Frame } from "./frame.js";
import { findLowering } from "./rule-table.js";
import { Site } from "./site.js";

/** Lowers a body into `frame.ir`. `prologue` runs where its first statement would. */
export function lowerBody(frame: Frame, statements: readonly Statement[], prologue: (frame: Frame) => void): void {
  const { ir } = frame;
  const flow = new FlowGraph(statements);
  const edges = new Edges(frame, flow);
  for (const block of flow.blocks) {
    frame.block = block;
    if (block.order === 0) prologue(frame);
    else edges.open(block);
    for (const emit of block.openings) emit();
    const last = block.statements.at(-1);
    for (const statement of block.statements) {
      if (statement === last && statement.kind === "branch") edges.close(block);
      lowerGuarded(frame, edges, statement);
    }
    if (last?.kind !== "branch") edges.close(block);
    if (block.next) ir.jump(edges.to(block.next));
    else lowerReturn(frame, false);
  }
  edges.finish();
  frame.registers.finish();
}

function lowerGuarded(frame: Frame, edges: Edges, statement: Exclude<Statement, Label>): void {
  frame.at = statement.at;
  if (!statement.guard) {
    lowerStatement(frame, edges, statement);
    return;
  }
  const { ir, block } = frame;
  const condition = frame.value(statement.guard, typeNamed("pred"));
  const target = statement.kind === "branch" && !statement.index ? statement.targets[0] : undefined;
  if (target && block.next) {
    ir.branch(condition, edges.toLabel(target.label), edges.to(block.next));
    return;
  }
  frame.isGuarded = true;
  ir.when(condition, () => lowerStatement(frame, edges, statement));
  frame.isGuarded = false;
}

function lowerStatement(frame: Frame, edges: Edges, statement: Exclude<Statement, Label>): void {
  switch (statement.kind) {
    case "instruction": {
      lowerInstruction(frame, statement);
      return;
    }
    case "branch": {
      lowerBranch(frame, edges, statement);
      return;
    }
    case "call": {
      lowerCall(frame, statement);
      return;
    }
    case "ret":
    case "exit": {
      lowerReturn(frame, statement.kind === "exit");
      return;
    }
    case "trap": {
      frame.environment.fail(frame.ir, CUDA_ERROR_LAUNCH_FAILED);
      return;
    }
  }
}

function lowerInstruction(frame: Frame, instruction: Instruction): void {
  const { form, text } = instruction.mnemonic;
  const family = findLowering(form);
  const rule = family?.rules.get(form);
  if (!family || !rule) return frame.refuse(text);
  frame.ir.endRegionIfLong();
  const site = new Site(frame, instruction, family);
  const results = rule(site) as Value | Value[] | undefined;
  site.writeResults(Array.isArray(results) ? results : results ? [results] : []);
}

function lowerBranch(frame: Frame, edges: Edges, { targets, index }: Branch): void {
  const { ir } = frame;
  const labels = targets.map(({ label }) => edges.toLabel(label));
  if (!index) {
    ir.jump(labels[0] ?? "");
    return;
  }
  const outOfRange = ir.newLabel();
  ir.switch(frame.value(index, typeNamed("u32")), [...labels.entries()], outOfRange);
  ir.place(outOfRange);
  frame.environment.fail(ir, CUDA_ERROR_INVALID_PC);
}
