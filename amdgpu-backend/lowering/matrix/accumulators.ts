// Keeps sums in tiles for as long as it can. C never enters a tile: a result is C plus a tile that started from zero,
// so a product that continues another adds to its tile, and only results that something else reads are spread.
import type { Instruction, Operand } from "../../../ptx-frontend/index.js";
import { typeNamed } from "../../../ptx-frontend/types.js";
import { at } from "../../../support/collections.js";
import { sumsOf } from "../../analysis/matrix-products.js";
import type { Builder } from "../../llvm/ir/builder.js";
import type { StackSlot } from "../../llvm/ir/function-text.js";
import { constant, f32, i32, makeValue, type Type, type Value } from "../../llvm/ir/values.js";
import type { Accumulator, CarriedTiles } from "../../mir/annotations.js";
import { fma, one } from "../float/operations.js";
import type { FunctionContext } from "../function-context.js";
import type { InstructionContext } from "../instruction-context.js";
import { readOperand } from "../operands.js";
import { perFunction } from "../per-function.js";
import { packSums, type Product, productOf, unpackSums } from "./fragments.js";
import { mfma } from "./mfma.js";
import { isLong, paceProduct, runOfProducts } from "./pacing.js";
import { areSame, identityOf } from "../reuse.js";
import type { RowPairs, TileOperations, Tiles, TwoValues } from "./tiles.js";
import { wideMfma } from "./wide-mfma.js";
import { wmma } from "./wmma.js";

/** An accumulator in NVIDIA's layout. */
interface Sums {
  readonly registers: readonly Value[];
  readonly type: string | undefined;
}

/** The tiles of one instruction, or of a pair. */
interface Work extends Tiles {
  /** All of its instructions' sums, spread if any is read. */
  readonly spread: readonly Value[];
  /** What each instruction's part is added to, where it continues an earlier product. */
  readonly bases: readonly (Sums | undefined)[];
}

interface TileResult extends Sums {
  readonly work: Work;
  readonly part: number;
  readonly base: Sums;
}

/** The stack slots hold zero outside the loop. */
interface HeldTiles extends Omit<Tiles, "registers"> {
  readonly slots: readonly StackSlot[];
}

const accumulators = perFunction((fn) => new Accumulators(fn));

export function multiplyOnTiles(context: InstructionContext): readonly Value[] {
  return accumulators(context.fn).multiply(context);
}

export function gatherRows(context: InstructionContext): TwoValues {
  const { fn, ir } = context;
  const held = accumulators(fn).stillInTiles([context.asHeld(0), context.asHeld(1)]);
  if (held) return held;
  const { a } = context;
  return rowPairsOf(fn).gatherPair(ir, [a, context.operand(0) === context.operand(1) ? a : context.b]);
}

export function spreadRows({ fn, ir, a, b }: InstructionContext): Value[] {
  return [0, 1].map(rowPairsOf(fn).spreadPair(ir, [a, b]));
}

const rowPairsOf = ({ target }: FunctionContext): RowPairs => (target.matrixUnit === "wmma" ? wmma : wideMfma);

/** At the start of the block after a loop, adds the tiles that the loop carried to their accumulators. */
export function settleCarriedTiles(fn: FunctionContext): void {
  if (fn.mir.carried) accumulators(fn).settle();
}

/** The products of one function. */
class Accumulators {
  /** The work that the first of a pair did for the second. */
  private readonly finished = new Map<Instruction, Work | undefined>();
  /** Of the loops that have not yet ended. */
  private readonly carried = new Map<CarriedTiles, HeldTiles>();
  /** By each of their first two registers. */
  private readonly results = new Map<Value, TileResult>();

  private readonly unit: TileOperations;

  constructor(private readonly fn: FunctionContext) {
    this.unit = fn.target.matrixUnit === "wmma" ? wmma : fn.mir.hasWideTiles ? wideMfma : mfma;
  }

