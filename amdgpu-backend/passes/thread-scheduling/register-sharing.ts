// Lets registers share storage. LLVM cannot tell which segment a lane is in, so it takes whatever is live at any stop
// for live throughout the region. But a lane is at one stop at a time. This is a linear scan, after Poletto and Sarkar.
import type { Register } from "../../../ptx-frontend/index.js";
import { newRegister } from "../../mir/builder.js";
import type { Loop } from "../../mir/cfg.js";
import { loopsAround } from "../../mir/loops.js";
import { forEachRead, forEachWrite } from "../../mir/operands.js";
import type { Piece, Segments } from "./segments.js";

interface Interval {
  start: number;
  end: number;
}

interface Lifetime extends Interval {
  readonly writtenIn: Set<Piece>;
  /** The pieces at whose start it is live. */
  readonly liveIn: Set<Piece>;
}

/** A slot for each register that is live from one segment to another, and that `isPrivate` to the region. */
export function shareStorage(segments: Segments, isPrivate: (register: Register) => boolean): Map<Register, Register> {
  const { lifetimes, extents } = scan(segments);
  const crossing = [...lifetimes].filter(([register, lifetime]) => {
    if (lifetime.liveIn.size === 0 || !isPrivate(register)) return false;
    spreadBackwards(lifetime, extents);
    const starts = [...lifetime.liveIn].filter((piece) => piece === piece.segment.pieces[0]);
    return starts.length > 0 && !starts.some(({ isEntry }) => isEntry);
  });
  const slots: { register: Register; busyUntil: number }[] = [];
  return new Map(
    crossing
      .sort(([, a], [, b]) => a.start - b.start)
      .map(([register, { start, end }]) => {
        const { bits } = register.type;
        let slot = slots.find((each) => each.busyUntil < start && each.register.type.bits === bits);
        if (!slot)
          slots.push((slot = { register: newRegister(bits === 1 ? "pred" : `b${bits}`, "shared"), busyUntil: end }));
        slot.busyUntil = end;
        return [register, slot.register];
      }),
  );
}

/**
 * Numbers the statements, to find the live intervals. A loop with no stop in it has one number, since lowering may move
 * its writes to its exit.
 */
function scan({ pieces, stops, region }: Segments): {
  lifetimes: Map<Register, Lifetime>;
  extents: Map<Piece, Interval>;
} {
  const lifetimes = new Map<Register, Lifetime>();
  const extents = new Map<Piece, Interval>();
  let number = 0;
  let unbroken: Loop | undefined;
  for (const piece of pieces) {
    const loop = loopsAround(piece.block).findLast((each) => region.contains(each) && !stops.yielding.has(each));
    if (!loop || loop !== unbroken) number++;
    unbroken = loop;
    const start = number;
    const touch = (register: Register): Lifetime => {
      const lifetime = lifetimes.get(register) ?? {
        start: number,
        end: number,
        writtenIn: new Set(),
        liveIn: new Set(),
      };
      lifetimes.set(register, lifetime);
      lifetime.end = number;
      return lifetime;
    };
    for (const statement of piece.code.statements) {
      if (!loop) number++;
      if (statement.kind === "label") continue;
      forEachRead(statement, (register) => {
        const { writtenIn, liveIn } = touch(register);
        if (!writtenIn.has(piece)) liveIn.add(piece);
      });
      forEachWrite(statement, (register) => {
        const { writtenIn } = touch(register);
        if (!statement.guard) writtenIn.add(piece);
      });
    }
    extents.set(piece, { start, end: number });
  }
  return { lifetimes, extents };
}

function spreadBackwards(lifetime: Lifetime, extents: ReadonlyMap<Piece, Interval>): void {
  const cover = (number = lifetime.start): void => {
    lifetime.start = Math.min(lifetime.start, number);
    lifetime.end = Math.max(lifetime.end, number);
  };
  for (const piece of lifetime.liveIn) {
    cover(extents.get(piece)?.start);
    for (const predecessor of piece.predecessors) {
      cover(extents.get(predecessor)?.end);
      if (!lifetime.writtenIn.has(predecessor)) lifetime.liveIn.add(predecessor);
    }
  }
}
