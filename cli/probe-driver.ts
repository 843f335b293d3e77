// cuda_check's probe of the driver: starts it, then precompiles one kernel, runs it and checks the answer.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { nativeLibrary } from "../pipeline/native.js";
import { PTX, THREADS } from "./check-kernel.js";
import { precompile } from "./index.js";
import { report, startDriver } from "./probe.js";

async function probe(scratch: string): Promise<string[]> {
  const shim = startDriver(nativeLibrary("shim"));
  const target = shim.text("zluda_device_target", 0);
  const path = join(scratch, "squares.ptx");
  writeFileSync(path, PTX);
  await precompile([path], { targets: [target], jobs: 1 });

  const kernel = shim.create("cuModuleGetFunction", shim.create("cuModuleLoad", path), "squares");
  const squares = new Uint32Array(THREADS);
  const out = shim.create("cuMemAlloc_v2", squares.byteLength);
  // A launch takes the address of each argument, and only memory from the driver has an address that we can name.
  const argument = shim.create("cuMemAllocHost_v2", 8);
  shim.call("cuMemcpy", argument, BigUint64Array.of(out), 8);
  shim.call("cuLaunchKernel", kernel, 1, 1, 1, THREADS, 1, 1, 0, 0, BigUint64Array.of(argument), 0);
  shim.call("cuMemcpyDtoH_v2", squares, out, squares.byteLength);
  if (!squares.every((square, index) => square === index * index)) {
    throw new Error(`a kernel gave a wrong answer on ${target}; please report it, with your ROCm version`);
  }
  return [shim.text("zluda_hip_library"), `A kernel ran on device 0 (${target}) and gave the right answer.`];
}

await report(() => probe(process.argv[2] ?? "."));
