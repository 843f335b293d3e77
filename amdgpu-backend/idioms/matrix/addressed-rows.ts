// ldmatrix and stmatrix, where each row of 16 bytes is at the address that the lane of its number gives.
import { i32, int, POINTERS, type Value } from "../../llvm/ir/values.js";
import { toInteger, toPointer } from "../../lowering/addresses.js";
import type { Site } from "../../lowering/site.js";
import { laneFields, readLane } from "../lanes.js";
import { range } from "./fragments.js";
import { loadRegister, scatter, sourceHere, type Spots, type Stretch } from "./memory.js";
import { type Position, reuse } from "./reuse.js";

export function loadRows(site: Site): Value[] {
  const { frame, modifiers } = site;
  const rows = new AddressedRows(site);
  const source = sourceHere(frame, !modifiers.trans, 16, (stretch) => rows.ofStretch(stretch));
  return range(Number(modifiers.count?.slice(1))).map((matrix) =>
    loadRegister(frame, i32, { source, firstRow: 8 * matrix, step: 0 }, () => rows.ofRegister(matrix)),
  );
}

export function storeRows(site: Site): void {
  const rows = new AddressedRows(site);
  scatter(site.ir, site.values(1), (matrix) => rows.ofRegister(matrix));
}

class AddressedRows {
  private readonly position: Position;
  private readonly base: Value;
  private readonly offset: bigint;

  /** A constant is kept apart from its base, so that many instructions can share one exchange of addresses. */
  constructor(private readonly site: Site) {
    const { ir, frame } = site;
    const operand = site.operand(0);
    this.position = { block: frame.block, at: frame.at, isGuarded: frame.isGuarded };
    if (operand.kind === "address" && operand.base?.kind === "register" && operand.base.type.bits >= 32) {
      const address = frame.read(operand.base, int(operand.base.type.bits));
      this.base = address.sum?.base ?? address;
      this.offset = (address.sum?.offset ?? 0n) + operand.offset;
    } else {
      this.base = toInteger(ir, site.pointer(0, "shared"), i32);
      this.offset = 0n;
    }
  }

  ofRegister(matrix: number): Spots {
    const { ir } = this.site;
    const row = ir.invariant(`row of matrix ${matrix}`, () => ir.or(laneFields(ir, [2, 3, 0]), 8 * matrix));
    return this.ofStretch({ row, step: 0, firstWord: laneFields(ir, [0, 2, 0]), words: 1 });
  }

  ofStretch({ row, firstWord, words }: Stretch): Spots {
    const { ir, frame, modifiers } = this.site;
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
    const pointers = reuse(frame, purpose, [this.base], exchangeAddresses, this.position);
    return pointers.map((pointer) => ir.offset(pointer, this.offset));
  }
}
