// About how many registers of 32 bits a thread needs, as a linear scan would count them.
import type { Register } from "../../ptx-frontend/index.js";
import { at } from "../../support/collections.js";
import { Block } from "../mir/cfg.js";
import type { MirFunction } from "../mir/function.js";
import { forEachMention } from "../mir/operands.js";
import { RegisterMap } from "../mir/register-map.js";
import { Variation } from "./variation.js";

/** From a register's first mention to its last. Time counts the statements, in the order of the nodes. */
interface Interval {
  readonly register: Register;
  readonly start: number;
  readonly firstBlock: Block;
  end: number;
  lastBlock: Block;
}

/** What all threads have in common is left out, since it needs no vector register. Up to `few`, it may count all the same. */
export function peakLiveWords(fn: MirFunction, few: number): number {
  const { intervals, endsOfNodes } = intervalsOf(fn);
  const ofAll = peakOf(intervals, endsOfNodes);
  if (ofAll <= few) return ofAll;
  const variation = new Variation(fn.defUse);
  return peakOf(
    intervals.filter(({ register }) => variation.mayVary(register)),
    endsOfNodes,
  );
}

function peakOf(intervals: readonly Interval[], endsOfNodes: readonly number[]): number {
  const changes = new Array<number>(at(endsOfNodes, endsOfNodes.length - 1) + 1).fill(0);
  for (const { register, start, firstBlock, end, lastBlock } of intervals) {
    if (register.type.bits === 1) continue;
    // What a loop takes from outside lives until the loop ends.
    let until = end;
    for (let loop = lastBlock.loop; loop && !loop.contains(firstBlock); loop = loop.parent)
      until = at(endsOfNodes, loop.position);
    changes[start] = at(changes, start) + register.type.bits / 32;
    changes[until] = at(changes, until) - register.type.bits / 32;
  }
  let live = 0;
  return changes.reduce((peak, change) => Math.max(peak, (live += change)), 0);
}

function intervalsOf({ nodes, statements }: MirFunction): { intervals: Interval[]; endsOfNodes: number[] } {
  const byRegister = new RegisterMap<Interval>(statements.length);
  const intervals: Interval[] = [];
  let time = 0;
  const endsOfNodes = nodes.map((block) => {
    if (!(block instanceof Block)) return time;
    const mention = (register: Register): void => {
      let interval = byRegister.get(register);
      if (!interval) {
        intervals.push((interval = { register, start: time, firstBlock: block, end: time, lastBlock: block }));
        byRegister.set(register, interval);
      }
      interval.end = time;
      interval.lastBlock = block;
    };
    for (const statement of block.statements) {
      forEachMention(statement, mention, mention);
      time++;
    }
    return time;
  });
  return { intervals, endsOfNodes };
}
