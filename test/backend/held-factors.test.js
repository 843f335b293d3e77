// What a loop's outside factors cost in registers. test/instructions/cases/held-factors.js has what such loops compute.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule, count } from "../support/compiled.js";

const vector = (name, index, length) => `{${Array.from({ length }, (_, at) => name + (length * index + at)).join()}}`;
const each = (length, line) => Array.from({ length }, (_, index) => line(index)).join("\n");

/** The first iteration stands before the loop, and every iteration takes each factor twice. */
function kernel(name, factors) {
  const load = (to, offset) => `ldmatrix.sync.aligned.m8n8.x4.shared.b16 ${to}, [row+${offset}];`;
  const product = (index) => {
    const [sums, held] = [vector("s", Math.floor(index / factors), 4), vector("q", index % factors, 4)];
    const multiply = `mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 ${sums}, ${held}, {k0, k1}, ${sums};`;
    return load(vector("k", 0, 4), 512 * index) + multiply;
  };
  const iteration = `bar.sync 0; ${each(2 * factors, product)} add.u32 row, row, 16; sub.u32 n, n, 1;`;
  return `.entry ${name}(.param .u64 data, .param .u32 count) .maxntid 128 {
    .reg .pred p; .reg .b32 n, row, k<4>, s<8>, q<${4 * factors}>; .reg .b64 a;
    ld.param.u64 a, [data]; ld.param.u32 n, [count]; mov.u32 row, %tid.x; mad.wide.u32 a, row, 32, a; shl.b32 row, row, 4;
    ${each(factors, (index) => load(vector("q", index, 4), 512 * index))}
    ${iteration} LOOP: ${iteration} setp.ne.u32 p, n, 0; @p bra LOOP;
    ${each(2, (index) => `st.global.v4.b32 [a+${16 * index}], ${vector("s", index, 4)};`)} }`;
}

const { code } = await compileModule(kernel("few", 8) + kernel("many", 32));

test("factors that would fill all the registers in WMMA's layout are not spilled", () => {
  assert.not.match(code("gfx1100", "many"), /scratch_/);
});

test("a few are not widened again for each product", () => {
  assert.ok(count(code("gfx1100", "few"), /ds_bpermute/g) < count(code("gfx1100", "few"), /v_wmma/g));
});

test.run();
