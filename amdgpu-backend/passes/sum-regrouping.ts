// Regroups 64-bit sums so that the terms which several have in common are added first, and LLVM adds those once. NVIDIA's
// chips add three terms at a time, so its compiler leaves them in any order. RDNA takes two instructions for each.
//
//   add.s64 t, base, row0;  add.s64 p, t, column;  !regrouped(base, column; row0)
//   add.s64 u, base, row1;  add.s64 q, u, column;  !regrouped(base, column; row1)
import type { Instruction, Register } from "../../ptx-frontend/index.js";
import { groupBy, range } from "../../support/collections.js";
import { Variation } from "../analysis/variation.js";
import type { Terms } from "../mir/annotations.js";
import type { Point } from "../mir/cfg.js";
import { annotate, type MirFunction } from "../mir/function.js";
import { mapFunctions } from "../mir/program.js";
import { isAddition } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const sumRegrouping: Pass = { name: "sum-regrouping", run: (program) => mapFunctions(program, regroup) };

const MOST_TERMS = 6;

/** An addition, seen through those before it whose results nothing else reads. */
interface Sum extends Point {
  readonly last: Instruction;
  readonly terms: readonly Register[];
}

/** One way to part a sum's terms. Those with the same common terms have the same key. */
interface Split extends Terms {
  readonly last: Instruction;
  readonly key: string;
}

function regroup(fn: MirFunction): MirFunction {
  // Its registers share storage, so none may be read later than it is.
  if (fn.schedule) return fn;
  const variation = new Variation(fn.defUse);
  const regrouped = new Map<Instruction, Terms>();
  for (const { last, common, others } of splitTerms(findSums(fn))) {
    const varying = others.filter((term) => variation.mayVary(term));
    const uniform = others.filter((term) => !varying.includes(term));
    // The scalar unit adds those, and an access can add a lane's offset to that by itself.
    if (varying.length > 0) regrouped.set(last, { common, others: [...uniform, ...varying] });
  }
  return annotate(fn, { regrouped });
}

/** Those of three terms or more. */
function findSums({ blocks, defUse }: MirFunction): Sum[] {
  const byResult = new Map<Register, Sum>();
  const longer = new Set<Sum>();
  const termsOf = (source: Register, point: Point): readonly Register[] => {
    const inner = byResult.get(source);
    if (inner?.block !== point.block || inner.terms.length >= MOST_TERMS || defUse.usesOf(source).length > 1)
      return [source];
    const lastWrite = (register: Register): number => defUse.definitionInBlock(register, point)?.index ?? -1;
    if (lastWrite(source) !== inner.index || inner.terms.some((term) => lastWrite(term) >= inner.index))
      return [source];
    longer.delete(inner);
    return inner.terms;
  };
  for (const block of blocks) {
    block.statements.forEach((last, index) => {
      if (!isAddition(last)) return;
      const [a, b] = last.sources as [Register, Register];
      const point = { block, index };
      const sum = { block, index, last, terms: [...termsOf(a, point), ...termsOf(b, point)] };
      byResult.set(last.destinations[0] as Register, sum);
      if (sum.terms.length > 2) longer.add(sum);
    });
  }
  return [...longer];
}

/** With its most frequent terms first, a sum's common ones are the longest start that another sum has too. */
function splitTerms(sums: readonly Sum[]): Split[] {
  const occurrences = groupBy(
    sums.flatMap(({ terms }) => terms),
    (term) => term,
  );
  const ranks = new Map([...occurrences.values()].sort((a, b) => b.length - a.length).map(([term], at) => [term, at]));
  const rankOf = (term: Register): number => ranks.get(term) ?? 0;
  const splits = sums.map(({ last, terms }) => {
    const sorted = terms.toSorted((a, b) => rankOf(a) - rankOf(b));
    return range(terms.length - 2).map((more): Split => {
      const common = sorted.slice(0, 2 + more);
      return { last, common, others: sorted.slice(common.length), key: common.map(rankOf).join() };
    });
  });
  const alike = groupBy(splits.flat(), ({ key }) => key);
  return splits.flatMap((ofSum) => ofSum.findLast(({ key }) => (alike.get(key)?.length ?? 0) > 1) ?? []);
}
