// WMMA and MFMA, with each generation's register layout written out as its manual gives it.
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { assemble, launch } from "./support.js";

const test = suite("simulator: matrices");
const f32 = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
const f16 = (value) =>
  value === 0 ? 0 : ((f32(value) >>> 31) << 15) | (((f32(Math.abs(value)) >> 13) - (112 << 10)) & 0x7fff);
const ENCODINGS = {
  f32: [32, f32],
  f16: [16, f16],
  bf16: [16, (x) => f32(x) >>> 16],
  i32: [32, Number],
  iu8: [8, Number],
  iu4: [4, Number],
};

const A = (row, k) => ((3 * row + 5 * k) % 7) - 3;
const B = (k, column) => (k * k + column) % 5;
const C = (row, column) => row - 2 * column;
const bit = (value, n) => (value >> n) & 1;

/** Each gives [lanes, register, position in the register]. `line` is a row of A or a column of B. */
const LAYOUTS = {
  gfx1100: {
    factor: (line, k, bits) => [[line, line + 16], Math.floor((k * bits) / 32), k % (32 / bits)],
    sum: (row, column) => [[16 * (row % 2) + column], row >> 1, 0],
    registers: (bits, isSum) => (isSum ? 8 : bits / 2),
  },
  gfx1201: {
    factor: (line, k, bits) =>
      ({
        16: [[16 * bit(k, 2) + line], 2 * bit(k, 3) + bit(k, 1), k & 1],
        8: [[16 * bit(k, 3) + line], bit(k, 2), k & 3],
        4: [[16 * bit(k, 3) + line], 0, k & 7],
      })[bits],
    sum: (row, column, bits) => [
      [16 * bit(row, 3) + column],
      ...(bits === 32 ? [row & 7, 0] : [(row >> 1) & 3, row & 1]),
    ],
    registers: (bits) => bits / 4,
  },
};

/** Eight registers for each lane. */
function pack(place, type, element) {
  const [bits, encode] = ENCODINGS[type];
  const registers = new Uint32Array(32 * 8);
  for (let i = 0; i < 256; i++) {
    const [lanes, register, position] = place(i >> 4, i & 15, bits);
    for (const lane of lanes)
      registers[8 * lane + register] |= (encode(element(i >> 4, i & 15)) & (2 ** bits - 1)) << (bits * position);
  }
  return registers;
}

function multiply(target, sum, factor, spoil = () => {}) {
  const layout = LAYOUTS[target];
  const range = (first, type, isSum) => `v[${first}:${first + layout.registers(ENCODINGS[type][0], isSum) - 1}]`;
  const halves = (first, offset, write) =>
    [0, 1].map((half) => write(`v[${first + 4 * half}:${first + 4 * half + 3}]`, offset + 16 * half));
  const load = (registers, offset) => `global_load_b128 ${registers}, v0, s[2:3] offset:${offset}`;
  const operands = [range(24, sum, true), range(8, factor), range(16, factor), range(24, sum, true)];
  const body = [
    "s_load_b64 s[2:3], s[0:1], 0; v_lshlrev_b32 v0, 5, v0; s_waitcnt 0",
    ...[0, 1, 2].flatMap((i) => halves(8 + 8 * i, 1024 * i, load)),
    `s_waitcnt 0; v_wmma_${sum}_16x16x16_${factor} ${operands} ${sum === "i32" ? "neg_lo:[1,0,0]" : ""}`,
    ...halves(24, 0, (registers, offset) => `global_store_b128 v0, ${registers}, s[2:3] offset:${offset}`),
  ].join(";");
  const input = Uint32Array.from([
    ...pack(layout.factor, factor, A),
    ...pack(layout.factor, factor, (column, k) => B(k, column)),
    ...pack(layout.sum, sum, C),
  ]);
  spoil(input);
  return [...launch(assemble(target, { wmma: body }), "wmma", { target, input }).subarray(0, 256)];
}

const product = (row, column, depth = 16) =>
  Array.from({ length: depth }, (_, k) => A(row, k) * B(k, column)).reduce((a, b) => a + b, C(row, column));

for (const target of Object.keys(LAYOUTS)) {
  for (const [sum, factor] of [
    ["f32", "f16"],
    ["f32", "bf16"],
    ["f16", "f16"],
    ["bf16", "bf16"],
    ["i32", "iu8"],
    ["i32", "iu4"],
  ]) {
    test(`${target}: ${factor} into ${sum}`, () => {
      assert.equal(multiply(target, sum, factor), [...pack(LAYOUTS[target].sum, sum, product)]);
    });
  }
}

test("gfx1100: a row of A that is not repeated in the upper lanes gives poison", () => {
  const expected = pack(LAYOUTS.gfx1100.sum, "i32", (row, column) => (row === 3 ? 0xdbdbdbdb : product(row, column)));
  assert.equal(
    multiply("gfx1100", "i32", "iu8", (input) => input[8 * 19]++),
    [...expected],
  );
});

// MFMA. Each gives the lane and the register of a sum, as the CDNA 3 manual lays them out.
const MFMA_SUMS = {
  16: (row, column) => [16 * (row >> 2) + column, row & 3],
  32: (row, column) => [32 * bit(row, 2) + column, 4 * (row >> 3) + (row & 3)],
};

