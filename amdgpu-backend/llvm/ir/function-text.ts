import { range } from "../../../support/collections.js";
import { Lines } from "./lines.js";
import { makeValue, POINTERS, type Type, typed, type Value } from "./values.js";

/** A temporary that LLVM turns into SSA values. */
export interface StackSlot {
  get(): Value;
  set(value: Value): void;
}

/** A class, because the getter of an object literal is born old, and would keep the whole function from dying young. */
class Deferred implements Value {
  constructor(
    readonly type: Type,
    private readonly index: number,
    private readonly textOf: (index: number) => string,
  ) {}

  get text(): string {
    return this.textOf(this.index);
  }
}

interface Name {
  readonly name: string;
  /** Of the line that defines it. */
  readonly start: string;
}

function spell(name: string): Name {
  return { name, start: `\n${name} = ` };
}

/** Every function uses the same numbers, so each is spelt once. */
const names: Name[] = [];

function numbered(number: number): Name {
  while (names.length <= number) names.push(spell(`%${names.length}`));
  return names[number] as Name;
}

/** In lines and bookmarks; about 400 machine instructions. */
const LONGEST_REGION = 1000;

/** The body of one LLVM function: its lines, blocks and structured control flow. */
export class FunctionText {
  private readonly entry = new Lines();
  private readonly body = new Lines();
  /** Where code goes now. */
  private lines = this.body;
  private readonly invariants = new Map<string, Value>();
  private readonly invariantValues = new Set<Value>();
  /** The last conversion of each value, in the run of lines that is being written. */
  private conversions: Map<Value, Value> | undefined;
  /** The entry block is number 0. */
  private count = 1;
  private isOpen = true;
  private regionStart = 0;

  /** In lines and bookmarks, so far. */
  get length(): number {
    return this.body.count;
  }

  /** The text in order. A large kernel's is never joined, since V8 takes fresh pages for each long string. */
  parts(): string[] {
    return [...this.entry.parts(), ...this.body.parts()];
  }

  toString(): string {
    return this.parts().join("");
  }

  statement(text: string): void {
    this.lines.add("\n", text);
  }

  value(type: Type, text: string): Value {
    return makeValue(type, this.define(text));
  }

  /** The same conversion from just before serves again. */
  protected converted(operation: "bitcast" | "inttoptr", source: Value, type: Type): Value {
    const known = this.conversions?.get(source);
    if (known?.type === type) return known;
    const name = this.define(`${operation} ${typed(source)} to ${type.text}`);
    const result = makeValue(type, name, operation === "bitcast" ? { origin: source } : undefined);
    (this.conversions ??= new Map()).set(source, result);
    return result;
  }

  /** LLVM's scheduler moves nothing across this. */
  endRegion(): void {
    this.statement("call void @llvm.amdgcn.sched.barrier(i32 0)");
    this.regionStart = this.lines.count;
  }

  /**
   * The scheduler's time grows faster than its region, and in a long one it hoists more loads than there are registers.
   */
  endRegionIfLong(): void {
    if (this.body.count - this.regionStart > LONGEST_REGION) this.endRegion();
  }

  /** For code that LLVM will mostly merge or delete. It adds just one line to the region's length. */
  brief<T>(emit: () => T): T {
    const before = this.body.count;
    const result = emit();
    this.regionStart += Math.max(this.body.count - before - 1, 0);
    return result;
  }

  /** Marks this place, so that `insertAt` can emit code here later. */
  bookmark(): number {
    return this.body.bookmark();
  }

  insertAt<T>(bookmark: number, emit: () => T): T {
    const lines = new Lines();
    const result = this.emitInto(lines, emit);
    this.body.insert(bookmark, lines.toString());
    return result;
  }

  /** Values whose code is emitted here, or at a bookmark, only if one of them turns out to be used. */
  deferred(type: Type, length: number, emit: () => readonly Value[], bookmark = this.bookmark()): Value[] {
    let values: readonly Value[] | undefined;
    const textOf = (index: number): string => (values ??= this.insertAt(bookmark, emit))[index]?.text ?? "";
    return range(length).map((index) => new Deferred(type, index, textOf));
  }

  /** A value that needs no operand and no branch, computed once at the function's start. */
  invariant(name: string, emit: () => Value): Value {
    const known = this.invariants.get(name);
    if (known) return known;
    const value = this.emitInto(this.entry, emit);
    this.invariants.set(name, value);
    this.invariantValues.add(value);
    return value;
  }

