// LLVM IR text to a relocatable AMDGPU object. LLVM aborts the process on some inputs, so only a worker runs this.
import { PtxError, REPORT_IT } from "../../support/diagnostic.js";
import { LLVM_MAJOR } from "../../support/toolchain.js";
import type { Target } from "../targets.js";
import { hasCutLiteral, mayHaveCutLiteral } from "./cut-literals.js";
import * as c from "./library.js";
import { CODEGEN_LEVEL, HIDDEN_FEATURES, LLVM_OPTIONS, MODULE_OPTIONS, PASS_PIPELINE } from "./settings.js";

const TRIPLE = "amdgcn-amd-amdhsa";
const LINE_FEED = 0x0a;

interface Machine {
  readonly ref: c.Ref;
  readonly dataLayout: string;
}

export class CodeGenerator {
  private readonly llvm: c.LlvmApi;
  private readonly machines = new Map<string, Machine>();
  private readonly passOptions: c.Ref;
  private readonly diagnosticHandler: c.Ref;
  private errors: string[] = [];

  constructor(libraryPath: string) {
    this.llvm = c.loadLlvm(libraryPath);
    const major: [number] = [0];
    this.llvm.getVersion(major, null, null);
    if (major[0] !== LLVM_MAJOR) throw new Error(`it is LLVM ${major[0]}; set ZLUDA_LLVM to a copy of ${LLVM_MAJOR}`);
    this.llvm.initializeAmdgpu();
    this.setOptions(LLVM_OPTIONS);
    this.passOptions = this.llvm.createPassBuilderOptions();
    this.diagnosticHandler = c.registerDiagnosticHandler((info) => {
      if (this.llvm.getDiagInfoSeverity(info) !== c.SEVERITY_ERROR) return;
      this.errors.push(this.takeMessage(this.llvm.getDiagInfoDescription(info)));
    });
  }

  /** The parser needs the layout to place allocas and align accesses, so it is given as text, on the first line. */
  withDataLayout(ir: Uint8Array, target: Target): Buffer {
    return Buffer.concat([Buffer.from(`target datalayout = "${this.machine(target).dataLayout}" `), ir]);
  }

  /** Compiles IR that has its data layout. Throws `PtxError` where LLVM reports an error and survives. */
  compile(ir: Uint8Array, target: Target): Uint8Array {
    const object = this.generate(ir, target, true);
    if (!mayHaveCutLiteral(object, target)) return object;
    // Without the pass, some kernels take 5% more cycles, so only these go without it.
    const again = this.generate(ir, target, false);
    if (hasCutLiteral(again, target)) throw llvmError("it cut a 64-bit literal short");
    return again;
  }

  private generate(ir: Uint8Array, target: Target, withPeephole: boolean): Uint8Array {
    const context = this.llvm.contextCreate();
    try {
      this.errors = [];
      this.llvm.contextSetDiagnosticHandler(context, this.diagnosticHandler, null);
      const firstLine = Buffer.from(ir.subarray(0, ir.indexOf(LINE_FEED) + 1));
      const asked = Object.values(MODULE_OPTIONS).map((option) => `${option}=${String(firstLine.includes(option))}`);
      this.setOptions([...asked, `-disable-peephole=${String(!withPeephole)}`]);
      const machine = this.machine(target).ref;
      const module = this.parse(context, ir);
      const error = this.llvm.runPasses(module, PASS_PIPELINE, machine, this.passOptions);
      if (error) throw llvmError(this.llvm.getErrorMessage(error));
      const object = this.emit(machine, module);
      // LLVM returns an object even after it has reported an error.
      if (this.errors[0] !== undefined) throw llvmError(this.errors[0]);
      return object;
    } finally {
      this.llvm.contextDispose(context);
    }
  }

  private setOptions(options: readonly string[]): void {
    this.llvm.parseCommandLineOptions(options.length + 1, ["zluda_precompile", ...options], "");
  }

  private parse(context: c.Ref, ir: Uint8Array): c.Ref {
    const buffer = this.llvm.createMemoryBuffer(ir, ir.length, "batch");
    const module = this.create((result, message) => this.llvm.parseIr(context, buffer, result, message));
    this.check((message) => this.llvm.verifyModule(module, c.VERIFIER_RETURNS_STATUS, message));
    return module;
  }

  private emit(machine: c.Ref, module: c.Ref): Uint8Array {
    const buffer = this.create((result, message) =>
      this.llvm.emitToMemoryBuffer(machine, module, c.FILE_TYPE_OBJECT, message, result),
    );
    const object = c.copyBytes(this.llvm.getBufferStart(buffer), this.llvm.getBufferSize(buffer));
    this.llvm.disposeMemoryBuffer(buffer);
    return object;
  }

  private machine({ name, waveSize, avoidedFeatures = [] }: Target): Machine {
    const known = this.machines.get(name);
    if (known) return known;
    const amdgpu = this.create((result, message) => this.llvm.getTargetFromTriple(TRIPLE, result, message));
    const ref = this.llvm.createTargetMachine(
      amdgpu,
      TRIPLE,
      name,
      // With xnack and sramecc left open, an object loads whichever way they are set.
      [`+wavefrontsize${waveSize}`, ...[...HIDDEN_FEATURES, ...avoidedFeatures].map((feature) => `-${feature}`)].join(),
      CODEGEN_LEVEL,
      c.RELOCATION_PIC,
      c.CODE_MODEL_DEFAULT,
    );
    const layout = this.llvm.createTargetDataLayout(ref);
    const machine = { ref, dataLayout: this.takeMessage(this.llvm.copyStringRepOfTargetData(layout)) };
    this.llvm.disposeTargetData(layout);
    this.machines.set(name, machine);
    return machine;
  }

  /** Runs a call that returns nonzero and a message on failure. */
  private check(call: (message: c.Out) => number): void {
    const message: c.Out = [null];
    const failed = call(message) !== 0;
    const text = message[0] ? this.takeMessage(message[0]) : "";
    if (failed) throw llvmError(text);
  }

  private create(call: (result: c.Out, message: c.Out) => number): c.Ref {
    const result: c.Out = [null];
    this.check((message) => call(result, message));
    if (!result[0]) throw llvmError("no result");
    return result[0];
  }

  private takeMessage(message: c.Ref): string {
    const text = c.readString(message);
    this.llvm.disposeMessage(message);
    return text;
  }
}

function llvmError(text: string): PtxError {
  const cause = text
    .trim()
    .split("\n", 2)
    .join(": ")
    .replace(/^<unknown>:0:0: (in function .*?\): )?/, "")
    .replace(/ in function '.*'/, "")
    .replace(/\s+/g, " ");
  const remedy = cause.startsWith("stack frame size")
    ? "use a build with less local memory for each thread"
    : REPORT_IT;
  return new PtxError({ code: "llvm-error", message: `LLVM: ${cause.slice(0, 300)}`, remedy });
}
