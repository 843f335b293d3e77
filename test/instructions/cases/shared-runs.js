// Random loops of shared loads, `ldmatrix` and `cp.async`, among writes to their addresses and to their memory. A load
// that the compiler makes too early, or a copy that it finishes too late, changes a result. CASE_PROGRAMS says how many
// there are.
import { program } from "../matrix-programs.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 16);
const STEPS = 50;
const MMA = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32";
const PITCH = 64;
const VECTORS = { 1: "", 2: ".v2", 4: ".v4" };

function write(p, random) {
  const [halves, copied] = [p.shared(PITCH / 4, "f16"), p.shared(8, "b32")];
  const [factors, sums] = [3, 2].map((count, which) =>
    Array.from({ length: count }, () => p.input(4, which ? "f32" : "f16")),
  );
  const [row, rowCopied] = [p.rows(halves, PITCH), p.rows(copied, 32)];
  const [moved, wild, back, hash, ...words] = p.fresh(8);
  p.lines.push(`mov.u32 ${back}, ${halves}; sub.u32 ${back}, 256, ${back};`);
  p.lines.push(`mov.u32 ${moved}, ${row}; mov.u32 ${hash}, 0; mov.u32 %r4, 0; LOOP:`);

  const address = () => `[${random.pick([row, moved])}+${16 * random.below(2)}]`;
  const absorb = (registers) => registers.forEach((each) => p.emit("mad.lo.u32", hash, hash, 33, each));
  const sync = () => p.lines.push("bar.warp.sync -1;");
  const loadWords = (from = address()) => {
    const loaded = words.slice(0, random.pick([1, 1, 2, 4]));
    p.emit(`ld.shared${VECTORS[loaded.length]}.b32`, loaded, from);
    absorb(loaded);
  };
  const loadHalf = () => {
    p.emit("ld.shared.u16", words[0], `[${moved}+${2 * random.below(16)}]`);
    absorb([words[0]]);
  };
  const loadMatrices = (into = random.pick(factors), count = random.pick([1, 2, 4, 4, 4])) => {
    // The lanes that give no row may hold anything.
    if (count < 4) p.lines.push(`setp.lt.u32 %p0, %t, ${8 * count}; selp.b32 ${wild}, ${moved}, 0x7ffffff1, %p0;`);
    const mnemonic = `ldmatrix.sync.aligned.m8n8.x${count}${random.pick(["", ".trans", ".trans"])}.shared.b16`;
    p.emit(mnemonic, into.slice(0, count), count < 4 ? `[${wild}]` : address());
    return into;
  };
  const multiply = (a, b, sum = random.pick(sums)) => p.emit(MMA, sum, a, b, sum);
  /** Some of these bits are also bits of the row's number. */
  const throughWideWords = () =>
    p.lines.push(`mul.wide.u32 %d0, %t, ${PITCH / 4}; or.b64 %d0, %d0, ${random.pick([0, 4, 8, 16, 20, 48])};
      shl.b64 %d0, %d0, 2; cvt.u32.u64 ${moved}, %d0; sub.u32 ${moved}, ${moved}, ${back}; add.u32 ${moved}, ${moved}, 256;`);
  const work = [
    loadWords,
    loadWords,
    loadHalf,
    () => absorb(loadMatrices()),
    () => multiply(loadMatrices(), random.pick(factors).slice(2)),
    () => multiply(loadMatrices(), random.pick(factors).slice(2)),
    (b = loadMatrices(), a = random.pick(factors)) =>
      sums.forEach((sum, at) => multiply(a, b.slice(2 * at, 2 * at + 2), sum)),
    () => p.emit("add.u32", moved, row, 16 * random.below(3)),
    () => p.lines.push(`add.u32 ${moved}, ${moved}, -64; add.u32 ${moved}, ${moved}, 64;`),
    throughWideWords,
    throughWideWords,
    () => p.lines.push(`and.b32 ${moved}, ${hash}, 32; add.u32 ${moved}, ${moved}, ${row};`),
    () => p.lines.push(`setp.lt.s32 %p0, ${hash}, 0; @%p0 add.u32 ${moved}, ${row}, 16;`),
    () => p.lines.push(`setp.lt.s32 %p0, ${hash}, 0; @%p0 ld.shared.b32 ${hash}, ${address()};`),
  ];
  const store = () => {
    sync();
    p.emit("st.shared.b32", `[${row}+${16 * random.below(4)}]`, random.pick(factors.flat()));
    sync();
  };
  const copy = () => {
    const one = (at) => `cp.async.ca.shared.global [${rowCopied}+${at}], [%in+${8 * random.below(32)}], 8;`;
    p.lines.push(`setp.lt.s32 %p0, ${hash}, 0;`);
    const first = random.pick([one(0), `@%p0 ${one(0)}`, `{ @%p0 bra SKIP; ${one(0)} SKIP: }`]);
    p.lines.push(first, one(8), "cp.async.commit_group;");
    for (let left = random.below(5); left > 0; left--) random.pick(work)();
    p.lines.push(random.pick(["cp.async.wait_all;", "cp.async.wait_group 0;"]));
    for (const at of [0, 16]) loadWords(`[${rowCopied}+${at}]`);
  };
  for (let step = 0; step < STEPS; step++) random.pick(random.below(8) === 0 ? [store, copy] : work)();

  p.lines.push("add.u32 %r4, %r4, 1; setp.lt.u32 %p1, %r4, 2; @%p1 bra LOOP;");
  p.output([hash, ...factors.flat()], "b32", "a register");
  p.output(sums.flat(), "f32", "a sum");
}

export default Array.from({ length: PROGRAMS }, (_, index) =>
  program(`program ${index}`, (p) => write(p, new Random(`runs of shared loads ${index}`))),
);
