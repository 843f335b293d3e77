// Fuses a product into the sums that use it where neither names a rounding, as NVIDIA's assembler does.
// docs/floating-point.md has the rule. The product stays, for LLVM to delete.
//
//   mul.f32 t, a, b;  sub.f32 d, c, t;   becomes   mul.f32 t, a, b;  fma.contracted.f32 d, -a, b, c;
import type { Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import move from "../../ptx-frontend/instructions/move.js";
import { FloatUses, PRODUCTS, SUMS } from "../analysis/float-uses.js";
import { MirBuilder, newInstruction, newRegister, not } from "../mir/builder.js";
import { comparePoints, type Point } from "../mir/cfg.js";
import { countBefore, type DefUse } from "../mir/def-use.js";
import { type MirFunction, withReplacements } from "../mir/function.js";
import { isLiteral } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { MirStatement } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const contractFma: Pass = {
  name: "contract-fma",
  run: (program, { mnemonics }) => ([...mnemonics].some(mayBeFused) ? mapFunctions(program, contract) : program),
};

interface FusibleProduct extends Point {
  readonly instruction: Instruction;
  /** In the order in which they run. */
  readonly sums: readonly Sum[];
}

interface Sum extends Point {
  readonly instruction: Instruction;
  /** Which of its two sources the product is, and whether that holds its negation. */
  readonly side: number;
  readonly negated: boolean;
}

function mayBeFused({ form, modifiers }: Mnemonic): boolean {
  return PRODUCTS.has(form) && !modifiers.round && !modifiers.sat;
}

function contract(fn: MirFunction): MirFunction {
  const replacements = new Map<MirStatement, readonly MirStatement[]>();
  for (const product of choose(findProducts(fn))) {
    const { instruction, sums } = product;
    // NVIDIA's assembler folds a product of constants first, and so rounds it.
    if (instruction.sources.every((factor) => isConstant(factor, product, fn.defUse))) continue;
    const code = new MirBuilder(instruction.at);
    const factors = instruction.sources.map((factor) => preserved(factor, product, fn.defUse, code));
    replacements.set(instruction, [...code.statements, instruction]);
    for (const sum of sums) replacements.set(sum.instruction, [fuse(sum, factors)]);
  }
  return withReplacements(fn, replacements);
}

/** Those that go only into sums that can take them. */
function findProducts(fn: MirFunction): FusibleProduct[] {
  const floatUses = new FloatUses(fn);
  const products: FusibleProduct[] = [];
  for (const block of fn.blocks) {
    block.statements.forEach((instruction, index) => {
      if (instruction.kind !== "instruction" || !mayBeFused(instruction.mnemonic)) return;
      const uses = floatUses.of(instruction, { block, index }) ?? [];
      const sums = uses.flatMap(({ use: { statement, block, index }, register, negated }) =>
        statement.kind === "instruction" && takes(statement.mnemonic, instruction.mnemonic)
          ? { instruction: statement, block, index, side: statement.sources.indexOf(register), negated }
          : [],
      );
      // A sum of the product with itself is two uses by one instruction.
      if (uses.length > 0 && new Set(sums.map((sum) => sum.instruction)).size === uses.length)
        products.push({ instruction, block, index, sums: sums.sort(comparePoints) });
    });
  }
  return products;
}

function takes({ form, modifiers }: Mnemonic, product: Mnemonic): boolean {
  const { type, ftz, round, narrow } = modifiers;
  return SUMS.has(form) && type === product.modifiers.type && ftz === product.modifiers.ftz && !round && !narrow;
}

/** A product goes into all of its sums or none. Of two in one sum, the less used wins, and then the first operand. */
function choose(products: readonly FusibleProduct[]): FusibleProduct[] {
  const rank = ({ sums: [first] }: FusibleProduct): number => (first ? first.instruction.at + first.side : 0);
  const taken = new Set<Instruction>();
  return products
    .toSorted((a, b) => a.sums.length - b.sums.length || rank(a) - rank(b))
    .filter(({ sums }) => {
      if (sums.some(({ instruction }) => taken.has(instruction))) return false;
      for (const { instruction } of sums) taken.add(instruction);
      return true;
    });
}

const MOVES = new Set([move.mov, move.pack, move.unpack].flat());

/** How many `mov` a constant is followed through. */
const MOST_MOVES = 8;

/** Whether an operand is a constant, as it stands or by way of `mov`. */
function isConstant(operand: Operand, point: Point, defUse: DefUse, moves = 0): boolean {
  if (operand.kind === "vector") return operand.elements.every((each) => isConstant(each, point, defUse, moves));
  if (operand.kind !== "register") return isLiteral(operand);
  const definition = moves < MOST_MOVES ? defUse.certainDefinition(operand, point) : undefined;
  const source = definition?.statement;
  if (!definition || source?.kind !== "instruction" || !MOVES.has(source.mnemonic.form)) return false;
  return source.sources.every((each) => isConstant(each, definition, defUse, moves + 1));
}

/** The factor, or a copy of it if its register is overwritten before the last sum. */
function preserved(factor: Operand, product: FusibleProduct, defUse: DefUse, code: MirBuilder): Operand {
  if (factor.kind !== "register") return factor;
  const definitions = defUse.definitionsOf(factor);
  if (countBefore(definitions, product) === countBefore(definitions, product.sums.at(-1) ?? product)) return factor;
  const copy = newRegister(`b${factor.type.bits}`);
  code.copy(copy, factor);
  return copy;
}

function fuse({ instruction, side, negated }: Sum, factors: readonly Operand[]): Instruction {
  const { mnemonic, destinations, sources } = instruction;
  const { ftz, sat, type } = mnemonic.modifiers;
  const isSubtracted = (index: number): boolean => mnemonic.opcode === "sub" && index === 1;
  const [a, b, c] = [...factors, sources[1 - side]] as [Operand, Operand, Operand];
  const operands = [negated === isSubtracted(side) ? a : not(a), b, isSubtracted(1 - side) ? not(c) : c];
  const name = ["fma.contracted", ftz, sat, type].filter(Boolean).join(".");
  return newInstruction(instruction, name, [...destinations, ...operands]);
}
