// Where a batch fails as a whole, finds the kernels at fault by bisection, so that the others still compile.
import type { CompiledBatch } from "../../amdgpu-backend/llvm/interface.js";
import type { Target } from "../../amdgpu-backend/targets.js";
import type { WeightedKernel } from "../../store/manifest.js";
import type { Diagnostic } from "../../support/diagnostic.js";
import type { Attempt } from "./protocol.js";

type Kernels = readonly WeightedKernel[];

/**
 * Compiles some kernels of one module, with an attempt for each target.
 * A lone diagnostic means that lowering failed.
 */
type CompileForTargets = (kernels: Kernels, targets: readonly Target[]) => Promise<readonly Attempt[] | Diagnostic>;
type CompileForOneTarget = (kernels: Kernels) => Promise<Attempt>;

/** For each target, batches that between them account for every kernel: nearly always just one. */
export async function compileOrBisect(
  compile: CompileForTargets,
  kernels: Kernels,
  targets: readonly Target[],
): Promise<CompiledBatch[][]> {
  const together = await compile(kernels, targets);
  const results: CompiledBatch[][] = [];
  for (const [index, target] of targets.entries()) {
    const alone: CompileForOneTarget = async (some) => attemptAt(await compile(some, [target]), 0);
    const failingTargetUnknown = "code" in together && targets.length > 1;
    const attempt = failingTargetUnknown ? await alone(kernels) : attemptAt(together, index);
    results.push(await rejoin(alone, kernels, await bisect(alone, kernels, attempt)));
  }
  return results;
}

function attemptAt(answer: readonly Attempt[] | Diagnostic, index: number): Attempt {
  return "code" in answer ? answer : (answer[index] as Attempt);
}

async function bisect(compile: CompileForOneTarget, kernels: Kernels, attempt: Attempt): Promise<CompiledBatch[]> {
  if (!("code" in attempt)) return [attempt];
  if (kernels.length === 1) {
    return [{ kernels: [], failures: kernels.map(({ name }) => ({ kernel: name, diagnostic: attempt })) }];
  }
  // After a hang each kernel is tried alone, since halving would wait out the time limit at every level.
  const middle = kernels.length >> 1;
  const pieces =
    attempt.code === "compiler-timeout"
      ? kernels.map((kernel) => [kernel])
      : [kernels.slice(0, middle), kernels.slice(middle)];
  const batches: CompiledBatch[] = [];
  for (const piece of pieces) batches.push(...(await bisect(compile, piece, await compile(piece))));
  return batches;
}

/** Compiles the sound kernels again as one object, so that the store does not depend on how the batch was split. */
async function rejoin(
  compile: CompileForOneTarget,
  kernels: Kernels,
  pieces: CompiledBatch[],
): Promise<CompiledBatch[]> {
  if (pieces.length === 1) return pieces;
  const failures = pieces.flatMap((piece) => piece.failures);
  const sound = kernels.filter(({ name }) => !failures.some(({ kernel }) => kernel === name));
  if (sound.length === 0) return [{ kernels: [], failures }];
  const whole = await compile(sound);
  return "code" in whole ? pieces : [{ ...whole, failures: [...failures, ...whole.failures] }];
}
