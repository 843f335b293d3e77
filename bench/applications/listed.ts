// The page lists the applications that run, and then those that cannot.
import type { Application } from "./application.js";
import { APPLICATIONS } from "./index.js";
import { ONNX_RUNTIME } from "./onnxruntime.js";

export const WITHOUT_PTX: readonly Application[] = [ONNX_RUNTIME];
export const LISTED = [...APPLICATIONS, ...WITHOUT_PTX];
