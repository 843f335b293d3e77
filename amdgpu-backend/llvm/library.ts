// The part of LLVM's C API that we call. A `Ref` is an opaque pointer, and an `Out` is an output parameter.
import { dirname } from "node:path";
import koffi from "koffi";

export type Ref = bigint;
export type Out = [Ref | null];

export interface LlvmApi {
  getVersion(major: [number], minor: null, patch: null): void;
  initializeAmdgpu(): void;
  parseCommandLineOptions(count: number, options: readonly string[], overview: string): void;
  disposeMessage(message: Ref): void;
  contextCreate(): Ref;
  contextDispose(context: Ref): void;
  contextSetDiagnosticHandler(context: Ref, handler: Ref, data: null): void;
  getDiagInfoSeverity(info: Ref): number;
  getDiagInfoDescription(info: Ref): Ref;
  createMemoryBuffer(data: Uint8Array, length: number, name: string): Ref;
  getBufferStart(buffer: Ref): Ref;
  getBufferSize(buffer: Ref): number;
  disposeMemoryBuffer(buffer: Ref): void;
  /** Takes ownership of the buffer. */
  parseIr(context: Ref, buffer: Ref, module: Out, message: Out): number;
  verifyModule(module: Ref, action: number, message: Out): number;
  getTargetFromTriple(triple: string, target: Out, message: Out): number;
  createTargetMachine(
    target: Ref,
    triple: string,
    cpu: string,
    features: string,
    level: number,
    relocation: number,
    codeModel: number,
  ): Ref;
  createTargetDataLayout(machine: Ref): Ref;
  copyStringRepOfTargetData(layout: Ref): Ref;
  disposeTargetData(layout: Ref): void;
  createPassBuilderOptions(): Ref;
  runPasses(module: Ref, passes: string, machine: Ref, options: Ref): Ref | null;
  /** Takes ownership of the error. */
  getErrorMessage(error: Ref): string;
  emitToMemoryBuffer(machine: Ref, module: Ref, fileType: number, message: Out, buffer: Out): number;
}

export const SEVERITY_ERROR = 0;
export const VERIFIER_RETURNS_STATUS = 2;
export const RELOCATION_PIC = 2;
export const CODE_MODEL_DEFAULT = 0;
export const FILE_TYPE_OBJECT = 1;

export function loadLlvm(path: string): LlvmApi {
  // Windows would seek the DLL's own imports in the current directory, which may be the tree that is being scanned.
  if (process.platform === "win32") koffi.load("kernel32.dll").func("int SetDllDirectoryW(str16)")(dirname(path));
  const library = koffi.load(path);
  const initializers = ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"].map((part): (() => void) =>
    library.func(`void LLVMInitializeAMDGPU${part}()`),
  );
  return {
    getVersion: library.func("void LLVMGetVersion(_Out_ uint32_t *, void *, void *)"),
    initializeAmdgpu: () => initializers.forEach((initialize) => initialize()),
    parseCommandLineOptions: library.func("void LLVMParseCommandLineOptions(int, const char **, const char *)"),
    disposeMessage: library.func("void LLVMDisposeMessage(void *)"),
    contextCreate: library.func("void *LLVMContextCreate()"),
    contextDispose: library.func("void LLVMContextDispose(void *)"),
    contextSetDiagnosticHandler: library.func("void LLVMContextSetDiagnosticHandler(void *, void *, void *)"),
    getDiagInfoSeverity: library.func("int LLVMGetDiagInfoSeverity(void *)"),
    getDiagInfoDescription: library.func("void *LLVMGetDiagInfoDescription(void *)"),
    createMemoryBuffer: library.func("void *LLVMCreateMemoryBufferWithMemoryRangeCopy(void *, size_t, const char *)"),
    getBufferStart: library.func("void *LLVMGetBufferStart(void *)"),
    getBufferSize: library.func("size_t LLVMGetBufferSize(void *)"),
    disposeMemoryBuffer: library.func("void LLVMDisposeMemoryBuffer(void *)"),
    parseIr: library.func("int LLVMParseIRInContext(void *, void *, _Out_ void **, _Out_ void **)"),
    verifyModule: library.func("int LLVMVerifyModule(void *, int, _Out_ void **)"),
    getTargetFromTriple: library.func("int LLVMGetTargetFromTriple(const char *, _Out_ void **, _Out_ void **)"),
    createTargetMachine: library.func(
      "void *LLVMCreateTargetMachine(void *, const char *, const char *, const char *, int, int, int)",
    ),
    createTargetDataLayout: library.func("void *LLVMCreateTargetDataLayout(void *)"),
    copyStringRepOfTargetData: library.func("void *LLVMCopyStringRepOfTargetData(void *)"),
    disposeTargetData: library.func("void LLVMDisposeTargetData(void *)"),
    createPassBuilderOptions: library.func("void *LLVMCreatePassBuilderOptions()"),
    runPasses: library.func("void *LLVMRunPasses(void *, const char *, void *, void *)"),
    getErrorMessage: library.func("const char *LLVMGetErrorMessage(void *)"),
    emitToMemoryBuffer: library.func(
      "int LLVMTargetMachineEmitToMemoryBuffer(void *, void *, int, _Out_ void **, _Out_ void **)",
    ),
  };
}

/** Makes `handler` callable by LLVM for the life of the process. */
export function registerDiagnosticHandler(handler: (info: Ref) => void): Ref {
  return koffi.register(handler, koffi.pointer(koffi.proto("void", ["void *", "void *"])));
}

export function readString(pointer: Ref): string {
  return koffi.decode.string(pointer);
}

export function copyBytes(pointer: Ref, length: number): Uint8Array {
  return new Uint8Array(koffi.view(pointer, length)).slice();
}