  isInvariant(value: Value): boolean {
    return this.invariantValues.has(value);
  }

  alloca(type: Type, align?: number, initial?: Value): Value {
    const pointer = makeValue(POINTERS.local, `%v${this.count++}`);
    this.entry.add("\n", `${pointer.text} = alloca ${type.text}${align ? `, align ${align}` : ""}, addrspace(5)`);
    if (initial) this.entry.add("\n", `store ${typed(initial)}, ${typed(pointer)}`);
    return pointer;
  }

  /** `atEntry` is a constant that it holds from the function's start. */
  stackSlot(type: Type, atEntry?: Value): StackSlot {
    const pointer = typed(this.alloca(type, undefined, atEntry));
    return {
      get: () => this.value(type, `load ${type.text}, ${pointer}`),
      set: (value) => this.statement(`store ${type.text} ${value.text}, ${pointer}`),
    };
  }

  newLabel(): string {
    return `b${this.count++}`;
  }

  /** Starts a block. One that is still open falls into it. */
  place(label: string): void {
    this.jump(label);
    this.statement(`${label}:`);
    this.regionStart = this.lines.count;
    this.conversions = undefined;
    this.isOpen = true;
  }

  /** Ends the block, unless it has ended. */
  terminate(text: string): void {
    if (this.isOpen) this.statement(text);
    this.isOpen = false;
  }

  jump(label: string, metadata = ""): void {
    this.terminate(`br label %${label}${metadata}`);
  }

  branch(condition: Value, yes: string, no: string, metadata = ""): void {
    this.terminate(`br ${typed(condition)}, label %${yes}, label %${no}${metadata}`);
  }

  switch(value: Value, cases: readonly (readonly [bigint | number, string])[], otherwise: string): void {
    const arms = cases.map(([match, label]) => `${value.type.text} ${String(match)}, label %${label}`);
    this.terminate(`switch ${typed(value)}, label %${otherwise} [${arms.join(" ")}]`);
  }

  when(condition: Value, then: () => void, otherwise?: () => void): void {
    const [yes, join] = [this.newLabel(), this.newLabel()];
    const no = otherwise ? this.newLabel() : join;
    this.branch(condition, yes, no);
    this.place(yes);
    then();
    if (otherwise) {
      this.jump(join);
      this.place(no);
      otherwise();
    }
    this.place(join);
  }

  /** Like `select`, but runs only the arm that is taken. */
  choose(condition: Value, type: Type, yes: () => Value, no: () => Value): Value {
    if (condition.constant !== undefined) return condition.constant ? yes() : no();
    const result = this.stackSlot(type);
    this.when(
      condition,
      () => result.set(yes()),
      () => result.set(no()),
    );
    return result.get();
  }

  /**
   * Runs the arm whose number `value` has, or the last arm if there is none. Each arm gives values of the same types.
   */
  among(value: Value, arms: readonly (() => readonly Value[])[]): Value[] {
    const labels = arms.map(() => this.newLabel());
    const join = this.newLabel();
    const stackSlots: StackSlot[] = [];
    this.switch(value, [...labels.entries()].slice(0, -1), labels.at(-1) ?? join);
    arms.forEach((arm, index) => {
      this.place(labels[index] ?? join);
      arm().forEach((result, at) => (stackSlots[at] ??= this.stackSlot(result.type)).set(result));
      this.jump(join);
    });
    this.place(join);
    return stackSlots.map((stackSlot) => stackSlot.get());
  }

  /** Runs `body` until it returns true. */
  repeatUntil(body: () => Value): void {
    const [again, done] = [this.newLabel(), this.newLabel()];
    this.place(again);
    this.branch(body(), done, again);
    this.place(done);
  }

  private define(text: string): string {
    // LLVM reads numbers much faster than names, but they must rise through the text.
    const { name, start } = this.lines === this.body ? numbered(this.count++) : spell(`%v${this.count++}`);
    this.lines.add(start, text);
    return name;
  }

  private emitInto<T>(target: Lines, emit: () => T): T {
    const { lines, conversions, isOpen, regionStart } = this;
    this.lines = target;
    this.conversions = undefined;
    this.isOpen = true;
    const result = emit();
    this.lines = lines;
    this.conversions = conversions;
    this.isOpen = isOpen;
    this.regionStart = regionStart;
    return result;
  }
}
