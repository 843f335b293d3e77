// Writes a block anew, with its twins working in AMD's layout. Both of a pair stand where the later one stood.
import type { Instruction, Operand, Register } from "../../../ptx-frontend/index.js";
import { at } from "../../../support/collections.js";
import type { Ssa } from "../../analysis/ssa.js";
import { MirBuilder, not } from "../../mir/builder.js";
import { type Block, endOf } from "../../mir/cfg.js";
import type { Use } from "../../mir/def-use.js";
import { areAlike, bare, type BlockValue, type Pair, registerOf, type Twins, type TwinSearch } from "./twins.js";

/** Two registers that hold two values in AMD's layout. Those with the same first value make a list. */
interface Tiled {
  readonly second: BlockValue;
  readonly registers: Pair<Register>;
  readonly earlier: Tiled | undefined;
}

export class Rewriter {
  /** Only a loop gets statements before and after it. */
  readonly before: MirBuilder;
  readonly body: MirBuilder;
  readonly after: MirBuilder;
  /** Each new twin, with the instruction that it stands for. */
  readonly originals: Pair<Instruction>[] = [];
  /** Both count changes of a pair's layout. The cost is infinite if a twin's result is needed before it is computed. */
  cost = 0;
  saving = 0;
  /** By the first of the two values. */
  private readonly tiled = new Map<BlockValue, Tiled>();
  /** The operands of early twins that are overwritten before the late ones. */
  private readonly copies = new Map<BlockValue, Register>();
  private readonly sums: ReadonlyMap<BlockValue, BlockValue>;

  /** `entry` is the block that leads into this one, if this is a loop that may carry values in AMD's layout. */
  constructor(
    private readonly search: TwinSearch,
    private readonly entry: Block | undefined,
    private readonly ssa: Ssa,
    private readonly newRegister: (like: Register) => Register,
  ) {
    const { statements } = search.block;
    const start = at(statements, 0).at;
    [this.before, this.body, this.after] = [new MirBuilder(start), new MirBuilder(start), new MirBuilder(start)];
    this.sums = new Map(search.sums);
    statements.forEach((statement, index) => {
      const twins = search.found[index];
      if (!twins) this.body.keep(statement);
      else if (index === twins.place) this.add(twins);
      else this.preserveSources(twins, index);
    });
  }

  private preserveSources({ members, sources, place }: Twins, index: number): void {
    for (const values of sources) {
      const value = values[members[0].index === index ? 0 : 1];
      const lost = this.search.overwriting(value)?.index ?? place;
      if (lost >= place || this.search.computing(...values) || this.find(values) || this.carrying(values)) continue;
      const copy = this.newRegister(registerOf(value));
      this.body.copy(copy, registerOf(value));
      this.copies.set(value, copy);
    }
  }

  private add(twins: Twins): void {
    const { members } = twins;
    const sources = twins.sources.map((values) => this.find(values) ?? this.gather(values));
    const starts = [members[0].location, members[1].location] as const;
    const held = this.find(starts);
    const carried = held && this.carrying(starts) === twins ? held : undefined;
    const results = carried ?? this.newPair(members);
    members.forEach(({ statement }, side) => {
      let next = 0;
      const replace = (source: Operand): Operand => {
        if (bare(source).kind !== "register") return source;
        const register = at(at(sources, next++), side);
        return source.kind === "negated" ? not(register) : register;
      };
      const { kind, at: position, guard, mnemonic } = statement;
      const [destinations, operands] = [[at(results, side)], statement.sources.map(replace)];
      const twin = { kind, at: position, guard, mnemonic, destinations, sources: operands };
      this.body.keep(twin);
      this.originals.push([twin, statement]);
    });
    this.remember(members, results);
    this.spread(twins, results, carried !== undefined);
  }

  private gather(values: Pair<BlockValue>): Pair<Register> {
    const registers = this.newPair(values);
    this.remember(values, registers);
    if (this.entry && this.carrying(values)) {
      this.gatherAtEntry(this.entry, registers, values.map(registerOf));
      return registers;
    }
    this.body.emit("tile.gather", ...registers, ...values.map((each) => this.copies.get(each) ?? registerOf(each)));
    const [first, second] = values;
    // A product's own sums need no change at all, and one value for both rows needs no exchange.
    if (this.sums.get(first) !== second) this.cost += first === second ? 0.25 : 1;
    else if (this.othersReading(values).length === 0) this.saving++;
    return registers;
  }

  /** One constant is the same in any layout. */
  private gatherAtEntry(entry: Block, registers: Pair<Register>, sources: readonly Register[]): void {
    const [a, b] = sources.map((source) => this.ssa.originOf(source, endOf(entry)));
    const isConstant = (a?.kind === "integer" && b?.kind === "integer") || (a?.kind === "float" && b?.kind === "float");
    if (isConstant && areAlike(a, b)) registers.forEach((each, side) => this.before.copy(each, at(sources, side)));
    else this.before.emit("tile.gather", ...registers, ...sources);
  }

  private spread({ members, place }: Twins, results: Pair<Register>, isCarried: boolean): void {
    const { search } = this;
    const readers = this.othersReading(members);
    if (readers.length === 0 && !search.mayEscape(members[0]) && !search.mayEscape(members[1])) return;
    const touching = [...readers, ...members.flatMap((twin) => search.overwriting(twin) ?? [])];
    const isReadAgain = members.some(
      ({ location }) => search.readersOf(location).length > 0 || search.mayEscape(location),
    );
    const code = this.entry && touching.length === 0 && (isCarried || !isReadAgain) ? this.after : this.body;
    code.emit("tile.spread", members[0].location, members[1].location, ...results);
    if (code === this.body) this.cost += touching.some(({ index }) => index <= place) ? Infinity : 1;
  }

  /** The twins that leave these two for a loop's next iteration, if only twins read them there. */
  private carrying(values: Pair<BlockValue>): Twins | undefined {
    const { search } = this;
    const [first, second] = values;
    if (!this.entry || first.kind !== "register" || second.kind !== "register") return undefined;
    if (search.mayEscape(first) || search.mayEscape(second) || this.othersReading(values).length > 0) return undefined;
    const { length } = search.block.statements;
    return search.computing(search.valueOf(first, length), search.valueOf(second, length));
  }

  /** The readers that do not take the two values as a pair. */
  private othersReading([first, second]: Pair<BlockValue>): Use[] {
    const { search } = this;
    const mixes = ([a, b]: Pair<BlockValue>): boolean =>
      (a === first) !== (b === second) || a === second || b === first;
    const isOther = ({ index }: Use): boolean => search.found[index]?.sources.some(mixes) ?? true;
    return search.readersOf(first).concat(search.readersOf(second)).filter(isOther);
  }

  private newPair([first, second]: Pair<BlockValue>): Pair<Register> {
    return [this.newRegister(registerOf(first)), this.newRegister(registerOf(second))];
  }

  private find([first, second]: Pair<BlockValue>): Pair<Register> | undefined {
    let tiled = this.tiled.get(first);
    while (tiled && tiled.second !== second) tiled = tiled.earlier;
    return tiled?.registers;
  }

  private remember([first, second]: Pair<BlockValue>, registers: Pair<Register>): void {
    this.tiled.set(first, { second, registers, earlier: this.tiled.get(first) });
  }
}
