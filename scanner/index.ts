// Walks paths, and says where in which file device code lies. Neither step throws for bad input.
export { findFiles } from "./find-files.js";
export type * from "./interface.js";
export { PackageSearch } from "./packages/search.js";
export { InputError } from "./problem.js";
export { scanFile } from "./scan-file.js";
