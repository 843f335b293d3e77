// The ways in which the model is run, and what each must be seen to use.
import { seededPrompt } from "./model.js";

/** llama.cpp has other kernels for a few tokens than for many. The long one outgrows the first 256 places of its cache. */
export const PROMPTS = [seededPrompt(7), seededPrompt(280)];
export const GENERATED_TOKENS = 8;

export const ON_GPU = ["--n-gpu-layers", "all"];
export const ON_CPU = ["--device", "none"];

/** Both backends round a product's other operand to the weights' precision, but not in the same way. */
const FORMATS = {
  f16: { weights: "F16", tolerance: 0.01, uses: ["mul_mat_f", "mul_mat_vec_f", "cublasGemmEx"] },
  q8_0: { weights: "Q8_0", tolerance: 0.05, uses: ["mul_mat_q", "mul_mat_vec_q"] },
  q4_k: { weights: "Q4_K_M", tolerance: 0.08, uses: ["mul_mat_q", "mul_mat_vec_q"] },
};

const PLAIN = { args: ["--flash-attn", "off"], uses: ["soft_max_f32", "cublasGemmBatchedEx"] };
const FLASH = { args: ["--flash-attn", "on"], uses: ["flash_attn_ext_f16"] };
/** At compute capability 8.6, only a quantised cache makes llama.cpp choose its vector kernel for shared keys. */
const FLASH_QUANTISED = {
  args: [...FLASH.args, "--cache-type-k", "q8_0", "--cache-type-v", "q8_0"],
  uses: [...FLASH.uses, "flash_attn_ext_vec"],
};

const combine = (format, { args, uses }) => ({
  ...format,
  args,
  uses: [...format.uses, ...uses, "cuGraphLaunch", "cuMemMap"],
});

export const CASES = Object.fromEntries([
  ...Object.entries(FORMATS).flatMap(([name, format]) => [
    [name, combine(format, PLAIN)],
    [`${name}-flash`, combine(format, FLASH)],
  ]),
  ["q4_k-flash-q8_0-cache", combine(FORMATS.q4_k, FLASH_QUANTISED)],
]);
