// How much code divisions and wide products become. test/instructions/cases/ has what they compute.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule, count } from "../support/compiled.js";

const bypassed = (result, dividend) => `{ .reg .pred small; .reg .b32 a, b, low; .reg .b64 high;
  and.b64 high, ${dividend}, -4294967296; setp.eq.s64 small, high, 0; @small bra SHORT; mov.b64 ${result}, 7; bra JOIN;
  SHORT: cvt.u32.u64 b, wide; cvt.u32.u64 a, ${dividend}; div.u32 low, a, b; cvt.u64.u32 ${result}, low; JOIN: }`;

const KERNELS = {
  thrice: "div.s32 q, t, d; rem.s32 r, t, d; div.s32 q, q, d; st.global.v2.b32 [at], {q, r};",
  later: `rem.s32 r, u, d; setp.eq.s32 p, r, 0; @p bra END; div.s32 q, u, d; setp.lt.s32 p, q, 9; @p bra END;
    st.global.b32 [at], t; END:`,
  apart: `${bypassed("x", "first")} st.global.b64 [at], x; ${bypassed("y", "second")} st.global.b64 [at+8], y;`,
};

const ONE_DIVISION = {
  uniform: "div.u32 q, t, d; st.global.b32 [at], q;",
  varying: "div.u32 q, d, t; st.global.b32 [at], q;",
};

const BOTH_HALVES =
  "mov.u32 d, 0xD2511F53; mul.hi.u32 q, d, t; mul.lo.s32 r, t, -766435501; st.global.v2.b32 [at], {r, q};";

const kernel = ([
  name,
  body,
]) => `.entry ${name}(.param .u64 address, .param .u64 divisor, .param .u64 m, .param .u64 n) {
  .reg .pred p; .reg .b32 d, q, r, t, u; .reg .b64 base, at, wide, first, second, x, y;
  ld.param.u64 base, [address]; ld.param.u64 wide, [divisor]; ld.param.u32 d, [divisor]; mov.u32 u, %ctaid.x;
  ld.param.u64 first, [m]; ld.param.u64 second, [n]; mov.u32 t, %tid.x; mad.wide.u32 at, t, 16, base; ${body} }`;

const { code } = await compileModule(
  Object.entries({ ...KERNELS, ...ONE_DIVISION, halves: BOTH_HALVES })
    .map(kernel)
    .join("\n"),
);
const countIn = (name, pattern) => count(code("gfx1100", name), pattern);

test("divisions by one value share its reciprocal, which reaches the scalar unit once", () => {
  for (const name of Object.keys(KERNELS))
    assert.equal([countIn(name, /v_rcp/g), countIn(name, /v_readfirstlane/g)], [1, 1], name);
});

test("only a uniform divisor is tested for a power of two, by the scalar unit", () => {
  assert.match(code("gfx1100", "uniform"), /s_ctz_i32_b32[^]*s_cbranch_scc[^]*v_rcp/);
  assert.is(countIn("varying", /cbranch|ctz/g), 0);
});

test("the scalar unit tests a uniform high word", () => {
  assert.is(countIn("apart", /v_cmp/g), 0);
});

test("a uniform quotient stays in the scalar unit when its remainder was needed earlier", () => {
  assert.is(countIn("later", /v_cmp|v_cndmask/g), 0);
});

test("a uniform quotient is corrected by a choice, and any other by a carry", () => {
  assert.is(countIn("later", /s_addc/g), 0);
  assert.is(countIn("uniform", /v_add_co_ci/g), 1);
});

test("the two halves of a product take one instruction", () => {
  assert.equal([countIn("halves", /v_mad_u64_u32/g), countIn("halves", /v_mul_(lo|hi)/g)], [1, 0]);
});

test.run();
