// How much code `prmt` and packed halves become. test/instructions/cases/permutes.js has what they compute.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule, count } from "../support/compiled.js";

const KERNELS = {
  masked: "and.b32 w0, x, 0x7777; prmt.b32 y, a, b, w0;",
  even: `and.b32 w0, x, 0x77777777; shr.u32 w1, w0, 16;
    prmt.b32 w2, a, b, w0; prmt.b32 w3, a, b, w1; prmt.b32 y, w2, w3, 0x6420;`,
  bytes: `${[0, 1, 2, 3].map((index) => `ld.global.u8 w${index}, [at+${index}];`).join(" ")}
    prmt.b32 w4, w1, w0, 0x7604; prmt.b32 w5, w2, w4, 0x7054; prmt.b32 y, w3, w5, 0x0654;`,
  halves: "ld.global.u16 h0, [at]; ld.global.u16 h1, [at+34]; mov.b32 y, {h0, h1};",
};

const kernel = ([name, body]) => `.entry ${name}(.param .u64 address) {
  .reg .b16 h<2>; .reg .b32 a, b, t, x, y, w<6>; .reg .b64 base, at; ld.param.u64 base, [address];
  mov.u32 t, %tid.x; mad.wide.u32 at, t, 64, base; ld.global.v4.b32 {a, b, x, _}, [at+48];
  ${body} st.global.b32 [at+40], y; }`;

const { code } = await compileModule(Object.entries(KERNELS).map(kernel).join("\n"));
const countIn = (name, pattern) => count(code("gfx1100", name), pattern);

test("a selector that cannot ask for signs is spread, and used once", () => {
  assert.is(countIn("masked", /v_perm_b32/g), 2);
});

test("look-ups of which half the bytes are kept become one", () => {
  assert.is(countIn("even", /v_perm_b32/g), 1);
});

test("neighbouring bytes are loaded as a word", () => {
  assert.is(countIn("bytes", /global_load/g), 1);
  assert.is(countIn("bytes", /v_perm_b32/g), 0);
});

test("two halves of a word are loaded before either is waited for", () => {
  assert.match(code("gfx1100", "halves"), /global_load_u16.*\nglobal_load_u16.*\ns_waitcnt vmcnt\(0\)/);
});

test.run();
