// Forms of sm_100 and later, which an H100 cannot run. What they must give is worked out here, from the manual.
import { sources } from "../float-operands.js";
import { expand, modelled } from "../kernels.js";

const OPTIONS = { sources, target: "sm_100a", version: "9.1" };

const toNumber = (bits) => new Float32Array(Uint32Array.of(Number(bits)).buffer)[0];
const toBits = (number) => new Uint32Array(Float32Array.of(number).buffer)[0];
const isNegative = (x) => x < 0 || Object.is(x, -0);
const pair = (high, low, width) => (BigInt(high) << BigInt(width)) | BigInt(low);
const bf16s = (word) => [toNumber(word & 0xffff0000n), toNumber((word & 0xffffn) << 16n)];
const relu = (x) => (isNegative(x) ? 0 : x);

/** The index of the nearest of ascending `values`; the even one in a tie. */
function nearest(values, x) {
  const passes = (index) => 2 * x - values[index] - values[index + 1];
  return values.findIndex((_, index) => !(passes(index) > 0 || (passes(index) === 0 && index % 2)));
}

function inByteRegister(line) {
  if (line.includes("=e2m1x2")) return `.reg .b8 n; ${line.replace("=e2m1x2", "n")}; cvt.u16.u8 =b16, n`;
  return `.reg .b8 n; cvt.u8.u16 n, $b16:random; ${line.replace("$e2m1x2:random", "n")}`;
}

function smallFloat(name, exponent, fraction, count) {
  const magnitudes = Array.from({ length: count }, (_, code) => {
    const field = code >> fraction;
    return (
      ((code % 2 ** fraction) / 2 ** fraction + Math.sign(field)) * 2 ** (Math.max(field, 1) + 1 - 2 ** (exponent - 1))
    );
  });
  const sign = 2 ** (exponent + fraction);
  const width = sign === 8 ? 4 : 8;
  const encode = (x) => (Number.isNaN(x) ? sign - 1 : nearest(magnitudes, Math.abs(x)) + sign * isNegative(x));
  const toF16 = (code) => {
    const size = magnitudes[code % sign];
    return (size && (toBits(size) >> 13) - (112 << 10)) + (code & sign ? 0x8000 : 0);
  };
  const widened = (word) =>
    pair(toF16(Number(word >> BigInt(width)) % 2 ** width), toF16(Number(word) % 2 ** width), 16);
  const narrow = `cvt.rn.satfinite.${name}x2`;
  return [
    [
      `${narrow}.f32 =${name}x2, $f32:small, $f32:small`,
      (a, b) => pair(encode(toNumber(a)), encode(toNumber(b)), width),
    ],
    [`${narrow}.relu.bf16x2 =${name}x2, $bf16x2:small`, (a) => pair(...bf16s(a).map(relu).map(encode), width)],
    ...(sign === 128 ? [] : [[`cvt.rn.f16x2.${name}x2 =b32, $${name}x2:random`, widened]]),
  ].map(([line, model]) => [name === "e2m1" ? inByteRegister(line) : line, model]);
}

function scale(x, roundsUp, largest) {
  if (Number.isNaN(x)) return 255;
  const powers = Array.from({ length: 255 }, (_, code) => 2 ** (code - 127));
  if (Math.abs(x) === Infinity) return largest;
  const below = powers.filter((power) => (roundsUp ? power < Math.abs(x) : power <= Math.abs(x))).length;
  return Math.min(largest, roundsUp ? below : Math.max(0, below - 1));
}

const FIXED = Array.from({ length: 256 }, (_, index) => (index - 128) / 64);
const toFixed = (x) => (Number.isNaN(x) ? 127 : nearest(FIXED, x) ^ 128);
const unit = (code) => (code === 255n ? NaN : 2 ** (Number(code) - 127));
const fromFixed = (code, by) => toBits(FIXED[Number(code) ^ 128] * unit(by)) >>> 16;
const fromScale = (code) => (code === 255n ? 0x7fff : toBits(unit(code)) >>> 16);
const stochastic = (bits, random) => (Number.isNaN(toNumber(bits)) ? 0x7fffn : (bits + random) >> 16n);

/** Runs both, and outputs the bits in which they differ. */
function sameAs(bits, declarations, newer, older) {
  return [`.reg .b${bits} x, y; ${declarations}; ${newer}; ${older}; xor.b${bits} =b${bits}, x, y`, () => 0n];
}

