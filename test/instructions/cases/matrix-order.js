// Random loops in which products, loads, stores, copies and arithmetic reuse a few registers, so that an instruction
// which the compiler moves too far changes a result. CASE_PROGRAMS says how many there are.
import { program } from "../matrix-programs.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 12);
const STEPS = 40;
const MMA = "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32";
const HALF_MMA = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32";

function write(p, random) {
  const [as, bs, sums] = [
    [2, 4],
    [6, 2],
    [6, 4],
  ].map(([count, length]) => Array.from({ length: count }, () => p.input(length, "b32")));
  const tile = p.shared(8, "b32");
  const row = p.rows(tile, 32);
  const [own] = p.fresh(1);
  p.lines.push(`mov.u32 %r1, ${tile}; mad.lo.u32 ${own}, %t, 32, %r1; mov.u32 %r4, 0; add.cc.u32 %r1, %r1, 0; LOOP:`);

  const any = (vectors = [...bs, ...sums]) => random.pick(random.pick(vectors));
  const slot = () => `[${own}+${4 * random.below(8)}]`;
  const load = (b = random.pick(bs)) => b.forEach((word) => p.emit("ld.shared.b32", word, slot()));
  const product = (b = random.pick(bs)) => p.emit(MMA, random.pick(sums), random.pick(as), b, random.pick(sums));
  const loadAndMultiply = (b = random.pick(bs)) => (load(b), product(b));
  const steps = [
    ...Array(3).fill(product),
    ...Array(5).fill(loadAndMultiply),
    ...Array(4).fill(() => p.emit("mad.lo.u32", any(sums), any(sums), any(), any())),
    () => p.emit("xor.b32", any(bs), any(), any()),
    () => p.emit("mov.b32", any([...as, ...bs]), any([...as, ...bs])),
    () => p.emit("mov.b32", any(bs), any(bs)),
    () => p.lines.push(`setp.lt.s32 %p0, ${any()}, 0; @%p0 add.u32 ${any()}, ${any()}, 1;`),
    () => p.emit(random.pick(["add.cc.u32", "addc.u32"]), any(), any(), any()),
    () => p.lines.push(`bar.warp.sync -1; st.shared.b32 ${slot()}, ${any()}; bar.warp.sync -1;`),
    () => p.emit("ldmatrix.sync.aligned.m8n8.x2.shared.b16", random.pick(bs), `[${row}+${16 * random.below(2)}]`),
  ];
  const copy = () => {
    const copies = [0, 8, 16].map((at) => `cp.async.ca.shared.global [${own}+${at}], [%in+${8 * random.below(9)}], 8;`);
    p.lines.push("bar.warp.sync -1;", ...copies, "cp.async.wait_all; bar.warp.sync -1;");
  };
  for (let step = 0; step < STEPS; step++) (random.below(STEPS) === 0 ? copy : random.pick(steps))();

  p.lines.push("add.u32 %r4, %r4, 1; setp.lt.u32 %p1, %r4, 2; @%p1 bra LOOP;");
  for (const vector of [...bs, ...sums]) p.output(vector, "b32", "a register");
}

/** Two products that share a WMMA take B from different loads, which one load can replace unless a store lies between. */
function twoLoads(p, transposed, between) {
  const tile = p.shared(16, "f16");
  const [a, zeros] = [p.input(4, "f16"), Array(4).fill("0f00000000")];
  const row = p.rows(tile, 64);
  const [swizzled] = p.fresh(1);
  p.lines.push(`xor.b32 ${swizzled}, ${row}, 16;`);
  for (const [one, other, isSwapped] of [
    [row, `${row}+32`, false],
    [`${row}+48`, row, true],
    [row, `${swizzled}+32`, false],
    [`${swizzled}+32`, row, true],
  ]) {
    const bs = [p.fresh(4), p.fresh(4)];
    p.emit(`ldmatrix.sync.aligned.m8n8.x4${transposed}.shared.b16`, bs[0], `[${one}]`);
    p.lines.push(between(one, a[0]));
    p.emit(`ldmatrix.sync.aligned.m8n8.x4${transposed}.shared.b16`, bs[1], `[${other}]`);
    const sums = [p.fresh(4), p.fresh(4)];
    for (const first of [0, 2]) {
      for (const band of isSwapped ? [1, 0] : [0, 1])
        p.emit(HALF_MMA, sums[band], a, bs[band].slice(first, first + 2), first ? sums[band] : zeros);
    }
    for (const each of sums) p.output(each, "f32", `${one} and ${other}`);
  }
}

