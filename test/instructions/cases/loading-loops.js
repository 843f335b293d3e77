// Random short loops that load. The compiler starts the loads of several iterations together, and puts off what depends
// on them. Now and then a step mixes the two, and then it must not. CASE_PROGRAMS asks for more.
import { kernel } from "../kernels.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 32);
const WORDS = Array.from({ length: 8 }, (_, index) => index);

/** %r0 to %r3 steer the loops, and %r4 to %r7 take what is loaded. */
function program(name) {
  const random = new Random(name);
  const [steering, data] = [() => `%r${random.below(4)}`, () => `%r${4 + random.below(4)}`];
  const any = () => random.pick([steering, data])();
  const when = (predicate) => `@${random.pick(["", "!"])}${predicate}`;
  const test = (predicate, word) =>
    `and.b32 %r9, ${word}, ${random.pick([2, 6, 48])}; setp.eq.u32 ${predicate}, %r9, 0;`;
  const testData = () => `setp.lt.s32 %p1, ${data()}, 0;`;
  const near = () => `${random.pick(["shared.b32 [%r8", "local.b32 [%d1"])}+${4 * random.below(8)}]`;
  const place = (word) => `and.b32 %r10, ${word}, 3; mad.wide.u32 %d0, %r10, 8, %d2;`;
  const skip = (predicate, body) => `{ ${when(predicate)} bra JOIN; ${body} JOIN: }`;

  const steer = () => `mad.lo.u32 ${steering()}, ${steering()}, 5, %r11;`;
  const use = () => `mad.lo.u32 ${data()}, ${data()}, 3, ${any()};`;
  const uses = [
    use,
    use,
    () => `mov.b32 ${data()}, ${steering()};`,
    () => `st.${near()}, ${any()};`,
    () => `ld.${near().replace(" ", ` ${data()}, `)};`,
    () => `${when("%p0")} ${use()}`,
    () => `${testData()} ${skip("%p1", use() + random.pick(uses)())}`,
    () => `cvt.u8.u32 byte, ${steering()}; st.shared.u8 [%r8+${random.below(32)}], byte;`,
  ];
  const loads = [
    () => `ld.global.b32 ${data()}, [%d0+4];`,
    () => `ld.global.nc.s8 ${data()}, [%in+${random.below(32)}];`,
    () => `ld.global.v2.b32 {%r12, %r13}, [%d0]; mad.lo.u32 ${data()}, %r12, %r13, ${data()};`,
    () => `ld.global.u16 %h0, [%d0+2]; mad.wide.u16 ${data()}, %h0, 7, ${any()};`,
    () => `ld.global.b64 %d3, [%d0]; shr.u64 %d3, %d3, 9; cvt.u32.u64 ${data()}, %d3;`,
  ];
  const load = () => place(steering()) + random.pick(loads)();
  const mixing = [
    () => `xor.b32 ${steering()}, ${steering()}, ${data()};`,
    () => place(data()),
    () => `st.global.b32 [%d0+4], ${any()};`,
    () => `st.b32 [%d4+4], ${any()};`,
    () => `${testData()} ${when("%p1")} bra OUT;`,
    () => `${testData()} ${skip("%p1", random.pick([steer, load])())}`,
    () => `${testData()} { @%p1 bra ELSE; ${use()} bra JOIN; ELSE: ${use()} JOIN: }`,
    () => `${when("%p0")} ld.global.b32 ${data()}, [%d0];`,
    () => inner(random.pick([use, load])()),
  ];
  const inner = (body) => `{ .reg .b32 left; .reg .pred more; and.b32 left, ${steering()}, 1; INNER: ${body}
    setp.ne.u32 more, left, 0; sub.u32 left, left, 1; @more bra INNER; }`;
  const courses = [
    steer,
    () => `${test("%p0", steering())} ${when("%p0")} bra ${random.pick(["NEXT", "NEXT", "OUT", "ASIDE"])};`,
    () => test("%p0", steering()) + skip("%p0", step()),
    () => inner(steer()),
  ];
  const step = () => random.pick(random.below(14) ? random.pick([uses, courses]) : mixing)();
  const steps = (most) => Array.from({ length: random.below(most + 1) }, step).join("\n");
  const placed = [
    load,
    load,
    () => skip("%p0", load() + step()),
    () => `{ @%p0 bra ELSE; ${load()} bra JOIN; ELSE: ${step()} JOIN: }`,
  ];

  function loop() {
    const body = Array.from({ length: 1 + random.below(2) }, () => steps(2) + random.pick(placed)() + steps(2)).join(
      "\n",
    );
    const count = "sub.s32 %r11, %r11, 1; setp.lt.s32 %p2, %r11, 0;";
    const form = random.pick([
      `NEXT: ${count} @%p2 bra OUT; ${body} bra NEXT;`,
      `TOP: ${body} NEXT: ${count} @!%p2 bra TOP;`,
      `bra NEXT; TOP: ${body} NEXT: ${count} @!%p2 bra TOP;`,
    ]);
    const trips = random.pick([`mov.u32 %r11, ${random.below(10)};`, "rem.u32 %r11, %t, 11;"]);
    return `{ ${trips} ${form} OUT: ${use()} ASIDE: ${use()} }`;
  }

  const each = (line) => WORDS.map((index) => line(`%r${index}`, 4 * index)).join("\n");
  const alike = random.below(3)
    ? ""
    : WORDS.slice(0, 4)
        .map((index) => `add.u32 %r${index}, %r14, ${index};`)
        .join("");
  // The loops read a copy of the inputs, since `.nc` forbids writing those.
  const body = `.shared .align 4 .b8 tile[2048]; .local .align 4 .b8 own[32]; .reg .b8 byte;
    mov.u32 %r8, tile; mad.lo.u32 %r8, %t, 32, %r8; mov.u64 %d1, own; mov.u32 %r14, %ntid.x;
    add.u64 %d2, %out, 64; mov.b64 %d0, %d2; cvta.global.u64 %d4, %d2;
    ${each((word, at) => `ld.global.b32 ${word}, [%in+${at}]; st.global.b32 [%d2+${at}], ${word};`)}
    ${each((word, at) => `st.shared.b32 [%r8+${at}], %t; st.local.b32 [%d1+${at}], ${word};`)}
    ${alike} setp.lt.s32 %p0, %r0, 0;
    ${loop()}\n${loop()}
    ${each(
      (word, at) => `ld.shared.b32 %r9, [%r8+${at}]; ld.local.b32 %r10, [%d1+${at}]; mad.lo.u32 %r9, %r9, 3, %r10;
      st.global.v2.b32 [%out+${2 * at}], {${word}, %r9};`,
    )}`;
  const inputs = Array(4).fill((source) => source.bits(64));
  return kernel(name, { body, inputs, outputs: Array(12).fill("b64") });
}

export default Array.from({ length: PROGRAMS }, (_, index) => program(`loading loops ${index}`));
