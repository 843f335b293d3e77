// Computes again, where a crowded loop needs them, the values that are cheaper than the registers they would hold.
// Each copy writes to its register what that holds already, so a rule may read the register anywhere.
import type { Instruction } from "../../ptx-frontend/index.js";
import { groupBy } from "../../support/collections.js";
import { CROWDED_WORDS } from "../analysis/loop-pressure.js";
import { type Placed, type Places, placeRecipes } from "../analysis/recomputation-places.js";
import { chooseRecipes } from "../analysis/recomputation.js";
import type { Block, Loop } from "../mir/cfg.js";
import type { FunctionContext } from "./function-context.js";

/** Under a schedule, registers share storage, so none may be read later than it is. */
export function crowdedLoops({ mir, pressures, target }: FunctionContext): readonly Loop[] {
  const pressure = target.hasLargeRegisterFile || mir.schedule ? undefined : pressures.get(mir);
  return pressure && pressure.peakWords > CROWDED_WORDS ? pressure.veryLongLoops : [];
}

export class Recomputer {
  private readonly held: Places["held"];
  private readonly byBlock: ReadonlyMap<Block, Placed[]>;
  /** Those of the current block, by the statement that they come before. */
  private byIndex: ReadonlyMap<number, Placed[]> | undefined;

  constructor(
    private readonly fn: FunctionContext,
    loops: readonly Loop[],
    private readonly lower: (fn: FunctionContext, instruction: Instruction) => void,
  ) {
    const { held, placed } = placeRecipes(fn.mir, loops, chooseRecipes(fn.mir, loops));
    this.held = held;
    this.byBlock = groupBy(placed, ({ block }) => block);
  }

  /** LLVM would merge the copies with their originals, if it saw that they start from the same values. */
  openBlock(): void {
    const { fn } = this;
    for (const register of this.held.get(fn.block) ?? []) fn.pin(register);
    const placed = this.byBlock.get(fn.block);
    this.byIndex = placed && groupBy(placed, ({ index }) => index);
  }

  /** Comes before each statement, and after a block's last. */
  emitDue(): void {
    const due = this.byIndex?.get(this.fn.index);
    if (due) for (const { instruction } of due) this.lower(this.fn, instruction);
  }
}
