import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseBody, parseInitializer } from "../../dist/ptx-frontend/index.js";
import { diagnosticOf, HEADER, moduleWith, outline, parseWhole } from "./support.js";

const faultIn = (text) => diagnosticOf(() => parseWhole(text));

const FAULTY_BODIES = [
  ["add.u32 r, r r;", "syntax-error", 14, "expected ',' or ';', found 'r'"],
  ["  frob.b32 r;", "unknown-instruction", 3, "unknown instruction 'frob.b32'"],
  ["add.u32.sat.cc r, r, r;", "unknown-instruction", 1, "combination of modifiers"],
  ["add.u32.u32 r, r, r;", "unknown-instruction", 1, "combination of modifiers"],
  ["add.u32 r, r, nope;", "undeclared-name", 15, "'nope' is not declared"],
  ["{ .reg .b32 inner; } mov.b32 inner, 1;", "undeclared-name", 30, "'inner'"],
  [".reg .b32 %x<3>; mov.b32 %x3, 1;", "undeclared-name", 26, "'%x3'"],
  ["{ INSIDE: } bra INSIDE;", "undeclared-name", 17, "no label 'INSIDE'"],
  ["L: L: ret;", "duplicate-name", 4, "'L' is declared twice"],
  [".reg .b32 r;", "duplicate-name", 11, "'r' is declared twice"],
  ["add.u32 r, d, r;", "type-error", 1, "operand 2 must be a .u32, and 'd' is a .b64"],
  ["add.u32 r, f, r;", "type-error", 1, "'f' is a .f32"],
  ["add.u32 r, r;", "type-error", 1, "too few operands"],
  ["add.u32 r, r, r, r;", "type-error", 1, "too many operands"],
  ["add.u32 r|p, r, r;", "type-error", 1, "too many operands"],
  ["add.u32 1, r, r;", "type-error", 1, "operand 1 must be a register"],
  ["add.u32 r, -r, r;", "type-error", 1, "cannot be negated"],
  ["add.u32 r, r.b0, r;", "type-error", 1, "cannot have 'b0'"],
  ["add.u32 r, r, 1.5;", "type-error", 1, "is not a .u32 constant"],
  ["ld.global.u32 h, [d];", "type-error", 1, "'h' is a .b16"],
  ["ld.global.u32 r, d;", "type-error", 1, "must be an address"],
  ["ld.global.u32 r, [f];", "type-error", 19, "cannot hold an address"],
  ["ld.global.v2.u32 {r, r, r}, [d];", "type-error", 1, "must have 2 elements"],
  ["lop3.b32 r, r, r, r, r;", "type-error", 1, "must be an integer constant"],
  ["@r ret;", "type-error", 2, "a guard must be a .pred"],
  ["mov.b32 r, 1 / 0;", "syntax-error", 14, "'/' is not defined"],
  ["mov.b64 d, 0x10000000000000000;", "syntax-error", 12, "does not fit in 64 bits"],
  ["mov.b32 r, 09;", "syntax-error", 12, "'09' is not a number"],
  ["mov.b32 r, \x1b[2J;", "syntax-error", 12, "'\\x1b'"],
  [".local .align 3 .b8 x;", "syntax-error", 15, "power of two"],
  [".shared .b32 x = 1;", "syntax-error", 14, "cannot be initialised"],
];

for (const [body, code, column, message] of FAULTY_BODIES) {
  test(`says where and why: ${JSON.stringify(body)}`, () => {
    const fault = faultIn(moduleWith(body));
    assert.equal([fault.code, fault.line, fault.column], [code, 6, column]);
    assert.match(fault.message, message);
    assert.ok(fault.remedy);
  });
}

const FAULTY_MODULES = [
  ["", "syntax-error", "expected '.version'"],
  [".version 10.0 .target sm_86", "unsupported-version", "PTX 10.0"],
  [".version 3.2 .target sm_30, frob", "unsupported-directive", "frob"],
  [".version 3.2 .target sm_30 .address_size 32", "unsupported-directive", ".address_size 32"],
  [`${HEADER}.entry k() { ret;`, "syntax-error", "'{' is never closed"],
  [`${HEADER}/* open`, "syntax-error", "comment is never closed"],
  [`${HEADER}.entry k() {}\0.entry j() {}`, "syntax-error", "'\\x00'"],
  [`${HEADER}.entry k() {} .entry k() {}`, "duplicate-name", "defined twice"],
  [`${HEADER}.global .b8 x[2] = {1, 2, 3};`, "syntax-error", "too many initial values"],
  [`${HEADER}.global .b8 x[1 << 41];`, "limit-exceeded", "larger than"],
  [`${HEADER}.global .b8 x<70000>;`, "limit-exceeded", "variables in one declaration"],
  [moduleWith("{".repeat(1e5) + "}".repeat(1e5)), "limit-exceeded", "nested more than 200"],
  [moduleWith(`mov.b32 r, ${"(".repeat(1e5)}1;`), "limit-exceeded", "nested more than 200"],
  [moduleWith(`mov.b32 r, ${"-".repeat(1e5)}1;`), "limit-exceeded", "nested more than 200"],
  [moduleWith("call g, (r, r);", ".func g(.reg .b32 a) {}"), "type-error", "2 arguments, not 1"],
  [moduleWith("call g, (d);", ".func g(.reg .b32 a) {}"), "type-error", "argument 1 of the call"],
  [`${HEADER}.func f(.hidden .param .b32 a) {}`, "syntax-error", "expected '.param' or '.reg'"],
  [moduleWith("all: .branchtargets L<70000>;"), "limit-exceeded", "labels"],
  [moduleWith("call d, (r);"), "type-error", "a register and its prototype"],
];

