// Our definitions of the functions that NVIDIA's driver supplies.
import type { External } from "../../analysis/externals.js";
import type { Routine } from "../routines.js";
import { assertFail } from "./assert.js";
import { setConditional } from "./conditions.js";
import { alignedMalloc, free, malloc } from "./heap.js";
import { vprintf } from "./printf.js";

export const EXTERNALS: Record<External, Routine> = {
  vprintf,
  __assertfail: assertFail,
  __assert_fail: assertFail,
  malloc,
  __cuda_syscall_aligned_malloc: alignedMalloc,
  free,
  cudaGraphSetConditional: setConditional,
};
