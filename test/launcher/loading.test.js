// However a program asks for NVIDIA's library, it gets ours. A decoy stands in for NVIDIA's.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cc, NATIVE, output } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";
import { zluda } from "./support.js";

const PRINT = 'int version = 0; cuDriverGetVersion(&version); printf("%d", version);';
const directory = scratchTree({
  "decoy.c": "int cuDriverGetVersion(int *version) { *version = 1; return 0; }",
  "ask.c": `#include <stdio.h>\nint cuDriverGetVersion(int *);\nvoid ask(void) { ${PRINT} }`,
  "main.c": "void ask(void); int main(void) { ask(); }",
  "open.c": `#include <dlfcn.h>\n#include <stdio.h>
    int main(int count, char **words) {
      int (*cuDriverGetVersion)(int *) = dlsym(dlopen(words[1], RTLD_NOW), "cuDriverGetVersion"); ${PRINT}
    }`,
  "big.c": '__thread char big[8000] __attribute__((tls_model("initial-exec"))); void ask(void) { big[0] = 1; }',
});
const at = (name) => join(directory, name);
const DECOY = at("libcuda.so.1");
/** The older kind of rpath, which comes before LD_LIBRARY_PATH. */
const RPATH = `-Wl,--disable-new-dtags,-rpath,${directory}`;

cc("-shared", "-fPIC", at("decoy.c"), "-Wl,-soname,libcuda.so.1", "-o", DECOY);
cc(at("main.c"), at("ask.c"), DECOY, RPATH, "-o", at("linked"));
cc("-shared", "-fPIC", at("ask.c"), DECOY, RPATH, "-o", at("libask.so"));
cc(at("main.c"), at("libask.so"), "-o", at("nested"));
cc(at("open.c"), RPATH, "-ldl", "-o", at("opener"));

const OURS = "13050";
const WAYS = {
  "at link time": [at("linked")],
  "from a nested library": [at("nested")],
  "by dlopen of its name": [at("opener"), "libcuda.so.1"],
  "by dlopen of its absolute path": [at("opener"), DECOY],
  "in a child process": ["sh", "-c", `"$0"; true`, at("linked")],
};

for (const [way, command] of Object.entries(WAYS)) {
  test(`loading ${way}`, () => {
    assert.is(output(command), "1");
    assert.is(output(command, { LD_LIBRARY_PATH: "", LD_AUDIT: join(NATIVE, "shim/zluda_ld") }), OURS);
    assert.is(zluda(["--", ...command]).stdout, OURS);
  });
}

test("libcuda.so and a driver's full version are redirected, and similar names are not", () => {
  assert.is(zluda(["--", at("opener"), "/no/such/libcuda.so"]).stdout, OURS);
  assert.is(zluda(["--", at("opener"), "libcuda.so.580.65.06"]).stdout, OURS);
  cc("-shared", "-fPIC", at("decoy.c"), "-o", at("libcudart.so.1"));
  assert.is(zluda(["--", at("opener"), at("libcudart.so.1")]).stdout, "1");
});

test("that holds for a build whose path is too long for LD_AUDIT", () => {
  for (const length of [254, 255]) {
    const ZLUDA_NATIVE_DIR = `${scratchTree()}/`.padEnd(length - "/shim/zluda_ld".length, "x");
    cpSync(join(NATIVE, "shim"), join(ZLUDA_NATIVE_DIR, "shim"), { recursive: true });
    assert.is(zluda(["--", at("linked")], { env: { ZLUDA_NATIVE_DIR } }).stdout, OURS);
  }
});

test("a library with much static thread-local storage still loads", () => {
  cc("-shared", "-fPIC", at("big.c"), "-o", at("libbig.so"));
  cc(at("main.c"), at("libbig.so"), "-o", at("big"));
  assert.is(zluda(["--", at("big")]).status, 0);
});

for (const [flag, env, version] of [
  ["--zluda-trace", { ZLUDA_CUDA_LIB: DECOY }, OURS],
  ["--nvidia-trace", { ZLUDA_CUDA_LIB: DECOY }, "1"],
  ["--nvidia-trace", { LD_LIBRARY_PATH: `${join(NATIVE, "shim")}:${directory}` }, "1"],
]) {
  test(`${flag} with ${Object.keys(env)} traces the right driver`, () => {
    const logs = scratchTree();
    const { stdout, stderr } = zluda([flag, "--", at("linked")], { env: { ...env, ZLUDA_LOG_DIR: logs } });
    assert.equal([stdout, stderr], [version, `zluda: tracing to ${join(logs, "linked")}\n`]);
    const log = readFileSync(join(logs, "linked/log.txt"), "utf8");
    assert.is(log, `cuDriverGetVersion(driverVersion: ${version}) -> CUDA_SUCCESS\n`);
  });
}

test("a program that opens the traced driver by its path is traced", () => {
  const logs = scratchTree();
  const env = { ZLUDA_CUDA_LIB: DECOY, ZLUDA_LOG_DIR: logs };
  assert.is(zluda(["--nvidia-trace", "--", at("opener"), DECOY], { env }).stdout, "1");
  assert.match(readFileSync(join(logs, "opener/log.txt"), "utf8"), "cuDriverGetVersion(driverVersion: 1)");
});

test.run();
