// The tracer, around the shim.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fatbin } from "../support/fatbins.js";
import { ptxModule } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { build, NATIVE, output, precompiled, run, SHIM } from "./support.js";

const PTX = ptxModule(["good", "broken"], { bad: ["broken"] });
const packed = (compression) => fatbin({ content: PTX, compression });
const directory = await precompiled({ text: PTX, lz4: packed("lz4"), zstd: packed("zstd") });
const loader = build("load.c", { directory });
const TRACER = join(NATIVE, "trace");

function trace(command, logs = scratchTree()) {
  const stdout = output(command, { LD_LIBRARY_PATH: TRACER, ZLUDA_CUDA_LIB: SHIM, ZLUDA_LOG_DIR: logs });
  const folder = join(logs, readdirSync(logs).sort().at(-1));
  return { stdout, read: (name) => readFileSync(join(folder, name), "utf8") };
}

test("logs a line for each call, with outputs, names and results", () => {
  const { stdout, read } = trace([loader, "file", join(directory, "text"), "good", "no\nsuch"]);
  assert.match(stdout, "good: 7");
  const log = read("log.txt");
  const [, address] = /^cuMemAlloc_v2\(dptr: (0x[0-9a-f]+), bytesize: 4\) -> CUDA_SUCCESS$/m.exec(log);
  assert.match(log, `\ncuMemsetD8_v2(dstDevice: ${address}, uc: 0, N: 4) -> CUDA_SUCCESS\n`);
  assert.match(log, /^cuInit\(Flags: 0\) -> CUDA_SUCCESS\n/);
  assert.match(log, /^cuModuleGetFunction\(.*, name: "no\?such"\) -> CUDA_ERROR_NOT_FOUND$/m);
});

for (const name of ["text", "lz4", "zstd"]) {
  test(`saves a module's PTX and its compile errors (${name})`, () => {
    const { read } = trace([loader, "data", join(directory, name), "broken"]);
    assert.is(read("module_0001.ptx"), PTX);
    assert.match(read("module_0001.log"), /^zluda: kernel broken .*frobnicate.*\n$/);
    assert.match(read("log.txt"), /frobnicate.*\ncuModuleGetFunction.* -> CUDA_ERROR_INVALID_PTX/);
  });
}

test("follows calls through cuGetProcAddress and the export tables", () => {
  const { stdout, read } = trace([build("tables.c")]);
  assert.is(stdout, "stored 42\ndestructor sees 42\n");
  assert.match(read("log.txt"), /^cuStreamQuery_ptsz\(hStream: 0x0\) -> CUDA_SUCCESS$/m);
  assert.match(
    read("log.txt"),
    /^\{C693336E-1121-DF11-A8C3-68F355D89593\}\[0\] put_local\(0x0, 0x1, 0x2a, 0x\w+\) -> CUDA_SUCCESS$/m,
  );
  assert.match(read("log.txt"), /^cuDeviceGetAttribute\(pi: 32, attrib: CU_DEVICE_ATTRIBUTE_WARP_SIZE, dev: 0\)/m);
});

test("gives each run a folder of its own", () => {
  const logs = join(scratchTree(), "not/there/yet");
  for (let round = 0; round < 2; round++) trace([loader, "file", join(directory, "text")], logs);
  assert.equal(readdirSync(logs).sort(), ["load", "load_1"]);
});

test("says so when there is no driver to trace", () => {
  for (const ZLUDA_CUDA_LIB of ["", join(TRACER, "libcuda.so.1")]) {
    const { status, stderr } = run([loader], { LD_LIBRARY_PATH: TRACER, ZLUDA_CUDA_LIB, ZLUDA_LOG_DIR: scratchTree() });
    assert.is(status, 1);
    assert.match(stderr, /no driver to trace .*set ZLUDA_CUDA_LIB/);
  }
});

test.run();
