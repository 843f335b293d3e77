// Random chains of `prmt` and of what feeds it, which the compiler looks through. CASE_PROGRAMS asks for more.
import { kernel } from "../kernels.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 24);
const MASKS = [0x7777, 0x77777777, 0x88888888, 0x7654, 0x32103210, 0x0f0f0f0f, 0xff, 0x3333, 0xffff0000, 0x4444];
const SELECTORS = [0x6420, 0x7531, 0x7604, 0x7054, 0x0654, 0x3340, 0x5410, 0x3210, 0x2020, 0x1357, 0x9a40];

class Chain {
  lines = [];
  /** Registers that are written once, and two that are written again and again. */
  words = ["%r0", "%r1"];
  count = 0;

  constructor(random) {
    this.random = random;
  }

  emit(opcode, ...sources) {
    const result = `w${this.count++}`;
    this.lines.push(`${opcode} ${result}, ${sources.join(", ")};`);
    return result;
  }

  word() {
    return this.random.pick(this.random.below(2) ? this.words.slice(-3) : this.words);
  }

  constant(value) {
    return this.random.below(3) ? value : this.emit("mov.b32", value);
  }

  permute(a, b, selector = this.random.below(4) ? this.random.pick(SELECTORS) : this.random.below(0x10000)) {
    return this.emit("prmt.b32", a, b, this.constant(selector));
  }

  loadedByte() {
    const half = `h${this.count++}`;
    const sign = this.random.pick(["u", "u", "s"]);
    this.lines.push(`ld.global.${sign}8 ${half}, [%in+${this.random.below(16)}];`);
    return this.emit(`cvt.u32.${this.random.pick(["u16", "u16", "s16", "u8", "s8"])}`, half);
  }

  loadedWord() {
    const [a, b, c, d] = [0, 1, 2, 3].map(() => this.loadedByte());
    if (this.random.below(2)) return this.permute(this.permute(a, b, 0x3340), this.permute(c, d, 0x3340), 0x5410);
    return this.permute(d, this.permute(c, this.permute(b, a, 0x7604), 0x7054), 0x0654);
  }

  bits(word = this.word()) {
    const { random } = this;
    const opcode = random.pick(["and.b32", "and.b32", "or.b32", "shr.u32", "shr.s32", "shl.b32"]);
    const amounts = [1, 3, 4, 8, 12, 16, 20, 28, 31, 32];
    return this.emit(opcode, word, this.constant(random.pick(opcode.startsWith("sh") ? amounts : MASKS)));
  }

  lookup() {
    const selector = this.emit("and.b32", this.bits(), this.random.pick(MASKS));
    return this.emit("prmt.b32", this.word(), this.word(), this.random.below(3) ? selector : this.bits(selector));
  }

  /** Eight nibbles, each looked up in a table of 8 or 16 bytes, and then put into another order. */
  table() {
    const { random } = this;
    const indices = random.below(2) ? this.word() : this.emit("mov.b32", this.word());
    const entries = [0, 1, 2, 3].map(() => (random.below(2) ? this.word() : this.constant(random.below(2 ** 31))));
    const isLarge = random.below(3) > 0;
    const sides = this.emit("shr.u32", this.emit("and.b32", indices, 0x88888888), 1);
    const choices = this.emit("or.b32", sides, random.pick([0x32103210, 0x32103210, 0x01232301]));
    const halves = [0, 16].map((shift) => {
      const selector = this.emit("and.b32", this.emit("shr.u32", indices, shift), 0x7777);
      const low = this.emit("prmt.b32", entries[0], entries[1], selector);
      if (!isLarge) return low;
      const high = random.below(5) ? this.emit("prmt.b32", entries[2], entries[3], selector) : this.word();
      return this.emit("prmt.b32", low, high, this.emit("and.b32", this.emit("shr.u32", choices, shift), 0x7777));
    });
    this.overwrite();
    return this.emit(
      "add.u32",
      this.permute(...halves, random.pick([0x6420, 0x7531, 0x2064])),
      this.permute(...halves),
    );
  }

  overwrite() {
    const [guard, register] = [this.random.pick(["", "@%p0"]), this.random.pick(["%r0", "%r1", "%r4"])];
    this.lines.push(`${guard} add.u32 ${register}, ${register}, ${this.word()};`);
  }

  step() {
    const permuted = () => this.permute(this.word(), this.word());
    const make = this.random.pick([this.loadedWord, this.bits, this.lookup, this.lookup, this.table, permuted]);
    const result = make.call(this);
    this.words.push(result);
    this.lines.push(`mad.lo.u32 %r2, %r2, 31, ${result};`);
    if (this.random.below(3) === 0) this.overwrite();
  }
}

function program(name) {
  const chain = new Chain(new Random(name));
  for (let steps = 0; steps < 12; steps++) chain.step();
  const body = `.reg .b32 w<${chain.count}>; .reg .b16 h<${chain.count}>;
    ld.global.v4.b32 {%r0, %r1, %r2, %r4}, [%in]; mov.b32 %r10, 0;
    AGAIN: mad.lo.u32 %r0, %r0, 0x9e3779b1, %r2; mad.lo.u32 %r1, %r1, 0x85ebca6b, %r0; setp.lt.s32 %p0, %r1, 0;
    ${chain.lines.join("\n")}
    add.u32 %r10, %r10, 1; setp.lt.u32 %p1, %r10, 3; @%p1 bra AGAIN;
    st.global.b32 [%out], %r2;`;
  return kernel(name, { body, blocks: 1, inputs: ["b64", "b64"], outputs: ["b32"] });
}

export default Array.from({ length: PROGRAMS }, (_, index) => program(`permutes ${index}`));
