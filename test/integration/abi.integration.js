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

const source = (name) => readFileSync(join(ROOT, "runtime-shim", name), "utf8");

test("the driver API's structs and macros are CUDA's", () => {
  // That one's header needs EGL's, and only its size matters, to a function that is not implemented.
  const facts = factsOf(source("api/structs.h")).filter((fact) => !fact.includes("CUeglFrame"));
  assert.ok(facts.length > 300);
  assert.fixture(
    evaluate('#include "api/cuda.h"', facts),
    evaluate("#include <cuda.h>", facts, [`-I${cudaHeaders().at(-1)}`]),
  );
});

const FUNCTIONS = [...source("hip/functions.h").matchAll(/X\((\d), (\w+), (\(.*\))\)/g)].map(
  ([, since, name, parameters]) => ({
    since: Number(since),
    name,
    parameters,
  }),
);
const ADDED_AFTER_5_2 = ["hipLaunchHostFunc", "hipModuleLaunchCooperativeKernel"];

for (const [major, include] of [
  [5, () => "/usr/include"],
  [6, () => hipHeaders(6)],
  [7, () => hipHeaders(7)],
]) {
  const real = "#include <hip/hip_runtime_api.h>";
  const flags = () => ["-D__HIP_PLATFORM_AMD__", "-isystem", include()];

  test(`the shim's types and constants are HIP ${major}'s`, () => {
    const [common, newer] = source("hip/types.h").split("/* From here on, as in HIP 6 and later. */");
    const facts =
      major < 6 ? factsOf(common).filter((fact) => !ADDED_AFTER_5_2.includes(fact)) : factsOf(common + newer);
    assert.ok(facts.length > 100);
    const prefix = major < 6 ? "HIP5" : "HIP6";
    const values = (text) => text.replace(/.* = /g, "");
    assert.fixture(evaluate('#include "hip/types.h"', facts), evaluate(real, facts, flags()));
    assert.is(
      values(evaluate('#include "hip/types.h"', [major, `${prefix}_PROPERTIES_SIZE`, `${prefix}_ARCH_NAME_OFFSET`])),
      values(
        evaluate(
          real,
          ["HIP_VERSION_MAJOR", "sizeof(hipDeviceProp_t)", "offsetof(hipDeviceProp_t, gcnArchName)"],
          flags(),
        ),
      ),
    );
  });

  if (major >= 6) {
    test(`the shim finds a device's LUID where HIP ${major} puts it`, () => {
      const offsets = ["luid", "luidDeviceNodeMask"].map((field) => `offsetof(hipDeviceProp_t, ${field})`);
      const ours = evaluate('#include "hip/types.h"', ["HIP6_LUID_OFFSET", "HIP6_NODE_MASK_OFFSET"]);
      assert.equal(ours.match(/= \d+/g), evaluate(real, offsets, flags()).match(/= \d+/g));
    });
  }

  test(`the shim's function signatures are HIP ${major}'s`, () => {
    const used = FUNCTIONS.filter(
      ({ since, name }) => since <= major && (major > 5 || !ADDED_AFTER_5_2.includes(name)),
    );
    const facts = used.map(({ name, parameters }) => `_Generic(&${name}, hipError_t (*)${parameters}: 1, default: 0)`);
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
for (const [name, env, library] of [
  ["Debian's HIP", () => ({ HIP_PATH: "" }), /libamdhip64\.so\.5/],
  ["HIP 6.3 in HIP_PATH", () => ({ HIP_PATH: realHipPrefix() }), /hip-6\.3\/lib\/libamdhip64\.so\.6/],
]) {
  test(`with ${name} and no GPU, cuInit says what to check`, () => {
    const hidden = { HIP_VISIBLE_DEVICES: "-1", ROCR_VISIBLE_DEVICES: "-1" };
    const { stdout, messages, status } = run([program, "just_init"], { ZLUDA_HIP_LIB: "", ...hidden, ...env() });
    assert.equal([status, stdout, messages.length], [0, "cuInit(0) -> CUDA_ERROR_NO_DEVICE\n", 1]);
    assert.match(messages[0], library);
    assert.match(messages[0], /finds no AMD GPU.*\/dev\/kfd.*--simulate/);
  });
}

test.run();
