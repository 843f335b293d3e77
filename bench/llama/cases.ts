// The ways in which the model is run, and what each must be seen to use.
import { seededPrompt } from "./model.js";

export interface Case {
  readonly name: string;
  /** The model's format, by llama-quantize's name for it. */
  readonly weights: string;
  /** The width of its feed-forward layers, if not the usual. */
  readonly feedForward?: number;
  /** For llama-server. */
  readonly args: readonly string[];
  /** Functions of the APIs, and templates of kernels, that the run must use. */
  readonly uses: readonly string[];
  /** The largest error of the logits that passes. */
  readonly tolerance: number;
}

type Format = Omit<Case, "args">;
/** Its name is added to the format's. */
type Attention = Pick<Case, "name" | "args" | "uses">;

/**
 * llama.cpp has other kernels for a few tokens than for many.
 * The long one outgrows the first 256 places of its cache.
 */
export const PROMPTS = [seededPrompt(7), seededPrompt(280)] as const;
export const GENERATED_TOKENS = 8;

export const ON_GPU = ["--n-gpu-layers", "all"];
export const ON_CPU = ["--device", "none"];

/** Both backends round a product's other operand to the weights' precision, but not in the same way. */
const F16 = { name: "f16", weights: "F16", tolerance: 0.01, uses: ["mul_mat_f", "mul_mat_vec_f", "cublasGemmEx"] };
const Q8_0 = { name: "q8_0", weights: "Q8_0", tolerance: 0.05, uses: ["mul_mat_q", "mul_mat_vec_q"] };
const Q4_K = { name: "q4_k", weights: "Q4_K_M", tolerance: 0.08, uses: ["mul_mat_q", "mul_mat_vec_q"] };

const PLAIN = { name: "", args: ["--flash-attn", "off"], uses: ["soft_max_f32", "cublasGemmBatchedEx"] };
const FLASH = { name: "-flash", args: ["--flash-attn", "on"], uses: ["flash_attn_ext_f16"] };
/** At compute capability 8.6, only a quantised cache makes llama.cpp choose its vector kernel for shared keys. */
const FLASH_QUANTISED = {
  name: "-flash-q8_0-cache",
  args: [...FLASH.args, "--cache-type-k", "q8_0", "--cache-type-v", "q8_0"],
  uses: [...FLASH.uses, "flash_attn_ext_vec"],
};

function combine(format: Format, { name, args, uses }: Attention): Case {
  return { ...format, name: format.name + name, args, uses: [...format.uses, ...uses, "cuGraphLaunch", "cuMemMap"] };
}

export const CASES: readonly Case[] = [
  ...[F16, Q8_0, Q4_K].flatMap((format) => [combine(format, PLAIN), combine(format, FLASH)]),
  combine(Q4_K, FLASH_QUANTISED),
];

/** What most people run. */
export const COMMON_CASE = combine(Q4_K, FLASH);

/** The long prompt's activations need more than the 2 MiB with which llama.cpp's pool starts. */
export const GROWING_CASE: Case = { ...COMMON_CASE, name: `${COMMON_CASE.name}-wide`, feedForward: 16_384 };
