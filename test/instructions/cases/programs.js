// Random mixes of instructions, branches and loops, which show faults in how LLVM combines and moves them. CASE_PROGRAMS
// makes more. No NaN's bits reach an integer.
import { expand, kernel } from "../kernels.js";
import { operand, Random } from "../operands.js";

/** R, H, D, F, G and P are registers by type; a lower-case letter may also be a constant. `n` is a small number. */
const STEPS = expand(
  "<add|sub|mul.lo|mul.hi|min|max|div|rem>.<s|u>32 R, R, r",
  "<add|sub|mul.lo|mul.hi|min|max>.<s|u>64 D, D, d",
  "<add|mul.lo|mul.hi|min|div>.<s|u>16 H, H, h",
  "<and|or|xor>.b32 R, R, r; <and|xor>.b64 D, D, d",
  "and.b32 %r9, R, <0xff|0xffff|0xffffff|0xff00|31>; <mad.lo.u32 R, %r9, r, R|mad.wide.u32 D, %r9, r, D|mul.hi.u32 R, %r9, R|shl.b32 R, R, %r9>",
  "<shl.b32|shr.u32|shr.s32> R, R, n; <shl.b64|shr.s64|shr.u64> D, D, n",
  "<mul24.lo|mul24.hi>.<s|u>32 R, R, r",
  "mad.wide.<s|u>32 D, R, r, D; mul.wide.<1>16 R, H, h",
  "bfe.<s|u>32 R, R, n, n; bfi.b32 R, R, R, n, 7",
  "prmt.b32 R, R, R, <0x5410|0x7632|0x4440|0x8880|R>",
  "<popc.b32|clz.b32|brev.b32|abs.s32|neg.s32|not.b32|bfind.s32> R, R",
  "cvt<|.sat>.<s8|u8|s16|u16>.s32 R, R; cvt.u16.u32 H, R",
  "cvt.<s64.s32 D, R|u64.u32 D, R|u32.u64 R, D|s32.s16 R, H|u32.u16 R, H|s32.s8 R, R>",
  "mov.b64 D, {R, R}; mov.b32 {H, %h7}, R; mov.b32 R, {%h7, H}",
  "shf.<l|r>.wrap.b32 R, R, R, r; sad.<s|u>32 R, R, R, R",
  "dp4a.<s|u>32.<s|u>32 R, R, r, R",
  "add.cc.u32 R, R, r; addc.u32 R, R, r",
  "setp.<lt|eq|ge>.<s32 P, R, r|u32 P, R, r|s64 P, D, d|u16 P, H, h>; selp.<b32 R, r, r|b64 D, d, D>, P",
  "setp.<lt|geu|neu>.<f32 P, F, f|f64 P, G, G>; selp.f32 F, f, F, P",
  "<and|xor>.pred P, P, P",
  "<add|sub|mul|div>.rn.<f32 F, F, f|f64 G, G, G>",
  "<add|mul>.<rz|rp>.f32 F, F, f; fma.rn<|.sat>.f32 F, F, f, F",
  "<min|max>.f32 F, F, f; <abs|neg|sqrt.rn|cvt.rni.f32|cvt.sat.f32>.f32 F, F",
  "cvt.<rn.f32.s32 F, R|rn.f32.u16 F, H|rn.f32.u64 F, D|rn.f64.s32 G, R|f64.f32 G, F|rn.f32.f64 F, G|rzi.s32.f32 R, F|rni.u16.f32 H, F|rzi.s64.f64 D, G>",
  "cvt.rn.f16.f32 %h6, F; <add.rn.f16 %h6, %h6, %h6|fma.rn.f16 %h6, %h6, %h6, %h6|mul.rn.f16 %h6, %h6, %h6>; cvt.f32.f16 F, %h6",
  "and.b32 %r9, R, 28; cvt.u64.u32 %d9, %r9; add.u64 %d9, %d9, %d8; <st.local.b32 [%d9], R|ld.local.s8 R, [%d9+1]|st.local.b8 [%d9+2], H|ld.local.b32 R, [%d9]>",
);

const POOLS = {
  R: ["%r", 6, "s32"],
  H: ["%h", 3, "s16"],
  D: ["%d", 3, "s64"],
  F: ["%f", 4, "f32"],
  G: ["%g", 2, "f64"],
  P: ["%p", 3],
};
const REGISTERS = Object.values(POOLS).flatMap(([stem, count, type]) =>
  type ? Array.from({ length: count }, (_, index) => ({ name: stem + index, type, bits: `b${type.slice(1)}` })) : [],
);

function program(index) {
  const random = new Random(`program ${index}`);
  let labels = 0;
  const fill = (letter) => {
    if (letter === "n") return random.pick([1, 2, 4, 7, 8, 15, 16, 24, 31]);
    const [stem, count, type] = POOLS[letter.toUpperCase()];
    if (letter in POOLS || random.below(2)) return stem + random.below(count);
    if (type === "f32") return random.pick(["0f3F800000", "0f3F000000", "0fC0000000", "0f00000000", "0f3DCCCCCD"]);
    return `0x${operand(random, type).toString(16)}`;
  };
  // Choosing the opcode first keeps the templates with many variants from crowding out the rest.
  const opcodeOf = (text) => text.split(".", 1)[0];
  const opcodes = [...new Set(STEPS.map(opcodeOf))];
  const step = (opcode = random.pick(opcodes)) =>
    `${random.pick(STEPS.filter((text) => opcodeOf(text) === opcode)).replace(/(?<=[ {])[RHDFGPrhdfn]\b/g, fill)};`;
  const block = (length, depth) => Array.from({ length }, () => statement(depth)).join("\n");
  const statement = (depth) => {
    const kind = depth < 2 ? random.below(14) : Infinity;
    const [label, counter] = [`L${labels++}`, `%r${10 + depth}`];
    if (kind === 0) return `@${fill("P")} bra ${label};\n${block(3, depth + 1)}\n${label}:`;
    if (kind > 1) return step();
    const test = `sub.s32 ${counter}, ${counter}, 1; setp.ge.s32 %p7, ${counter}, 0; @%p7 bra ${label};`;
    const leave = random.below(2) ? `@${fill("P")} bra ${label}_END;` : "";
    return `and.b32 ${counter}, ${fill("R")}, 3; ${label}:\n${block(2, depth + 1)} ${leave}\n${block(2, depth + 1)}\n${test} ${label}_END:`;
  };
  const each = (line) => REGISTERS.map((register, slot) => line(register, 8 * slot)).join("\n");
  const body = `.local .align 16 .b8 stack[32]; mov.u64 %d8, stack;
    ${each(({ name, bits }, at) => `ld.global.${bits} ${name}, [%in+${at}];`)}
    st.local.v2.b64 [%d8], {%d0, %d1}; st.local.v2.b64 [%d8+16], {%d2, %d0};
    setp.lt.s32 %p0, %r0, %r1; setp.lt.u32 %p1, %r2, %r3; setp.lt.s32 %p2, %r4, 0;
    ${block(30, 0)}
    ${each(({ name, bits }, at) => `st.global.${bits} [%out+${at}], ${name};`)}`;
  const types = REGISTERS.map(({ type }) => type);
  return kernel(`program ${index}`, { body, inputs: types, outputs: types, block: [32, 1, 1] });
}

export default Array.from({ length: Number(process.env.CASE_PROGRAMS ?? 20) }, (_, index) => program(index));
