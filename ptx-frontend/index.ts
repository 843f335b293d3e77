export type * from "./ast.js";
export { parseBody } from "./body.js";
export { PtxError, type Diagnostic } from "./diagnostic.js";
export { parseInitializer } from "./initializer.js";
export { linkModules, type Program } from "./link.js";
export { isDefined, parseModule } from "./module.js";