  multiply(context: InstructionContext): readonly Value[] {
    const { ir, instruction, modifiers } = context;
    const part = Number(this.finished.has(instruction));
    const work = part === 1 ? this.finished.get(instruction) : this.start(context);
    const c = context.values(2);
    // A loop's tiles are added when it ends.
    if (!work) return c;
    const base = work.bases[part] ?? { registers: c, type: modifiers.ctype };
    const length = work.spread.length / work.bases.length;
    const sums = work.spread.slice(part * length, (part + 1) * length);
    const { dtype: type, satfinite } = modifiers;
    const registers = ir.deferred(registerType(type), type === "f16" ? length / 2 : length, () =>
      packSums(ir, addSums(ir, base, sums, Boolean(satfinite)), type),
    );
    const result = { work, part, base, registers, type };
    if (!satfinite) for (const register of registers.slice(0, 2)) this.results.set(register, result);
    return registers;
  }

  /** The registers of a tile that are these two sums of a product, one above the other. */
  stillInTiles([upper, lower]: TwoValues): TwoValues | undefined {
    const result = this.results.get(identityOf(upper));
    if (!result || result.work.rowBands !== 2 || result.registers.length !== 4 || result.type === "f16")
      return undefined;
    const { work, part, base, registers } = result;
    const column = registers.indexOf(identityOf(upper));
    if (registers[column + 2] !== identityOf(lower) || !isZero(base)) return undefined;
    return rowPairsOf(this.fn).pairIn(this.fn.ir, work, 0, part, column);
  }

  settle(): void {
    const { ir, block } = this.fn;
    for (const [carried, { slots, ...bands }] of this.carried) {
      if (carried.exit !== block) continue;
      const registers = slots.map((slot) => slot.get());
      const sums = this.unit.spread(ir, { registers, ...bands });
      const length = sums.length / carried.accumulators.length;
      carried.accumulators.forEach((each, index) => this.addTo(each, sums.slice(index * length, (index + 1) * length)));
      slots.forEach((slot, index) => slot.set(constant(at(registers, index).type, 0)));
      this.carried.delete(carried);
    }
  }

  private start(context: InstructionContext): Work | undefined {
    const { ir, fn, instruction, modifiers } = context;
    const partner = fn.mir.partners?.get(instruction);
    const carried = fn.mir.carried?.get(instruction);
    const read = (operands: readonly Operand[]): Value[] =>
      operands.map((each) => readOperand(fn, each, typeNamed("b32")));
    // To convert sums that are still in their tile would spread them.
    const asHeld = (operands: readonly Operand[]): Value[] =>
      operands.flatMap((each) => (each.kind === "register" && fn.registers.certainWrite(each, fn.block)?.value) || []);
    paceProduct(context);
    const own = productOf(modifiers, context.values(0), context.values(1));
    const product = partner ? { ...own, right: { ...own.right, bands: [...own.right.bands, read(partner.b)] } } : own;
    let work: Work | undefined;
    if (carried) this.carry(context, product, carried);
    else {
      const addends = (partner ? [sumsOf(instruction).c, partner.c ?? []] : [sumsOf(instruction).c]).map(asHeld);
      const earlier = modifiers.satfinite ? undefined : continued(this.results, product, addends, modifiers.ctype);
      const tiles = this.add(context, product, earlier?.[0]?.work.registers ?? this.firstTiles(product));
      const length = 2 * tiles.rowBands * tiles.columnBands;
      const spread = ir.deferred(at(tiles.registers, 0).type.element ?? f32, length, () => this.unit.spread(ir, tiles));
      work = { spread, bases: addends.map((_, part) => earlier?.[part]?.base), ...tiles };
    }
    if (partner) this.finished.set(partner.instruction, work);
    return work;
  }

