import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { filesIn } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { nvcc, recipe, shell } from "./support.js";

const project = join(scratchTree(), "my project");
const build = join(project, "build");
const ninja = (options) => shell(["ninja", "-C", build], options);
const edit = (file, from, to) =>
  writeFileSync(join(project, file), readFileSync(join(project, file), "utf8").replace(from, to));

test.before(() => {
  cpSync(recipe("cmake"), project, { recursive: true });
  shell(["cmake", "-G", "Ninja", "-S", project, "-B", build, `-DCMAKE_CUDA_COMPILER=${nvcc()}`]);
});

test("the step runs after a link, and compiles only the module that changed", () => {
  assert.match(ninja(), "4 compiled, 0 cached");
  assert.match(ninja(), "no work to do");
  edit("saxpy.cu", "+ y[i]", "- y[i]");
  assert.match(ninja(), "2 compiled, 2 cached");
});

test("installing gives this build's modules, and not the earlier one's", () => {
  const staging = scratchTree();
  shell(["cmake", "--install", build, "--prefix", "/opt/my app"], { env: { DESTDIR: staging } });
  const installed = join(staging, "opt/my app/bin");
  assert.match(shell(["zluda_precompile", installed, "--check", "-t", "gfx1100,gfx1201"]), "Ready: 4 kernels");
  assert.equal(
    [build, installed].map((directory) => readdirSync(join(directory, ".zluda")).length),
    [3, 2],
  );
  const listed = readFileSync(join(build, "install_manifest.txt"), "utf8");
  for (const object of filesIn(installed, ".hsaco")) assert.match(listed, object.slice(staging.length));
});

test("a kernel that fails breaks the build until it is accepted", () => {
  appendFileSync(
    join(project, "saxpy.cu"),
    'extern "C" __global__ void odd(unsigned *out) { asm volatile("txq.filter_mode.b32 %0, [%1];" : "=r"(*out) : "l"(out)); }\n',
  );
  for (let repeat = 0; repeat < 2; repeat++) assert.match(ninja({ status: 1 }), "kernel: odd");
  writeFileSync(join(project, "accepted.txt"), "odd\n");
  edit("CMakeLists.txt", "gfx1201)", "gfx1201 ACCEPT_FAILURES accepted.txt)");
  assert.match(ninja(), "(accepted)");
});

test("cleaning removes the store", () => {
  assert.ok(existsSync(join(build, ".zluda")));
  shell(["ninja", "-C", build, "clean"]);
  assert.not.ok(existsSync(join(build, ".zluda")));
});

test.run();
