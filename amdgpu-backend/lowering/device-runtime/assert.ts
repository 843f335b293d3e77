import { i32, i64, VOID } from "../../llvm/ir/values.js";
import { routine } from "../routines.js";
import { sendRecord } from "./output.js";

const CUDA_ERROR_ASSERT = 710;
const PLACE = ["workgroup", "workitem"].flatMap((unit) => ["x", "y", "z"].map((axis) => `amdgcn.${unit}.id.${axis}`));

export const assertFail = routine("assertfail", VOID, [i64, i64, i32, i64], (ir, args, environment) => {
  const [condition, file, line, functionName] = args;
  sendRecord(ir, environment.address(ir, "assert"), (recorder) => {
    for (const number of [line, ...PLACE.map((name) => ir.intrinsic(i32, name))]) recorder.word(number);
    for (const text of [file, functionName, condition]) recorder.string(text);
  });
  environment.fail(ir, CUDA_ERROR_ASSERT);
});
