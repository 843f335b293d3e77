// Keeps sums in tiles for as long as it can. C never enters a tile: a result is C plus a tile that started from zero,
// so a product that continues another adds to its tile, and only results that something else reads are spread.
import type { Instruction, Operand } from "../../../ptx-frontend/index.js";
import { typeNamed } from "../../../ptx-frontend/types.js";
import { type Carried, findCarried } from "../../analysis/carried-accumulators.js";
import type { Builder } from "../../llvm/ir/builder.js";
import type { StackSlot } from "../../llvm/ir/function-text.js";
import { constant, f32, i32, type Type, type Value } from "../../llvm/ir/values.js";
import type { Block } from "../../mir/function.js";
import { soleExit } from "../../mir/loops.js";
import { findPairs, type Partner } from "../../passes/mma-pairing.js";
import { fma, one } from "../float/operations.js";
import type { FunctionContext } from "../function-context.js";
import type { InstructionContext } from "../instruction-context.js";
import { perFunction } from "../per-function.js";
import { at, packSums, type Product, productOf, range, unpackSums } from "./fragments.js";
import { paceProduct } from "./pacing.js";
import { areSame, identityOf } from "./reuse.js";
import { fitsTiles, multiplyTiles, spreadTiles, tileCount, type Tiles, tileType } from "./tiles.js";

/** Half of the vector registers. */
const MOST_CARRIED_TILES = 16;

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

const accumulators = perFunction((fn) => new Accumulators(fn));

export function multiplyOnTiles(context: InstructionContext): readonly Value[] {
  return accumulators(context.fn).multiply(context);
}

/** The products of one function. */
class Accumulators {
  private readonly planned = new Set<Block>();
  private readonly partners = new Map<Instruction, Partner>();
  /** The work that the first of a pair did for the second. */
  private readonly finished = new Map<Instruction, Work | undefined>();
  private readonly carried = new Map<Instruction, Carried & { readonly exit: Block }>();
  private readonly stackSlots = new Map<string, StackSlot[]>();
  /** By their first register. */
  private readonly results = new Map<Value, TileResult>();

  constructor(private readonly fn: FunctionContext) {}

  multiply(context: InstructionContext): readonly Value[] {
    const { ir, instruction, modifiers } = context;
    this.plan(this.fn.block);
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
    if (!satfinite) this.results.set(at(registers, 0), { work, part, base, registers, type });
    return registers;
  }

  private start(context: InstructionContext): Work | undefined {
    const { ir, fn, instruction, modifiers } = context;
    const partner = this.partners.get(instruction);
    const read = (operands: readonly Operand[]): Value[] => operands.map((each) => fn.value(each, typeNamed("b32")));
    paceProduct(context);
    const own = productOf(modifiers, context.values(0), context.values(1));
    const product = partner ? { ...own, right: { ...own.right, bands: [...own.right.bands, read(partner.b)] } } : own;
    let work: Work | undefined;
    if (this.carried.has(instruction)) this.carry(product, this.groupOf(instruction));
    else {
      const addends = partner ? [context.values(2), read(partner.c ?? [])] : [context.values(2)];
      const earlier = modifiers.satfinite ? undefined : continued(this.results, product, addends, modifiers.ctype);
      const tiles = multiplyTiles(fn, product, earlier?.[0]?.work.registers);
      const length = 2 * tiles.rowBands * tiles.columnBands;
      const spread = ir.deferred(tileType(product).element ?? f32, length, () => spreadTiles(ir, tiles));
      work = { ...tiles, spread, bases: addends.map((_, part) => earlier?.[part]?.base) };
    }
    if (partner) this.finished.set(partner.instruction, work);
    return work;
  }

