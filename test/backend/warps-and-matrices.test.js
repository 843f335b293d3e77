// Which instructions warps, matrices and video operations become. test/instructions checks their answers.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule, count } from "../support/compiled.js";

const F16 = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32";
const [A, SUMS, MORE] = ["{r0, r1, r2, r3}", "{r8, r9, r10, r11}", "{r12, r13, r14, r15}"];
const product = (mnemonic = F16) => `${mnemonic} ${SUMS}, ${A}, {r4, r5}, ${SUMS};`;
const LOADED_PAIR = `ldmatrix.sync.aligned.m8n8.x4.shared.b16 ${A}, [t];
  ldmatrix.sync.aligned.m8n8.x4.shared.b16 {r4, r5, r6, r7}, [t+512];
  ${product()} ${F16} ${MORE}, ${A}, {r6, r7}, ${MORE};`;

const KERNELS = {
  neighbour: "shfl.sync.bfly.b32 r8, r0, 1, 31, -1;",
  eighth: "shfl.sync.bfly.b32 r8, r0, 8, 31, -1;",
  across: "shfl.sync.bfly.b32 r8, r0, 16, 31, -1;",
  shifts: "shfl.sync.down.b32 r8, r0, 2, 31, -1; shfl.sync.up.b32 r9, r1, 1, 0, -1;",
  first: "shfl.sync.idx.b32 r8, r0, 0, 31, -1;",
  any: "shfl.sync.idx.b32 r8, r0, r1, 31, -1;",
  masked: "and.b32 r2, r2, 0x7777; prmt.b32 r8, r0, r1, r2;",
  unmasked: "prmt.b32 r8, r0, r1, r2;",
  sad: "vabsdiff4.u32.u32.u32.add r8, r0, r1, r2;",
  saturated: "vadd2.s32.s32.s32.sat r8, r0, r1, r2;",
  bytes: "vmax4.u32.u32.u32 r8, r0, r1, r2;",
  scaledDot: "dp4a.s32.s32 r8, r0, r1, 0; shr.s32 r2, r2, 24; mul.lo.s32 r8, r8, r2;",
  scaledSum: "dp4a.s32.s32 r8, r0, r1, r3; shr.s32 r2, r2, 24; mul.lo.s32 r8, r8, r2;",
  f16: product(),
  bf16: product("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"),
  s8: product("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"),
  chain: `${product()} ${F16} ${SUMS}, {r2, r3, r0, r1}, {r5, r4}, ${SUMS};`,
  long: product().repeat(65),
  readLate: `${product()} setp.eq.u32 p, t, n; @p st.volatile.global.b32 [a], n;`,
  branch: `${product()} setp.eq.u32 p, n, 0; @p bra END; ${F16} ${MORE}, ${A}, {r6, r7}, ${MORE}; END:`,
  apart: `setp.lt.u32 p, t, 512; @p bra END; ${product()} END:`,
  loop: `AGAIN: ${LOADED_PAIR} add.u32 t, t, 1024; sub.u32 n, n, 1; setp.ne.u32 p, n, 0; @p bra AGAIN;`,
  scaled: `AGAIN: ldmatrix.sync.aligned.m8n8.x4.shared.b16 ${A}, [t];
    ldmatrix.sync.aligned.m8n8.x2.shared.b16 {r4, r5}, [t+512]; ld.shared.v2.b32 {r6, r7}, [t+1024];
    ${F16} ${SUMS}, ${A}, {r4, r5}, {0f00000000, 0f00000000, 0f00000000, 0f00000000};
    ${[0, 1, 2, 3].map((sum) => `fma.rn.f32 r${12 + sum}, r${8 + sum}, r${6 + (sum % 2)}, r${12 + sum};`).join(" ")}
    add.u32 t, t, 2048; sub.u32 n, n, 1; setp.ne.u32 p, n, 0; @p bra AGAIN; ${[8, 9, 10, 11].map((sum) => `mov.b32 r${sum}, 0;`).join(" ")}`,
};
for (const name of ["f16", "s8", "apart", "loop", "scaled"]) KERNELS[`bounded_${name}`] = KERNELS[name];
const boundsOf = (name) => (name.startsWith("bounded") ? ".maxntid 1024" : "");
const kernel = ([name, body]) => `.entry ${name}(.param .u64 data, .param .u32 count) ${boundsOf(name)} {
  .reg .b64 a; .reg .b32 t, n, r<16>; .reg .pred p;
  ld.param.u64 a, [data]; ld.param.u32 n, [count]; mov.u32 t, %tid.x; mad.wide.u32 a, t, 256, a; shl.b32 t, t, 4;
  ${[A, "{r4, r5, r6, r7}", SUMS, MORE].map((vector, index) => `ld.global.v4.b32 ${vector}, [a+${16 * index}];`).join("")}
  ${body} st.global.v4.b32 [a+64], ${SUMS}; st.global.v4.b32 [a+80], ${MORE}; }`;

