// Builds kernels for one warp that work on matrices. Float operands are small integers.
import { kernel } from "./kernels.js";
import { bitsOf, operand } from "./operands.js";

const FLOATS = { f16: [5, 10], bf16: [8, 7], f32: [8, 23], tf32: [8, 23], e4m3: [4, 3], e5m2: [5, 2] };
const WARP = { block: [32, 1, 1] };

function smallFloat(random, type) {
  const [e, m] = FLOATS[type].map(BigInt);
  const value = BigInt(random.below(6));
  const power = BigInt(value.toString(2).length - 1);
  const magnitude = value && (((1n << (e - 1n)) - 2n + power) << m) + (value << (m - power));
  // The tensor cores ignore a tf32's low bits.
  return (random.bits(1) << (e + m)) | magnitude | (type === "tf32" ? random.bits(13) : 0n);
}

/** The source of one register, or of 64 bits of memory. */
export function filled(type, bits = type === "f64" ? 64 : 32) {
  return (random) => {
    if (type === "f64") return (random.bits(1) << 63n) | (BigInt(1020 + random.below(6)) << 52n) | random.bits(52);
    if (type === "s32" && bits === 32) return operand(random, type);
    if (!(type in FLOATS)) return random.bits(bits);
    const parts = Array.from({ length: bits / bitsOf(type) }, () => smallFloat(random, type));
    return parts.reduce((word, part) => (word << BigInt(bitsOf(type))) | part);
  };
}

/** Collects a kernel. Vectors of registers are arrays of names, which print in braces. */
class Program {
  lines = [];
  inputs = [];
  outputs = [];
  count = 0;

  fresh(length, type = "b32") {
    const names = Array.from({ length }, () => `%x${this.count++}`);
    this.lines.push(`.reg .${type === "f64" ? "b64" : "b32"} ${names.join(", ")};`);
    return names;
  }

  input(length, type, source = filled(type)) {
    const names = this.fresh(length, type);
    const load = `ld.global.${type === "f64" ? "b64" : "b32"}`;
    for (const name of names) this.lines.push(`${load} ${name}, [%in+${8 * (this.inputs.push(source) - 1)}];`);
    return names;
  }

  output(names, type, label) {
    const store = `st.global.${type === "f64" ? "b64" : "b32"}`;
    const slot = { type: type === "f16" ? "f16x2" : type, label };
    for (const name of names) this.lines.push(`${store} [%out+${8 * (this.outputs.push(slot) - 1)}], ${name};`);
  }

  emit(mnemonic, ...operands) {
    const texts = operands.map((each) => (Array.isArray(each) ? `{${each.join(", ")}}` : each));
    this.lines.push(`${mnemonic} ${texts.join(", ")};`);
  }

  /** Fills 32 * `words` words of shared memory, and returns their name. */
  shared(words, type) {
    const name = `tile${this.count++}`;
    this.lines.push(
      `.shared .align 128 .b8 ${name}[${128 * words}]; mov.u32 %r0, ${name}; mad.lo.u32 %r0, %t, 8, %r0;`,
    );
    for (let at = 0; at < words / 2; at++) {
      const slot = 8 * (this.inputs.push(filled(type, 64)) - 1);
      this.lines.push(`ld.global.b64 %d0, [%in+${slot}]; st.shared.b64 [%r0+${256 * at}], %d0;`);
    }
    this.lines.push("bar.warp.sync -1;");
    return name;
  }

  /** Outputs what `shared` made. */
  dump(name, words, label) {
    this.lines.push(`bar.warp.sync -1; mov.u32 %r0, ${name}; mad.lo.u32 %r0, %t, 8, %r0;`);
    for (let at = 0; at < words / 2; at++) {
      const slot = 8 * (this.outputs.push({ type: "b64", label }) - 1);
      this.lines.push(`ld.shared.b64 %d0, [%r0+${256 * at}]; st.global.b64 [%out+${slot}], %d0;`);
    }
  }

  /** A register with the address of a different 16-byte row in each lane, `pitch` bytes apart. */
  rows(name, pitch = 16) {
    const [address] = this.fresh(1);
    this.lines.push(`mad.lo.u32 %r0, %t, 13, 5; and.b32 %r0, %r0, 31; mov.u32 %r1, ${name};`);
    this.emit("mad.lo.u32", address, "%r0", pitch, "%r1");
    return address;
  }
}

export function program(name, write, options) {
  const made = new Program();
  write(made);
  return kernel(name, { ...WARP, ...options, body: made.lines.join("\n"), inputs: made.inputs, outputs: made.outputs });
}
