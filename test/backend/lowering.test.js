import { test } from "uvu";
import * as assert from "uvu/assert";
import { describeModule } from "../../dist/amdgpu-backend/describe.js";
import { CodeGenerator } from "../../dist/amdgpu-backend/llvm/codegen.js";
import { askingFor, MODULE_OPTIONS } from "../../dist/amdgpu-backend/llvm/settings.js";
import { lowerBatch } from "../../dist/amdgpu-backend/lower-batch.js";
import { findRule } from "../../dist/amdgpu-backend/lowering/rule-table.js";
import { findTarget, TARGETS } from "../../dist/amdgpu-backend/targets.js";
import { FAMILIES } from "../../dist/ptx-frontend/instruction-set.js";
import { findLibLlvm } from "../../dist/support/toolchain.js";
import { loadCases } from "../instructions/harness.js";
import { HEADER, outline } from "../ptx-frontend/support.js";
import { compileModule, count } from "../support/compiled.js";

function lower(text) {
  const module = outline(HEADER + text);
  const names = module.kernels.map(({ name }) => name);
  const [{ modules, failures }] = lowerBatch(module, names, [findTarget("gfx1100")]);
  return { modules: modules.map((each) => ({ ...each, ir: String(each.ir) })), failures };
}

test("every family has rules, but those that are refused by name", () => {
  const lacksRules = ([, family]) => !Object.values(family).flat().every(findRule);
  assert.equal(
    [...FAMILIES].filter(lacksRules).map(([name]) => name),
    ["clusters-and-tensors", "newer-matrices"],
  );
});

test("a fault fails only the kernels that reach it, and is named", () => {
  const { modules, failures } = lower(`
    .extern .func missing(); .extern .global .b32 elsewhere;
    .func odd() { frobnicate.b32; } .func outer() { call odd; }
    .entry reaches() { call outer; }
    .entry fine() { ret; }
    .entry calls() { call missing; }
    .entry reads() { .reg .b32 r; ld.global.b32 r, [elsewhere]; }
    .entry hopper() { wgmma.fence.sync.aligned; }
    .entry short() { .reg .b32 r; cvta.shared.u32 r, r; }
    .entry clustered() .reqnctapercluster 2 { ret; }
    .entry wide() { .reg .b128 q; atom.exch.b128 q, [0], q; }
    .entry big() { .shared .b8 tile[65537]; st.shared.b8 [tile], 0; }
    .entry confused() { .shared .b8 tile[4]; st.global.b8 [tile], 0; }`);
  assert.equal(
    modules.map(({ kernel }) => kernel.name),
    ["fine"],
  );
  assert.equal(
    failures.map(({ kernel, diagnostic }) => `${kernel} ${diagnostic.line} ${diagnostic.code}: ${diagnostic.message}`),
    [
      "reaches 6 unknown-instruction: unknown instruction 'frobnicate.b32'",
      "calls 9 undefined-symbol: a call to 'missing', which is not defined",
      "reads 10 undefined-symbol: a use of 'elsewhere', which is not defined",
      "hopper 11 unsupported-instruction: wgmma.fence.sync.aligned is not supported",
      "short 12 unsupported-instruction: cvta.shared.u32 (32-bit generic addresses, which ptxas refuses too) is not supported",
      "clustered 13 unsupported-directive: thread-block clusters are not supported",
      "wide 14 unsupported-instruction: atom.exch.b128 (AMD GPUs have no 128-bit atomics) is not supported",
      "big 15 too-much-shared-memory: needs more static shared memory than the 65536 bytes that the GPU has",
      "confused 16 type-error: 'tile' is not in the .global space",
    ],
  );
});

test("a function of NVIDIA's device runtime that we lack is not taken for a fault of linking", () => {
  for (const name of ["cudaGraphLaunch", "cudaGraphKernelNodeSetEnabled", "cudaDeviceSynchronize"]) {
    const [{ diagnostic }] = lower(`.extern .func ${name}(); .entry calls() { call ${name}; }`).failures;
    assert.is(diagnostic.message, `a call to '${name}', which is not supported in device code`);
  }
});

test("kernels have the same IR unless their shared variables lie differently", () => {
  const { modules } = lower(`.shared .b32 early, cell; .func put() { st.shared.b32 [cell], 1; }
    .entry one() { call put; } .entry two() { call put; } .entry three() { st.shared.b32 [early], 2; call put; }`);
  const [one, two, three] = modules.map(({ ir }) => ir.match(/^define internal[^]*?^}/m)[0]);
  assert.equal([modules[0].ir === modules[1].ir, one === two, one === three], [true, true, false]);
});