/** Both factors come from memory, with their bands and steps in any of the four matrices of one or two loads. */
function bothLoaded(p, [ofA, ofB]) {
  const row = p.rows(p.shared(16, "f16"), 64);
  const [swizzled] = p.fresh(1);
  p.lines.push(`xor.b32 ${swizzled}, ${row}, 16;`);
  const load = (transposed, address) => {
    const registers = p.fresh(4);
    p.emit(`ldmatrix.sync.aligned.m8n8.x4${transposed}.shared.b16`, registers, `[${address}]`);
    return registers;
  };
  for (const [first, second] of [
    [0, 1],
    [2, 3],
    [0, 2],
    [3, 1],
    [1, 0],
    [1, 2],
  ]) {
    const [third, fourth] = [0, 1, 2, 3].filter((each) => each !== first && each !== second);
    const twoBands = (transposed, other) => {
      const one = load(transposed, row);
      if (!other)
        return [
          [one[first], one[second]],
          [one[third], one[fourth]],
        ];
      return [one, load(transposed, other)].map((each) => [each[first], each[second]]);
    };
    for (const other of [undefined, `${row}+32`, swizzled]) {
      const [[upper, lower], bs] = [twoBands(ofA, other), twoBands(ofB, other)];
      const sums = [p.fresh(4), p.fresh(4)];
      const a = [upper[0], lower[0], upper[1], lower[1]];
      bs.forEach((b, band) => p.emit(HALF_MMA, sums[band], a, b, Array(4).fill("0f00000000")));
      p.output(sums.flat(), "f32", `matrices ${first} and ${second}, with ${other}`);
    }
  }
}

/** Products 8 deep, which the compiler joins in twos unless something between them forbids it. */
function shallow(p, random) {
  const type = random.pick(["f16", "bf16"]);
  const mma = `mma.sync.aligned.m16n8k8.row.col.f32.${type}.${type}.f32`;
  const factors = p.input(8, type);
  const sums = [0, 1, 2].map(() => p.input(4, "f32"));
  const [total] = p.input(1, "f32");
  p.lines.push("mov.u32 %r4, 0; LOOP:");

  const some = (count) => Array.from({ length: count }, () => random.pick(factors));
  const multiply = (to, from, a = some(2)) => p.emit(mma, to, a, some(1), from);
  const read = (sum) => p.emit("add.f32", total, total, random.pick(sum));
  const overwrite = () => p.emit("xor.b32", random.pick(factors), random.pick(factors), random.pick([0, 0x8000]));
  const inFirstRound = (write) => {
    const label = `SKIP${p.count++}`;
    p.lines.push(`setp.ne.u32 %p0, %r4, 0; @%p0 bra ${label};`);
    write();
    p.lines.push(`${label}:`);
  };
  /** Two sums at once, with one A, so that they may be paired too. */
  const chain = () => {
    const chosen = sums.slice(random.below(2)).slice(0, 2);
    const passed = chosen.map((sum) => (random.below(2) ? sum : p.fresh(4)));
    const [first, second] = [some(2), some(2)];
    chosen.forEach((sum, at) => multiply(passed[at], sum, first));
    const between = [overwrite, overwrite, () => inFirstRound(overwrite), () => read(passed[0]), () => read(chosen[1])];
    for (let left = random.below(4); left > 0; left--) random.pick(between)();
    const finish = () =>
      chosen.forEach((sum, at) => multiply(sum, random.below(8) ? passed[at] : passed[at].toReversed(), second));
    if (random.below(6) === 0) inFirstRound(finish);
    else finish();
    if (random.below(6) === 0) read(passed[1]);
  };
  for (let step = 0; step < 12; step++) random.pick([chain, chain, overwrite, () => multiply(sums[0], sums[0])])();

  p.lines.push("add.u32 %r4, %r4, 1; setp.lt.u32 %p1, %r4, 2; @%p1 bra LOOP;");
  p.output([total, ...sums.flat()], "f32", "a sum");
}

