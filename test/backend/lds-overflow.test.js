// The shape of the build for more shared memory than the GPU has. test/instructions checks its answers.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule, count } from "../support/compiled.js";

const [A, SUMS] = ["{r0, r1, r2, r3}", "{r8, r9, r10, r11}"];
const PRODUCT = `mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 ${SUMS}, ${A}, {r4, r5}, ${SUMS};`;
const load = (modifier, offset) => `ldmatrix.sync.aligned.m8n8.x4${modifier}.shared.b16 ${A}, [s+${offset}];`;

const KERNELS = {
  transposed: `${load(".trans", 0)} ${PRODUCT} ${load(".trans", 32)} ${PRODUCT}`,
  thrice: [0, 32, 64].map((offset) => `${load("", offset)} ${PRODUCT} add.f32 r8, r8, r9;`).join(" "),
  staged: [0, 32, 64].map((offset) => `${load(".trans", offset)} ${PRODUCT}`).join(" "),
  halves: [0, 1, 2, 3].map((at) => `ld.shared.u16 n, [s+${32 * at}]; mad.lo.u32 r8, r8, n, r9;`).join(" "),
  twoPaths: `${load("", 0)} setp.eq.u32 p, n, 0; @p bra OTHER; ${PRODUCT} bra END; OTHER: mov.b32 r4, n; ${PRODUCT} END:`,
};
const kernel = ([name, body]) => `.entry ${name}(.param .u64 data, .param .u32 count)
  ${name === "staged" ? ".maxntid 128" : ""} {
  .reg .b64 a; .reg .b32 t, s, n, r<12>; .reg .pred p;
  ld.param.u64 a, [data]; ld.param.u32 n, [count]; mov.u32 t, %tid.x; mad.wide.u32 a, t, 32, a;
  mov.u32 s, large; mad.lo.u32 s, t, 272, s; ld.global.v2.b32 {r4, r5}, [a]; ld.global.v4.b32 ${SUMS}, [a+16];
  ${body} st.global.v4.b32 [a], ${SUMS}; }`;

const module = `.extern .shared .align 16 .b8 large[];\n${Object.entries(KERNELS).map(kernel).join("\n")}`;
const compiled = await compileModule(module, ["gfx942", "gfx1100"], ["--all-variants"]);
const code = (target, name) => compiled.code(target, `${name}.spilled`);
/** How many of these loads start between one wait for memory and the next. */
const batches = (text, pattern) =>
  text
    .split(/s_waitcnt.*vmcnt/)
    .map((part) => count(part, pattern))
    .filter(Boolean);

/** That each lane loads of one fragment. */
const ELEMENTS = 8;

for (const target of ["gfx942", "gfx1100"]) {
  test(`${target}: the flat loads of a transposed fragment are waited for once`, () =>
    assert.equal(batches(code(target, "transposed"), /flat_load/g), [ELEMENTS, ELEMENTS]));

  test(`${target}: a fragment in LDS has its offset in its loads`, () =>
    assert.is(count(code(target, "transposed"), /ds_(load|read)_u16.* offset:32/g), ELEMENTS));

  test(`${target}: under launch bounds, a run of transposed fragments loads each row once, and waits once`, () =>
    assert.equal(batches(code(target, "staged"), /flat_load/g), [3]));

  test(`${target}: a run of shared loads waits once`, () =>
    assert.equal(batches(code(target, "halves"), /flat_load/g), [4]));
}

test("a fragment is loaded once for products on different paths", () =>
  assert.is(count(code("gfx1100", "twoPaths"), /ds_load_b128/g), 2));

test("products in different blocks start from one tile of zeros", () => {
  const products = code("gfx1100", "thrice").match(/v_wmma.*/g);
  const addends = new Set(products.map((line) => line.match(/v\[.*?\]/g).at(-1)));
  assert.is(addends.size, 1);
  assert.is.not(products[0].match(/v\[.*?\]/)[0], ...addends);
});

test.run();