  /** The cells hold zero outside the loop. */
  private carry(product: Product, instructions: readonly Instruction[]): void {
    const { ir } = this.fn;
    const zero = constant(tileType(product), 0);
    const key = this.slotKey(instructions);
    const isNew = !this.stackSlots.has(key);
    const stackSlots = this.stackSlots.get(key) ?? range(tileCount(product)).map(() => ir.stackSlot(zero.type, zero));
    this.stackSlots.set(key, stackSlots);
    const get = (): Value[] => stackSlots.map((stackSlot) => stackSlot.get());
    const tiles = multiplyTiles(this.fn, product, get());
    stackSlots.forEach((stackSlot, index) => stackSlot.set(at(tiles.registers, index)));
    const parts = instructions.flatMap((instruction) => this.carried.get(instruction) ?? []);
    if (!isNew) return;
    at(parts, 0).exit.openings.push(() => {
      const sums = spreadTiles(ir, { ...tiles, registers: get() });
      const length = sums.length / parts.length;
      parts.forEach((part, index) => this.settle(part, sums.slice(index * length, (index + 1) * length)));
      for (const stackSlot of stackSlots) stackSlot.set(zero);
    });
  }

  private settle({ products, results }: Carried, sums: readonly Value[]): void {
    const { fn } = this;
    const { dtype: type } = at(products, 0).mnemonic.modifiers;
    const registers = results.map((holders) => fn.read(at(holders, 0), registerType(type)));
    packSums(fn.ir, addSums(fn.ir, { registers, type }, sums, false), type).forEach((value, index) => {
      for (const holder of at(results, index)) fn.write(holder, value);
    });
  }

  /** Products share tiles if they have the same shape and add to the same accumulators. */
  private slotKey(instructions: readonly Instruction[]): string {
    const shape = at(instructions, 0).mnemonic.modifiers.shape?.replace(/k.*/, "");
    return [shape, ...instructions.map((instruction) => this.carried.get(instruction)?.products[0]?.at)].join();
  }

  /** Plans a block together with the others of its loop. */
  private plan(block: Block): void {
    if (this.planned.has(block)) return;
    const { loop } = block;
    const blocks = loop ? loop.blocks.filter((each) => each.loop === loop) : [block];
    for (const each of blocks) this.planned.add(each);
    const exit = loop && soleExit(loop);
    const fits = ({ mnemonic }: Instruction): boolean => fitsTiles(this.fn.target, mnemonic);
    const mayCarry = (instruction: Instruction): boolean => {
      const { satfinite, dtype, ctype } = instruction.mnemonic.modifiers;
      return fits(instruction) && !satfinite && dtype === ctype;
    };
    const carried = exit ? findCarried(loop, mayCarry).map((each) => ({ ...each, exit })) : [];
    for (const each of carried) for (const product of each.products) this.carried.set(product, each);
    const kindOf = (instruction: Instruction): boolean | undefined =>
      fits(instruction) ? this.carried.has(instruction) : undefined;
    for (const { statements } of blocks)
      for (const [first, partner] of findPairs(statements, kindOf)) this.partners.set(first, partner);

    const products = carried.flatMap((each) => each.products);
    const seconds = new Set(products.map((product) => this.partners.get(product)?.instruction));
    const keys = products
      .filter((product) => !seconds.has(product))
      .map((product) => this.slotKey(this.groupOf(product)));
    if (new Set(keys).size > MOST_CARRIED_TILES) for (const product of products) this.carried.delete(product);
  }

  private groupOf(first: Instruction): Instruction[] {
    const partner = this.partners.get(first);
    return partner ? [first, partner.instruction] : [first];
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

function addSums(ir: Builder, { registers, type }: Sums, sums: readonly Value[], saturates: boolean): readonly Value[] {
  if (registers.every((register) => register.constant === 0n)) return sums;
  return unpackSums(ir, registers, type).map((addend, index) => {
    const sum = at(sums, index);
    // With a factor that LLVM cannot drop, one v_fma_mix widens, adds and narrows.
    if (type === "f16") return fma(ir, addend, ir.intrinsic(f32, "arithmetic.fence", one(f32)), sum);
    if (type === "f32") return ir.binary("fadd", sum, addend);
    return saturates ? ir.intrinsic(i32, "sadd.sat", sum, addend) : ir.add(sum, addend);
  });
}
