// From RDNA 3 on, two f32 products issue as one instruction if their first factors lie in different banks of registers,
// and their second factors too. So two that share a factor must have it on opposite sides, which LLVM does not try.
import type { Instruction, Operand } from "../../../ptx-frontend/index.js";
import { at } from "../../../support/collections.js";
import { f32, type Value } from "../../llvm/ir/values.js";
import { RegisterMap } from "../../mir/register-map.js";
import type { InstructionContext } from "../instruction-context.js";
import { perFunction } from "../per-function.js";

interface Product {
  readonly instruction: Instruction;
  readonly first: Operand;
  /** Among the products of its function. */
  readonly order: number;
}

class Products {
  private count = 0;
  private readonly lastByFactor = new RegisterMap<Product>();

  /** Returns whether its factors are to be swapped. Where one product needs the other's result, nothing would be gained. */
  add(instruction: Instruction): boolean {
    const { sources } = instruction;
    const a = at(sources, 0);
    const b = at(sources, 1);
    const ofA = a.kind === "register" ? this.lastByFactor.get(a) : undefined;
    const ofB = b.kind === "register" ? this.lastByFactor.get(b) : undefined;
    const last = (ofA?.order ?? -1) > (ofB?.order ?? -1) ? ofA : ofB;
    const isPartner = last !== undefined && !sources.includes(at(last.instruction.destinations, 0));
    const swaps = isPartner && (last === ofA ? last.first === a : last.first !== b);
    const product = { instruction, first: swaps ? b : a, order: this.count++ };
    if (a.kind === "register") this.lastByFactor.set(a, product);
    if (b.kind === "register") this.lastByFactor.set(b, product);
    return swaps;
  }
}

const productsOf = perFunction(() => new Products());

/** The operands of a product, in such an order that a factor which recurs changes sides each time. */
export function alternateFactors({ fn, instruction }: InstructionContext, values: readonly Value[]): readonly Value[] {
  const swaps = fn.target.rdna >= 3 && values[0]?.type === f32 && productsOf(fn).add(instruction);
  return swaps ? [at(values, 1), at(values, 0), ...values.slice(2)] : values;
}
