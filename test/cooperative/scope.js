// A place in a generated program: which threads come there in step, and what they may use.
import { Random } from "../instructions/operands.js";

/** The threads that agree on a value, or that all run a statement equally often. A group is the members of a mask. */
export const [BLOCK, WARP, GROUP, THREAD] = [0, 1, 2, 3];

/** Each thread mixes what it learns into these, and stores them at the end. */
export const VALUES = ["%v0", "%v1", "%v2", "%v3"];
export const ARRAY_WORDS = 256;
/** For flags and counters, in shared memory and at the start of the output. */
export const WORDS = 256;

/** The registers and labels of one function. */
class Frame {
  count = 0;

  body(lines, params = []) {
    const own = (type, names) => `.reg .${type} ${names.filter((name) => !params.includes(name)).join(", ")};`;
    const declarations = [
      own("b32", [...VALUES, "%me", "%lane", "%block", `%r<${this.count + 1}>`]),
      own("b64", ["%in", "%out", "%own", `%a<${this.count + 1}>`]),
      own("pred", [`%p<${this.count + 1}>`]),
    ];
    return `{\n${[...declarations, ...lines, "ret;"].join("\n")}\n}\n`;
  }
}

export class Scope {
  static ofKernel(program, arrays) {
    return Object.assign(new Scope(), {
      program,
      frame: new Frame(),
      lines: [],
      path: "",
      random: program.random,
      depth: 0,
      level: BLOCK,
      /** Whether the lanes of a warp are at one instruction, as `bar.sync` needs. */
      isAligned: true,
      /** Whether no thread comes here twice. */
      isOnce: true,
      /** The threads from this one on have exited. */
      alive: program.threads,
      /** Of a group: `mask(scope)` gives its member mask, and `tile` its size if it is an aligned tile. */
      group: undefined,
      /** Those that no enclosing statement is using. */
      arrays,
      /** Registers that enclosing statements have set, each `{ name, level }`. */
      known: [],
    });
  }

  with(changes) {
    return Object.assign(new Scope(), this, changes);
  }

  /** Writes lines of its own, in the same function. */
  aside() {
    return this.with({ lines: [] });
  }

  ofFunction(changes) {
    return this.with({ frame: new Frame(), lines: [], known: [], ...changes });
  }

  /** Its choices depend on its path alone, so it comes out the same when it is written twice or others are dropped. */
  at(step) {
    const path = `${this.path}/${step}`;
    return this.with({ path, random: new Random(this.program.name + path) });
  }

  /** Under a choice that its threads may not agree on. */
  under({ level }) {
    return level <= this.level ? this : this.with({ level: level === WARP ? WARP : THREAD });
  }

  knowing(name, level) {
    return this.with({ known: [...this.known, { name, level }] });
  }

  emit(...instructions) {
    this.lines.push(...instructions.map((instruction) => `${instruction};`));
  }

  #define(prefix, mnemonic, operands) {
    const name = `${prefix}${++this.frame.count}`;
    this.emit(`${mnemonic} ${[name, ...operands].join(", ")}`);
    return name;
  }

  word(mnemonic, ...operands) {
    return this.#define("%r", mnemonic, operands);
  }

  wide(mnemonic, ...operands) {
    return this.#define("%a", mnemonic, operands);
  }

  predicate(mnemonic, ...operands) {
    return this.#define("%p", mnemonic, operands);
  }

  test(comparison, a, b) {
    return this.predicate(`setp.${comparison}.u32`, a, b);
  }

  label() {
    return `L${++this.frame.count}`;
  }

  place(label) {
    this.lines.push(`${label}:`);
    return label;
  }

  when(predicate, yes, no) {
    const [otherwise, join] = [this.label(), this.label()];
    this.emit(`@!${predicate} bra ${otherwise}`);
    yes();
    if (no) this.emit(`bra ${join}`);
    this.place(otherwise);
    no?.();
    if (no) this.place(join);
  }

  /** Goes round until the predicate that `body` returns holds. */
  until(body) {
    const again = this.place(this.label());
    this.emit(`@!${body()} bra ${again}`);
  }

  /** `body` gets the counter, and the labels for `continue` and `break`. */
  repeat(times, body) {
    const counter = this.word("mov.u32", 0);
    const [again, done] = [this.place(this.label()), this.label()];
    this.emit(`@${this.test("ge", counter, times)} bra ${done}`, `add.u32 ${counter}, ${counter}, 1`);
    body(counter, again, done);
    this.emit(`bra ${again}`);
    this.place(done);
  }

  value() {
    return this.random.pick(VALUES);
  }

  mix(operand) {
    const value = this.value();
    this.emit(`mad.lo.u32 ${value}, ${value}, ${2 * this.random.below(500) + 3}, ${operand}`);
  }

  /** Sets %me, the index in the block; %lane; %block; and %own, the block's part of the output. */
  findThread() {
    const [x, y, z, width, height] = ["%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y"];
    const read = (special) => this.word("mov.u32", special);
    const [, rows, layers] = this.program.block;
    const row = () => (layers > 1 ? this.word("mad.lo.u32", read(z), read(height), read(y)) : read(y));
    this.emit(rows > 1 ? `mad.lo.u32 %me, ${row()}, ${read(width)}, ${read(x)}` : `mov.u32 %me, ${x}`);
    this.emit("mov.u32 %lane, %laneid", "mov.u32 %block, %ctaid.x");
    this.emit(`mad.wide.u32 %own, %block, ${this.program.blockBytes}, %out`, `add.u64 %own, %own, ${4 * WORDS}`);
  }

  mask() {
    return this.group?.mask(this) ?? -1;
  }

  /** The offset of words that are zero at first. A statement that is written twice gets the same ones. */
  takeWords(space, count = 1) {
    return 4 * this.program.takeWords(`${this.path} ${space} ${count}`, space, count);
  }
}
