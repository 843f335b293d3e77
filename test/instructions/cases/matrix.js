// Float operands are small integers, so every sum is exact and its order does not matter. f64 sums are not spared.
import { expand } from "../kernels.js";
import { filled, program } from "../matrix-programs.js";
import { bitsOf } from "../operands.js";

function registers(elements, type) {
  return (elements * bitsOf(type)) / 32 / (type === "f64" ? 64 : 32);
}

function describe(mnemonic) {
  const [m, n, k] = /m(\d+)n(\d+)k(\d+)/.exec(mnemonic).slice(1).map(Number);
  const types = mnemonic.split(".").filter((word) => /^(?:[subf]|bf|tf)\d+$|^e\dm\d$/.test(word));
  const [d, a, b, c] = types.length === 2 ? [types[0], "f16", "f16", types[1]] : types;
  return { m, n, k, d, a, b, c };
}

/** Two indices for each group of four, in any order unless `isOrdered`. */
function metadata(type, isOrdered) {
  const pairs = type === "tf32" ? [4, 14] : [4, 8, 9, 12, 13, 14, ...(isOrdered ? [] : [1, 2, 3, 6, 7, 11])];
  return (random) => Array.from({ length: 8 }).reduce((word) => (word << 4n) | BigInt(random.pick(pairs)), 0n);
}

function nearLimit(random) {
  return BigInt.asUintN(32, (1n << 31n) + (random.bits(1) ? 1n : -1n) * random.bits(1 + random.below(17)));
}

/** Each line is a mnemonic, and for a sparse one its selector. */
function products(name, ...templates) {
  return program(name, (p) => {
    for (const line of expand(...templates)) {
      const [mnemonic, selector] = line.split(" ");
      const { m, n, k, d, a, b, c } = describe(mnemonic);
      const copies = k === 4 && a === "f16" ? 4 : 1;
      const result = p.fresh(copies * registers(m * n, d), d);
      const operands = [
        p.input((copies * registers(m * k, a)) / (selector ? 2 : 1), a),
        p.input(copies * registers(n * k, b), b),
        p.input(copies * registers(m * n, c), c, mnemonic.includes("satfinite") ? nearLimit : filled(c)),
      ];
      if (selector) operands.push(...p.input(1, "b32", metadata(a, mnemonic.includes("ordered"))), selector);
      p.emit(mnemonic, result, ...operands);
      p.output(result, d, line);
    }
  });
}

/** Loads, multiplies and stores. Fragments are outputs too, since programs index them. */
function wmma(name, ...templates) {
  return program(name, (p) => {
    for (const [index, mnemonic] of expand(...templates).entries()) {
      const { m, n, k, d, a, b, c } = describe(mnemonic);
      const [aLayout, bLayout] = mnemonic.match(/row|col/g);
      const shape = `m${m}n${n}k${k}`;
      const place = (rows, columns, layout, type) => {
        const [lines, length] = layout === "row" ? [rows, columns] : [columns, rows];
        const stride = index % 2 && type !== d ? [2 * length] : [];
        const words = Math.max(2, (lines * (stride[0] ?? length) * bitsOf(type)) / 1024);
        return { tile: p.shared(words, type), words, stride };
      };
      const load = (matrix, rows, columns, layout, type) => {
        const { tile, stride } = place(rows, columns, layout, type);
        const fragment = p.fresh(type === "f16" && matrix !== "c" ? 8 : registers(rows * columns, type), type);
        p.emit(`wmma.load.${matrix}.sync.aligned.${layout}.${shape}.shared.${type}`, fragment, `[${tile}]`, ...stride);
        p.output(fragment, type === "f64" ? type : "b32", `${matrix} of ${mnemonic}`);
        return fragment;
      };
      const operands = [load("a", m, k, aLayout, a), load("b", k, n, bLayout, b), load("c", m, n, bLayout, c)];
      const result = p.fresh(registers(m * n, d), d);
      p.emit(mnemonic, result, ...operands);
      const { tile, words } = place(m, n, aLayout, d);
      p.emit(`wmma.store.d.sync.aligned.${aLayout}.${shape}.shared.${d}`, `[${tile}]`, result);
      p.dump(tile, words, mnemonic);
    }
  });
}

