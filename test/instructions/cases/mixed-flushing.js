// Random chains of f32 arithmetic with and without `.ftz`, whose sums cancel to around the least normal number. The
// compiler leaves out the flushes that it can prove needless. CASE_PROGRAMS asks for more.
import { kernel } from "../kernels.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 16);
const STEPS = 24;
/** A sum can cancel 24 bits, and a fused one 48. */
const EXPONENTS = [-124, -110, -104, -103, -102, -82, -81, -80, -79, -78, -64];

const bitsOfPower = (exponent, sign) => sign * 2 ** 31 + (exponent + 127) * 2 ** 23;
const near = (exponent) => (random) => bitsOfPower(exponent, random.below(2)) + random.below(5) - 2;
const subnormal = (random) => random.below(2) * 2 ** 31 + random.below(2 ** 23);

function program(name) {
  const random = new Random(name);
  const exponent = random.pick(EXPONENTS);
  const inputs = [near(0), near(exponent), subnormal, (source) => source.below(3)];
  const power = (of) => `0f${bitsOfPower(of, random.below(2)).toString(16).padStart(8, "0")}`;
  const held = () => `%f${4 + random.below(6)}`;
  const tiny = () => random.pick([power(exponent), power(exponent), "%f1", "%f2", "0f00000000", held(), held()]);
  const factor = () => random.pick(["%f0", "%f0", "%f3", power(0), power(-random.below(50)), held()]);
  const ftz = () => random.pick([".ftz", ".ftz", ".ftz", ""]);
  // A `.ftz` product rounds toward zero, since PTX allows two results where it rounds up to the least normal number.
  const steps = [
    (to) => `fma.rz.ftz.f32 ${to}, %f0, %f1, ${random.pick([power(exponent), held()])};`,
    (to) => `fma${random.pick([".rn", ".rz.ftz", ".rz.ftz"])}.f32 ${to}, ${factor()}, ${tiny()}, ${tiny()};`,
    (to) => `${random.pick(["add", "sub"])}.rn${ftz()}.f32 ${to}, ${random.pick(["%f1", held()])}, ${tiny()};`,
    (to) => `mul.rz${ftz()}.f32 ${to}, ${random.pick([factor(), tiny()])}, ${held()};`,
    (to) => `${random.pick(["abs", "neg"])}${ftz()}.f32 ${to}, ${random.pick(["%f2", held()])};`,
    (to) => `{ .reg .f32 c; selp.f32 c, ${power(-60)}, 0f00000000, %p0; fma.rz.ftz.f32 ${to}, %f1, ${power(-30)}, c; }`,
    (to) => `selp.f32 ${to}, ${tiny()}, ${tiny()}, %p0;`,
    (to) => `mov.f32 ${to}, ${tiny()}; @%p0 mov.f32 ${to}, ${tiny()};`,
  ];
  // Most results get a register of their own, or one doubtful write would spoil what is known of them all.
  let body = "";
  const names = new Map();
  for (let step = 0; step < STEPS; step++) {
    const [alias, own] = [held(), `own${step}`];
    const text = random
      .pick(steps)(own)
      .replaceAll(/%f[4-9]/g, (each) => names.get(each) ?? "%f1");
    body += `${text} st.global.f32 [%out+${8 * step}], ${own};\n`;
    names.set(alias, own);
  }
  const start = `.reg .f32 own<${STEPS}>; ${[0, 1, 2].map((at) => `ld.global.f32 %f${at}, [%in+${8 * at}];`).join(" ")}
    ld.global.u32 %r0, [%in+24]; cvt.rn.f32.u32 %f3, %r0; setp.eq.u32 %p0, %r0, 1; add.rn.f32 %f1, %f1, 0f00000000;\n`;
  return kernel(name, { body: start + body, inputs, outputs: Array(STEPS).fill("f32") });
}

export default Array.from({ length: PROGRAMS }, (_, index) => program(`program ${index}`));
