// Random loads under tests, among stores to shared memory. The compiler moves both, so that loads wait together, and
// the programs use few registers, so that it often must not. CASE_PROGRAMS asks for more.
import { kernel } from "../kernels.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 16);
const WORDS = Array.from({ length: 8 }, (_, index) => index);

/** Loads move over shared stores only in a kernel that has one. */
const PRODUCT = `{ .reg .f32 sum<4>; .reg .f32 zero; mov.f32 zero, 0f00000000;
  mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {sum0, sum1, sum2, sum3}, {%t, %t}, {%t}, {zero, zero, zero, zero}; }`;

/** Most steps are of the given kind of row, if any. Each of those but a fill loads in an `if` of its own. */
function program(name, kind) {
  const random = new Random(name);
  const [word, test] = [() => `%r${random.below(8)}`, () => `@${random.pick(["", "!"])}%p${random.below(2)}`];
  const [global, shared] = [() => `[%d0+${4 * random.below(4)}]`, () => `[%r8+${4 * random.below(8)}]`];
  const load = () => `ld.global.b32 ${word()}, ${global()};`;
  const store = () => `st.shared.b32 ${shared()}, ${word()};`;
  const add = () => `mad.lo.u32 ${word()}, ${word()}, 3, ${word()};`;
  const skip = (body) => `{ ${test()} bra JOIN; ${body} JOIN: }`;
  const usual = [
    load,
    store,
    add,
    () => skip(add()) + load(),
    () => `${test()} ${load()} ${store()}`,
    () => skip(load()) + store(),
    () => `{ ${test()} bra ELSE; ${load()} bra JOIN; ELSE: ${add()} JOIN: } ${store()}`,
  ];
  const rare = [
    () => `ld.shared.b32 ${word()}, ${shared()};`,
    () => `st.global.b32 ${global()}, ${word()};`,
    () => `setp.lt.s32 %p${random.below(2)}, ${word()}, 0;`,
    () => `and.b32 %r9, ${word()}, 4; mad.wide.u32 %d0, %r9, 4, %in;`,
    () => `${test()} ${store()}`,
    () => skip(step() + step()),
    () => `{ .reg .b32 left; .reg .pred more; and.b32 left, %t, 1; AGAIN: ${step()} ${step()}
      setp.ne.u32 more, left, 0; sub.u32 left, left, 1; @more bra AGAIN; }`,
  ];
  const converted = (use) => `{ .reg .b16 own; ld.global.u16 own, ${global()}; cvt.u32.u16 ${word()}, own; ${use} }`;
  const ownRows = [
    ...Array(4).fill(() => skip(`{ .reg .b32 own; ld.global.b32 own, ${global()}; mad.lo.u32 %r7, %r7, 3, own; }`)),
    () => skip(converted("")),
    () => skip(converted(add())),
    () => skip(converted("") + converted("")),
    () => skip(converted(`setp.gt.u16 %p${random.below(2)}, own, 30000;`)),
    () => skip(converted(random.pick([load, rare[3], rare[2]])())),
  ];
  const sharedRows = [
    () => `{ @%p0 bra JOIN; ${load()} ${add()} JOIN: } ${add()}`,
    () => `{ @%p0 bra JOIN; ${add()} ld.global.s16 ${word()}, ${global()}; ${load()} JOIN: }`,
    () => `{ @%p0 bra JOIN; ld.global.u16 %h0, ${global()}; cvt.u32.u16 ${word()}, %h0; JOIN: }`,
  ];
  const stored = (to) => skip(`{ .reg .b32 own; ld.global.b32 own, ${global()}; add.u32 %r9, own, 1; st.${to}, %r9; }`);
  const storingRows = [
    ...ownRows.slice(3, 5),
    () => stored(`global.b32 ${global()}`),
    () => stored(`shared.b32 ${shared()}`) + rare[0](),
    () => stored(`shared.b32 ${shared()}`),
  ];
  const fills = [
    () => load() + store(),
    () => `{ .reg .b32 own; ld.global.b32 own, ${global()}; add.u32 own, own, %t; st.shared.b32 ${shared()}, own; }`,
    () => `{ .reg .b64 row; add.u64 row, %d0, 4; ld.global.b32 ${word()}, [row]; }`,
    () => random.pick([add, ...rare.slice(0, 5)])(),
  ];
  const kinds = { loads: [sharedRows, 3], conversions: [ownRows, 6], stores: [storingRows, 6], fills: [fills, 10] };
  const [rows, odds] = kinds[kind] ?? [];
  const step = () => random.pick(rows && random.below(odds) ? rows : random.below(rows ? 2 : 5) ? usual : rare)();
  const each = (line) => WORDS.map((index) => line(`%r${index}`, 4 * index)).join("\n");
  const body = `.shared .align 4 .b8 tile[2048]; mov.u32 %r8, tile; mad.lo.u32 %r8, %t, 32, %r8; mov.b64 %d0, %in;
    ${each((register, at) => `ld.global.b32 ${register}, [%in+${at}]; st.shared.b32 [%r8+${at}], %t;`)}
    setp.lt.s32 %p0, %r0, 0; setp.lt.s32 %p1, %r1, 0;${kind === "fills" ? PRODUCT : ""}
    ${Array.from({ length: 30 }, step).join("\n")}
    ${each((register, at) => `ld.shared.b32 %r9, [%r8+${at}]; st.global.v2.b32 [%out+${2 * at}], {${register}, %r9};`)}`;
  const inputs = Array(4).fill((source) => source.bits(64));
  return kernel(name, { body, inputs, outputs: WORDS.map(() => "b64") });
}

export default [
  ...Array.from({ length: PROGRAMS }, (_, index) => program(`loads ${index}`)),
  ...["loads", "conversions", "stores", "fills"].flatMap((kind) =>
    Array.from({ length: PROGRAMS }, (_, index) => program(`rows of ${kind} ${index}`, kind)),
  ),
];
