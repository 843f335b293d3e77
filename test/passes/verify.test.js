import { test } from "uvu";
import * as assert from "uvu/assert";
import { KernelCompiler } from "../../dist/amdgpu-backend/compile-kernel.js";
import { dumpKernel, PASS_NAMES } from "../../dist/amdgpu-backend/dump.js";
import { newLabel, newRegister } from "../../dist/amdgpu-backend/mir/builder.js";
import { buildFunction } from "../../dist/amdgpu-backend/mir/function.js";
import { verifyProgram } from "../../dist/amdgpu-backend/mir/verify.js";
import { findTarget } from "../../dist/amdgpu-backend/targets.js";
import { FAMILIES, loadCases } from "../instructions/harness.js";
import { moduleWith, outline } from "../ptx-frontend/support.js";

test("every pass leaves sound IR for every case, on both sizes of wave", async () => {
  const cases = (await Promise.all(FAMILIES.map(loadCases))).flat();
  for (const { name, ptx } of cases) {
    for (const kernel of outline(ptx).kernels) {
      for (const target of ["gfx1100", "gfx942"].map(findTarget))
        assert.not.match(dumpKernel(kernel.module, kernel.name, target, PASS_NAMES.at(-1)), /undefined|\[object/, name);
    }
  }
});

const SOUND = "AGAIN: add.u32 r, r, 1; sub.u32 r, r, 2; @p bra AGAIN; mov.b32 u, r;";
const program = new KernelCompiler(outline(moduleWith(SOUND)).kernels[0]).transform(findTarget("gfx1100"), "parse");
const { source, statements, blocks } = program.kernel;
const [label, add, sub, branch, mov] = statements;
const rebuilt = (...changed) => buildFunction(source, changed);
const annotated = (annotations) => ({ ...program.kernel, ...annotations });
const partner = (first, instruction) => new Map([[first, { instruction, b: [] }]]);

test("a sound function passes", () => assert.equal(verifyProgram(program), []));

for (const [fault, kernel] of [
  ["a label stands in two places", rebuilt(label, add, label)],
  ["a branch leads to a label that stands nowhere", rebuilt({ ...branch, targets: [{ label: newLabel() }] })],
  ["bb0: a guard must be a .pred", rebuilt({ ...add, guard: add.sources[0] })],
  ["bb0: add.u32: too few operands", rebuilt({ ...add, sources: [add.sources[0]] })],
  ["bb0: add.u32: too many operands", rebuilt({ ...add, sources: [...add.sources, ...add.sources] })],
  ["bb0: mov.b32: operand 1 must be a .b32", rebuilt({ ...mov, destinations: [newRegister("b64")] })],
  ["bb0: %.t is read and never written", rebuilt({ ...mov, sources: [newRegister("b32")] })],
  ["an annotation is of another function", annotated({ flushedOnUse: new Set([{ ...add }]) })],
  ["a partner is not later in the same block", annotated({ partners: partner(sub, add) })],
  [
    "partners do not share their tiles",
    annotated({ partners: partner(add, sub), carried: new Map([[add, { exit: blocks[2] }]]) }),
  ],
  ["tiles are not carried to a loop's exit", annotated({ carried: new Map([[add, { exit: blocks[1] }]]) })],
  [
    "r shares storage of another size",
    annotated({ schedule: { sharedStorage: new Map([[add.sources[0], newRegister("b64")]]) } }),
  ],
]) {
  test(fault, () => {
    const faults = verifyProgram({ ...program, kernel });
    assert.is(faults.length, 1, faults.join("\n"));
    assert.match(faults[0], `k: ${fault}`);
  });
}

test.run();
