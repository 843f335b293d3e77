// A predicate as the comparison that it comes from, so that `a >= b` and `!(a < b)` are seen to ask the same.
import type { Operand } from "../../../ptx-frontend/index.js";
import compare from "../../../ptx-frontend/instructions/compare.js";
import { typeNamed } from "../../../ptx-frontend/types.js";
import { type Origin, type Ssa } from "../../analysis/ssa.js";
import type { Block, Point } from "../../mir/cfg.js";
import { conditionsOf, endOf } from "../../mir/cfg.js";

/** Of integers. */
export interface Comparison {
  readonly test: string;
  readonly type: string;
  readonly operands: readonly [Operand, Operand];
  readonly point: Point;
  /** Whether the predicate holds when the test fails. */
  readonly isNegated: boolean;
}

const OPPOSITES: Partial<Record<string, string>> = { ne: "eq", ge: "lt", le: "gt", hs: "lo", ls: "hi" };

function comparisonOf(predicate: Operand, at: Point, ssa: Ssa): Comparison | undefined {
  const point = ssa.sourceOf(withoutNegation(predicate), at);
  if (!point) return undefined;
  const {
    mnemonic,
    sources: [a, b],
    destinations,
  } = point.statement;
  const { test = "", type = "", logic } = mnemonic.modifiers;
  if (!compare.setp.includes(mnemonic.form) || logic || !a || !b || typeNamed(type).kind === "float") return undefined;
  const negations = [predicate.kind === "negated", test in OPPOSITES, point.location !== destinations[0]];
  const isNegated = negations.filter(Boolean).length % 2 === 1;
  return { test: OPPOSITES[test] ?? test, type, operands: [a, b], point, isNegated };
}

/** Of a block that ends in a conditional branch. */
export function branchComparison(block: Block, ssa: Ssa): Comparison | undefined {
  const guard = guardOf(block);
  return guard && comparisonOf(guard, endOf(block), ssa);
}

/** Whether the block's branch tests the same condition as `predicate` did at an earlier point, or its negation. */
export function testsSameCondition(block: Block, predicate: Operand, point: Point, ssa: Ssa): boolean {
  const guard = guardOf(block);
  if (!guard) return false;
  const [first, second] = [conditionOf(predicate, point, ssa), conditionOf(guard, endOf(block), ssa)];
  return first.every((part, index) => part !== undefined && part === second[index]);
}

function conditionOf(predicate: Operand, at: Point, ssa: Ssa): unknown[] {
  const comparison = comparisonOf(predicate, at, ssa);
  if (!comparison) return [ssa.originOf(withoutNegation(predicate), at)];
  const { test, type, operands, point } = comparison;
  const identity = (origin: Origin | undefined): unknown => (origin?.kind === "integer" ? origin.value : origin);
  return [test, type, ...operands.map((operand) => identity(ssa.originOf(operand, point)))];
}

function guardOf(block: Block): Operand | undefined {
  const last = block.statements.at(-1);
  return last?.kind === "branch" && !last.index ? conditionsOf(block)[0] : undefined;
}

function withoutNegation(predicate: Operand): Operand {
  return predicate.kind === "negated" ? predicate.operand : predicate;
}