test("variables lie in the order of the text, each at its alignment", () => {
  const { segments, variables, pointers } = describeModule(
    outline(`${HEADER}.global .b8 a[3] = {1}; .const .align 16 .u64 b = generic(m)+2; .global .attribute(.managed) .u32 m;
      .shared .b32 s; .entry k() { .global .u16 inner = 7; }`),
  );
  assert.equal(
    variables.map(({ name, segment, offset, size }) => `${name} ${segment} ${offset} ${size}`),
    ["a device 0 3", "b device 16 8", "inner device 24 2", "m managed 0 4"],
  );
  assert.equal(
    segments.map(({ size, align, data }) => [size, align, data.length]),
    [
      [26, 16, 25],
      [4, 4, 0],
    ],
  );
  assert.equal(pointers, [{ segment: "device", offset: 16, to: "managed", addend: 2, from: 0, bytes: 8 }]);
});

test("a kernel keeps its name, its parameters' offsets and its bounds, on every target", async () => {
  const names = TARGETS.map(({ name }) => name);
  const { report, notes } = await compileModule(
    `.entry $odd_name(.param .u8 a, .param .u64 b, .param .align 16 .b8 c[20], .param .u16 d) .maxntid 32, 3 {
      .reg .b64 p; .reg .b32 r; ld.param.u64 p, [b]; ld.param.u32 r, [c+4]; dp4a.s32.u32 r, r, r, r; st.global.b32 [p], r; }`,
    names,
  );
  assert.is(report.totals.compiled, names.length);
  for (const [target, lanes] of Object.entries({ gfx90a: 64, gfx1010: 32, gfx1151: 32 })) {
    const text = notes(target);
    const args = [...text.matchAll(/\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +by_value/g)];
    assert.equal(
      args.map(([, offset, size]) => `${offset}:${size}`),
      ["0:1", "8:8", "16:20", "36:2"],
    );
    for (const field of [
      /\.name: +'?\$odd_name/,
      /\.max_flat_workgroup_size: +96/,
      RegExp(`wavefront_size: +${lanes}`),
    ])
      assert.match(text, field);
    // With no feature after its name, an object loads however xnack and sramecc are set.
    assert.match(text, RegExp(`amdhsa.target: +amdgcn-amd-amdhsa--${target}\n`));
  }
});

test("a constant within an address goes into the accesses", async () => {
  const { code } = await compileModule(`.entry k(.param .u64 data) {
    .reg .b64 p, q, r, x, y; .reg .b32 a, b; ld.param.u64 p, [data]; mov.u32 a, %tid.x; mad.wide.u32 p, a, 24, p;
    ld.global.u64 q, [p]; ld.global.u64 x, [p+8]; ld.global.u64 y, [p+16]; add.s64 r, q, 1000;
    add.s64 x, r, x; add.s64 y, r, y; ld.global.b32 a, [x]; st.global.b32 [y], a; }`);
  assert.is(code("gfx1100", "k").match(/offset:1000/g).length, 2);
});

test("a callee has half as much room for local memory in a wave of 64", async () => {
  const { report } = await compileModule(
    `.func f(.reg .b64 a) { .local .b8 big[140000]; .reg .b64 p; .reg .b32 r;
      mov.u64 p, big; add.u64 p, p, a; st.local.b32 [p], 5; ld.local.b32 r, [big]; st.global.b32 [a], r; }
    .entry k(.param .u64 at) { .reg .b64 a; ld.param.u64 a, [at]; call f, (a); }`,
    ["gfx942", "gfx1100"],
  );
  assert.equal([report.totals.compiled, report.totals.failed], [1, 1]);
  assert.match(JSON.stringify(report.failures), /gfx942.*exceeds limit \(131056\).*less local memory/);
});

test("a kernel of a hundred thousand blocks needs no deep stack", () => {
  const steps = Array.from({ length: 5e4 }, (_, index) => `@p bra L${index}; add.u32 r, r, 1; L${index}:`).join("\n");
  assert.equal(lower(`.entry k() { .reg .pred p; .reg .b32 r; ${steps} }`).failures, []);
});

test("local arrays never move to shared memory, where they would lie on the dynamic bytes", async () => {
  const uses = Array.from(
    { length: 8 },
    (_, n) => `{ .local .align 4 .b32 t[8]; mov.u64 q, t; cvta.local.u64 q, q; st.b32 [q + 4], i;
      ld.global.b32 j, [p + ${4 * n}]; st.b32 [q + 12], j; ld.b32 i, [q + 4]; }`,
  );
  const { report } = await compileModule(`.entry k(.param .u64 out) {
    .reg .b32 i, j; .reg .b64 p, q; ld.param.u64 p, [out]; ld.global.b32 i, [p]; ${uses.join("")} st.global.b32 [p], i; }`);
  assert.is(report.kernels[0].lds, 0);
});

