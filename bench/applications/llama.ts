import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ON_CPU, ON_GPU } from "../llama/cases.js";
import { DEPENDENCIES } from "../llama/installation.js";
import { seededModel } from "../llama/model.js";
import { corpusPackage } from "../packages.js";
import type { Application, Results, Run } from "./application.js";

/** The seeded model's words are numbers. */
const PROMPT = "4 9 5 7 6 8 9 4 7 5 8 6";

function job({ prefix, work, device, launch }: Run): Results {
  writeFileSync(join(work, "f32.gguf"), seededModel());
  launch([join(prefix, "bin/llama-quantize"), "f32.gguf", "model.gguf", "Q8_0"]);
  const input = ["--model", "model.gguf", "--prompt", PROMPT, "--flash-attn", "on", "--threads", "1"];
  const output = ["--save-logits", "--logits-output-dir", "."];
  launch([join(prefix, "bin/llama-debug"), ...input, ...output, ...(device === "gpu" ? ON_GPU : ON_CPU)]);
  const lines = readFileSync(join(work, "llamacpp-model.txt"), "utf8").matchAll(/^\d+: (.*)$/gm);
  return { logits: [...lines].map(([, logit]) => Number(logit)) };
}

export const LLAMA: Application = {
  name: "llama.cpp",
  title: "llama.cpp b7880",
  packages: { conda: [corpusPackage("llama.cpp").spec, ...DEPENDENCIES], isBare: true },
  path: "lib/libggml-cuda.so",
  kernels: "profile",
  description:
    "Gives the logits after a prompt of 12 words, from a seeded model in Q8_0 with flash attention. " +
    "Each backend quantises the activations in its own way. [Its own check](llama-cpp.md#the-check) goes further.",
  tolerance: 0.05,
  job,
};
