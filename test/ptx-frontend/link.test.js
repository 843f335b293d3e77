import { test } from "uvu";
import * as assert from "uvu/assert";
import { describeModule } from "../../dist/amdgpu-backend/describe.js";
import { possibleCallees } from "../../dist/amdgpu-backend/analysis/indirect-calls.js";
import { linkModules, parseBody } from "../../dist/ptx-frontend/index.js";

const link = (...texts) =>
  linkModules(texts.map((text) => Buffer.from(`.version 8.0\n.target sm_86\n.address_size 64\n${text}`)));
const callsOf = (program, name) =>
  parseBody(program.symbols.get(name)).statements.filter(({ kind }) => kind === "call");
const partOf = (symbol) => symbol.module.source.part;
const layoutOf = (program) => describeModule(program).variables.map(({ name, offset, size }) => [name, offset, size]);

function faultOf(...texts) {
  try {
    link(...texts);
  } catch ({ diagnostic: { code, part, line } }) {
    return [code, part, line];
  }
}

test("a visible function replaces a weak one, in the weak one's own part too", () => {
  const program = link(".weak .func f() { trap; } .entry k() { call f; }", ".visible .func f() { ret; }");
  assert.equal([partOf(callsOf(program, "k")[0].callee), program.functions.length], [1, 2]);
});

test("there is one copy of each variable: visible, else the largest common, else the first weak", () => {
  const program = link(
    ".weak .global .u8 w = 1; .common .global .u8 c[2]; .common .global .u8 v; .extern .global .u8 e[];",
    ".weak .global .u8 w = 2; .common .global .u8 c[3]; .visible .global .u8 v = 3; .visible .global .u8 e = 4;",
  );
  assert.equal(layoutOf(program).flat(), ["w", 0, 1, "c", 1, 3, "v", 4, 1, "e", 5, 1]);
  assert.equal([...describeModule(program).segments[0].data], [1, 0, 0, 0, 3, 4]);
});

test("internal names stay apart, and give way to visible and undefined ones", () => {
  const own = (kernel) => `.global .u8 x; .func f() { ret; } .entry ${kernel}() { call f; }`;
  const program = link(own("k0"), own("k1"), ".visible .global .u8 x; .extern .func f(); .entry k2() { call f; }");
  assert.equal(layoutOf(program).flat(), ["x$0", 0, 1, "x$1", 1, 1, "x", 2, 1]);
  const callees = ["k0", "k1", "k2"].map((kernel) => callsOf(program, kernel)[0].callee);
  assert.equal(
    callees.map(({ name, span }) => `${name} ${!!span}`),
    ["f$0 true", "f$1 true", "f false"],
  );
});

test("an initializer points into another part", () => {
  const program = link(".extern .global .u64 y; .global .u64 p = y;", ".visible .global .u64 y;");
  assert.equal(
    describeModule(program).pointers.map(({ offset, addend }) => [offset, addend]),
    [[0, 8]],
  );
});

test("a body with a variable of its own sees the linked names", () => {
  const program = link(".extern .func f(); .entry k() { .global .u32 own; call f; }", ".visible .func f() { ret; }");
  assert.equal([partOf(callsOf(program, "k")[0].callee), layoutOf(program)], [1, [["own", 0, 4]]]);
});

test("an indirect call may reach a function whose address another part takes", () => {
  const caller = ".entry k() { .reg .u64 p; shape: .callprototype _ (); call p, shape; }";
  const table = ".func f() { ret; } .global .u64 table[] = {f};";
  const program = link(caller, table, table);
  const callees = possibleCallees(callsOf(program, "k")[0], program.symbols.get("k").module);
  assert.equal(callees.map(partOf), [1, 2]);
  const [first, second] = new BigUint64Array(describeModule(program).segments[0].data.buffer);
  assert.is.not(first, second);
});

test("a visible alias exports an internal function", () => {
  const program = link(
    ".func f() { trap; } .extern .func g(); .entry k() { call g; }",
    ".func f() { ret; } .visible .func g(); .alias g, f;",
  );
  assert.is(callsOf(program, "k")[0].callee, program.symbols.get("f$1"));
});

test("clashes are refused, at their place", () => {
  assert.equal(faultOf(".visible .global .u8 x;", "\n.visible .global .u8 x;"), ["duplicate-name", 1, 5]);
  for (const declaration of [".extern .func x();", ".extern .const .u8 x;", ".extern .global .u16 x;"]) {
    assert.equal(faultOf(declaration, ".visible .global .u8 x;"), ["type-error", 0, 4]);
  }
});

test.run();
