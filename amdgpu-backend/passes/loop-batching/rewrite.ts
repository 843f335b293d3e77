// Writes a batched loop: several copies of what leads to its loads, and then what each of those has deferred.
import type { Branch, Instruction, Label, Operand, Register } from "../../../ptx-frontend/index.js";
import { at, range } from "../../../support/collections.js";
import { copyOf, MirBuilder, newLabel, newRegister, not } from "../../mir/builder.js";
import type { Block } from "../../mir/cfg.js";
import { forEachWrite, type Rename, renameOperand } from "../../mir/operands.js";
import type { MirStatement, Operation } from "../../mir/statements.js";
import type { Slices } from "./slices.js";

const COPIES = 4;

/** The new loop follows the old one's label, and the old statements go. */
export function rewriteLoop(slices: Slices): Map<MirStatement, readonly MirStatement[]> {
  const { loop, label } = slices;
  const replacements = new Map<MirStatement, readonly MirStatement[]>();
  const exits = new Map<Block, Label>();
  for (const { statements, successors, next } of loop.blocks) {
    for (const statement of statements) replacements.set(statement, []);
    const exit = successors.find((each) => !loop.contains(each));
    if (!exit) continue;
    const branch = statements.at(-1) as Branch;
    const target = exit === next ? newLabel() : at(branch.targets, 0).label;
    if (exit === next) replacements.set(branch, [target]);
    exits.set(exit, target);
  }
  return replacements.set(label, [label, ...new BatchedLoop(slices, exits).write()]);
}

class BatchedLoop {
  /** The four parts of each round. */
  private readonly start: MirBuilder;
  private readonly copies: MirBuilder;
  private readonly arrival: MirBuilder;
  private readonly rest: MirBuilder;
  /** What the copies write, and so must save for the rest. */
  private readonly changing = new Set<Register>();
  /** Where an iteration may have loaded or deferred something. One that has not leaves its copy to the next. */
  private readonly busy: Set<Block>;
  /** For each exit, whether the loop has been left that way. */
  private readonly left: ReadonlyMap<Block, Register>;

  constructor(
    private readonly slices: Slices,
    private readonly exits: ReadonlyMap<Block, Label>,
  ) {
    const { loop, loads } = slices;
    const newPart = (): MirBuilder => new MirBuilder(at([...loads], 0).at);
    [this.start, this.copies, this.arrival, this.rest] = [newPart(), newPart(), newPart(), newPart()];
    for (const statement of loop.blocks.flatMap(({ statements }) => statements))
      if (!this.waits(statement)) forEachWrite(statement, (result) => this.changing.add(result));
    this.busy = new Set(loop.blocks.filter(({ statements }) => statements.some(this.waits)));
    for (const { successors } of this.busy)
      for (const next of successors) if (next !== loop.header && loop.contains(next)) this.busy.add(next);
    this.left = new Map(Array.from(exits.keys(), (exit) => [exit, this.newFlag()]));
  }

  write(): MirStatement[] {
    const { start, copies, arrival, rest } = this;
    const { loop, label, ifs } = this.slices;
    const bodies = new Set(Array.from(ifs.values(), ({ body }) => body));
    const blocks = loop.blocks.filter((block) => !bodies.has(block));
    const labels = range(COPIES).map(() => new Map(blocks.map((block) => [block, newLabel()])));
    const end = newLabel();
    const labelOf = (block: Block, copy: number): Label => labels[copy]?.get(block) ?? end;
    for (const copy of range(COPIES)) {
      for (const block of blocks) {
        copies.keep(labelOf(block, copy));
        this.copyStatements(block);
        this.copyEdges(block, (to) => labelOf(to, to === loop.header && this.busy.has(block) ? copy + 1 : copy));
      }
    }
    for (const [exit, target] of this.exits) rest.jump(target, this.left.get(exit));
    rest.jump(label);
    return [...start.statements, ...copies.statements, end, ...arrival.statements, ...rest.statements];
  }

  private readonly waits = (statement: Operation): boolean =>
    this.slices.loads.has(statement) || this.slices.deferred.has(statement);

  private copyStatements(block: Block): void {
    const { copies, rest } = this;
    const isReached = block.statements.some(this.waits) ? this.newFlag() : undefined;
    if (isReached) copies.copy(isReached, 1);
    rest.when(isReached, () => {
      this.copyInstructions(block);
      const skipped = this.slices.ifs.get(block);
      if (skipped) rest.when(not(skipped.condition), () => this.copyInstructions(skipped.body));
    });
  }

  private copyEdges(block: Block, labelOf: (to: Block) => Label): void {
    const { copies } = this;
    const join = this.slices.ifs.get(block)?.join;
    const [first, second] = (join ? [join] : block.successors) as [Block, Block?];
    const guard = second && block.statements.at(-1)?.guard;
    if (second && guard) {
      const [leavesByFirst, leavesBySecond] = [this.left.get(first), this.left.get(second)];
      if (leavesByFirst) copies.copy(leavesByFirst, guard);
      if (leavesBySecond) copies.copy(leavesBySecond, not(guard));
      copies.jump(labelOf(first), guard);
    }
    copies.jump(labelOf(second ?? first));
  }

  private copyInstructions({ statements }: Block): void {
    const { loads, deferred } = this.slices;
    for (const instruction of statements.filter((each) => each.kind === "instruction")) {
      if (loads.has(instruction)) this.startLoad(instruction);
      else if (deferred.has(instruction)) this.defer(instruction);
      else this.copies.keep(copyOf(instruction));
    }
  }

  /** All loads are waited for, reached or not. Otherwise LLVM would wait again before it reuses each one's register. */
  private startLoad(load: Instruction): void {
    const hold = this.holding((result, held) => {
      this.rest.copy(result, this.arrival.compute(held.type.name, `pin.b${held.type.bits}`, held));
    });
    this.copies.keep(copyOf(load, { destinations: load.destinations.map((each) => renameOperand(each, hold)) }));
  }

  private defer(instruction: Instruction): void {
    const hold = this.holding((source, held) => this.copies.copy(held, source));
    const save: Rename = (named) => (named.kind === "register" && this.changing.has(named) ? hold(named) : named);
    const saved = (operand: Operand): Operand => renameOperand(operand, save);
    const { guard, sources } = instruction;
    this.rest.keep(copyOf(instruction, { guard: guard && saved(guard), sources: sources.map(saved) }));
  }

  /** Gives each register another, which lasts from the copies to the rest. `connect` moves the value. */
  private holding(connect: (register: Register, held: Register) => void): Rename {
    return (named) => {
      const held = newRegister(named.type.name);
      const { bits } = held.type;
      if (bits >= 16 && bits <= 64) this.start.emit(`unset.b${bits}`, held);
      connect(named as Register, held);
      return held as typeof named;
    };
  }

  /** It is false at the start of each round. */
  private newFlag(): Register {
    const flag = newRegister("pred");
    this.start.copy(flag, 0);
    return flag;
  }
}