for (const [factor, bits, depth16] of [
  ["f32", 32, 4],
  ["f16", 16, 16],
  ["bf16", 16, 16],
  ["i8", 8, 32],
]) {
  for (const side of [16, 32]) {
    const [sum, depth] = [factor === "i8" ? "i32" : "f32", (depth16 * 16) / side];
    const mnemonic = `v_mfma_${sum}_${side}x${side}x${depth}_${factor}`;
    test(`gfx942: ${mnemonic}`, () => {
      const [encodeFactor, encodeSum] = [factor.replace("i8", "iu8"), sum].map((type) => ENCODINGS[type][1]);
      // Each lane has 16 words for its sums, 2 for A and 2 for B.
      const [input, expected] = [new Uint32Array(64 * 20), new Uint32Array(64 * 20)];
      const perLane = (depth * side) / 64;
      for (let i = 0; i < side * depth; i++) {
        const [line, k] = [i % side, Math.floor(i / side)];
        const [lane, position] = [side * Math.floor(k / perLane) + line, (k % perLane) * bits];
        [A(line, k), B(k, line)].forEach((value, source) => {
          input[20 * lane + 16 + 2 * source + (position >> 5)] |= (encodeFactor(value) & (2 ** bits - 1)) << position;
        });
      }
      expected.set(input);
      for (let i = 0; i < side * side; i++) {
        const [row, column] = [i % side, Math.floor(i / side)];
        const [lane, register] = MFMA_SUMS[side](row, column);
        input[20 * lane + register] = encodeSum(C(row, column));
        expected[20 * lane + register] = encodeSum(product(row, column, depth));
      }
      const quads = (write) =>
        [0, 4, 8, 12, 16].map((word) => write(`v[${8 + word}:${11 + word}]`, `s[2:3] offset:${4 * word}`));
      const [sums, a, b] = [
        `v[8:${7 + (side * side) / 64}]`,
        ...[24, 26].map((v) => (bits === 32 ? `v${v}` : `v[${v}:${v + 1}]`)),
      ];
      const body = [
        "s_load_dwordx2 s[2:3], s[0:1], 0; v_mul_u32_u24 v0, 80, v0; s_waitcnt 0",
        ...quads((registers, base) => `global_load_dwordx4 ${registers}, v0, ${base}`),
        `s_waitcnt 0; ${mnemonic} ${sums}, ${a}, ${b}, ${sums}`,
        ...quads((registers, base) => `global_store_dwordx4 v0, ${registers}, ${base}`),
      ].join(";");
      const output = launch(assemble("gfx942", { mfma: body }), "mfma", { target: "gfx942", input, block: 64 });
      assert.equal([...output.subarray(0, expected.length)], [...expected]);
    });
  }
}

// Sixteen blocks of 4 by 4, one in each quad. Lane i of a quad has row i of A, and column i of B and of the sums.
for (const [mnemonic, encodeFactor, bits, encodeSum] of [
  ["v_mfma_f32_4x4x4_16b_f16", f16, 16, f32],
  ["v_mfma_f32_4x4x4_16b_bf16", ENCODINGS.bf16[1], 16, f32],
  ["v_mfma_i32_4x4x4_16b_i8", Number, 8, Number],
]) {
  for (const [modifiers, blockOfA] of [
    ["", (block) => block],
    ["cbsz:1 abid:1", (block) => block | 1],
    ["cbsz:3 abid:2", (block) => (block < 8 ? 2 : 10)],
  ]) {
    test(`gfx942: ${mnemonic} ${modifiers}`, () => {
      // Each lane has 4 words for its sums, 2 for A and 2 for B.
      const [input, expected] = [new Uint32Array(64 * 8), new Uint32Array(64 * 8)];
      for (let i = 0; i < 64 * 4; i++) {
        const [lane, k] = [i >> 2, i & 3];
        [A(lane, k), B(k, lane)].forEach((value, source) => {
          input[8 * lane + 4 + 2 * source + ((k * bits) >> 5)] |= (encodeFactor(value) & (2 ** bits - 1)) << (k * bits);
        });
      }
      expected.set(input);
      for (let i = 0; i < 64 * 4; i++) {
        const [lane, register] = [i >> 2, i & 3];
        const row = 4 * blockOfA(lane >> 2) + register;
        input[8 * lane + register] = encodeSum(C(row, lane));
        expected[8 * lane + register] = encodeSum(product(row, lane, 4));
      }
      const body = `s_load_dwordx2 s[2:3], s[0:1], 0; v_lshlrev_b32 v0, 5, v0; s_waitcnt 0;
        global_load_dwordx4 v[8:11], v0, s[2:3]; global_load_dwordx4 v[12:15], v0, s[2:3] offset:16; s_waitcnt 0;
        s_mov_b32 exec_hi, 0; ${mnemonic} v[8:11], ${bits === 8 ? "v12, v14" : "v[12:13], v[14:15]"}, v[8:11] ${modifiers};
        s_mov_b32 exec_hi, -1; global_store_dwordx4 v0, v[8:11], s[2:3]`;
      const output = launch(assemble("gfx942", { mfma: body }), "mfma", { target: "gfx942", input, block: 64 });
      assert.equal([...output.subarray(0, expected.length)], [...expected]);
    });
  }
}

test.run();
