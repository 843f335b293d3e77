import { i32, i64, POINTERS, VOID } from "../../llvm/ir/values.js";
import { toPointer } from "../memory/addresses.js";
import { routine } from "../routines.js";
import { coherent } from "./fields.js";

/** The handle of a graph's condition is the address of its value, in host memory that the shim reads. */
export const setConditional = routine("set_conditional", VOID, [i64, i32], (ir, [handle, value]) =>
  ir.store(value, toPointer(ir, handle, POINTERS.global), coherent("monotonic", "sys")),
);
