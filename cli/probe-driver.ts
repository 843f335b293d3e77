// cuda_check's probe of the driver: starts it, then precompiles one kernel, runs it and checks the answer.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import koffi from "koffi";
import { PTX, THREADS } from "./check-kernel.js";
import { precompile } from "./index.js";
import { nativeLibrary } from "./native.js";

/** The shim has said why already. */
class Explained extends Error {}

type Argument = number | bigint | string | ArrayBufferView;

async function probe(scratch: string): Promise<string[]> {
  const shim = koffi.load(nativeLibrary("shim"));
  /** Integers and handles go as words, which on a 64-bit machine suits every parameter used here. */
  const call = (name: string, ...args: Argument[]): void => {
    const types = args.map((arg) =>
      typeof arg === "string" ? "str" : typeof arg === "object" ? "void *" : "uint64_t",
    );
    const status = shim.func(name, "int", types)(...args) as number;
    if (status !== 0) throw name === "cuInit" ? new Explained() : new Error(`${name} failed with error ${status}`);
  };
  const create = (name: string, ...args: Argument[]): bigint => {
    const out = Buffer.alloc(8);
    call(name, out, ...args);
    return out.readBigUInt64LE();
  };

  call("cuInit", 0);
  const target = shim.func("str zluda_device_target(int)")(0) as string;
  const path = join(scratch, "squares.ptx");
  writeFileSync(path, PTX);
  await precompile([path], { targets: [target], jobs: 1 });

  call("cuCtxSetCurrent", create("cuDevicePrimaryCtxRetain", 0));
  const kernel = create("cuModuleGetFunction", create("cuModuleLoad", path), "squares");
  const squares = new Uint32Array(THREADS);
  const out = create("cuMemAlloc_v2", squares.byteLength);
  // A launch takes the address of each argument, and only memory from the driver has an address that we can name.
  const argument = create("cuMemAllocHost_v2", 8);
  call("cuMemcpy", argument, BigUint64Array.of(out), 8);
  call("cuLaunchKernel", kernel, 1, 1, 1, THREADS, 1, 1, 0, 0, BigUint64Array.of(argument), 0);
  call("cuMemcpyDtoH_v2", squares, out, squares.byteLength);
  if (!squares.every((square, index) => square === index * index)) {
    throw new Error(`a kernel gave a wrong answer on ${target}; please report it, with your ROCm version`);
  }
  return [
    shim.func("str zluda_hip_library()")() as string,
    `A kernel ran on device 0 (${target}) and gave the right answer.`,
  ];
}

try {
  console.log((await probe(process.argv[2] ?? ".")).join("\n"));
} catch (error) {
  if (!(error instanceof Explained)) console.error((error as Error).message);
  process.exitCode = 1;
}
