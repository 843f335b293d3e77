// How many registers loops and long blocks hold, to foresee what LLVM would spill.
import type { Register } from "../../ptx-frontend/index.js";
import { groupBy } from "../../support/collections.js";
import type { Block, Loop } from "../mir/cfg.js";
import type { MirFunction } from "../mir/function.js";
import { isArithmetic } from "../mir/hoisting.js";
import { forEachRead, forEachWrite } from "../mir/operands.js";
import { RegisterMap } from "../mir/register-map.js";
import type { MirStatement } from "../mir/statements.js";
import { Variation } from "./variation.js";

/** In statements. */
const [LONG_LOOP, VERY_LONG_LOOP] = [300, 1000];

function lengthOf(blocks: readonly Block[]): number {
  return blocks.reduce((sum, { statements }) => sum + statements.length, 0);
}

export function isLong(loop: Loop | undefined): boolean {
  return loop !== undefined && lengthOf(loop.blocks) > LONG_LOOP;
}

/** The statements of inner loops do not count. */
export function veryLongLoops({ blocks }: MirFunction): Loop[] {
  return [...groupBy(blocks, ({ loop }) => loop)].flatMap(([loop, own]) =>
    loop && lengthOf(own) > VERY_LONG_LOOP ? loop : [],
  );
}

/** About how many VGPRs hold what was computed before the loop, and could be computed again in it. */
export function countInvariants({ defUse }: MirFunction, loop: Loop): number {
  const variation = new Variation(defUse);
  let words = 0;
  for (let block = loop.header.dominator; block; block = block.dominator) {
    for (const statement of block.statements) {
      const result =
        statement.kind === "instruction" && isArithmetic(statement) ? statement.destinations[0] : undefined;
      if (result?.kind !== "register" || !defUse.isWrittenOnce(result)) continue;
      if (defUse.usesOf(result).some((use) => loop.contains(use.block)) && variation.mayVary(result))
        words += result.type.bits >> 5;
    }
  }
  return words;
}

/** The most registers of 32 bits that straight code holds at once for its own later use. */
export function peakPressure(statements: readonly MirStatement[]): number {
  const isLive = new RegisterMap<boolean>(statements.length);
  let [live, peak] = [0, 0];
  const marking = (state: boolean) => (register: Register) => {
    if ((isLive.get(register) ?? false) !== state) live += (state ? 1 : -1) * Math.round(register.type.bits / 32);
    isLive.set(register, state);
  };
  const [revive, kill] = [marking(true), marking(false)];
  for (const statement of statements.toReversed()) {
    if (statement.kind === "label") continue;
    forEachWrite(statement, kill);
    forEachRead(statement, revive);
    peak = Math.max(peak, live);
  }
  return peak;
}