  private carry(context: InstructionContext, product: Product, carried: CarriedTiles): void {
    const slots =
      this.carried.get(carried)?.slots ?? this.zeros(product).map((zero) => context.ir.stackSlot(zero.type, zero));
    const held = slots.map((slot) => slot.get());
    const { registers, ...bands } = this.add(context, product, held, true);
    slots.forEach((slot, index) => slot.set(at(registers, index)));
    this.carried.set(carried, { slots, ...bands });
  }

  private zeros(product: Product): Value[] {
    return this.unit.typesOf(product).map((type) => constant(type, 0));
  }

  /**
   * LLVM builds a tile of zeros anew in each block, and the LDS overflow build has a block for each product. There it
   * pays to hold one throughout, since WMMA can start from other registers than it writes.
   */
  private firstTiles(product: Product): Value[] {
    const { ir, plan } = this.fn;
    const held = ({ type, text }: Value): Value =>
      ir.invariant(`zero ${type.text}`, () => ir.opaque(makeValue(type, text)));
    return plan.overflowsLds && this.unit === wmma ? this.zeros(product).map(held) : this.zeros(product);
  }

  private add(context: InstructionContext, product: Product, tiles: readonly Value[], isCarried = false): Tiles {
    const { ir, plan, mir } = this.fn;
    const sums = this.unit.multiply(context, product, tiles);
    // LLVM would sink products to a loop's last block, or past the branches of the LDS overflow build's loads, and hold
    // all their factors until there.
    const maySink = isCarried || (plan.overflowsLds && Boolean(mir.compactFactors?.size));
    const pins = maySink && this.unit === wmma && isLong(runOfProducts(context));
    const registers = pins ? sums.map((each) => ir.pinned(each)) : sums;
    return { registers, rowBands: product.left.bands.length, columnBands: product.right.bands.length };
  }

  private addTo({ products, results }: Accumulator, sums: readonly Value[]): void {
    const { fn } = this;
    const { dtype: type } = at(products, 0).mnemonic.modifiers;
    const registers = results.map((holders) => fn.read(at(holders, 0), registerType(type)));
    packSums(fn.ir, addSums(fn.ir, { registers, type }, sums, false), type).forEach((value, index) => {
      for (const holder of at(results, index)) fn.write(holder, value);
    });
  }
}

/** The results that a product's addends are, if they make up tiles just like its own. */
function continued(
  results: ReadonlyMap<Value, TileResult>,
  product: Product,
  addends: readonly (readonly Value[])[],
  type: string | undefined,
): TileResult[] | undefined {
  const earlier = addends.map(([first]) => first && results.get(identityOf(first)));
  const work = earlier[0]?.work;
  if (work?.rowBands !== product.left.bands.length || work.columnBands !== product.right.bands.length) return undefined;
  if (work.bases.length !== addends.length) return undefined;
  const matches = (result: TileResult | undefined, part: number): result is TileResult =>
    result?.work === work &&
    result.part === part &&
    result.type === type &&
    areSame(result.registers, at(addends, part));
  return earlier.every(matches) ? earlier : undefined;
}

function registerType(type: string | undefined): Type {
  return type === "f32" ? f32 : i32;
}

function isZero({ registers }: Sums): boolean {
  return registers.every((register) => register.constant === 0n);
}

function addSums(ir: Builder, base: Sums, sums: readonly Value[], saturates: boolean): readonly Value[] {
  const { registers, type } = base;
  if (isZero(base)) return sums;
  return unpackSums(ir, registers, type).map((addend, index) => {
    const sum = at(sums, index);
    // With a factor that LLVM cannot drop, one v_fma_mix widens, adds and narrows.
    if (type === "f16") return fma(ir, addend, ir.intrinsic(f32, "arithmetic.fence", one(f32)), sum);
    if (type === "f32") return ir.binary("fadd", sum, addend);
    return saturates ? ir.intrinsic(i32, "sadd.sat", sum, addend) : ir.add(sum, addend);
  });
}
