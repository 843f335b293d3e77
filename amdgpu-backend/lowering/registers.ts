import type { Register } from "../../ptx-frontend/index.js";
import { RegisterMap } from "../../ptx-frontend/register-map.js";
import type { Block } from "../analysis/flow-graph.js";
import type { Builder } from "../llvm/ir/builder.js";
import type { Cell } from "../llvm/ir/function-text.js";
import { constant, int, type Type, type Value } from "../llvm/ir/values.js";

/** A register's writes make a list, from the last one back. */
interface Write {
  readonly value: Value;
  readonly bookmark: number;
  /** Absent if the write is guarded. */
  readonly block: Block | undefined;
  readonly earlier: Write | undefined;
}

interface Merged {
  readonly cell: Cell;
  readonly type: Type;
}

/**
 * PTX registers as SSA values. Most reads see one certain write and take its value. Only a register that some read
 * cannot settle gets a cell, from which LLVM builds the phis.
 */
export class Registers {
  private readonly lastWrites = new RegisterMap<Write>();
  private readonly merged = new Map<Register, Merged>();

  constructor(
    private readonly ir: Builder,
    /** For some registers, another whose cell they share. */
    private readonly slots?: ReadonlyMap<Register, Register>,
  ) {}

  /** Returns a value of the register's width, preferably of `type`. */
  read(register: Register, block: Block, type: Type): Value {
    const last = this.lastWrites.get(register);
    if (last?.block && (last.block === block || (register.writes === 1 && last.block.dominates(block))))
      return last.value;
    return (this.merged.get(register) ?? this.merge(register, type)).cell.get();
  }

  write(register: Register, block: Block | undefined, value: Value): void {
    const last = this.lastWrites.get(register);
    // Nothing can see the earlier write in the cell, and to store it would force its value to be computed.
    const earlier = block && last?.block === block ? last.earlier : last;
    this.lastWrites.set(register, { value, bookmark: this.ir.bookmark(), block, earlier });
  }

  /** Stores each write of the registers that turned out to need a cell. */
  finish(): void {
    for (const [register, { cell, type }] of this.merged) {
      for (let write = this.lastWrites.get(register); write; write = write.earlier) {
        const { value, bookmark } = write;
        this.ir.insertAt(bookmark, () => cell.set(this.ir.bitcast(value, type)));
      }
    }
  }

  private merge(register: Register, wanted: Type): Merged {
    const slot = this.slots?.get(register);
    const merged = slot
      ? (this.merged.get(slot) ?? this.merge(slot, int(slot.type.bits)))
      : this.newCell(register, wanted);
    this.merged.set(register, merged);
    return merged;
  }

  /** An unset register is unspecified in PTX, but LLVM may delete code that depends on undef. */
  private newCell(register: Register, wanted: Type): Merged {
    const type = wanted.bits === register.type.bits ? wanted : int(register.type.bits);
    return { cell: this.ir.cell(type, constant(type, 0)), type };
  }
}
