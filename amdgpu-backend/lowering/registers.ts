import type { Register } from "../../ptx-frontend/index.js";
import type { Builder } from "../ir/builder.js";
import type { Cell } from "../ir/function-text.js";
import { constant, int, type Type, type Value } from "../ir/values.js";
import type { Block } from "./flow-graph.js";

interface Write {
  readonly value: Value;
  readonly bookmark: number;
  /** Absent if the write is guarded. */
  readonly block: Block | undefined;
}

interface State {
  readonly writes: Write[];
  merged?: { readonly cell: Cell; readonly type: Type };
}

/**
 * PTX registers as SSA values. Most reads see one certain write and take its value. Only a register that some read
 * cannot settle gets a cell, from which LLVM builds the phis.
 */
export class Registers {
  private readonly states = new Map<Register, State>();

  constructor(private readonly ir: Builder) {}

  /** Returns a value of the register's width, preferably of `type`. */
  read(register: Register, block: Block, type: Type): Value {
    const state = this.stateOf(register);
    const last = state.writes.at(-1);
    if (last?.block && (last.block === block || (register.writes === 1 && last.block.dominates(block))))
      return last.value;
    if (!state.merged) {
      const held = type.bits === register.type.bits ? type : int(register.type.bits);
      // An unset register is unspecified in PTX, but LLVM may delete code that depends on undef.
      state.merged = { cell: this.ir.cell(held, constant(held, 0)), type: held };
    }
    return state.merged.cell.get();
  }

  write(register: Register, block: Block | undefined, value: Value): void {
    const { writes } = this.stateOf(register);
    // Nothing can see the earlier write in the cell, and to store it would force its value to be computed.
    if (block && writes.at(-1)?.block === block) writes.pop();
    writes.push({ value, block, bookmark: this.ir.bookmark() });
  }

  /** Stores each write of the registers that turned out to need a cell. */
  finish(): void {
    for (const { writes, merged } of this.states.values()) {
      if (!merged) continue;
      for (const { value, bookmark } of writes) {
        this.ir.insertAt(bookmark, () => merged.cell.set(this.ir.bitcast(value, merged.type)));
      }
    }
  }

  private stateOf(register: Register): State {
    let state = this.states.get(register);
    if (!state) this.states.set(register, (state = { writes: [] }));
    return state;
  }
}
