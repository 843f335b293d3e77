// Runs a case on our imitation of HIP and then on AMD's own. The kernels are the same, so every logit must be too.
import { isDeepStrictEqual } from "node:util";
import { runPrecompiled } from "./agreement.js";
import type { Case } from "./cases.js";
import type { Installation } from "./installation.js";
import { offloadFaults } from "./verdict.js";

/** llama.cpp's pool maps more memory each time that it grows. Gives the faults. */
export async function compareHips(llama: Installation, each: Case, kept: string): Promise<string[]> {
  const imitated = await runPrecompiled(llama, each, kept);
  const real = await runPrecompiled(llama, each, kept, ["--real-hip"]);
  console.log(
    `${each.name}: ${real.kernels.size} kernels ran on AMD's HIP, and the pool had ${real.mappings} mappings`,
  );
  return [
    ...offloadFaults(real, each.uses),
    ...(real.mappings > 1 ? [] : ["the pool never had to grow"]),
    ...(isDeepStrictEqual(real.result, imitated.result) ? [] : ["the tokens or their logits differ"]),
  ];
}
