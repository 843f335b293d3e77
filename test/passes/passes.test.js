// Each pass from text to text: PASS.ptx goes in, and PASS.mir is the IR after that pass, for gfx1100
// unless the pass concerns another target alone.
// With UPDATE_DUMPS=1, this writes the .mir files. Read the difference before you commit it.
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KernelCompiler } from "../../dist/amdgpu-backend/compile-kernel.js";
import { dumpKernel, PASS_NAMES } from "../../dist/amdgpu-backend/dump.js";
import { findTarget } from "../../dist/amdgpu-backend/targets.js";
import { outline } from "../ptx-frontend/support.js";

const fileOf = (name) => new URL(name, import.meta.url);
const inputOf = (pass) => outline(readFileSync(fileOf(`${pass}.ptx`), "latin1"));
const dump = ({ kernels }, pass, target = "gfx1100") =>
  kernels.map((kernel) => dumpKernel(kernel.module, kernel.name, findTarget(target), pass)).join("\n");
const TARGETS = { "fill-batching": "gfx942", "mma-convergence": "gfx942" };

PASS_NAMES.forEach((pass, index) => {
  test(pass, () => {
    const after = (last) => dump(inputOf(pass), last, TARGETS[pass]);
    const output = after(pass);
    if (process.env.UPDATE_DUMPS) writeFileSync(fileOf(`${pass}.mir`), output);
    assert.fixture(output, readFileSync(fileOf(`${pass}.mir`), "utf8").replaceAll("\r", ""));
    if (index > 0) assert.is.not(output, after(PASS_NAMES[index - 1]), "its input gives it nothing to do");
  });
});

test("with many registers, copies store only at the wait", () => {
  const after = (target) => dump(inputOf("copy-batching"), "copy-batching", target);
  const storedAfterProduct = /mul\.lo.*!stores-copies/;
  assert.match(after("gfx942"), storedAfterProduct);
  assert.not.match(after("gfx1100"), storedAfterProduct);
});

test("targets go on sharing their work after a pass that changes nothing for either", () => {
  const isShared = (input) => {
    const compiler = new KernelCompiler(inputOf(input).kernels[0]);
    const [rdna, cdna] = ["gfx1100", "gfx942"].map((name) => compiler.transform(findTarget(name), "thread-scheduling"));
    return rdna === cdna;
  };
  assert.equal(["thread-scheduling", "fill-batching"].map(isShared), [true, false]);
});

test("rows are taken to be whole warps only where that is likely, pays, and has a general build to fall back on", () => {
  const text = readFileSync(fileOf("scalar-rows.ptx"), "latin1");
  const assumes = (ptx, variant = "", target = "gfx1100") =>
    Boolean(new KernelCompiler(outline(ptx).kernels[0], variant).transform(findTarget(target)).assumesAlignedRows);
  assert.ok(assumes(text));
  assert.not(assumes(text, ".general"));
  assert.not(assumes(text, "", "gfx942"));
  assert.not(assumes(text.replace("data)", "$& .maxntid 16, 16")));
  assert.not(assumes(text.replace(/shfl.*/, "")));
  assert.not(assumes(text.replace(/add.s64 p.*/, "")));
});

test("a broadcast is the same in the whole block only if its source is", () => {
  const isWhole = (source, mode, condition = "setp.eq.u32 p, n, 0;") => {
    const { kernels } = outline(`.version 8.7\n.target sm_86\n.address_size 64
      .entry k() .maxntid 128 { .reg .b32 n, a; .reg .f32 c; .reg .pred p;
      mov.u32 n, ${source}; shfl.sync.${mode}.b32 n|p, n, 3, 31, -1; ${condition} @p bra END;
      mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {c, c, c, c}, {a, a}, {a}, {c, c, c, c}; END: }`);
    return new KernelCompiler(kernels[0]).transform(findTarget("gfx942")).kernel.hasWideTiles;
  };
  assert.equal(
    [isWhole("%ctaid.x", "idx"), isWhole("%tid.x", "idx"), isWhole("%ctaid.x", "down"), isWhole("%ctaid.x", "idx", "")],
    [true, false, false, false],
  );
});

test("only a kernel whose launch bounds may not be met leaves blocks to its general build", () => {
  const text = readFileSync(fileOf("mma-convergence.ptx"), "latin1");
  const assumes = (directive, variant) => {
    const { kernels } = outline(text.replace(".maxntid 128", directive));
    const program = new KernelCompiler(kernels.at(-1), variant).transform(findTarget("gfx942"));
    return [program.kernel.hasWideTiles, program.assumesFullWaves];
  };
  assert.equal(assumes(".maxntid 128"), [true, true]);
  assert.equal(assumes(".reqntid 32, 2"), [true, false]);
  assert.equal(assumes(".reqntid 64", ".general"), [true, false]);
  for (const directive of ["", ".maxntid 96", ".reqntid 32"]) assert.equal(assumes(directive), [false, false]);
  assert.equal(assumes(".maxntid 128", ".general"), [false, false]);
});

test("factors are compact only on RDNA 3, and only if a loop takes many from outside", () => {
  const text = readFileSync(fileOf("mma-factors.ptx"), "latin1");
  const isCompact = (ptx, target) => dump(outline(ptx), "mma-factors", target).includes("!compact");
  assert.ok(isCompact(text));
  assert.not(isCompact(text, "gfx1201"));
  assert.not(isCompact(text.replace(/mma.*/, "")));
  assert.not(isCompact(text.replace("LOOP:", "").replace("ldmatrix", "LOOP: $&")));
});

test("products are neither paired nor carried on a chip without a matrix unit", () => {
  const module = inputOf("mma-accumulators");
  assert.is(dump(module, "mma-accumulators", "gfx1030"), dump(module, "parse", "gfx1030"));
});

test.run();
