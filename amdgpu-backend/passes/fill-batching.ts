// Lets the loads that fill a shared tile start together, by moving them up over its stores. This is for kernels with
// matrix products on chips with many registers. LLVM's scheduler for those groups only the loads from one base address.
//
//   ld.global.b32 a, [p];  st.shared.b32 [s], a;          add.s64 q, p, row;  ld.global.b32 b, [q];
//   add.s64 q, p, row;                               ->   ld.global.b32 a, [p];  region.end;
//   ld.global.b32 b, [q];  st.shared.b32 [s+4], b;        st.shared.b32 [s], a;  st.shared.b32 [s+4], b;
import type { Instruction } from "../../ptx-frontend/index.js";
import { isProduct } from "../analysis/matrix-products.js";
import { newInstruction } from "../mir/builder.js";
import { buildFunction, type MirFunction } from "../mir/function.js";
import { Gathering, type Reach } from "../mir/gathering.js";
import { isGlobalLoad, isSharedStore, separatesLoads } from "../mir/hoisting.js";
import { mapFunctions } from "../mir/program.js";
import type { Pass } from "./pass.js";

export const fillBatching: Pass<boolean> = {
  name: "fill-batching",
  settingFor: ({ hasLargeRegisterFile = false }) => hasLargeRegisterFile,
  run: (program, { mnemonics }, hasRoom) =>
    hasRoom && [...mnemonics].some(isProduct) ? mapFunctions(program, batchFills) : program,
};

const REACH: Reach = { registers: 48, statements: 800 };

/** The straight code since a load. */
interface Batch {
  readonly first: Instruction;
  readonly gathering: Gathering;
  readonly hasStored: boolean;
}

function batchFills(fn: MirFunction): MirFunction {
  const statements = fn.statements.slice();
  // A region ends after each of these, or the scheduler would put the loads back beside their stores.
  const firsts = new Set<Instruction>();
  let batch: Batch | undefined;
  fn.statements.forEach((statement, index) => {
    if (statement.kind !== "instruction") batch = undefined;
    else if (isSharedStore(statement)) batch &&= { ...batch, hasStored: true };
    else if (separatesLoads(statement)) batch = undefined;
    else if (!isGlobalLoad(statement)) return;
    else if (!batch?.gathering.take(statement, index))
      batch = { first: statement, gathering: new Gathering(statements, index, REACH), hasStored: false };
    else if (batch.hasStored) firsts.add(batch.first);
  });
  if (firsts.size === 0) return fn;
  const ended = statements.flatMap((each) =>
    each.kind === "instruction" && firsts.has(each)
      ? [each, newInstruction({ at: each.at, guard: undefined }, "region.end", [])]
      : each,
  );
  return buildFunction(fn.source, ended);
}