for (const [index, [text, code, message]] of FAULTY_MODULES.entries()) {
  test(`refuses module ${index}: ${message}`, () => {
    const fault = faultIn(text);
    assert.is(fault.code, code);
    assert.match(fault.message, message);
  });
}

test("accepts the rarer corners of the grammar", () => {
  const text = `.version 9.1 .target sm_100f, debug, texmode_independent .address_size 64
    # 1 "kernel.ptx"
    .file 1 "a {.cu", 1700000000, 12
    .pragma "nounroll";
    @@DWARF .byte 0x1, "}"
    .extern .func (.param .b32 r) later(.param .b64 a) .noreturn;
    .common .global .attribute(.managed) .align 8 .b64 shared_word, other[2];
    .global .texref image; .global .samplerref sampler; .tex .u64 legacy;
    .weak .func .attribute(.unified(1, 2)) old(.reg .v2 .b32 pair) .abi_preserve 8 { ret; }
    .visible .entry k(.param .u64 .ptr .global .align 16 a, .param .align 8 .b8 b[24])
      .maxntid 32, 2 .minnctapersm 2 .maxnreg 64 .pragma "x"; {
      .reg .b32 %1, a1<12>; .reg .b64 d; .reg .pred p;
      .extern .func inner();
      .loc 1 2 3, function_name $L__info0+4, inlined_at 1 5 6
      ld .global /* } */ .L1::evict_last.b32 a111, [d + -4].unified; // }
      @!%is_explicit_cluster mov.b32 %1, a101;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {a10, a11, a12, a13}, d, d, p, 1, -1, 0, 0;
      cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [d, {%1, %1}], [%1];
    }
    .section .debug_str { $L__info0: .b8 123, 0 }`;
  assert.is(parseWhole(text).at(-1).statements.length, 4);
  const module = outline(text);
  assert.equal([module.version, module.target], ["9.1", 100]);
  assert.equal(module.kernels[0].directives.get("maxntid"), [32, 2]);
  assert.equal(
    module.variables.map(({ name, size, managed }) => `${name} ${size} ${managed}`),
    ["shared_word 8 true", "other 16 true", "image 8 false", "sampler 8 false", "legacy 8 false"],
  );
});

test("takes modifiers in any order, but types in theirs", () => {
  const modifiersOf = (line) => {
    const { modifiers } = parseWhole(moduleWith(line))[0].statements[0].mnemonic;
    return Object.fromEntries(Object.entries(modifiers).filter(([, word]) => word));
  };
  assert.equal(modifiersOf("atom.u32.add.global.gpu r, [d], 1;"), modifiersOf("atom.gpu.global.add.u32 r, [d], 1;"));
  assert.equal(modifiersOf("dp4a.u32.s32 r, r, r, r;"), { type: "u32", btype: "s32" });
});

test("a fault in one body leaves the others whole", () => {
  const { kernels } = outline(`${HEADER}.entry bad() { frob $ ; ; ( } .entry good() { ret; }`);
  assert.is(diagnosticOf(() => parseBody(kernels[0])).code, "unknown-instruction");
  assert.is(parseBody(kernels[1]).statements.length, 1);
});

test("reads nested, open and masked initializers", () => {
  const { variables } = outline(
    `${HEADER}.const .s16 a[][2] = {{-2}, {3, 4}}; .global .u8 b[3] = {0xFF00(0x1234), 0xFF00(generic(a)+2), 255};`,
  );
  const [a, b] = variables.map(parseInitializer);
  assert.equal([variables[0].size, [...a.bytes], [...b.bytes]], [8, [254, 255, 3, 0, 4], [0x12, 0, 255]]);
  const [{ symbol, ...place }] = b.addresses;
  assert.equal([symbol.name, place], ["a", { offset: 1, addend: 2, from: 1, bytes: 1 }]);
});

test("reads a table of bytes the same however its numbers are spelt", () => {
  const table = "{1, 255,0, 010, 0x10, 257 , /* 5, */ 7,\n8, 1+1, -1, 9}";
  const [variable] = outline(`${HEADER}.global .b8 x[11] = ${table};`).variables;
  assert.equal([...parseInitializer(variable).bytes], [1, 255, 0, 8, 16, 1, 7, 8, 2, 255, 9]);
});

test.run();
