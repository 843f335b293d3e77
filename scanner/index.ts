// Walks paths, and says where in which file device code lies. Neither function throws for bad input.
import type { FindOptions, FoundFiles, ScannedFile } from "./interface.js";
export type * from "./interface.js";

export declare function findFiles(paths: readonly string[], options?: FindOptions): FoundFiles;
export declare function scanFile(path: string): ScannedFile;
export declare class InputError extends Error {
  readonly problem: import("./interface.js").Problem;
}
