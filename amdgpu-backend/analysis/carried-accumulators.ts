// Finds the accumulators that a loop only passes from product to product. They can stay in tiles until it ends.
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import { forEachMention } from "../../ptx-frontend/mentions.js";
import { RegisterMap } from "../../ptx-frontend/register-map.js";
import { at } from "../lowering/matrix/fragments.js";
import type { Loop } from "../mir/loops.js";
import { asCopy, sumsOf } from "./matrix-products.js";

export interface Carried {
  /** In the order in which they run. */
  readonly products: readonly Instruction[];
  /** For each register of the accumulator, all that hold its last value when the loop ends. */
  readonly results: readonly (readonly Register[])[];
}

/** The way of one value through a round of the loop. */
interface Trail {
  readonly start: Register;
  readonly written: Register[];
  readonly products: Instruction[];
  /** Its place in the accumulator of each product. */
  readonly places: Set<number>;
  /** Those written by the last product and after. */
  results: Register[];
}

export function findCarried(loop: Loop, mayCarry: (instruction: Instruction) => boolean): Carried[] {
  const trails = [...followTrails(loop, mayCarry)].flatMap(([end, trail]) =>
    trail.products.length > 0 && end === trail.start && trail.places.size === 1 ? trail : [],
  );
  if (trails.length === 0) return [];
  const mentions = new RegisterMap<number>();
  const count = (register: Register): void => mentions.set(register, (mentions.get(register) ?? 0) + 1);
  for (const { statements } of loop.blocks) for (const statement of statements) forEachMention(statement, count);
  // Nothing else in the loop touches the trail, and nothing outside looks at a value on the way.
  const isPrivate = ({ written, results }: Trail): boolean =>
    written.every((register) => {
      const visits = written.filter((each) => each === register).length;
      return mentions.get(register) === 2 * visits && (results.includes(register) || register.reads === visits);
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

/** Through the copies and products that run exactly once a round. Returns the trails by the register that they end in. */
function followTrails(loop: Loop, mayCarry: (instruction: Instruction) => boolean): Map<Register, Trail> {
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
  for (const statement of spine.sort((a, b) => a.order - b.order).flatMap(({ statements }) => statements)) {
    const copy = asCopy(statement);
    if (copy) put(take(copy[1]), copy[0]);
    if (statement.kind !== "instruction" || statement.guard || !mayCarry(statement)) continue;
    const { c, d } = sumsOf(statement);
    c.map(take).forEach((trail, place) => {
      if (!trail) return;
      trail.products.push(statement);
      trail.places.add(place);
      trail.results = [];
      put(trail, d[place]);
    });
  }
  return trails;
}
