// A Llama with seeded weights, as small as still makes llama.cpp choose the kernels that it uses for real models.
import { createHash } from "node:crypto";
import { encodeGguf, type Metadata, type Tensor } from "./gguf.js";

export const LAYERS = 2;
export const CONTEXT = 512;
export const VOCABULARY = 256;
/**
 * A row is a whole number of Q4_K's blocks of 256. The heads are Llama 3's: 128 wide, four to a key. With a
 * feed-forward of 512, llama.cpp would lay a fused product's output over its input, which races on any GPU.
 */
const [WIDTH, FEED_FORWARD, HEAD, HEADS, KEY_HEADS] = [256, 768, 128, 4, 1];

const SPECIAL_TOKENS = ["<unk>", "<s>", "</s>", "<0x0A>"];
const [NORMAL, UNKNOWN, CONTROL, BYTE] = [1, 2, 3, 6];
const SPECIAL_TYPES = [UNKNOWN, CONTROL, CONTROL, BYTE];

const seededBytes = (seed: string, outputLength: number): Buffer =>
  createHash("shake256", { outputLength }).update(seed).digest();

/** Bell-shaped, with a mean of 0 and a deviation of 1: each is the sum of four bytes. */
function seededNoise(seed: string, count: number): Float32Array {
  const bytes = seededBytes(seed, 4 * count);
  const sumAt = (at: number): number =>
    bytes.readUInt8(at) + bytes.readUInt8(at + 1) + bytes.readUInt8(at + 2) + bytes.readUInt8(at + 3);
  return Float32Array.from({ length: count }, (_, index) => (sumAt(4 * index) - 510) / 147.8);
}

/** For inputs with a standard deviation of 1, its outputs have one of `gain`. */
function matrix(name: string, inputs: number, outputs: number, gain = 1): Tensor {
  const values = seededNoise(name, inputs * outputs).map((noise) => (noise * gain) / Math.sqrt(inputs));
  return { name: `${name}.weight`, shape: [inputs, outputs], values };
}

function norm(name: string): Tensor {
  return { name: `${name}.weight`, shape: [WIDTH], values: seededNoise(name, WIDTH).map((noise) => 1 + noise / 8) };
}

/**
 * Attention gets gains above 1. Else it would average a long prompt to nearly nothing, and its faults would not show.
 */
function layer(prefix: string, feedForward: number): Tensor[] {
  return [
    norm(`${prefix}.attn_norm`),
    matrix(`${prefix}.attn_q`, WIDTH, HEADS * HEAD, 2),
    matrix(`${prefix}.attn_k`, WIDTH, KEY_HEADS * HEAD),
    matrix(`${prefix}.attn_v`, WIDTH, KEY_HEADS * HEAD),
    matrix(`${prefix}.attn_output`, HEADS * HEAD, WIDTH, 1.5),
    norm(`${prefix}.ffn_norm`),
    matrix(`${prefix}.ffn_gate`, WIDTH, feedForward),
    matrix(`${prefix}.ffn_up`, WIDTH, feedForward),
    matrix(`${prefix}.ffn_down`, feedForward, WIDTH),
  ];
}

function tokenizer(): Metadata {
  const tokens = Array.from({ length: VOCABULARY }, (_, id) => SPECIAL_TOKENS[id] ?? `▁${id}`);
  return {
    "tokenizer.ggml.model": ["string", "llama"],
    "tokenizer.ggml.tokens": ["string", tokens],
    "tokenizer.ggml.token_type": ["i32", tokens.map((_, id) => SPECIAL_TYPES[id] ?? NORMAL)],
  };
}

/** In f32, for llama-quantize to convert. */
export function seededModel(feedForward = FEED_FORWARD): Buffer {
  const metadata: Metadata = {
    "general.architecture": ["string", "llama"],
    "llama.block_count": ["u32", LAYERS],
    "llama.context_length": ["u32", CONTEXT],
    "llama.embedding_length": ["u32", WIDTH],
    "llama.feed_forward_length": ["u32", feedForward],
    "llama.attention.head_count": ["u32", HEADS],
    "llama.attention.head_count_kv": ["u32", KEY_HEADS],
    "llama.attention.key_length": ["u32", HEAD],
    "llama.attention.value_length": ["u32", HEAD],
    "llama.attention.layer_norm_rms_epsilon": ["f32", 1e-5],
    ...tokenizer(),
  };
  return encodeGguf(metadata, [
    matrix("token_embd", WIDTH, VOCABULARY, Math.sqrt(WIDTH)),
    ...Array.from({ length: LAYERS }, (_, index) => layer(`blk.${index}`, feedForward)).flat(),
    norm("output_norm"),
    matrix("output", WIDTH, VOCABULARY),
  ]);
}

export function seededPrompt(length: number): number[] {
  const ordinary = VOCABULARY - SPECIAL_TOKENS.length;
  return Array.from(seededBytes(`prompt ${length}`, length), (byte) => SPECIAL_TOKENS.length + (byte % ordinary));
}
