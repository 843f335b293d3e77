// RDNA has no asynchronous copy. A copy loads at once, and stores where the pass `copy-batching` says, which is always
// before the next wait. So a wait has nothing left to do.
import asyncCopy from "../../../ptx-frontend/instructions/async-copy.js";
import { at } from "../../../support/collections.js";
import type { Builder } from "../../llvm/ir/builder.js";
import {
  constant,
  FALSE,
  i1,
  i32,
  i64,
  i8,
  poison,
  TRUE,
  type Type,
  type Value,
  vector,
} from "../../llvm/ir/values.js";
import type { Block } from "../../mir/cfg.js";
import type { FunctionContext } from "../function-context.js";
import type { InstructionContext } from "../instruction-context.js";
import { atomicOperation, keepsSubnormals } from "../memory/atomics.js";
import { perFunction } from "../per-function.js";
import { lowering } from "../rules.js";
import { irType } from "../value-types.js";
import { changeCounts } from "../warp/mbarrier.js";

/** Calls `visit` with the offset of each `type` in `size` bytes. */
function forEach(ir: Builder, type: Type, size: Value, visit: (offset: Value) => void): void {
  const cursor = ir.stackSlot(i32);
  cursor.set(constant(i32, 0));
  ir.when(ir.icmp("ne", size, 0), () =>
    ir.repeatUntil(() => {
      const offset = cursor.get();
      visit(offset);
      const next = ir.add(offset, type.bits / 8);
      cursor.set(next);
      return ir.icmp("uge", next, size);
    }),
  );
}

function ends(context: InstructionContext): [to: Value, from: Value] {
  return [context.pointer(0, context.modifiers.to), context.pointer(1, context.modifiers.from)];
}

function copyEach(ir: Builder, type: Type, size: Value, [to, from]: readonly [Value, Value]): void {
  forEach(ir, type, size, (offset) => ir.store(ir.load(type, ir.offset(from, offset)), ir.offset(to, offset)));
}

/** A copy that has loaded its data, and has yet to store it. */
interface PendingStore {
  /** Absent if the copy is guarded. */
  readonly block: Block | undefined;
  readonly bookmark: number;
  readonly operands: readonly Value[];
  readonly store: (...operands: Value[]) => void;
}

const pendingStores = perFunction((): PendingStore[] => []);

/** A guarded copy, or one of an earlier block, may have been skipped. Its operands come in stack slots, which hold nothing otherwise. */
function finish({ ir, block: here }: FunctionContext, { block, bookmark, operands, store }: PendingStore): void {
  if (block === here) {
    store(...operands);
    return;
  }
  const hasRun = ir.stackSlot(i1, FALSE);
  const slots = operands.map(({ type }) => ir.stackSlot(type));
  ir.insertAt(bookmark, () => {
    hasRun.set(TRUE);
    slots.forEach((slot, index) => slot.set(at(operands, index)));
  });
  ir.when(hasRun.get(), () => store(...slots.map((slot) => slot.get())));
  hasRun.set(FALSE);
  slots.forEach((slot, index) => slot.set(poison(at(operands, index).type)));
}

/** Source bytes beyond the fourth operand are not read, and arrive as zeros. */
function copy(context: InstructionContext): void {
  const { ir, fn } = context;
  const size = context.constant(2);
  if (![4, 8, 16].includes(size)) context.refuse(`a size of ${size}`);
  const type = vector(i32, size / 4);
  const [to, from] = ends(context);
  const limit = context.has(3) ? context.value(3) : constant(i32, size);
  const isWhole = limit.type === i1 ? ir.not(limit) : ir.icmp("uge", limit, size);
  const data = ir.choose(
    isWhole,
    type,
    () => ir.load(type, from),
    () => constant(type, 0),
  );
  const mayBeCut = limit.type !== i1 && isWhole.constant !== 1n;
  const operands = mayBeCut ? [data, to, from, ir.select(isWhole, 0, limit)] : [data, to];
  const store = (words: Value, destination: Value, source?: Value, bytes?: Value): void => {
    ir.store(words, destination);
    if (source && bytes) copyEach(ir, i8, bytes, [destination, source]);
  };
  pendingStores(fn).push({ block: fn.isGuarded ? undefined : fn.block, bookmark: ir.bookmark(), operands, store });
}

export function storeCopies(fn: FunctionContext): void {
  for (const each of pendingStores(fn).splice(0)) finish(fn, each);
}

function reduceBulk(context: InstructionContext): void {
  const { ir, fn, modifiers, type } = context;
  const [to, from] = ends(context);
  const { operation = "" } = modifiers;
  forEach(ir, irType(type), context.c, (offset) => {
    const atomic = { pointer: ir.offset(to, offset), scope: "gpu", ordering: "monotonic" } as const;
    atomicOperation(fn, atomic, operation, type, ir.load(irType(type), ir.offset(from, offset)));
  });
}

export default lowering(
  asyncCopy,
  {
    copy,
    copyBulk: (context) => {
      const { ir, modifiers, c: size } = context;
      copyEach(ir, vector(i32, 4), size, ends(context));
      if (!modifiers.signal) return;
      const barrier = { pointer: context.pointer(3, "shared"), scope: "cta", ordering: "release" } as const;
      changeCounts(ir, barrier, { bytes: ir.sub(0, size) });
    },
    reduceBulk,
    zeroBulk: (context) => {
      const { ir } = context;
      if (context.constant(2) !== 0) context.refuse("a value other than zero");
      const to = context.pointer(0);
      forEach(ir, i64, ir.resize(context.b, i32), (offset) => ir.store(constant(i64, 0), ir.offset(to, offset)));
    },
    prefetchBulk: () => undefined,
    completion: () => undefined,
  },
  { subnormals: ({ modifiers }) => (keepsSubnormals(modifiers) ? "kept" : undefined) },
);