/** A loop that loads all its factors first, and has so many sums that the compiler moves those loads down. */
function crowded(p, random) {
  const row = p.rows(p.shared(16, "b32"), 64);
  const start = p.input(4, "b32");
  const [factors, sums] = [14, 24].map((count) => Array.from({ length: count }, () => p.fresh(4)));
  const addresses = p.fresh(3);
  for (const [index, each] of addresses.entries()) p.emit("xor.b32", each, row, 16 * index);
  for (const each of [...factors, ...sums].flat()) p.emit("mov.b32", each, random.pick(start));
  p.lines.push("mov.u32 %r4, 0; LOOP:");

  const load = (to = random.pick(factors)) =>
    p.emit(`ldmatrix.sync.aligned.m8n8.x4${random.pick(["", ".trans"])}.shared.b16`, to, `[${random.pick(addresses)}]`);
  const word = () => random.pick(random.pick(factors));
  const obstacles = [
    load,
    () => p.emit("xor.b32", random.pick(addresses), random.pick(addresses), 16 * random.below(4)),
    () => p.emit("mov.b32", word(), random.pick(start)),
    () => p.emit("add.u32", word(), word(), 1),
    () => p.lines.push(`bar.warp.sync -1; st.shared.b32 [${random.pick(addresses)}], ${word()}; bar.warp.sync -1;`),
  ];
  const sometimes = (write) => (each, index) => {
    write(each, index);
    if (random.below(4) === 0) random.pick(obstacles)();
  };
  factors.forEach(sometimes(load));
  sums.forEach(
    sometimes((sum, index) => p.emit(MMA, sum, factors[index >> 2], factors[6 + (index % 8)].slice(1, 3), sum)),
  );

  p.lines.push("add.u32 %r4, %r4, 1; setp.lt.u32 %p1, %r4, 2; @%p1 bra LOOP;");
  const [total, ...others] = sums;
  for (const sum of others) total.forEach((each, at) => p.emit("mad.lo.u32", each, each, 3, sum[at]));
  p.output(total, "b32", "a mix of the sums");
}

const BETWEEN = {
  nothing: () => "",
  "a store": (address, value) => `bar.warp.sync -1; st.shared.b32 [${address}], ${value}; bar.warp.sync -1;`,
};

export default [
  ...Array.from({ length: PROGRAMS }, (_, index) =>
    program(`program ${index}`, (p) => write(p, new Random(`the order of products ${index}`))),
  ),
  ...Array.from({ length: PROGRAMS }, (_, index) =>
    program(`shallow ${index}`, (p) => shallow(p, new Random(`shallow products ${index}`))),
  ),
  ...Array.from({ length: PROGRAMS }, (_, index) =>
    program(`crowded ${index}`, (p) => crowded(p, new Random(`crowded products ${index}`)), {
      directives: ".reqntid 32",
    }),
  ),
  ...["", ".trans"].flatMap((transposed) =>
    Object.entries(BETWEEN).map(([name, between]) =>
      program(`two ldmatrix${transposed} with ${name} between`, (p) => twoLoads(p, transposed, between)),
    ),
  ),
  ...["", ".trans"].flatMap((ofA) =>
    ["", ".trans"].map((ofB) => program(`ldmatrix${ofA} by ldmatrix${ofB}`, (p) => bothLoaded(p, [ofA, ofB]))),
  ),
];
