import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule } from "../support/compiled.js";

const kernel = (name, body) => `.visible .entry ${name}(.param .u64 handle) {
  .reg .b64 h; .reg .b32 x, d<4>; ld.param.u64 h, [handle]; mov.u32 x, %tid.x; ${body}; st.global.b32 [h], d0; }\n`;
const D = "{d0, d1, d2, d3}";
const REFUSED = [
  [`tex.1d.v4.f32.f32 ${D}, [h, sampler, {x}], x`, /a separate sampler/],
  ["txq.filter_mode.b32 d0, [h]", /^txq\.filter_mode\.b32 is not supported/],
  ["txq.width.b32 d0, [x]", /64-bit handle/],
  ["call free, (h, h)", /'free', which is not defined/],
];

const { report, code, notes } = await compileModule(
  `.extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);
  .extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
  .extern .func free(.param .b64 a, .param .b64 b);
  .extern .func __assert_fail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d);
  .global .samplerref sampler;\n` +
    kernel("talks", "call (d0), vprintf, (h, h); call __assertfail, (h, h, x, h, 1)") +
    kernel(
      "points",
      "mov.u64 h, __assert_fail; like: .callprototype _ (.param .b64 _, .param .b64 _, .param .b32 _, .param .b64 _); call h, (h, h, x, h), like",
    ) +
    kernel("fetches", `tex.1d.v4.f32.s32 ${D}, [h, {x}]`) +
    kernel("samples", `tex.2d.v4.f32.f32 ${D}, [h, {x, x}]`) +
    REFUSED.map(([body], index) => kernel(`refused${index}`, body)).join(""),
);

test("printf and assert need no scratch memory, hostcall or trap", () => {
  assert.equal(
    new Set(notes("gfx1100").match(/\.private_segment_fixed_size: \d+/g)),
    new Set([".private_segment_fixed_size: 0"]),
  );
  assert.not.match(notes("gfx1100"), /hostcall|uses_dynamic_stack: true/);
  assert.match(code("gfx1100", "zluda.assertfail"), "s_endpgm");
  assert.not.match(code("gfx1100", "zluda.assertfail"), "s_trap");
});

test("a service can be called through a pointer", () => {
  assert.match(code("gfx1100", "points"), "s_swappc_b64");
});

test("a record's length is stored only after its contents have arrived", () => {
  assert.match(code("gfx1100", "zluda.vprintf"), /s_waitcnt_vscnt null, 0x0\nglobal_store_b64/);
});

test("tex1Dfetch of one channel is one inline load", () => {
  assert.equal(code("gfx1100", "fetches").match(/global_load\w+/g), ["global_load_b32"]);
});

test("a 2D lookup loads only the channels that it reads, and leaves their format to the chip", () => {
  const loads = code("gfx1100", "samples").match(/(buffer|global|flat)_load\w+/g);
  assert.equal(loads, new Array(6).fill("buffer_load_format_x"));
});

test("what has no lowering is refused by name", () => {
  const messages = new Map(report.failures.map(({ kernel, message }) => [kernel, message]));
  assert.is(messages.size, REFUSED.length);
  REFUSED.forEach(([, message], index) => assert.match(messages.get(`refused${index}`), message));
});

test.run();
