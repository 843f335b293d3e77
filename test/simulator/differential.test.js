// Kernels that clang compiles for both the host and AMDGPU must agree on every operand.
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { llvmTool } from "../support/tools.js";
import { compile, compileForHost, GENERATIONS, launch, execute, words } from "./support.js";

const test = suite("simulator: against the host");
const ROWS = Number(process.env.ZLUDA_TEST_ROWS ?? 1024);

let state = 1n;
function random(bits) {
  const next = () => (state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n)) >> 32n;
  return BigInt.asUintN(bits, (next() << 32n) | next());
}
const pick = (items) => items[Number(random(16)) % items.length];

function integer(bits) {
  const power = 1n << (random(8) % BigInt(bits));
  return BigInt.asUintN(bits, pick([0n, -1n, power, power - 1n, -power, random(4), random(bits), random(bits)]));
}

function float(exponentBits, mantissaBits) {
  const top = (1n << BigInt(exponentBits)) - 1n;
  const anywhere = random(exponentBits);
  const exponent = pick([0n, 1n, top, top - 1n, top / 2n, top / 2n + random(3), anywhere, anywhere, anywhere]);
  return (((random(1) << BigInt(exponentBits)) | exponent) << BigInt(mantissaBits)) | integer(mantissaBits);
}

function operand(type) {
  if (type.endsWith("x2")) return operand(type.slice(0, -2)) | (operand(type.slice(0, -2)) << 16n);
  const format = { f16: [5, 10], f32: [8, 23], f64: [11, 52] }[type];
  return format ? float(...format) : integer(Number(type.slice(1)));
}

/** A case's name begins with the type of its operands. */
function hostResults(source) {
  const executable = compileForHost(source);
  const symbols = execute(llvmTool("llvm-nm"), ["--extern-only", "--just-symbol-name", executable]).toString();
  const names = symbols.match(/^[fiu]\d+\w*_\w+$/gm);
  const typeOf = (name) => name.split("_")[0];
  return [...new Set(names.map(typeOf))].map((type) => {
    const cases = names.filter((name) => typeOf(name) === type);
    const input = BigUint64Array.from({ length: 4 * ROWS }, (_, i) => (i % 4 < 3 ? operand(type) : 0n));
    return { cases, input, expected: new BigUint64Array(words(execute(executable, cases, input)).buffer) };
  });
}

function differences({ cases, input, expected }, object, target) {
  const outputs = launch(object, cases, { target, input, grid: ROWS / 64, block: 64, stack: 2048 });
  const actual = new BigUint64Array(outputs[0].buffer);
  return cases.flatMap((name, n) => {
    const hex = (i, values) => values[i].toString(16);
    for (let i = 4 * ROWS * n; i < 4 * ROWS * (n + 1); i += 4) {
      if (actual[i + 3] === expected[i + 3]) continue;
      const operands = [0, 1, 2].map((j) => hex(i + j, expected));
      return `${name}(${operands}) gave ${hex(i + 3, actual)}, not ${hex(i + 3, expected)}`;
    }
    return [];
  });
}

const VARIANTS = [
  ...GENERATIONS.map((target) => [target]),
  ["gfx1010", "-DUNIFORM"],
  ["gfx1201", "-DUNIFORM"],
  ...(process.env.ZLUDA_TEST_VARIANTS?.split(",").map((variant) => variant.split(" ")) ?? []),
];

for (const source of ["integers", "floats"]) {
  let groups;
  for (const [target, ...flags] of VARIANTS) {
    test(`${source} on ${[target, ...flags].join(" ")}`, () => {
      groups ??= hostResults(source);
      assert.ok(groups.length > 5);
      const object = compile(source, target, ...flags);
      assert.equal(
        groups.flatMap((group) => differences(group, object, target)),
        [],
      );
    });
  }
}

test.run();
