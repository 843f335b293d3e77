// The few calls of CUDA's driver that the self-test makes. The process must have been started by `zluda`.
import koffi from "koffi";
import { IS_WINDOWS } from "../support/platform.js";
import { cString } from "../support/text.js";
import type { Case } from "./cases.js";

const DEFAULT_SHARED_LIMIT = 48 * 1024;
const MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;

const driver = koffi.load(IS_WINDOWS ? "nvcuda.dll" : "libcuda.so.1");

export class DriverError extends Error {}

/** A buffer is passed by its address. On x86-64, any smaller integer can be passed as one of 64 bits. */
type Argument = Buffer | bigint | number;

function cu(name: string, ...args: Argument[]): void {
  const types = args.map((each) => (Buffer.isBuffer(each) ? "void *" : "uint64_t"));
  const status = driver.func(`cu${name}`, "int", types)(...args) as number;
  if (status !== 0) throw new DriverError(`cu${name} failed with error ${status}`);
}

/** For a function that writes a handle or an address through its first argument. */
function make(name: string, ...args: Argument[]): bigint {
  const made = Buffer.alloc(8);
  cu(name, made, ...args);
  return made.readBigUInt64LE();
}

const cText = (text: string): Buffer => Buffer.from(`${text}\0`);
const words = (values: readonly bigint[]): Buffer => Buffer.from(BigUint64Array.from(values).buffer);

export interface Device {
  readonly name: string;
  readonly target: string;
  /** As `6.3.42134`. */
  readonly hipRelease: string;
}

/** Makes device 0 the current one. */
export function start(): Device {
  cu("Init", 0);
  cu("CtxSetCurrent", make("DevicePrimaryCtxRetain", 0));
  const name = Buffer.alloc(256);
  cu("DeviceGetName", name, name.length, 0);
  const target = driver.func("const char *zluda_device_target(int)")(0) as string;
  return { name: cString(name), target, hipRelease: hipRelease() };
}

function hipRelease(): string {
  const hip = koffi.load(driver.func("const char *zluda_hip_library()")() as string);
  const written = Buffer.alloc(4);
  hip.func("int hipRuntimeGetVersion(void *)")(written);
  const version = written.readInt32LE();
  return [Math.floor(version / 1e7), Math.floor(version / 1e5) % 100, version % 1e5].join(".");
}

function toDevice(bytes: Buffer): bigint {
  const address = make("MemAlloc_v2", bytes.length);
  cu("MemcpyHtoD_v2", address, bytes, bytes.length);
  return address;
}

/** Gives the kernel's output, of `size` bytes. */
export function launch({ ptx, block, blocks, shared, integers = [] }: Case, input: Buffer, size: number): Buffer {
  const module = make("ModuleLoadData", cText(ptx));
  const kernel = make("ModuleGetFunction", module, cText("test"));
  if (shared > DEFAULT_SHARED_LIMIT) cu("FuncSetAttribute", kernel, MAX_DYNAMIC_SHARED_SIZE_BYTES, shared);
  const output = Buffer.alloc(size);
  const [from, to] = [toDevice(input), toDevice(output)];
  const values = words([from, to, ...integers.map(BigInt)]);
  const pointers = words(Array.from({ length: values.length / 8 }, (_, at) => koffi.address(values) + BigInt(8 * at)));
  cu("LaunchKernel", kernel, blocks, 1, 1, ...block, shared, 0, pointers, 0);
  cu("CtxSynchronize");
  cu("MemcpyDtoH_v2", output, to, size);
  // Reading the addresses from here also keeps the buffer alive while only `pointers` refers to it.
  for (const at of [0, 8]) cu("MemFree_v2", values.readBigUInt64LE(at));
  cu("ModuleUnload", module);
  return output;
}