function packed(opcode) {
  const count = opcode.startsWith("fma") ? 3 : 2;
  const names = ["a", "b", "c"].slice(0, count);
  const loads = names.map(
    (name) =>
      `.reg .b64 ${name}; .reg .f32 ${name}<2>; mov.b64 ${name}, $f32x2:angle; mov.b64 {${name}0, ${name}1}, ${name}`,
  );
  const half = (lane) => `${opcode}.f32 %f${lane}, ${names.map((name) => name + lane).join(", ")}`;
  return sameAs(
    64,
    loads.join("; "),
    `${opcode}.f32x2 x, ${names.join(", ")}`,
    `${half(0)}; ${half(1)}; mov.b64 y, {%f0, %f1}`,
  );
}

function mixed(text) {
  const [opcode, type] = text.split(" ");
  const loads = `mov.b16 %h0, $${type}:angle; mov.b16 %h1, $${type}:angle; mov.f32 %f2, $f32:angle`;
  const [narrow, wide] = opcode.startsWith("fma") ? ["%h0, %h1", "%f0, %f1"] : ["%h0", "%f0"];
  const older = `cvt.f32.${type} %f0, %h0; cvt.f32.${type} %f1, %h1; ${opcode}.f32 y, ${wide}, %f2`;
  return sameAs(32, loads, `${opcode}.f32.${type} x, ${narrow}, %f2`, older);
}

function threeWay(opcode) {
  const loads = [0, 1, 2].map((index) => `mov.f32 %f${index}, $f32`).join("; ");
  const signs = opcode.endsWith(".abs") ? [0, 1, 2].map((index) => `abs.f32 %f${index}, %f${index}; `).join("") : "";
  const plain = `${opcode.replace(".abs", "")}.f32`;
  return sameAs(32, loads, `${opcode}.f32 x, %f0, %f1, %f2`, `${signs}${plain} y, %f0, %f1; ${plain} y, y, %f2`);
}

/** Multiples of 1/16 up to 32, which are full of ties, among the usual operands. */
function small(random, type) {
  if (random.below(4) === 0) return sources.narrowed(random, type);
  const one = () => toBits(((random.below(129) - 64) / 16) * random.pick([1 / 8, 1, 8]));
  return type === "f32" ? BigInt(one() + random.below(2)) : pair(one() >>> 16, one() >>> 16, 16);
}

const moderate = (random) => pair(120 + random.below(15), 120 + random.below(15), 8);
const CONVERSIONS = { ...OPTIONS, sources: { ...sources, small, moderate } };

export default [
  modelled(
    "small floats",
    [
      ...smallFloat("e2m1", 2, 1, 8),
      ...smallFloat("e2m3", 2, 3, 32),
      ...smallFloat("e3m2", 3, 2, 32),
      ...smallFloat("e4m3", 4, 3, 127),
      ...smallFloat("e5m2", 5, 2, 124),
    ],
    CONVERSIONS,
  ),
  modelled(
    "scales, fixed point and stochastic rounding",
    [
      ...expand("cvt.<rz|rp><|.satfinite>.ue8m0x2.f32 =b16, $f32, $f32").map((line) => [
        line,
        (...both) =>
          pair(...both.map((bits) => scale(toNumber(bits), line.includes(".rp"), line.includes("sat") ? 254 : 255)), 8),
      ]),
      ["cvt.rn.bf16x2.ue8m0x2 =b32, $b16", (a) => pair(fromScale(a >> 8n), fromScale(a & 255n), 16)],
      [
        "cvt.rn.satfinite.s2f6x2.f32 =b16, $f32:small, $f32:small",
        (a, b) => pair(toFixed(toNumber(a)), toFixed(toNumber(b)), 8),
      ],
      [
        "cvt.rn.satfinite.scaled::n2::ue8m0.s2f6x2.bf16x2 =b16, $bf16x2:small, $b16:moderate",
        (a, by) => pair(toFixed(bf16s(a)[0] / unit(by >> 8n)), toFixed(bf16s(a)[1] / unit(by & 255n)), 8),
      ],
      [
        "cvt.rn.scaled::n2::ue8m0.bf16x2.s2f6x2 =b32, $b16:random, $b16:moderate",
        (a, by) => pair(fromFixed(a >> 8n, by >> 8n), fromFixed(a & 255n, by & 255n), 16),
      ],
      [
        "cvt.rs.bf16x2.f32 =b32, $f32, $f32, $b32:random",
        (a, b, c) => pair(stochastic(a, c >> 16n), stochastic(b, c & 0xffffn), 16),
      ],
    ],
    CONVERSIONS,
  ),
  modelled(
    "packed, mixed and three-way arithmetic",
    [
      ...["add.rn", "sub.rz.ftz", "mul.rm", "fma.rn.ftz", "fma.rp"].map(packed),
      ...expand("<add|sub.rz|fma.rn.sat|fma.rm> <f16|bf16>").map(mixed),
      ...expand("<min|max.ftz><|.NaN><|.abs>").map(threeWay),
    ],
    OPTIONS,
  ),
];
