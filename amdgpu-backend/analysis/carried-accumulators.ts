// Finds the sums that a loop only passes from one `mma` to the next, so that they can stay in tiles until it ends.
//
//   LOOP: mma {t}, {a}, {b}, {s};  mov.b32 s, t;  @more bra LOOP;
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import { at } from "../../support/collections.js";
import type { Accumulator } from "../mir/annotations.js";
import type { Block, Loop, Point } from "../mir/cfg.js";
import type { DefUse } from "../mir/def-use.js";
import { soleExit } from "../mir/loops.js";
import { copiedOperand } from "../mir/operands.js";
import type { Operation } from "../mir/statements.js";
import type { MatrixUnit } from "../targets.js";
import { fitsTiles, sumsOf } from "./matrix-products.js";

/** The path of one value through an iteration, from register to register. */
interface Trail {
  readonly start: Register;
  readonly written: Register[];
  readonly products: Instruction[];
  /** Its place in the accumulator of each product. */
  readonly places: Set<number>;
  /** Those written by the last product and after. */
  results: Register[];
}

export function findAccumulators(loop: Loop, defUse: DefUse, unit: MatrixUnit): Accumulator[] {
  const hasProduct = ({ statements }: Block): boolean => statements.some((each) => mayCarry(each, unit));
  if (!soleExit(loop) || !loop.blocks.some((block) => block.loop === loop && hasProduct(block))) return [];
  const byEnd = followTrails(loop, unit);
  const trails = [...byEnd.values()].filter((trail) => byEnd.get(trail.start) === trail && trail.places.size === 1);
  const countInLoop = (points: readonly Point[]): number => points.filter(({ block }) => loop.contains(block)).length;
  // Nothing else in the loop touches the trail, and nothing outside looks at a value on the way.
  const isPrivate = ({ written, results }: Trail): boolean =>
    written.every((register) => {
      const visits = written.filter((each) => each === register).length;
      const uses = defUse.usesOf(register);
      const isSeenOutside = uses.length > visits || defUse.isReturned(register);
      const mentions = countInLoop(uses) + countInLoop(defUse.definitionsOf(register));
      return mentions === 2 * visits && (results.includes(register) || !isSeenOutside);
    });

  const byFirstProduct = new Map<Instruction, Trail[]>();
  for (const trail of trails.filter(isPrivate)) {
    const first = at(trail.products, 0);
    const siblings = byFirstProduct.get(first) ?? [];
    siblings[Math.min(...trail.places)] = trail;
    byFirstProduct.set(first, siblings);
  }
  return [...byFirstProduct].flatMap(([first, siblings]) => {
    const { length } = sumsOf(first).d;
    if (Object.keys(siblings).length !== length) return [];
    const { products } = at(siblings, 0);
    const isAlike = (product: Instruction): boolean =>
      sumsOf(product).d.length === length && product.mnemonic.modifiers.dtype === first.mnemonic.modifiers.dtype;
    const staysTogether = (trail: Trail): boolean =>
      trail.products.length === products.length &&
      trail.products.every((product, index) => product === products[index]);
    if (!products.every(isAlike) || !siblings.every(staysTogether)) return [];
    return { products, results: siblings.map(({ results }) => [...new Set(results)]) };
  });
}

/**
 * Through the copies and products that run exactly once in each iteration. Returns the trails by the register that they
 * end in.
 */
function followTrails(loop: Loop, unit: MatrixUnit): Map<Register, Trail> {
  const trails = new Map<Register, Trail>();
  const take = (from: Operand | undefined): Trail | undefined => {
    if (from?.kind !== "register") return undefined;
    const trail = trails.get(from) ?? { start: from, written: [], products: [], places: new Set(), results: [] };
    trails.delete(from);
    return trail;
  };
  const put = (trail: Trail | undefined, to: Operand | undefined): void => {
    if (!trail || to?.kind !== "register") return;
    trail.written.push(to);
    trail.results.push(to);
    trails.set(to, trail);
  };
  const spine = loop.blocks.filter((block) => block.dominates(at(loop.latches, 0)) && block.loop === loop);
  const follow = (statement: Operation): void => {
    if (statement.kind !== "instruction") return;
    const copied = copiedOperand(statement);
    if (copied) put(take(copied), statement.destinations[0]);
    if (!mayCarry(statement, unit)) return;
    const { c, d } = sumsOf(statement);
    c.map(take).forEach((trail, place) => {
      if (!trail) return;
      trail.products.push(statement);
      trail.places.add(place);
      trail.results = [];
      put(trail, d[place]);
    });
  };
  for (const { statements } of spine.sort((a, b) => a.order - b.order)) statements.forEach(follow);
  return trails;
}

function mayCarry(statement: Operation, unit: MatrixUnit): boolean {
  if (statement.kind !== "instruction" || statement.guard || !fitsTiles(statement.mnemonic, unit)) return false;
  const { satfinite, dtype, ctype } = statement.mnemonic.modifiers;
  return !satfinite && dtype === ctype;
}
