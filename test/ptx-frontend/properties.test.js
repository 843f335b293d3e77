import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { describeModule } from "../../dist/amdgpu-backend/describe.js";
import { lowerBatch } from "../../dist/amdgpu-backend/lower-batch.js";
import { findTarget } from "../../dist/amdgpu-backend/targets.js";
import { FAMILIES, loadCases } from "../instructions/harness.js";
import { fuzz } from "../support/mutate.js";
import { diagnosticOf, moduleWith, outline, parseWhole } from "./support.js";

const SEEDED = { seed: 1, numRuns: 100 };
const cases = (await Promise.all(FAMILIES.map(loadCases))).flat();
const samples = cases.map(({ ptx }) => ptx).filter((ptx) => ptx.length < 4000);

function compile(text) {
  const module = outline(text);
  const description = describeModule(module);
  const names = description.kernels.map(({ name }) => name);
  return { description, ...lowerBatch(module, names, [findTarget("gfx1100")])[0] };
}

test("line ends, blanks and comments change nothing", () => {
  const blank = fc.constantFrom("\n", "\r\n", "\t \n", " // gr\xc3\xbc\xc3\x9fe; {\r\n", " /* }; \xff\n */ ");
  const property = fc.property(fc.constantFrom(...samples), fc.array(blank, { minLength: 1 }), (ptx, blanks) => {
    const dressed = ptx.replace(/\n|(?<=,) /g, (_, at) => blanks[at % blanks.length]);
    assert.equal(compile(dressed), compile(ptx));
  });
  fc.assert(property, SEEDED);
});

test("constant expressions have C's precedence and wrap at 64 bits", () => {
  const operator = fc.constantFrom("+", "-", "*", "&", "|", "^");
  const term = fc.tuple(
    operator,
    fc.constantFrom("", "-", "~"),
    fc.bigInt(0n, 2n ** 63n - 1n),
    fc.constantFrom(2, 8, 10, 16),
  );
  const property = fc.property(fc.array(term, { maxLength: 8 }), (terms) => {
    const spell = (literal) =>
      `1${literal(0n, 0).slice(1)}${terms.map(([op, sign, value, radix]) => ` ${op} ${sign}${literal(value, radix)}`).join("")}`;
    const ptx = spell((value, radix) => (({ 2: "0b", 8: "0", 16: "0x" })[radix] ?? "") + value.toString(radix || 10));
    // JavaScript gives these operators the same precedence.
    const expected = new Function(`return ${spell((value) => `${value}n`)}`)();
    const [{ value }] = parseWhole(moduleWith(`mov.b64 d, ${ptx};`))[0].statements[0].sources;
    assert.is(BigInt.asUintN(64, value), BigInt.asUintN(64, expected));
  });
  fc.assert(property, SEEDED);
});

test("damaged text gives a diagnostic with a position, and never an internal error", () => {
  const words = [
    "{",
    "}",
    ";",
    ",",
    "[",
    "]",
    "|",
    "!",
    "-",
    "_",
    "%r1",
    "%d1",
    "%p0",
    "%tid",
    "0",
    "1.5",
    ".v2",
    ".b64",
    ".shared",
    "/*",
    '"',
  ];
  const outcomes = new Set();
  fuzz({ seeds: samples.map((ptx) => Buffer.from(ptx)), rounds: 3000, words }, (mutant) => {
    let failures = [];
    const fault = diagnosticOf(() => ({ failures } = compile(mutant.toString("latin1")))) ?? failures[0]?.diagnostic;
    outcomes.add(fault?.code);
    if (fault) assert.ok(fault.line >= 1 && /^[ -~]+$/.test(fault.message), fault.message);
  });
  for (const code of [undefined, "syntax-error", "type-error", "unknown-instruction"]) assert.ok(outcomes.has(code));
});

test.run();
