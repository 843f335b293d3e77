// ldmatrix and stmatrix, where each row of 16 bytes is at the address that the lane of its number gives.
import { at, range } from "../../../support/collections.js";
import { i32, POINTERS, type Value } from "../../llvm/ir/values.js";
import { WARP_SIZE } from "../../targets.js";
import type { InstructionContext } from "../instruction-context.js";
import { toInteger, toPointer } from "../memory/addresses.js";
import { type BasedAddress, basedAddress } from "../memory/shared-bases.js";
import { laneFields, readLane, readWaveLane } from "../warp/lanes.js";
import { exchange } from "../warp/permutations.js";
import { type ElementPointers, haveOneBase, loadRegister, memoryHere, type RowSlice, scatter } from "./memory.js";
import { type ProgramPoint, reuse } from "../reuse.js";

export function loadRows(context: InstructionContext): Value[] {
  const { fn, instruction, modifiers } = context;
  const rows = new AddressedRows(context);
  const memory = memoryHere(fn, !modifiers.trans, 16, (slice) => rows.ofStretch(slice), rows);
  const source = fn.mir.compactFactors?.has(instruction) ? { ...memory, isCompact: true } : memory;
  return range(Number(modifiers.count?.slice(1))).map((matrix) =>
    loadRegister(fn, i32, { source, firstRow: 8 * matrix, step: 0 }, () => rows.ofRegister(matrix)),
  );
}

export function storeRows(context: InstructionContext): void {
  const rows = new AddressedRows(context);
  scatter(context.ir, context.values(1), (matrix) => rows.ofRegister(matrix));
}

class AddressedRows implements BasedAddress {
  private readonly position: ProgramPoint;
  readonly base: Value;
  readonly offset: bigint;

  /** A constant is kept apart from its base, so that many instructions can share one exchange of addresses. */
  constructor(private readonly context: InstructionContext) {
    const { ir, fn } = context;
    this.position = { block: fn.block, index: fn.index, isGuarded: fn.isGuarded };
    const address = basedAddress(fn, context.operand(0));
    this.base = address?.base ?? toInteger(ir, context.pointer(0, "shared"), i32);
    this.offset = address?.offset ?? 0n;
  }

  ofRegister(matrix: number): ElementPointers {
    const { ir } = this.context;
    const row = ir.invariant(`row of matrix ${matrix}`, () => ir.or(laneFields(ir, [2, 3, 0]), 8 * matrix));
    return this.ofStretch({ row, step: 0, firstWord: laneFields(ir, [0, 2, 0]), words: 1 });
  }

  ofStretch({ row, firstWord, words, warp, borrowed }: RowSlice): ElementPointers {
    const { ir, fn, modifiers } = this.context;
    const { trans } = modifiers;
    const distance = (borrowed?.from.offset ?? this.offset) - this.offset;
    const exchangeAddresses = (): Value[] => {
      const lane = trans ? ir.or(ir.and(row, 24), ir.shl(firstWord, 1)) : row;
      let bytes = trans ? ir.shl(ir.and(row, 7), 1) : ir.shl(firstWord, 2);
      if (borrowed) bytes = ir.add(bytes, ir.mul(borrowed.isTaken, Number(distance)));
      const read = (base: Value, from: Value, next: number): Value =>
        warp === undefined ? readLane(ir, base, from, next) : readWaveLane(ir, base, from, WARP_SIZE * warp + next);
      const addressOf = (next: number): Value => {
        if (!borrowed || haveOneBase(this, borrowed.from)) return read(this.base, lane, next);
        // This bit of the row's number is the same in every lane, and so is free to choose between the two addresses.
        const [bit, known] = trans ? [1, next] : [8, borrowed.firstRow];
        const base = at(this.interleaved(borrowed.from, bit), Number((known & bit) !== 0));
        return read(base, ir.or(ir.and(lane, ~bit), ir.mul(borrowed.isTaken, bit)), next & ~bit);
      };
      const addresses = range(trans ? 2 * words : 1).map((next) => ir.add(addressOf(next), bytes));
      return addresses.map((address) => toPointer(ir, address, POINTERS.shared));
    };
    const purpose = [trans, row.text, firstWord.text, words, warp, borrowed?.isTaken.text, distance].join();
    const bases = borrowed ? [this.base, borrowed.from.base] : [this.base];
    const pointers = reuse(fn, purpose, bases, exchangeAddresses, this.position);
    return pointers.map((pointer) => ir.offset(pointer, this.offset));
  }

  /** Two registers, each with half of this instruction's addresses, and the other's in the lanes that have `bit` set. */
  private interleaved(other: BasedAddress, bit: number): readonly Value[] {
    const { ir, fn } = this.context;
    const both = (): Value[] => exchange(ir, this.base, other.base, bit);
    return reuse(fn, `interleaved ${bit}`, [this.base, other.base], both, this.position);
  }
}