const TARGETS = ["gfx1010", "gfx1030", "gfx1100", "gfx1201"];
const CROSSES_LANES = /ds_bpermute|_dpp|v_permlane/g;
const MOVES_SUMS = /row_xmask:[48]/g;
const { code, status } = await compileModule(Object.entries(KERNELS).map(kernel).join("\n"), [
  "gfx90a",
  "gfx942",
  ...TARGETS,
]);

test("every kernel compiles", () => assert.is(status, 0));

for (const target of TARGETS) {
  test(`${target}: only a shift or a shuffle by a register goes through the crossbar`, () => {
    const expected = {
      neighbour: /_dpp/,
      eighth: /_dpp/,
      across: /v_permlanex16/,
      first: /v_readlane/,
    };
    for (const [name, pattern] of Object.entries(expected)) {
      assert.match(code(target, name), pattern);
      assert.not.match(code(target, name), /ds_bpermute/);
    }
    assert.match(code(target, "any"), /ds_bpermute/);
    const shifts = [...code(target, "shifts").matchAll(/ds_bpermute_b32 v\d+, (v\d+), v\d+ offset:\d+/g)];
    assert.equal([shifts.length, shifts[0][1]], [2, shifts[1][1]]);
  });

  test(`${target}: SIMD video instructions are packed ones`, () => {
    assert.match(code(target, "sad"), /v_sad_u8/);
    assert.match(code(target, "saturated"), /v_pk_add_i16 .* clamp/);
    assert.is(count(code(target, "bytes"), /v_pk_max/g), 2);
  });
}

test("a dot product that is known to be short is scaled by the 24-bit multiplier", () => {
  assert.match(code("gfx1100", "scaledDot"), /v_mul_i32_i24/);
  assert.match(code("gfx1100", "scaledSum"), /v_mul_lo_u32/);
});

test("a dot product from zero has no register zeroed for it", () => {
  for (const target of ["gfx1030", "gfx942"])
    assert.match(code(target, "scaledDot"), /v_dot4_i32_i8 v\d+, v\d+, v\d+, 0/);
});

test("a prmt whose selector cannot ask for signs works out none", () => {
  assert.is(count(code("gfx1100", "masked"), /v_perm_b32/g), 2);
  assert.is(count(code("gfx1100", "unmasked"), /v_perm_b32/g), 4);
  assert.is(count(code("gfx1100", "unmasked"), /v_cndmask/g), 0);
});

test("gfx942: a shuffle by a constant needs no address, where it only flips or sets bits of the lane", () => {
  const expected = { neighbour: /quad_perm/, eighth: /row_ror:8/, across: /ds_swizzle/, first: /ds_swizzle/ };
  for (const [name, pattern] of Object.entries(expected)) {
    assert.match(code("gfx942", name), pattern);
    assert.not.match(code("gfx942", name), /ds_bpermute/);
  }
});

test("gfx90a: products of halves keep their subnormals, and those of bytes are dot instructions", () => {
  assert.is(count(code("gfx90a", "f16"), /v_fma_mix_f32/g), 64);
  assert.is(count(code("gfx90a", "s8"), /v_dot4c?_i32_i8/g), 32);
  assert.is(count(code("gfx90a", "long"), /s_swappc/g), 65);
});

test("gfx942: products are MFMA, with no test of the lanes where both warps get there", () => {
  for (const [name, products] of Object.entries({ f16: 4, bf16: 4, s8: 8, long: 260, branch: 8 })) {
    assert.is(count(code("gfx942", name), /v_mfma_\w+_4x4x4/g), products);
    assert.not.match(code("gfx942", name), /s_swappc/);
  }
  assert.match(code("gfx942", "apart"), /v_mfma/);
  assert.match(code("gfx942", "apart"), /s_swappc/);
});

test("gfx942: a loop moves no sum", () => {
  const [body] = code("gfx942", "loop").split(/s_cbranch/);
  assert.is(count(body, /v_mfma/g), 8);
  assert.not.match(body, /_dpp/);
});

