// Checks what lowering relies on, so that a fault shows in the pass that made it. It runs for `--dump-after` and in
// tests.
import { checkedInstruction, plainProblem } from "../../ptx-frontend/check.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import { isTemporary } from "./builder.js";
import type { Point } from "./cfg.js";
import type { MirFunction } from "./function.js";
import { forEachRead } from "./operands.js";
import { functionsOf, type MirProgram } from "./program.js";
import type { Operation } from "./statements.js";

/** What is wrong with it, if anything. */
export function verifyProgram(program: MirProgram): string[] {
  return functionsOf(program).flatMap((fn) =>
    [...labelFaults(fn), ...operandFaults(fn), ...annotationFaults(fn)].map((fault) => `${fn.source.name}: ${fault}`),
  );
}

function* labelFaults({ statements }: MirFunction): Iterable<string> {
  const labels = statements.filter(({ kind }) => kind === "label");
  const placed = new Set(labels);
  if (placed.size < labels.length) yield "a label stands in two places";
  const targets = statements.flatMap((statement) => (statement.kind === "branch" ? statement.targets : []));
  if (targets.some(({ label }) => !placed.has(label))) yield "a branch leads to a label that stands nowhere";
}

function* operandFaults({ blocks, defUse }: MirFunction): Iterable<string> {
  for (const { statements, order } of blocks) {
    for (const statement of statements) {
      const faults = [guardFault(statement), statement.kind === "instruction" ? formFault(statement) : undefined];
      // PTX may read a register that it never sets, but a pass has no reason to.
      forEachRead(statement, (register) => {
        if (isTemporary(register) && defUse.definitionsOf(register).length === 0)
          faults.push(`${register.name} is read and never written`);
      });
      for (const fault of faults) if (fault) yield `bb${order}: ${fault}`;
    }
  }
}

function guardFault({ guard }: Operation): string | undefined {
  const problem = guard && plainProblem(typeNamed("pred"), guard);
  return problem && `a guard ${problem}`;
}

/** Holds the operands to their form again, as the parser did. */
function formFault({ mnemonic, destinations, sources }: Instruction): string | undefined {
  const queues = { destinations: [...destinations], sources: [...sources] };
  const written: Operand[] = [];
  let second: Operand | undefined;
  for (const { isDestination, optional, afterBar } of mnemonic.operands) {
    const operand = queues[isDestination ? "destinations" : "sources"].shift();
    if (!operand || (optional && operand.kind === "sink")) continue;
    if (afterBar) second = operand;
    else written.push(operand);
  }
  const checked = checkedInstruction(
    0,
    undefined,
    mnemonic,
    [...written, ...queues.destinations, ...queues.sources],
    second,
  );
  return typeof checked === "string" ? `${mnemonic.text}: ${checked}` : undefined;
}

function* annotationFaults({
  blocks,
  schedule,
  flushedOnUse,
  partners,
  carried,
  compactFactors,
  wholeWave,
  storesCopies,
  regrouped,
  pins,
}: MirFunction): Iterable<string> {
  const points = new Map<Operation, Point>(
    blocks.flatMap((block) => block.statements.map((statement, index) => [statement, { block, index }] as const)),
  );
  const annotated = [flushedOnUse, partners, carried, compactFactors, wholeWave, storesCopies, regrouped, pins].flatMap(
    (annotation) => [...(annotation?.keys() ?? [])],
  );
  if (annotated.some((instruction) => !points.has(instruction))) yield "an annotation is of another function";

  for (const [first, { instruction }] of partners ?? []) {
    const [from, to] = [points.get(first), points.get(instruction)];
    if (!from || to?.block !== from.block || to.index <= from.index) yield "a partner is not later in the same block";
    if (carried?.get(first) !== carried?.get(instruction)) yield "partners do not share their tiles";
  }
  for (const [product, { exit }] of carried ?? []) {
    const { block } = points.get(product) ?? {};
    if (!block?.loop || block.loop.contains(exit) || !block.dominates(exit))
      yield "tiles are not carried to a loop's exit";
  }
  for (const [register, storage] of schedule?.sharedStorage ?? []) {
    if (register.type.bits !== storage.type.bits) yield `${register.name} shares storage of another size`;
  }
}
