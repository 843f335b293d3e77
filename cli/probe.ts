// What cuda_check's probes share: calling our C libraries, and reporting the outcome.
import koffi from "koffi";

/** The library has said why already. */
export class Explained extends Error {}

type Argument = number | bigint | string | ArrayBufferView;

export class ProbedLibrary {
  private readonly library: ReturnType<typeof koffi.load>;

  constructor(path: string) {
    this.library = koffi.load(path);
  }

  /** Integers and handles go as words, which on a 64-bit machine suits every parameter used here. */
  status(name: string, ...args: Argument[]): number {
    const types = args.map((arg) =>
      typeof arg === "string" ? "str" : typeof arg === "object" ? "void *" : "uint64_t",
    );
    return this.library.func(name, "int", types)(...args) as number;
  }

  call(name: string, ...args: Argument[]): void {
    const status = this.status(name, ...args);
    if (status !== 0) throw new Error(`${name} failed with error ${status}`);
  }

  /** For a function whose first parameter receives a handle or an address. */
  create(name: string, ...args: Argument[]): bigint {
    const out = Buffer.alloc(8);
    this.call(name, out, ...args);
    return out.readBigUInt64LE();
  }

  text(name: string, ...args: number[]): string {
    return this.library.func(
      name,
      "str",
      args.map(() => "int"),
    )(...args) as string;
  }
}

export function startDriver(path: string): ProbedLibrary {
  const driver = new ProbedLibrary(path);
  if (driver.status("cuInit", 0) !== 0) throw new Explained();
  driver.call("cuCtxSetCurrent", driver.create("cuDevicePrimaryCtxRetain", 0));
  return driver;
}

export async function report(probe: () => string[] | Promise<string[]>): Promise<void> {
  try {
    console.log((await probe()).join("\n"));
  } catch (error) {
    if (!(error instanceof Explained)) console.error((error as Error).message);
    process.exitCode = 1;
  }
}