test("gfx942: under launch bounds of whole waves, products that both warps reach take the large shapes", () => {
  for (const name of ["bounded_f16", "bounded_s8"]) assert.is(count(code("gfx942", name), /v_mfma_\w+_16x16x/g), 2);
  assert.not.match(code("gfx942", "bounded_apart"), /_16x16x/);
  // A pair takes no more than one product does, and its factors are loaded where they are needed.
  const [body] = code("gfx942", "bounded_loop").split(/s_cbranch/);
  assert.is(count(body, /v_mfma_\w+_16x16x/g), 2);
  assert.not.match(body, /v_cndmask|_dpp/);
});

test("gfx1030: products are dot instructions", () => {
  assert.is(count(code("gfx1030", "f16"), /v_dot2c?_f32_f16/g), 32);
  assert.is(count(code("gfx1030", "s8"), /v_dot4c?_i32_i8/g), 32);
});

test("gfx1030: a long run of products calls one copy of them", () => {
  assert.is(count(code("gfx1030", "long"), /s_swappc/g), 65);
  assert.is(count(code("gfx1030", "long"), /v_dot2/g), 0);
});

test("gfx1030: a product does not sink past a branch, with all its factors in registers", () => {
  const [before, after] = code("gfx1030", "readLate").split("s_cbranch");
  assert.equal([count(before, /v_dot2/g), count(after, /v_dot2/g)], [32, 0]);
});

for (const target of ["gfx1100", "gfx1201"]) {
  test(`${target}: products are WMMA`, () => {
    assert.is(count(code(target, "f16"), /v_wmma_f32_16x16x16_f16/g), 1);
    assert.is(count(code(target, "bf16"), /v_wmma_f32_16x16x16_bf16/g), 1);
    assert.is(count(code(target, "s8"), /v_wmma_i32_16x16x16_iu8/g), 2);
  });

  test(`${target}: a chain of products moves only its last sums`, () => {
    assert.is(count(code(target, "chain"), /v_wmma/g), 2);
    assert.is(count(code(target, "chain"), MOVES_SUMS), 4);
  });

  test(`${target}: a factor is rearranged once for products in different blocks`, () => {
    assert.is(count(code(target, "branch"), /v_wmma/g), 2);
    const forSums = 4;
    const forEachFactor = (count(code(target, "f16"), /ds_bpermute/g) - forSums) / 2;
    assert.is(count(code(target, "branch"), /ds_bpermute/g), 3 * forEachFactor + 2 * forSums);
  });

  test(`${target}: a loop loads its factors in place, pairs its products and moves no sum`, () => {
    const [body] = code(target, "loop").split(/s_cbranch/);
    assert.is(count(body, /v_wmma/g), 1);
    assert.is(count(body, /ds_load/g), 4);
    assert.is(count(body, CROSSES_LANES), 4, "only addresses cross lanes");
  });
}

test("a loop that scales a product's sums and adds them up exchanges none between lanes", () => {
  const cases = [
    ["gfx1100", "scaled", MOVES_SUMS],
    ["gfx1201", "scaled", MOVES_SUMS],
    ["gfx942", "bounded_scaled", /v_cndmask/g],
  ];
  for (const [target, name, exchanges] of cases) {
    const [, loop, rest] = /(v_(?:wmma|mfma)[^]*?)s_cbranch([^]*)/.exec(code(target, name));
    assert.equal([count(loop, /_fmac?_f32/g), count(loop, exchanges), count(rest, exchanges)], [4, 0, 4], target);
  }
});

test("what is refused is named", async () => {
  const refused = {
    kind: product("mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e3m2.e2m3.f32"),
    shape: "ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {r8, r9}, [t];",
    sparsity: `mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 ${SUMS}, ${A}, ${A}, ${SUMS}, r4, 2;`,
    selector: "vadd4.u32.u32.u32 r8, r0.h10, r1, r2;",
    merge: "vadd.u32.u32.u32 r8.b1, r0, r1;",
  };
  const { report } = await compileModule(Object.entries(refused).map(kernel).join("\n"));
  assert.is(report.totals.failed, 5);
  const causes = [
    /e3m2.e2m3.f32 is not supported/,
    /m16n16.* is not supported/,
    /sparsity selector 2/,
    /no selector .h10/,
    /fourth operand/,
  ];
  for (const cause of causes) assert.match(JSON.stringify(report), cause);
});

test.run();