/** The ways in which real kernels feed one product into the next. */
function flows(mnemonic) {
  const { a: type, d } = describe(mnemonic);
  const length = registers(128, d);
  const copy = (p, to, from) => to.forEach((name, index) => p.emit("mov.b32", name, from[index] ?? 0));
  const product = (p, a, b, c, result = p.fresh(length)) => (p.emit(mnemonic, result, a, b, c), result);
  const load = (p, count, address, trans = "") => {
    const fragment = p.fresh(count);
    p.emit(`ldmatrix.sync.aligned.m8n8.x${count}${trans}.shared.b16`, fragment, `[${address}]`);
    return fragment;
  };
  const straight = program(`chains of ${mnemonic}`, (p) => {
    const [rows, moved] = [p.rows(p.shared(8, type), 32), ...p.fresh(1)];
    p.emit("add.u32", moved, rows, 16);
    const [a, b, other] = [load(p, 4, rows), load(p, 4, moved), load(p, 4, `${rows}+16`, ".trans")];
    const [own, single] = [p.input(4, type), load(p, 2, `${moved}+-16`)];
    // What was loaded must not be read again after this.
    p.lines.push(`bar.warp.sync -1; st.shared.v4.b32 [${rows}], {${own.join(", ")}}; bar.warp.sync -1;`);
    const first = [product(p, a, b.slice(0, 2), p.input(length, d)), product(p, a, b.slice(2), p.input(length, d))];
    const second = [product(p, own, other.slice(0, 2), first[0]), product(p, own, other.slice(2), first[1])];
    const swapped = [product(p, b, single, second[1]), product(p, b, own.slice(2), second[0])];
    const mixed = product(p, [a[3], own[0], other[1], b[0]], [a[2], b[1]], swapped[0]);
    const again = product(p, other, single, product(p, other, single, mixed).toReversed());
    // The second B is not ready when the first product runs.
    const late = [product(p, a, single, again)];
    copy(p, single, own);
    late.push(product(p, a, single, first[0]));
    p.lines.push("mov.u32 %r2, %ctaid.x; setp.eq.u32 %p0, %r2, 0;");
    for (const guard of ["@%p0", "@!%p0"]) p.emit(`${guard} ${mnemonic}`, late[1], load(p, 4, rows), single, late[1]);
    for (const result of [first[1], swapped[1], ...late]) p.output(result, d, mnemonic);
  });
  const long = program(`a long run of ${mnemonic}`, (p) => {
    const [a, b] = [p.input(4, type), p.input(4, type)];
    for (let index = 0; index < 18; index++) {
      const words = [...b, ...a].slice(index % 6, (index % 6) + 2);
      p.output(product(p, a, words, p.input(length, d)), d, mnemonic);
    }
  });
  const looped = program(`loops of ${mnemonic}`, (p) => {
    const rows = p.rows(p.shared(12, type), 48);
    const [held, ...sums] = [p.input(4, type), ...[0, 1, 2, 3].map(() => p.input(length, d))];
    const [spare, seen] = [p.fresh(length), p.fresh(length)];
    copy(p, sums[1], []);
    p.lines.push(`mov.u32 %r4, %nctaid.x; add.u32 %r4, %r4, 1;
      OUTER: mov.u32 %r2, 0;
      INNER: mad.lo.u32 %r3, %r2, 16, ${rows};`);
    const [a, b] = [load(p, 4, "%r3"), load(p, 4, "%r3+16")];
    product(p, a, b.slice(0, 2), sums[0], sums[0]);
    product(p, a, b.slice(2), sums[1], sums[1]);
    copy(p, spare, sums[2]);
    p.lines.push("setp.lt.u32 %p1, %t, 9; @%p1 bra JOIN; st.global.b32 [%out], %r2; JOIN:");
    copy(p, sums[2], product(p, b, held.slice(2), product(p, held, a.slice(2), spare)));
    // This sum is looked at on the way.
    copy(p, seen, sums[3]);
    product(p, held, b.slice(0, 2), sums[3], sums[3]);
    p.lines.push(`add.u32 %r2, %r2, 1; setp.le.u32 %p0, %r2, 1; @%p0 bra INNER;
      sub.u32 %r4, %r4, 1; setp.ne.u32 %p0, %r4, 0; @%p0 bra OUTER;
      setp.lt.u32 %p1, %t, 3; @%p1 ret;`);
    for (const result of [...sums, seen]) p.output(result, d === "s32" ? d : "b32", mnemonic);
  });
  return [straight, long, looped];
}

