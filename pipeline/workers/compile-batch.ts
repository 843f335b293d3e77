// Compiles a batch so that a kernel which breaks the compiler costs only itself.
import type { Target } from "../../amdgpu-backend/targets.js";
import type { Diagnostic } from "../../support/diagnostic.js";
import type { WeighedKernel } from "./batches.js";
import type { Attempt, CompiledBatch } from "./protocol.js";

type Kernels = readonly WeighedKernel[];

/** Tries some kernels of one module. A lone diagnostic means that lowering failed as a whole. */
export type Try = (kernels: Kernels, targets: readonly Target[]) => Promise<readonly Attempt[] | Diagnostic>;

/** For each target, batches that between them account for every kernel: nearly always just one. */
export async function compileBatch(run: Try, kernels: Kernels, targets: readonly Target[]): Promise<CompiledBatch[][]> {
  const together = await run(kernels, targets);
  const results: CompiledBatch[][] = [];
  for (const [index, target] of targets.entries()) {
    const alone = async (some: Kernels): Promise<Attempt> => attemptAt(await run(some, [target]), 0);
    const guiltyTargetUnknown = "code" in together && targets.length > 1;
    const attempt = guiltyTargetUnknown ? await alone(kernels) : attemptAt(together, index);
    results.push(await rejoin(alone, kernels, await bisect(alone, kernels, attempt)));
  }
  return results;
}

function attemptAt(answer: readonly Attempt[] | Diagnostic, index: number): Attempt {
  return "code" in answer ? answer : (answer[index] as Attempt);
}

async function bisect(
  run: (kernels: Kernels) => Promise<Attempt>,
  kernels: Kernels,
  attempt: Attempt,
): Promise<CompiledBatch[]> {
  if (!("code" in attempt)) return [attempt];
  if (kernels.length === 1) {
    return [{ kernels: [], failures: kernels.map(({ name }) => ({ kernel: name, diagnostic: attempt })) }];
  }
  // Halving after a hang would wait out the time limit at every level.
  const middle = kernels.length >> 1;
  const pieces =
    attempt.code === "compiler-timeout"
      ? kernels.map((kernel) => [kernel])
      : [kernels.slice(0, middle), kernels.slice(middle)];
  const batches: CompiledBatch[] = [];
  for (const piece of pieces) batches.push(...(await bisect(run, piece, await run(piece))));
  return batches;
}

/** Puts the innocent kernels back in one object, so that the store does not show how the batch was searched. */
async function rejoin(
  run: (kernels: Kernels) => Promise<Attempt>,
  kernels: Kernels,
  pieces: CompiledBatch[],
): Promise<CompiledBatch[]> {
  if (pieces.length === 1) return pieces;
  const failures = pieces.flatMap((piece) => piece.failures);
  const innocent = kernels.filter(({ name }) => !failures.some(({ kernel }) => kernel === name));
  if (innocent.length === 0) return [{ kernels: [], failures }];
  const whole = await run(innocent);
  return "code" in whole ? pieces : [{ ...whole, failures: [...failures, ...whole.failures] }];
}
