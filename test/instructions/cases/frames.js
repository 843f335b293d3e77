// Random accesses to a small local variable, which the compiler may keep in registers. CASE_PROGRAMS asks for more.
import { kernel } from "../kernels.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 16);
const WORDS = ["%r0", "%r1", "%r2", "%r3"];

/** The type, bytes and registers of each kind of access. */
const ACCESSES = [
  ["b32", 4, "%r0"],
  ["f32", 4, "%r1"],
  ["v2.u16", 4, "{%r2, %r3}"],
  ["v4.s8", 4, `{${WORDS}}`],
  ["b64", 8, "%d0"],
  ["v2.f32", 8, "{%r0, %r3}"],
  ["v4.b32", 16, `{${WORDS}}`],
  ["v2.b64", 16, "{%d0, %d1}"],
];

function access(random, size) {
  const [type, bytes, registers] = random.pick(ACCESSES.filter(([, each]) => each <= size));
  const places = Math.floor(size / bytes);
  const index = random.pick([random.below(places), "%r0", "%t", "%r10", "%ctaid.x"]);
  const offset = bytes * (random.below(5) - 2);
  const address = `mov.b32 %r8, ${index}; rem.u32 %r8, %r8, ${places};
    mad.wide.u32 %d9, %r8, ${bytes}, %d8; sub.u64 %d9, %d9, ${offset};`;
  const guard = random.pick(["", "", "@%p0", "@!%p0"]);
  if (random.below(2)) return `${address} ${guard} st.local.${type} [%d9+${offset}], ${registers};`;
  return `${address} ${guard} ld.local.${type} ${registers}, [%d9+${offset}];`;
}

function program(name) {
  const random = new Random(name);
  const size = random.pick([4, 12, 16, 36, 48, 64]);
  const words = Array.from({ length: size / 4 }, (_, word) => word);
  const stir = `mad.lo.u32 %r0, %r0, 5, %r1; xor.b32 %r1, %r1, %r2; add.u32 %r2, %r2, %r3; add.u32 %r3, %r3, %r0;
    xor.b64 %d1, %d1, %d0; mad.wide.u32 %d0, %r0, %r1, %d0; setp.lt.s32 %p0, %r0, 0;`;
  const body = `.local .align 16 .b8 frame[${size}]; mov.u64 %d8, frame;
    ld.global.v2.b64 {%d0, %d1}, [%in]; mov.b64 {%r0, %r1}, %d0; mov.b64 {%r2, %r3}, %d1; mov.b32 %r10, 0;
    ${words.map((word) => `${stir} st.local.b32 [%d8+${4 * word}], %r0;`).join("\n")}
    AGAIN: ${Array.from({ length: 8 }, () => access(random, size) + stir).join("\n")}
    add.u32 %r10, %r10, 1; setp.lt.u32 %p1, %r10, 3; @%p1 bra AGAIN;
    mov.u64 %d9, ${random.pick([`frame+${size - 4}`, `frame[${size - 4}]`])};
    BACK: ld.local.b32 %r4, [%d9]; mad.lo.u32 %r0, %r0, 31, %r4;
    setp.ne.u64 %p1, %d9, %d8; sub.u64 %d9, %d9, 4; @%p1 bra BACK;
    st.global.b32 [%out], %r0; st.global.b64 [%out+8], %d1;`;
  return kernel(name, { body, blocks: 3, inputs: ["b64", "b64"], outputs: ["b32", "b64"] });
}

export default Array.from({ length: PROGRAMS }, (_, index) => program(`frame ${index}`));
