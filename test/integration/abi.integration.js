// The shim declares CUDA's and HIP's ABI itself. This compares those declarations with the vendors' own headers, and
// loads real HIP libraries. The simulator cannot stand in here: it could share a mistake with the shim.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { realHipPrefix } from "../../dist/scripts/setup/conda-programs.js";
import { cudaHeaders, hipHeaders } from "../../dist/scripts/setup/headers.js";
import { build, output, ROOT, run } from "../shim/support.js";
import { llvmTool } from "../support/tools.js";
import { evaluate, factsOf } from "./abi-facts.js";

const source = (...names) => names.map((name) => readFileSync(join(ROOT, "runtime-shim", name), "utf8")).join("");

test("the driver API's structs and macros are CUDA's", () => {
  // That one's header needs EGL's, and only its size matters, to a function that is not implemented.
  const facts = factsOf(source("api/structs.h", "api/graph_structs.h")).filter((fact) => !fact.includes("CUeglFrame"));
  assert.ok(facts.length > 300);
  assert.fixture(
    evaluate('#include "api/cuda.h"', facts),
    evaluate("#include <cuda.h>", facts, [`-I${cudaHeaders().at(-1)}`]),
  );
});

const FUNCTIONS = [...source("hip/functions.h", "hip/graph_functions.h").matchAll(/X\((\w+), (\(.*\))\)/g)].map(
  ([, name, parameters]) => ({
    name,
    parameters,
  }),
);

for (const major of [6, 7]) {
  const real = "#include <hip/hip_runtime_api.h>";
  const flags = () => ["-D__HIP_PLATFORM_AMD__", "-isystem", hipHeaders(major)];

  test(`the shim's types and constants are HIP ${major}'s`, () => {
    const facts = factsOf(source("hip/types.h"));
    assert.ok(facts.length > 100);
    assert.fixture(evaluate('#include "hip/types.h"', facts), evaluate(real, facts, flags()));
  });

  test(`the shim finds a device's properties where HIP ${major} puts them`, () => {
    const names = ["PROPERTIES_SIZE", "ARCH_NAME_OFFSET", "LUID_OFFSET", "NODE_MASK_OFFSET"];
    const ours = evaluate('#include "hip/types.h"', [major, ...names.map((name) => `HIP6_${name}`)]);
    const offsets = ["gcnArchName", "luid", "luidDeviceNodeMask"].map((field) => `offsetof(hipDeviceProp_t, ${field})`);
    const theirs = evaluate(real, ["HIP_VERSION_MAJOR", "sizeof(hipDeviceProp_t)", ...offsets], flags());
    assert.equal(ours.match(/= \d+/g), theirs.match(/= \d+/g));
  });

  test(`the shim's function signatures are HIP ${major}'s`, () => {
    const facts = FUNCTIONS.map(
      ({ name, parameters }) => `_Generic(&${name}, hipError_t (*)${parameters}: 1, default: 0)`,
    );
    assert.ok(facts.length > 45);
    assert.equal(evaluate(real, facts, flags()).match(/.* = 0$/gm), null);
  });
}

test("HIP 6.3 has every function that the shim calls", () => {
  const exported = output([
    llvmTool("llvm-nm"),
    "-Dj",
    "--defined-only",
    join(realHipPrefix(), "lib/libamdhip64.so.6"),
  ]);
  assert.equal(
    FUNCTIONS.filter(({ name }) => !exported.includes(`\n${name}@`)),
    [],
  );
});

const program = build("own.c");
for (const [title, prefix, message] of [
  ["Debian's HIP 5 is refused by name", () => "", /libamdhip64\.so\.5.* is HIP 5, which is not supported; install/],
  [
    "with HIP 6.3 in HIP_PATH and no GPU, cuInit says what to check",
    realHipPrefix,
    /hip-6\.3\/lib\/libamdhip64\.so\.6.* finds no AMD GPU.*\/dev\/kfd.*WSL 2.*--simulate/,
  ],
]) {
  test(title, () => {
    const env = { ZLUDA_HIP_LIB: "", HIP_PATH: prefix(), HIP_VISIBLE_DEVICES: "-1", ROCR_VISIBLE_DEVICES: "-1" };
    const { stdout, messages, status } = run([program, "just_init"], env);
    assert.equal([status, stdout, messages.length], [0, "cuInit(0) -> CUDA_ERROR_NO_DEVICE\n", 1]);
    assert.match(messages[0], message);
  });
}

test.run();
