// Demanding device code, built in unusual ways, prints in the simulator what it printed on an NVIDIA GPU.
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { showStore } from "../../dist/cli/index.js";
import { cc, SHIM } from "../shim/support.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { assertPrintsRecorded, here, precompiled, recorded, simulate, TARGETS } from "./cuda-programs.js";
import { condaPrefix, nvccOf, shell } from "./support.js";

/** Saves the time that nvcc would spend on machine code. */
const ptxFor = (architecture) => `-gencode=arch=compute_${architecture},code=compute_${architecture}`;

for (const [release, name, ...flags] of [
  [13.2, "algorithms", "-arch=sm_86"],
  [12.9, "cub", ptxFor(86)],
  [12.9, "debug", "-G", ptxFor(86)],
  [12.9, "waiting", ptxFor(86)],
  [12.9, "nested", "-rdc=true", ptxFor(86)],
  [12.9, "nested_graphs", "-rdc=true", ptxFor(86)],
]) {
  test(`${name}.cu, by nvcc ${release} ${flags.join(" ")}`, async () => {
    assertPrintsRecorded(await precompiled(release, name, flags), name);
  });
}

// With no machine code to go by, the device linker keeps libcudadevrt.
for (const [release, ...options] of [
  [12.9, "-arch=sm_86"],
  [13.2, "-G", ptxFor(75)],
]) {
  test(`relocatable code, by nvcc ${release} ${options.join(" ")}`, async () => {
    const flags = ["-rdc=true", ...options];
    const archive = join(scratchTree(), "library.a");
    shell([nvccOf(release), ...flags, "-lib", here("programs/relocatable/library.cu"), "-o", archive]);
    const parts = [here("programs/relocatable/shapes.cu"), archive];
    assertPrintsRecorded(await precompiled(release, "relocatable/main", [...flags, ...parts]), "relocatable");
  });
}

for (const [release, code] of [
  [12.9, "-arch=sm_86"],
  [13.2, ptxFor(75)],
]) {
  test(`launches from the device, by nvcc ${release} ${code}`, async () => {
    const program = await precompiled(release, "nested", ["-rdc=true", code]);
    assertPrintsRecorded(program, "nested");
    assert.is(simulate(program, [], { FILLS: "1" }).stdout, "1010101 1 2 0 2 0 303 303 0 303 303 0\n");
  });
}

test("a program that uses NVRTC compiles the kernels that it launches, and nothing on its second run", () => {
  const library = join(condaPrefix("nvrtc-12.9", ["cuda-nvrtc=12.9.86"]), "lib/libnvrtc.so.12");
  const program = scratchFile("");
  cc(here("programs/nvrtc.c"), SHIM, library, `-Wl,-rpath,${dirname(library)}`, "-o", program);
  for (const target of TARGETS) {
    const env = { ZLUDA_JIT: "", XDG_CACHE_HOME: scratchTree() };
    const [first, second] = [simulate(program, [], env, target), simulate(program, [], env, target)];
    assert.equal([first.stdout, second.stdout, second.stderr], [recorded("nvrtc"), recorded("nvrtc"), ""]);
    assert.match(first.stderr, /^zluda: compiling [^\n]*\n$/);
    const [{ modules }] = showStore([], { out: join(env.XDG_CACHE_HOME, "zluda_precompile/store") }).stores;
    const counts = modules.map(({ kernels, targets }) => `${targets[0].kernels} of ${kernels.length}`);
    assert.equal(counts.sort(), ["1 of 1", "2 of 3"]);
  }
});

test.run();
