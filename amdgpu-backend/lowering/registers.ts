import type { Register } from "../../ptx-frontend/index.js";
import type { Builder } from "../llvm/ir/builder.js";
import type { StackSlot } from "../llvm/ir/function-text.js";
import { constant, int, type Type, type Value } from "../llvm/ir/values.js";
import type { Block } from "../mir/cfg.js";
import type { MirFunction } from "../mir/function.js";
import { RegisterMap } from "../mir/register-map.js";
import { loadedSlot, maskedLoadInto } from "./memory/masked-loads.js";

/** A register's writes make a list, from the last one back. */
interface Write {
  readonly value: Value;
  readonly bookmark: number;
  /** Absent if the write is guarded. */
  readonly block: Block | undefined;
  readonly earlier: Write | undefined;
}

interface Merged {
  readonly stackSlot: StackSlot;
  readonly type: Type;
}

/**
 * PTX registers as SSA values. Most reads see one certain write and take its value. Only a register that some read
 * cannot settle gets a stack slot, from which LLVM builds the phis.
 */
export class Registers {
  private readonly lastWrites: RegisterMap<Write>;
  private readonly merged = new Map<Register, Merged>();

  constructor(
    private readonly ir: Builder,
    private readonly fn: MirFunction,
  ) {
    this.lastWrites = new RegisterMap(fn.defUse.unusedIndex);
  }

  /** Returns a value of the register's width, preferably of `type`. */
  read(register: Register, block: Block, type: Type): Value {
    return (
      this.certainWrite(register, block)?.value ??
      (this.merged.get(register) ?? this.merge(register, block, type)).stackSlot.get()
    );
  }

  /** The write that a read in the block sees, if it can see no other. */
  certainWrite(register: Register, block: Block): Pick<Write, "value" | "bookmark"> | undefined {
    const last = this.lastWrites.get(register);
    if (!last?.block) return undefined;
    return last.block === block || (this.fn.defUse.isWrittenOnce(register) && last.block.dominates(block))
      ? last
      : undefined;
  }

  write(register: Register, block: Block | undefined, value: Value): void {
    const last = this.lastWrites.get(register);
    // Nothing can see the earlier write in the slot, and to store it would force its value to be computed.
    const earlier = block && last?.block === block ? last.earlier : last;
    this.lastWrites.set(register, { value, bookmark: this.ir.bookmark(), block, earlier });
  }

  /** Stores each write of the registers that turned out to need a stack slot. */
  finish(): void {
    for (const [register, { stackSlot, type }] of this.merged) {
      for (let write = this.lastWrites.get(register); write; write = write.earlier) {
        const { value, bookmark } = write;
        this.ir.insertAt(bookmark, () => stackSlot.set(this.ir.bitcast(value, type)));
      }
    }
  }

  private merge(register: Register, reader: Block, wanted: Type): Merged {
    const shared = this.fn.schedule?.sharedStorage.get(register);
    const merged = shared
      ? (this.merged.get(shared) ?? this.merge(shared, reader, int(shared.type.bits)))
      : this.newStackSlot(register, reader, wanted);
    this.merged.set(register, merged);
    return merged;
  }

  /** An unset register is unspecified in PTX, but LLVM may delete code that depends on undef. */
  private newStackSlot(register: Register, reader: Block, wanted: Type): Merged {
    const type = wanted.bits === register.type.bits ? wanted : int(register.type.bits);
    const load = maskedLoadInto(register, reader, this.fn.defUse);
    return { stackSlot: load ? loadedSlot(this.ir, type, load) : this.ir.stackSlot(type, constant(type, 0)), type };
  }
}