const WITHOUT_STRENGTH_REDUCTION = askingFor([MODULE_OPTIONS.withoutStrengthReduction]);

test("strength reduction is off for a kernel with a very long loop, and for no other", () => {
  const strided = (name, loads) => `.entry ${name}(.param .u64 data, .param .u32 pitch) {
    .reg .b64 start, at; .reg .b32 row, step, word, sum; .reg .pred more;
    ld.param.u64 start, [data]; ld.param.u32 step, [pitch]; mov.u32 row, %tid.x;
    AGAIN: ${Array.from({ length: loads }, (_, i) => `add.u32 word, row, ${i}; mul.lo.u32 word, word, step; mad.wide.u32 at, word, 4, start; ld.global.u32 word, [at]; add.u32 sum, sum, word;`).join("")}
    add.u32 row, row, 32; setp.lt.u32 more, row, step; @more bra AGAIN; st.global.u32 [start], sum; }`;
  const { modules } = lower(strided("long", 300) + strided("short", 4));
  assert.equal(
    modules.map(({ ir }) => ir.startsWith(WITHOUT_STRENGTH_REDUCTION)),
    [true, false],
  );
  const generator = new CodeGenerator(findLibLlvm());
  const compile = (ir) =>
    Buffer.from(
      generator.compile(generator.withDataLayout(Buffer.from(ir), findTarget("gfx1100")), findTarget("gfx1100")),
    );
  const { ir } = modules[1];
  const [before, without, after] = [ir, WITHOUT_STRENGTH_REDUCTION + ir, ir].map(compile);
  assert.equal([before.equals(without), before.equals(after)], [false, true]);
});

test("what was hoisted out of a very long loop is computed again in it, and not spilled", async () => {
  const { ptx } = (await loadCases("shared-work")).find(({ name }) => name.endsWith("invariants of a long loop"));
  const { report } = await compileModule(ptx.slice(ptx.indexOf(".visible")), ["gfx1100"]);
  assert.is(report.kernels[0].scratch, 0);
});

test("values that build on each other are computed again once each, though the lanes part before every use", async () => {
  const LINKS = 300;
  const each = (line) => Array.from({ length: LINKS }, (_, index) => line(index + 1)).join("\n");
  const text = `.entry chain(.param .u64 data, .param .u32 pitch) {
    .reg .b64 out; .reg .b32 step, sum, k<${LINKS + 1}>; .reg .pred p;
    ld.param.u64 out, [data]; ld.param.u32 step, [pitch]; mov.u32 sum, %tid.x; mul.lo.u32 k0, sum, step;
    ${each((link) => `add.u32 k${link}, k${link - 1}, step;`)}
    AGAIN: ${each((link) => `{ setp.lt.s32 p, sum, ${link}; @p bra JOIN; st.volatile.global.u32 [out], k${link}; JOIN: brev.b32 sum, sum; }`)}
    setp.gt.u32 p, sum, step; shr.u32 sum, sum, 1; @p bra AGAIN; }`;
  const additions = count(lower(text).modules[0].ir, / = add i32 /g);
  assert.ok(additions > LINKS && additions <= 2 * LINKS, String(additions));
  const { report } = await compileModule(text, ["gfx1100"]);
  assert.is(report.kernels[0].scratch, 0);
  assert.ok(report.kernels[0].vgprs < 32, String(report.kernels[0].vgprs));
});

test("the generated crowded loops do make the compiler compute values again", async () => {
  for (const { name, ptx } of await loadCases("crowded-loops"))
    assert.match(lower(ptx.slice(ptx.indexOf(".visible"))).modules[0].ir, /asm "", "=v,0".* convergent/, name);
});

test("an address's uniform terms are added in the scalar unit, though a shift lies between them", async () => {
  const { code } = await compileModule(`.entry k(.param .u64 data, .param .u64 first) {
    .reg .b64 table, row, column, index, bytes, at; .reg .b32 lane;
    ld.param.u64 table, [data]; ld.param.u64 row, [first]; mov.u32 lane, %tid.x; ld.shared.s32 column, [lane];
    add.s64 index, column, row; shl.b64 bytes, index, 2; add.s64 at, table, bytes; st.global.u32 [at], lane; }`);
  assert.is(count(code("gfx1100", "k"), /^v_add_co_u32/gm), 1);
});

test.run();