/** A GEMM's loop over matrices in global memory, with a stride that is not known. */
function gemm(mnemonic) {
  const { m, n, a, d } = describe(mnemonic);
  const [aLayout, bLayout] = mnemonic.match(/row|col/g);
  return program(`a loop of ${mnemonic}`, (p) => {
    p.inputs.push(...new Array(32).fill(filled(a, 64)));
    const [sums, left, right] = [p.input(registers(m * n, d), d), p.fresh(8), p.fresh(8)];
    // A row is one thread's 64 slots, of which the factors use the first half.
    p.inputs.push(...new Array(32 - sums.length).fill(filled(a, 64)));
    p.lines.push(`ld.param.u64 %d1, [inputs]; mov.u32 %r1, %ntid.x; mul.lo.u32 %r1, %r1, 8; mov.u32 %r2, 0; LOOP:`);
    p.emit(`wmma.load.a.sync.aligned.${aLayout}.m${m}n${n}k16.${a}`, left, "[%d1]", "%r1");
    p.emit(`wmma.load.b.sync.aligned.${bLayout}.m${m}n${n}k16.global.${a}`, right, "[%d1+96]", "%r1");
    p.emit(mnemonic, sums, left, right, sums);
    p.lines.push("add.u64 %d1, %d1, 32; add.u32 %r2, %r2, 100; setp.lt.u32 %p0, %r2, %r1; @%p0 bra LOOP;");
    p.output(sums, d, mnemonic);
  });
}

/** Now and then an infinity or a NaN, which must reach only its own row or column. */
function withSpecials(type) {
  const specials = { f16: [0x7c00, 0xfc00_0000, 0x7e00], bf16: [0x7f80, 0xff80_0000, 0x7fc0], e4m3: [0x7f00] };
  return (random) => (random.below(24) ? filled(type)(random) : BigInt(random.pick(specials[type])));
}

const MMA = "mma.sync.aligned";
const SPARSE = "mma.sp::ordered_metadata.sync.aligned";
const WMMA = "wmma.mma.sync.aligned";
const SHAPES = ["m16n16k16", "m32n8k16", "m8n32k16"];

