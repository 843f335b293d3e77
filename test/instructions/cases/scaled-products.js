// Random programs that scale the sums of products and add them up, as quantised kernels do. The compiler does that work
// in AMD's layout, so each program also has a few steps that must see NVIDIA's. CASE_PROGRAMS says how many there are.
import { program } from "../matrix-programs.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 32);
const STEPS = 14;

/** The floats are small multiples of a power of two, so that their sums are exact. */
const KINDS = [
  {
    mma: "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32",
    types: ["b32", "b32"],
    constants: ["0", "3"],
    scale: "mul.lo.u32",
    add: "sub.u32",
    fused: "mad.lo.u32",
    other: "xor.b32",
  },
  {
    mma: "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
    types: ["f16", "f32"],
    constants: ["0f00000000", "0f40400000"],
    scale: "mul.f32",
    add: "sub.f32",
    fused: "fma.rn.f32",
    other: "max.f32",
  },
];

function write(p, random, { mma, types: [factor, type], constants, scale, add, fused, other }) {
  const some = (count, make) => Array.from({ length: count }, make);
  const [as, bs] = [some(2, () => p.input(4, factor)), some(3, () => p.input(2, factor))];
  const [rows, columns] = [p.input(2, type), p.input(2, type)];
  const [sums, parts] = [some(2, () => p.input(4, type)), some(2, () => p.input(4, type))];
  const [terms, seen] = [p.input(4, type), p.input(1, type)];
  const zeros = Array(4).fill(constants[0]);
  p.lines.push("setp.lt.u32 %p0, %t, 11;");
  if (random.below(2)) for (const sum of sums[0]) p.emit(`mov.${type}`, sum, constants[1]);

  /** One operand for each of a lane's four sums. */
  const byRow = [rows[0], rows[0], rows[1], rows[1]];
  const byColumn = [...columns, ...columns];
  // Integers of up to 24 bits have a multiplier of their own.
  const short = p.fresh(2);
  short.forEach((each, row) => p.emit("shr.s32", each, rows[row], type === "f32" ? 0 : random.pick([4, 10, 24])));
  const byShortRow = [short[0], short[0], short[1], short[1]];
  const anyScale = () => random.pick([byRow, byShortRow, byColumn, byColumn, Array(4).fill(constants[1])]);
  const anySum = () => random.pick(random.pick([...sums, ...parts]));
  const anyScaleRegister = () => random.pick([...rows, ...columns]);
  const disturb = () =>
    random.pick([
      () => p.emit(other, seen[0], seen[0], anySum()),
      () => p.emit(other, ...Array(2).fill(random.pick(sums.flat())), seen[0]),
      () => p.emit("mov.b32", anyScaleRegister(), anyScaleRegister()),
      () => p.emit("mov.b32", anyScaleRegister(), anyScaleRegister()),
      () => p.lines.push(`@%p0 mov.b32 ${anySum()}, ${anyScaleRegister()};`),
      () => random.pick(sums).forEach((sum) => p.lines.push(`@%p0 mov.b32 ${sum}, ${anyScaleRegister()};`)),
    ])();
  const forEachSum = (...instructions) => {
    const lines = instructions.flatMap(([name, ...operands]) =>
      [0, 1, 2, 3].map((sum) => ({ sum, text: `${name} ${operands.map((each) => each[sum]).join(", ")};` })),
    );
    const first = random.below(4);
    if (random.below(2)) lines.sort((a, b) => (a.sum ^ first) - (b.sum ^ first));
    for (const { text } of lines) {
      if (random.below(90) === 0) disturb();
      p.lines.push(text);
    }
  };
  const multiply = () => {
    const [part, sum] = [random.pick(parts), random.pick(sums)];
    p.emit(mma, part, random.pick(as), random.pick(bs), zeros);
    if (random.below(4) === 0) p.emit(mma, part, random.pick(as), random.pick(bs), part);
    const into = random.below(12) === 0 ? [sum[2], sum[3], sum[0], sum[1]] : sum;
    random.pick([
      () => forEachSum([fused, into, part, anyScale(), sum]),
      () => forEachSum([scale, part, anyScale(), part], [add, sum, sum, part]),
      () => forEachSum([scale, terms, byRow, byColumn], [fused, sum, terms, part, sum]),
      () => forEachSum([other, part, part, anyScale()], ["mov.b32", terms, part], [add, sum, terms, sum]),
    ])();
  };

  const isLoop = random.below(4) > 0;
  if (isLoop) p.lines.push("mov.u32 %r4, 0; LOOP:");
  for (let step = 0; step < STEPS; step++) (random.below(STEPS) === 0 ? disturb : multiply)();
  if (isLoop) p.lines.push("add.u32 %r4, %r4, 1; setp.lt.u32 %p1, %r4, 3; @%p1 bra LOOP;");
  // The sign of a float sum of zero depends on the order of a product's terms.
  const results = [...sums.flat(), ...seen, ...(random.below(2) ? parts[0] : [])];
  if (type === "f32") for (const each of results) p.emit("add.rn.f32", each, each, constants[0]);
  p.output(results, type, "a sum");
}

export default Array.from({ length: PROGRAMS }, (_, index) =>
  program(`program ${index}`, (p) => write(p, new Random(`scaled products ${index}`), KINDS[index % KINDS.length])),
);
