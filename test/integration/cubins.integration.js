// A cubin that NVIDIA's compilers make under the launcher carries its PTX.
import { readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { zluda } from "../launcher/support.js";
import { cc, IMITATION, SHIM } from "../shim/support.js";
import { runJson } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { here, precompiled, simulate } from "./cuda-programs.js";
import { condaPrefix, cuobjdump, nvccOf, shell } from "./support.js";

const libraries = [
  join(condaPrefix("nvrtc-12.9", ["cuda-nvrtc=12.9.86"]), "lib/libnvrtc.so.12"),
  join(condaPrefix("nvjitlink-12.9", ["libnvjitlink=12.9.86"]), "lib/libnvJitLink.so.12"),
];
const PROGRAM = scratchFile("");
// Bound in the way that the loader's own hook would miss.
const rpaths = libraries.map((library) => `-Wl,-rpath,${dirname(library)}`);
cc(here("programs/cubins.c"), "-fno-plt", "-Wl,-z,now", SHIM, ...libraries, ...rpaths, "-o", PROGRAM);

const env = { ZLUDA_JIT: "", XDG_CACHE_HOME: scratchTree() };
const run = (...args) => zluda(["--simulate", "gfx1100", "--", PROGRAM, ...args], { env });
const [ptxas, nvlink] = ["ptxas", "nvlink"].map((name) => join(dirname(nvccOf(12.9)), name));

const HEAD = ".version 7.0\n.target sm_75\n.address_size 64\n";
const CALLER = `${HEAD}.extern .func (.param .b32 r) seven();
  .visible .entry k(.param .u64 p) { .reg .b64 a; .reg .b32 x; .param .b32 r;
    call (r), seven, (); ld.param.b32 x, [r]; ld.param.u64 a, [p]; st.u32 [a], x; ret; }`;
const CALLEE = ".visible .func (.param .b32 r) seven() { st.param.b32 [r], 7; ret; }\n";
const WHOLE = CALLER.replace(/\.extern.*/, CALLEE);

for (const way of ["nvrtc", "ptx-and-cubin", "lto", "lto-and-ptx"]) {
  test(`a cubin by ${way} runs, is still a cubin to NVIDIA's tools, and can be precompiled`, async () => {
    const saved = scratchFile("");
    assert.is(run(way, saved).stdout, "21\n");
    assert.match(shell([cuobjdump(), "-res-usage", saved]), /Function k:\s+REG:\d+/);
    assert.is((await runJson([saved, "--list"])).report.totals.kernels, 1);
  });
}

test("so does one by ptxas, however it is named and told", () => {
  const cwd = scratchTree({ "k.ptx": WHOLE });
  symlinkSync(ptxas, join(cwd, "assembler"));
  for (const [output, ...command] of [
    ["a", ptxas, "-arch=sm_86", "-lineinfo", "k.ptx", "-o", "a"],
    ["b", "./assembler", "--gpu-name", "sm_86", "--output-file=b", "k.ptx"],
    ["elf.o", ptxas, "-arch=sm_86", "--input-as-string", WHOLE],
  ]) {
    assert.is(zluda(["--", ...command], { cwd }).status, 0);
    assert.is(run(join(cwd, output)).stdout, "7\n");
  }
});

test("and one by nvlink", () => {
  const cwd = scratchTree({ "a.ptx": CALLER, "b.ptx": HEAD + CALLEE });
  for (const name of "ab") zluda(["--", ptxas, "-c", "-arch=sm_86", `${name}.ptx`, "-o", `${name}.cubin`], { cwd });
  assert.is(zluda(["--", nvlink, "-arch=sm_86", "a.cubin", "b.cubin", "-o", "k.cubin"], { cwd }).status, 0);
  assert.is(run(join(cwd, "k.cubin")).stdout, "7\n");
});

test("ptxas fails as it does alone, and leaves an earlier output as it is", () => {
  const cwd = scratchTree({ "k.ptx": WHOLE, "bad.ptx": `${WHOLE} nonsense` });
  shell([ptxas, "-arch=sm_86", "k.ptx", "-o", "k.cubin"], { cwd });
  const [command, { size }] = [[ptxas, "-arch=sm_86", "bad.ptx", "-o", "k.cubin"], statSync(join(cwd, "k.cubin"))];
  const { status, stderr } = zluda(["--", ...command], { cwd });
  assert.is(stderr, shell(command, { cwd, status }));
  assert.ok(status > 0 && readFileSync(join(cwd, "k.cubin")).length === size);
  assert.match(run(join(cwd, "k.cubin")).stderr, /a cubin.*clear its own cache of kernels/);
});

test("what frameworks make their caches' keys of differs under the launcher", () => {
  const notice = "zluda: cubins carry their PTX\n";
  assert.is(zluda(["--", ptxas, "--version"]).stdout, shell([ptxas, "--version"]) + notice);
  const alone = shell([PROGRAM], { env: { LD_LIBRARY_PATH: dirname(SHIM), ...IMITATION } });
  assert.is(run().stdout, `${alone}// ${notice}`);
});

test("a grid's barrier works through libcudadevrt", async () => {
  const program = await precompiled(12.9, "grid_barrier", ["-arch=sm_86", "-rdc=true"]);
  assert.is(simulate(program).stdout, "cudaSuccess, 384 of 384 are right\n");
});

test.run();