export default [
  program("ldmatrix, stmatrix and movmatrix", (p) => {
    for (const suffix of expand("m8n8.x<1|2|4><|.trans>.shared::cta.b16")) {
      const [tile, fragment] = [p.shared(6, "b32"), p.fresh(Number(suffix[6]))];
      p.emit(`ldmatrix.sync.aligned.${suffix}`, fragment, `[${p.rows(tile)}+32]`);
      p.output(fragment, "b32", `ldmatrix.${suffix}`);
      p.lines.push(`bar.warp.sync -1; cvt.u64.u32 %d1, ${p.rows(tile)}; cvta.shared.u64 %d1, %d1;`);
      p.emit(
        `stmatrix.sync.aligned.${suffix.replace(".shared::cta", "")}`,
        "[%d1+16]",
        p.input(fragment.length, "b32"),
      );
      p.dump(tile, 6, `stmatrix.${suffix}`);
    }
    const moved = p.fresh(1);
    p.emit("movmatrix.sync.aligned.m8n8.trans.b16", ...moved, ...p.input(1, "b32"));
    p.output(moved, "b32", "movmatrix");
  }),
  products("mma.m8n8k4.f16", `${MMA}.m8n8k4.<row|col>.<row|col>.<f16.f16.f16.f16|f32.f16.f16.f16|f32.f16.f16.f32>`),
  products(
    "mma of floats",
    `${MMA}.m16n8k<8|16>.row.col.<f16.f16.f16.f16|f32.f16.f16.f32|f32.bf16.bf16.f32>`,
    `${MMA}.m16n8k<4|8>.row.col.f32.tf32.tf32.f32`,
  ),
  products("mma of fp8", `${MMA}.m16n8k<16|32>.row.col.<f32|f16>.<e4m3.e5m2|e5m2.e4m3>.<2>`),
  products(
    "mma of f64",
    `${MMA}.<m8n8k4|m16n8k4|m16n8k8|m16n8k16>.row.col.f64.f64.f64.f64`,
    `${MMA}.m8n8k4.row.col.f64.f64.f64.f64.<rn|rz|rm|rp>`,
    `${MMA}.m16n8k8.row.col.f64.f64.f64.f64.rp`,
  ),
  products(
    "mma of bytes",
    `${MMA}.<m8n8k16|m16n8k16|m16n8k32>.row.col<.s32.s8.u8|.satfinite.s32.s8.s8|.satfinite.s32.u8.s8>.s32`,
  ),
  products(
    "mma of nibbles",
    `${MMA}.<m8n8k32|m16n8k32|m16n8k64>.row.col<.s32.s4.u4|.satfinite.s32.s4.s4|.satfinite.s32.u4.s4>.s32`,
  ),
  products("mma of bits", `${MMA}.<m8n8k128|m16n8k256>.row.col.s32.b1.b1.s32.<and|xor>.popc`),
  products(
    "mma.sp of floats",
    `${SPARSE}.m16n8k16.row.col.<f16.f16.f16.f16 0|f32.f16.f16.f32 3|f32.bf16.bf16.f32 1>`,
    `${SPARSE}.m16n8k32.row.col.<f16.f16.f16.f16 1|f32.bf16.bf16.f32 0>`,
    `${SPARSE}.<m16n8k8.row.col.f32.tf32.tf32.f32 2|m16n8k16.row.col.f32.tf32.tf32.f32 1>`,
    `${SPARSE}.m16n8k64.row.col.f32.e4m3.e5m2.f32 0`,
    "mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 1",
  ),
  products(
    "mma.sp of integers",
    `${SPARSE}.m16n8k32.row.col.s32.<s8.u8.s32 0|s8.s8.s32 1>`,
    `${SPARSE}.m16n8k64.row.col.<satfinite.s32.s8.s8.s32 0|s32.u4.s4.s32 1>`,
    `${SPARSE}.m16n8k128.row.col.s32.s4.s4.s32 0`,
    "mma.sp.sync.aligned.m16n8k64.row.col.s32.u8.s8.s32 0",
  ),
  ...SHAPES.flatMap((shape) => [
    wmma(`wmma.${shape} of f16`, `${WMMA}.<row.col.${shape}.f32.f16|col.row.${shape}.f16.f32>`),
    wmma(`wmma.${shape} of bf16`, `${WMMA}.<col.row|row.col>.${shape}.f32.bf16.bf16.f32`),
    wmma(`wmma.${shape} of bytes`, `${WMMA}.<row.row.${shape}.s32.u8.u8.s32|col.col.${shape}.s32.s8.s8.s32.satfinite>`),
  ]),
  wmma("wmma of tf32", `${WMMA}.<col.row|row.col>.m16n16k8.f32.tf32.tf32.f32`),
  wmma("wmma of f64", `${WMMA}.<row.col.m8n8k4|col.row.m8n8k4.rm>.f64.f64.f64.f64`),
  wmma(
    "wmma of nibbles and bits",
    `${WMMA}.row.col.m8n8k32.s32.<s4.s4.s32|u4.u4.s32.satfinite>`,
    "wmma.mma.<xor|and>.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32",
  ),
  // An f16 fragment holds each element more than once. This shows which copies count.
  program("wmma of unequal copies", (p) => {
    for (const mnemonic of expand(`${WMMA}.<row.col|col.row>.<${SHAPES.join("|")}>.f32.f32`)) {
      const result = p.fresh(8);
      p.emit(mnemonic, result, p.input(8, "f16"), p.input(8, "f16"), p.input(8, "f32"));
      p.output(result, "f32", mnemonic);
    }
  }),
  ...expand(`${MMA}.m16n8k<16.row.col.f32.f16.f16.f32|32.row.col.s32.s8.s8.s32>`).flatMap(flows),
  ...flows(`${MMA}.m16n8k16.row.col.f16.f16.f16.f16`),
  ...expand(`${WMMA}.<row.row.m16n16k16.f32.f32|col.col.m32n8k16.f16.f16|row.col.m8n32k16.f32.f32>`).map(gemm),
  program("infinities and NaNs", (p) => {
    for (const mnemonic of expand(
      `${MMA}.m16n8k<8.row.col.f32.f16.f16|16.row.col.f32.bf16.bf16|32.row.col.f32.e4m3.e4m3>.f32`,
    )) {
      const { k, a } = describe(mnemonic);
      const [result, factor] = [p.fresh(4), (rows) => p.input(registers(rows * k, a), a, withSpecials(a))];
      p.emit(mnemonic, result, factor(16), factor(8), p.input(4, "f32"));
      p.output(result, "f32", mnemonic);
    }
  }),
  program("subnormal halves in a kernel that flushes", (p) => {
    const [result, flushed] = [p.fresh(4), p.fresh(1)];
    const tiny = p.input(4, "f16", (random) => random.bits(32) & 0x80ff80ffn);
    p.emit(`${MMA}.m16n8k16.row.col.f32.f16.f16.f32`, result, tiny, p.input(2, "f16"), new Array(4).fill("0f00000000"));
    p.emit("mul.ftz.f32", ...flushed, result[0], "0f08000000");
    p.output([...result, ...flushed], "f32", "mma");
  }),
  program(
    "wmma.satfinite of floats",
    (p) => {
      for (const type of ["f16", "f32"]) {
        const [result, factor] = [p.fresh(registers(256, type)), () => p.input(8, "f16", withSpecials("f16"))];
        p.emit(
          `${WMMA}.row.col.m16n16k16.${type}.${type}.satfinite`,
          result,
          factor(),
          factor(),
          p.input(result.length, type),
        );
        p.output(result, type, type);
      }
    },
    { target: "sm_70", version: "6.3" },
  ),
];
