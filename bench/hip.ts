// The few calls of HIP that a benchmark needs, made on the simulator in this process.
import koffi from "koffi";
import { findLibLlvm } from "../support/toolchain.js";
import { SIMULATOR } from "./programs.js";

export type LaunchShape = readonly [gridX: number, gridY: number, blockX: number, blockY: number];

const [HOST_TO_DEVICE, DEVICE_TO_HOST] = [1, 2];

export class SimulatedHip {
  private readonly library: ReturnType<typeof koffi.load>;

  constructor(target: string) {
    Object.assign(process.env, { ZLUDA_SIMULATE: target, ZLUDA_LLVM: findLibLlvm() });
    this.library = koffi.load(SIMULATOR);
  }

  loadModule(object: Uint8Array): bigint {
    return this.create("hipModuleLoadData", ["void *"], object);
  }

  /** Gives the address of the copy. */
  upload(data: ArrayBufferView): bigint {
    const address = this.create("hipMalloc", ["size_t"], data.byteLength);
    this.call("hipMemcpy", ["uint64_t", "void *", "size_t", "int"], address, data, data.byteLength, HOST_TO_DEVICE);
    return address;
  }

  download(into: ArrayBufferView, address: bigint): void {
    this.call("hipMemcpy", ["void *", "uint64_t", "size_t", "int"], into, address, into.byteLength, DEVICE_TO_HOST);
  }

  launch(module: bigint, name: string, [gridX, gridY, blockX, blockY]: LaunchShape, args: BigUint64Array): void {
    const kernel = this.create("hipModuleGetFunction", ["uint64_t", "str"], module, name);
    const pointers = args.map((_, index) => koffi.address(args) + BigInt(8 * index));
    const types = ["uint64_t", ...Array<string>(7).fill("uint32_t"), "void *", "void *", "void *"];
    this.call("hipModuleLaunchKernel", types, kernel, gridX, gridY, 1, blockX, blockY, 1, 0, null, pointers, null);
  }

  /** Wave instructions so far. */
  instructionCount(): number {
    return Number(this.library.func("uint64_t zludaSimulatorInstructionCount()")());
  }

  private call(name: string, types: string[], ...args: unknown[]): void {
    const status = this.library.func(name, "int", types)(...args) as number;
    if (status !== 0) throw new Error(`${name} gave ${status}`);
  }

  /** For a function that gives a handle or an address through its first parameter. */
  private create(name: string, types: string[], ...args: unknown[]): bigint {
    const result = new BigUint64Array(1);
    this.call(name, ["void *", ...types], result, ...args);
    return result[0] ?? 0n;
  }
}
