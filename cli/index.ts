// The library. What is exported here keeps working in every later release.
export { BackendError } from "../amdgpu-backend/llvm/protocol.js";
export { ToolchainError } from "../amdgpu-backend/toolchain.js";
export { StoreError } from "../store/store.js";
export { type CopyOptions, copyShim } from "./copy-shim.js";
export { UsageError } from "./errors.js";
export { extract, type ExtractReport } from "./extract.js";
export { installedGpus } from "./gpus.js";
export * from "./maintenance.js";
export type * from "./options.js";
export { check, precompile } from "./precompile.js";
export * from "./report.js";
export { scan } from "./scan.js";
