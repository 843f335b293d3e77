export { type Diagnostic, PtxError } from "../support/diagnostic.js";
export type * from "./ast.js";
export { parseBody } from "./body.js";
export { declaredShared } from "./declared-shared.js";
export { hasDeviceRuntime, isLibcudadevrt } from "./device-runtime-part.js";
export { parseInitializer } from "./initializer.js";
export { linkModules, type Program } from "./link.js";
export { isDefined, parseModule } from "./module.js";
