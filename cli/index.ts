// The library. What is exported here keeps working in every later release.
export { type CopyOptions, copyShim } from "../pipeline/copy-shim.js";
export { extract, type ExtractReport } from "../pipeline/extract.js";
export { installedGpus } from "../pipeline/gpus.js";
export * from "../pipeline/maintenance.js";
export type * from "../pipeline/options.js";
export { check, precompile } from "../pipeline/precompile.js";
export * from "../pipeline/report.js";
export { scan } from "../pipeline/scan.js";
export { StoreError } from "../store/store.js";
export { BackendError, UsageError } from "../support/errors.js";
export { ToolchainError } from "../support/toolchain.js";
