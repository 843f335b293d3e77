// Runs generated programs in the simulator against the model, and shrinks those that fail.
import { compileCases, runCases } from "../instructions/harness.js";
import { interpret } from "./model.js";
import { generate } from "./program.js";

export function withExpected(program) {
  return { ...program, expected: interpret(program) };
}

/** For each program, its faults under the first of `seeds` that shows any. */
export function faultsOf(programs, target, seeds) {
  const store = compileCases(programs, { target });
  const runs = seeds.map((seed) => [seed, runCases("", programs, { target, seed }, store)]);
  return programs.map((program) => {
    const faults = runs.map(([seed, run]) => run(program).map((fault) => `seed ${seed || "none"}: ${fault}`));
    return faults.find(({ length }) => length > 0) ?? [];
  });
}

/**
 * Drops statements until no more can go. `failing` takes programs and says of each whether it fails; it gets many at
 * once, since to start the compiler costs more than to compile one.
 */
export function shrink(name, failing) {
  const without = (paths) => withExpected(generate(name, new Set(paths)));
  for (let dropped = []; ;) {
    const { paths } = generate(name, new Set(dropped));
    const stillFails = paths.length > 0 ? failing(paths.map((path) => without([...dropped, path]))) : [];
    const spare = paths.filter((_, index) => stillFails[index]);
    if (spare.length === 0) return without(dropped);
    // Each can go alone, and most can go together.
    const together = failing(spare.map((_, index) => without([...dropped, ...spare.slice(0, index + 1)])));
    dropped = [...dropped, ...spare.slice(0, Math.max(together.lastIndexOf(true), 0) + 1)];
  }
}
