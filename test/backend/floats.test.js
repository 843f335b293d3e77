// What results cannot show: that everyday floating-point forms cost what native code does, and the kernel's mode.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule, count } from "../support/compiled.js";

/** Each body, from a, b and c to d, with the floating-point instructions that it must come to. */
const KERNELS = {
  fused: ["mul.f32 d, a, b; add.f32 d, d, c;", /^v_fmac?_f32$/],
  apart: ["mul.rn.f32 d, a, b; add.rn.f32 d, d, c;", /^v_mul_f32 v_add_f32$/],
  flushing: [
    "fma.rn.ftz.f32 d, a, b, c; mul.rn.ftz.f32 d, d, a; add.ftz.f32 d, d, b;",
    /^v_fmac?_f32 v_mul_f32 v_add_f32$/,
  ],
  storedProduct: ["mul.rn.ftz.f32 d, a, b;", /^v_mul_f32$/],
  storedSum: ["fma.rn.ftz.f32 d, a, b, c;", /^v_fmac?_f32$/],
  saturating: ["add.sat.f32 d, a, b;", /^v_add_f32$/],
  packed: ["mul.f16x2 d, a, b; add.f16x2 d, d, c;", /^v_pk_fma_f16$/],
  narrowing: [
    "mul.rn.f32 d, a, b; cvt.rn.f16.f32 h, d; mov.b32 d, {h, h};",
    /^v_mul_f32 v_cvt_f16_f32( v_pack_b32_f16)?$/,
  ],
  widenedFactor: ["cvt.u16.u32 h, a; cvt.f32.f16 c, h; mul.rn.f32 d, c, b;", /^v_fma_mix_f32$/],
  rounding: ["cvt.rni.s32.f32 d, a;", /^v_rndne_f32 v_cvt_i32_f32$/],
  truncating: ["cvt.rzi.s32.f32 d, a;", /^v_cvt_i32_f32$/],
  unsigned: ["cvt.rzi.u32.f32 d, a;", /^v_cvt_u32_f32$/],
  approximate: [
    "ex2.approx.ftz.f32 d, a; div.approx.ftz.f32 d, b, d; add.ftz.f32 d, d, c;",
    /^v_exp_f32 v_rcp_f32 v_mul_f32 v_add_f32$/,
  ],
};
/** These have no `.ftz`, yet must leave a kernel in flush mode, where the sum is one instruction. */
const INDIFFERENT = {
  tanh: "tanh.approx.f32 d, a;",
  truncate: "cvt.rzi.f32.f32 d, a;",
  brain: "cvt.rn.bf16.f32 h, a; cvt.f32.bf16 d, h;",
  negate: "neg.f32 d, a;",
};

const HORNER_STEP = "fma.rn.ftz.f32 d, d, a, 0f3D000000;";
/** Of `x`, as the maths functions choose a coefficient. */
const choice = (x) =>
  `{ .reg .pred q; .reg .f32 k; setp.gt.f32 q, ${x}, 1.0; selp.f32 k, 0f3F20D842, 0f3E0375D3, q; st.volatile.global.f32 [p], k; }`;

const kernel = (name, body) => `.entry ${name}(.param .u64 data) {
  .reg .b64 p; .reg .b32 a, b, c, d; .reg .b16 h;
  ld.param.u64 p, [data]; mov.u32 d, %tid.x; mad.wide.u32 p, d, 16, p; ld.global.v4.b32 {a, b, c, d}, [p];
  ${body} st.global.b32 [p], d; }`;

const TARGETS = ["gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1201"];
const { code } = await compileModule(
  [
    ...Object.entries(KERNELS).map(([name, [body]]) => kernel(name, body)),
    ...Object.entries(INDIFFERENT).map(([name, body]) => kernel(name, `${body} add.ftz.f32 d, d, b;`)),
    kernel("greatest", "max.f32 d, a, b; max.f32 d, d, c;"),
    kernel("greatestFlushed", "max.ftz.f32 d, a, b; max.ftz.f32 d, d, c;"),
    kernel("keeping", "add.rn.f32 d, a, c; add.ftz.f32 d, d, b;"),
    kernel("choices", [..."abc"].map(choice).join(" ")),
    kernel("polynomial", `add.rn.f32 a, a, b; mov.f32 d, 0f3E000000; ${HORNER_STEP.repeat(6)}`),
  ].join("\n"),
  TARGETS,
);

for (const target of TARGETS) {
  test(`everyday forms are native instructions on ${target}`, () => {
    for (const [name, [, expected]] of Object.entries(KERNELS)) {
      // RDNA 1 has an instruction that rounds twice, in flush mode only.
      const listed = code(target, name)
        .match(/\bv_\w+_f(?:16|32)/g)
        .join(" ")
        .replace(/v_ma[cd]_f32/, "v_mul_f32 v_add_f32");
      assert.match(listed, expected);
    }
  });

  test(`only an instruction that needs subnormals ends flush mode on ${target}`, () => {
    for (const name of Object.keys(INDIFFERENT)) assert.not.match(code(target, name), /v_cmp_class/);
    assert.match(code(target, "keeping"), /v_cmp_class/);
  });

  test(`selects between the same literals share their registers on ${target}`, () => {
    assert.is(count(code(target, "choices"), /0x3f20d842/g), 1);
  });

  test(`outside flush mode, a polynomial flushes only its variable on ${target}`, () => {
    assert.is(count(code(target, "polynomial"), /v_cmp_class/g), 1);
  });
}

test("before RDNA 4, two maximums are one instruction, with nothing to make their operands quiet", () => {
  for (const target of ["gfx942", "gfx1030", "gfx1100"]) {
    for (const name of ["greatest", "greatestFlushed"])
      assert.equal(code(target, name).match(/\bv_\w+_f32/g), ["v_max3_f32"], `${name} on ${target}`);
  }
});

test("from RDNA 3 on, products that share a factor are issued in pairs", async () => {
  const rows = [16, 32, 48, 64].map(
    (offset) => `{ .reg .b32 e<4>; ld.global.v4.b32 {e0, e1, e2, e3}, [p+${offset}];
      ${[0, 1, 2, 3].map((index) => `mul.rn.f32 e${index}, a, e${index};`).join(" ")}
      st.global.v4.b32 [p+${offset}], {e0, e1, e2, e3}; }`,
  );
  const scaled = await compileModule(kernel("scaled", rows.join("\n")));
  assert.ok(count(scaled.code("gfx1100", "scaled"), /v_dual_mul_f32 .* :: v_dual_mul_f32/g) >= 4);
});

test("stochastic rounding that the manual leaves open is refused by name", async () => {
  const { report, status } = await compileModule(kernel("random", "cvt.rs.f16x2.f32 d, a, b, c;"));
  assert.is(status, 1);
  assert.match(JSON.stringify(report), "cvt.rs.f16x2.f32");
});

test("gfx900 and gfx90c widen halves on their own, since v_mad_mix would flush the subnormal ones", async () => {
  const body = "cvt.u16.u32 h, a; cvt.f32.f16 d, h; mul.rn.ftz.f32 d, d, b; add.rn.ftz.f32 d, d, c;";
  const targets = ["gfx900", "gfx90c"];
  const mixed = await compileModule(kernel("mixed", body), targets);
  for (const target of targets) assert.match(mixed.code(target, "mixed"), /v_cvt_f32_f16/);
});

test.run();
