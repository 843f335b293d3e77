// What particular applications and libraries need of us, to start and to take their PTX.
import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cc, output, run, SHIM } from "../shim/support.js";
import { fatbin } from "../support/fatbins.js";
import { scratchTree } from "../support/scratch.js";
import { zluda } from "./support.js";

const bytesOf = (buffer) => `{${[...buffer].join()}}`;
const folder = scratchTree({
  "ask.c": `#include "api/cuda.h"
    int minor(void) { int value = 0; cuInit(0); cuDeviceGetAttribute(&value, 76, 0); return value; }`,
  "main.c": '#include <stdio.h>\nint minor(void); int main(void) { printf("%d", minor()); }',
  "both.c": `#include <stdio.h>\n#include "api/cuda.h"\nint minor(void);
    int main(void) { int own = 0, theirs = minor(); cuDeviceGetAttribute(&own, 76, 0); printf("%d %d", own, theirs); }`,
  "files.c": `#include <fcntl.h>\n#include <stdio.h>\n#include <sys/stat.h>\n#include <unistd.h>
    int main(int count, char **paths) {
      struct stat old = {0}; struct statx new;
      int status = stat(paths[1], &old);
      printf("%d %d %d %d", status, S_ISCHR(old.st_mode), statx(AT_FDCWD, paths[1], 0, 0, &new), access(paths[1], F_OK));
    }`,
  "tables.c": `#include "api/export_tables.h"
    int main(void) {
      const void *table;
      for (int i = 0; i < 2; i++) cuGetExportTable(&table, (const CUuuid *)"0123456789abcdef");
      return cuGetExportTable(&table, (const CUuuid *)RUNTIME_13_4_TABLE_ID);
    }`,
  "torch.c": `#include "api/cuda.h"
    static const unsigned char images[2][200] = {${[1, 2].map((n) => bytesOf(fatbin({ kind: "cubin", content: `${n}` })))}};
    int minor(void) {
      CUlibrary library; CUkernel kernel; cuInit(0);
      for (int i = 0; i < 2; i++) cuLibraryLoadData(&library, images[i], 0, 0, 0, 0, 0, 0), cuLibraryGetKernel(&kernel, library, "k");
      return cuLibraryGetKernel(&kernel, library, "k");
    }`,
  "script/blender": '#!/bin/sh\n"$1"',
});
const at = (name) => join(folder, name);
const build = (name, ...args) => (cc(...args, "-o", at(name)), at(name));
const simulated = (command, env) => zluda(["--simulate", "gfx1100", ...command], { env }).stdout;

test("Blender is told of a GPU for which it has no cubin, unless the user has chosen", () => {
  const other = build("other", at("main.c"), at("ask.c"), SHIM);
  copyFileSync(other, at("blender"));
  output(["chmod", "+x", at("script/blender")]);
  assert.equal(
    [output([other]), output([at("blender")]), simulated(["--", at("script/blender"), other])],
    ["6", "5", "5"],
  );
  assert.is(simulated(["--", at("blender")], { ZLUDA_OVERRIDE_COMPUTE_CAPABILITY: "8.9" }), "9");
});

test("so is cuRAND, and not the program around it, with the tracer or without", () => {
  const program = build("both", at("both.c"), build("libcurand.so.10", "-shared", "-fPIC", at("ask.c"), SHIM), SHIM);
  assert.equal([simulated(["--", program]), simulated(["--zluda-trace", "--", program])], ["6 5", "6 5"]);
});

(existsSync("/dev/nvidiactl") ? test.skip : test)("NVIDIA's device file seems to exist, and no other does", () => {
  const program = build("files", at("files.c"), "-fno-plt", "-Wl,-z,now");
  assert.is(output([program, "/dev/nvidiactl"]), "-1 0 -1 -1");
  assert.is(zluda(["--", program, "/dev/nvidiactl"]).stdout, "0 1 0 0");
  assert.is(zluda(["--", program, "/dev/nvidiactl2"]).stdout, "-1 0 -1 -1");
});

test("the table of CUDA 13.4 is there, and an unknown one is named once", () => {
  const { status, messages } = run([build("tables", at("tables.c"), SHIM)]);
  assert.equal([status, messages.length], [0, 1]);
  assert.match(messages[0], "30313233-3435-3637-3839-616263646566");
});

test("PyTorch with no PTX gets one line, which names a build that has some", () => {
  const library = build("libtorch_cuda.so", "-shared", "-fPIC", at("torch.c"), SHIM);
  const { stdout, messages } = run([build("python", at("main.c"), library, SHIM)]);
  assert.equal([stdout, messages.length], ["209", 1]);
  assert.match(messages[0], /PyPI's PyTorch has no PTX.*conda-forge pytorch-gpu/);
});

test.run();
