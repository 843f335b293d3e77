// Random loops that take so many factors from outside that the compiler keeps them compact on RDNA 3. Their tile is
// overwritten once they are loaded. CASE_PROGRAMS asks for more.
import { program } from "../matrix-programs.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 8);
const LOADS = 16;
const KINDS = [
  ["m16n8k32.row.col.s32.s8.s8.s32", "b32", "s32"],
  ["m16n8k16.row.col.f32.f16.f16.f32", "f16", "f32"],
];

function write(p, random) {
  const [shape, element, sum] = random.pick(KINDS);
  const row = p.rows(p.shared(16, element), 64);
  const [a, b] = [p.input(4, element), p.input(4, element)];
  const sums = [0, 1].map(() => p.input(4, sum));
  const held = Array.from({ length: LOADS }, () => {
    const [loaded, copied] = [p.fresh(4), p.fresh(4)];
    const address = `[${row}+${16 * random.below(4)}]`;
    p.emit(`ldmatrix.sync.aligned.m8n8.x4${random.pick(["", "", ".trans"])}.shared.b16`, loaded, address);
    const order = random.pick([loaded, loaded, [0, 2, 1, 3].map((at) => loaded[at]), loaded.toReversed()]);
    copied.forEach((each, at) => p.emit("mov.b32", each, order[at]));
    return copied;
  });
  p.lines.push(`bar.warp.sync -1; st.shared.v4.b32 [${row}], {${a.join(", ")}}; bar.warp.sync -1;`);

  const multiply = (band, left, right) => p.emit(`mma.sync.aligned.${shape}`, sums[band], left, right, sums[band]);
  const pair = (left, first, second) => [first, second].forEach((right, band) => multiply(band, left, right));
  const uses = [
    (own) => multiply(0, own, b.slice(0, 2)),
    (own) => pair(own, b.slice(0, 2), b.slice(2)),
    (own) => pair(a, own.slice(0, 2), own.slice(2)),
    (own) => pair(random.pick(held), own.slice(0, 2), random.pick(held).slice(0, 2)),
    (own) => multiply(1, b, own.slice(2)),
  ];
  const useSome = (count) => held.slice(0, count).forEach((own) => random.pick(uses)(own));
  useSome(random.below(3));
  p.lines.push("mov.u32 %r4, 0; LOOP:");
  useSome(LOADS);
  p.lines.push("add.u32 %r4, %r4, 1; setp.lt.u32 %p1, %r4, 2; @%p1 bra LOOP;");
  useSome(random.below(3));
  p.output(sums.flat(), sum, "a sum");
  p.output(random.pick(held), "b32", "a factor");
}

export default Array.from({ length: PROGRAMS }, (_, index) =>
  program(`program ${index}`, (p) => write(p, new Random(`held factors ${index}`))),
);
