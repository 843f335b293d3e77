// How many registers loops and long blocks hold, to foresee what LLVM would spill.
import type { Register } from "../../ptx-frontend/index.js";
import { groupBy } from "../../support/collections.js";
import type { Block, Loop } from "../mir/cfg.js";
import type { MirFunction } from "../mir/function.js";
import { forEachRead, forEachWrite } from "../mir/operands.js";
import { RegisterMap } from "../mir/register-map.js";
import type { MirStatement } from "../mir/statements.js";
import { peakLiveWords } from "./live-words.js";

/** In statements. */
const [LONG_LOOP, VERY_LONG_LOOP] = [300, 1000];
/** Half of a wave's registers. Our own addresses, and factors in WMMA's layout, may take the rest. */
export const CROWDED_WORDS = 128;

function lengthOf(blocks: readonly Block[]): number {
  return blocks.reduce((sum, { statements }) => sum + statements.length, 0);
}

export function isLong(loop: Loop | undefined): boolean {
  return loop !== undefined && lengthOf(loop.blocks) > LONG_LOOP;
}

export interface LoopPressure {
  /** The statements of inner loops do not count. */
  readonly veryLongLoops: readonly Loop[];
  /** In the whole function. It may be too high where it is no more than `CROWDED_WORDS`. */
  readonly peakWords: number;
}

/** Undefined for a function with no very long loop. */
export function loopPressure(fn: MirFunction): LoopPressure | undefined {
  const veryLongLoops = [...groupBy(fn.blocks, ({ loop }) => loop)].flatMap(([loop, own]) =>
    loop && lengthOf(own) > VERY_LONG_LOOP ? loop : [],
  );
  return veryLongLoops.length > 0 ? { veryLongLoops, peakWords: peakLiveWords(fn, CROWDED_WORDS) } : undefined;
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
