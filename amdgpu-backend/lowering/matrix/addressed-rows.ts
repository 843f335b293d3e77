// ldmatrix and stmatrix, where each row of 16 bytes is at the address that the lane of its number gives.
import { range } from "../../../support/collections.js";
import { i32, int, POINTERS, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { toInteger, toPointer } from "../memory/addresses.js";
import { laneFields, readLane } from "../warp/lanes.js";
import { type ElementPointers, loadRegister, memoryHere, type RowSlice, scatter } from "./memory.js";
import { type ProgramPoint, reuse } from "./reuse.js";

export function loadRows(context: InstructionContext): Value[] {
  const { fn, modifiers } = context;
  const rows = new AddressedRows(context);
  const source = memoryHere(fn, !modifiers.trans, 16, (slice) => rows.ofStretch(slice));
  return range(Number(modifiers.count?.slice(1))).map((matrix) =>
    loadRegister(fn, i32, { source, firstRow: 8 * matrix, step: 0 }, () => rows.ofRegister(matrix)),
  );
}

export function storeRows(context: InstructionContext): void {
  const rows = new AddressedRows(context);
  scatter(context.ir, context.values(1), (matrix) => rows.ofRegister(matrix));
}

class AddressedRows {
  private readonly position: ProgramPoint;
  private readonly base: Value;
  private readonly offset: bigint;

  /** A constant is kept apart from its base, so that many instructions can share one exchange of addresses. */
  constructor(private readonly context: InstructionContext) {
    const { ir, fn } = context;
    const operand = context.operand(0);
    this.position = { block: fn.block, index: fn.index, isGuarded: fn.isGuarded };
    if (operand.kind === "address" && operand.base?.kind === "register" && operand.base.type.bits >= 32) {
      const address = fn.read(operand.base, int(operand.base.type.bits));
      this.base = address.sum?.base ?? address;
      this.offset = (address.sum?.offset ?? 0n) + operand.offset;
    } else {
      this.base = toInteger(ir, context.pointer(0, "shared"), i32);
      this.offset = 0n;
    }
  }

  ofRegister(matrix: number): ElementPointers {
    const { ir } = this.context;
    const row = ir.invariant(`row of matrix ${matrix}`, () => ir.or(laneFields(ir, [2, 3, 0]), 8 * matrix));
    return this.ofStretch({ row, step: 0, firstWord: laneFields(ir, [0, 2, 0]), words: 1 });
  }

  ofStretch({ row, firstWord, words }: RowSlice): ElementPointers {
    const { ir, fn, modifiers } = this.context;
    const { trans } = modifiers;
    const exchangeAddresses = (): Value[] => {
      // The low half of a generic address is the offset in shared memory.
      const base = ir.resize(this.base, i32);
      const lane = trans ? ir.or(ir.and(row, 24), ir.shl(firstWord, 1)) : row;
      const bytes = trans ? ir.shl(ir.and(row, 7), 1) : ir.shl(firstWord, 2);
      const addresses = range(trans ? 2 * words : 1).map((next) => ir.add(readLane(ir, base, lane, next), bytes));
      return addresses.map((address) => toPointer(ir, address, POINTERS.shared));
    };
    const purpose = [trans, row.text, firstWord.text, words].join();
    const pointers = reuse(fn, purpose, [this.base], exchangeAddresses, this.position);
    return pointers.map((pointer) => ir.offset(pointer, this.offset));
  }
}
