// Joins two products of halves that are 8 deep, where the second continues the first, into one that is 16 deep. WMMA
// is 16 deep, so each of the two would waste half of one. What the first reads is copied, if it may change in between.
//
//   mma.m16n8k8 {t}, {a0, a1}, {b0}, {c};
//   mma.m16n8k8 {d}, {a2, a3}, {b1}, {t};    ->    mma.m16n8k16 {d}, {a0, a1, a2, a3}, {b0, b1}, {c};
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import { at } from "../../support/collections.js";
import { type Product, sumsOf } from "../analysis/matrix-products.js";
import { newInstruction, registerMaker } from "../mir/builder.js";
import type { Point } from "../mir/cfg.js";
import { countBefore, type DefUse } from "../mir/def-use.js";
import { type MirFunction, withReplacements } from "../mir/function.js";
import { mapFunctions } from "../mir/program.js";
import type { MirStatement } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const mmaDeepening: Pass = {
  name: "mma-deepening",
  run: (program, { mnemonics }) => ([...mnemonics].some(isShallow) ? mapFunctions(program, deepen) : program),
};

function isShallow({ opcode, modifiers: { shape, atype = "" } }: Mnemonic): boolean {
  return opcode === "mma" && shape === "m16n8k8" && /^b?f16$/.test(atype);
}

function deepen(fn: MirFunction): MirFunction {
  const replacements = new Map<MirStatement, readonly MirStatement[]>();
  const keeper = new Keeper(fn.defUse);
  for (const block of fn.blocks) {
    block.statements.forEach((instruction, index) => {
      if (instruction.kind !== "instruction" || instruction.guard || !isShallow(instruction.mnemonic)) return;
      const second = { instruction, block, index };
      const first = continuedBy(second, fn.defUse);
      if (!first || replacements.has(first.instruction)) return;
      const copies: Instruction[] = [];
      const kept = (source: number): Operand[] =>
        elementsOf(first.instruction.sources[source]).map((each) =>
          each.kind === "register" ? keeper.keep(each, first, second, copies) : each,
        );
      const own = (source: number): readonly Operand[] => elementsOf(instruction.sources[source]);
      const sources = [[...kept(0), ...own(0)], [...kept(1), ...own(1)], kept(2)];
      const operands = [
        at(instruction.destinations, 0),
        ...sources.map((elements) => ({ kind: "vector", elements }) as const),
      ];
      const joined = newInstruction(instruction, instruction.mnemonic.text.replace("m16n8k8", "m16n8k16"), operands);
      replacements.set(first.instruction, copies).set(instruction, [joined]);
    });
  }
  return withReplacements(fn, replacements);
}

/** The product of its kind, in the same loop, whose sums it takes and nothing else reads. */
function continuedBy(second: Product, defUse: DefUse): Product | undefined {
  const { c, d } = sumsOf(second.instruction);
  const write = c[0]?.kind === "register" ? defUse.certainDefinition(c[0], second) : undefined;
  const instruction = write?.statement;
  if (!write || instruction?.kind !== "instruction" || write.block.loop !== second.block.loop) return undefined;
  if (instruction.mnemonic.text !== second.instruction.mnemonic.text) return undefined;
  const factors = second.instruction.sources.slice(0, 2).flatMap(elementsOf);
  const isOnlyPassedOn = (sum: Operand, position: number): boolean => {
    if (sum.kind !== "register" || c.indexOf(sum) !== position || c.lastIndexOf(sum) !== position) return false;
    if (factors.includes(sum) || defUse.certainDefinition(sum, second)?.statement !== instruction) return false;
    const uses = defUse.usesOf(sum);
    const next = uses[countBefore(uses, { block: write.block, index: write.index + 1 })];
    const isOverwritten = next?.statement === second.instruction && write.block === second.block && d.includes(sum);
    return isOverwritten || (uses.length === 1 && !defUse.isReturned(sum));
  };
  return sumsOf(instruction).d.every(isOnlyPassedOn)
    ? { instruction, block: write.block, index: write.index }
    : undefined;
}

/** Products that read one value share its copy, so that they can still be paired. */
class Keeper {
  private readonly made = new Map<Register, Point & { readonly copy: Register }>();
  private readonly newRegister: (like: Register) => Register;

  constructor(private readonly defUse: DefUse) {
    this.newRegister = registerMaker(defUse);
  }

  /** What holds at `later` the value that the product reads. That may take one more of `copies`, which replace it. */
  keep(register: Register, product: Product, later: Point, copies: Instruction[]): Register {
    const { defUse } = this;
    const { block, index, instruction } = product;
    const lastWrite = (point: Point): number => defUse.definitionInBlock(register, point)?.index ?? -1;
    const isKept =
      later.block === block
        ? lastWrite(later) <= index
        : defUse.isWrittenOnce(register) && defUse.certainDefinition(register, product) !== undefined;
    if (isKept) return register;
    const known = this.made.get(register);
    if (known?.block === block && known.index <= index && lastWrite(product) < known.index) return known.copy;
    const copy = this.newRegister(register);
    copies.push(newInstruction(instruction, "mov.b32", [copy, register]));
    this.made.set(register, { block, index, copy });
    return copy;
  }
}
