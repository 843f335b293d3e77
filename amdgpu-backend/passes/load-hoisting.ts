// Moves global loads up over short `if`s, to where an earlier load starts, so that the two wait for memory together.
// NVIDIA's assembler does that by predicating the `if`. LLVM keeps its branch, and moves no load across one.
//
//   ld.global.b32 a, [p];                       ld.global.b32 b, [q];
//   @none bra JOIN;                             ld.global.b32 a, [p];
//   add.s32 a, a, bias;                 ->      @none bra JOIN;
//   JOIN: ld.global.b32 b, [q];                 add.s32 a, a, bias;  JOIN:
import type { Block } from "../mir/cfg.js";
import { buildFunction, type MirFunction } from "../mir/function.js";
import { Gathering, type Reach } from "../mir/gathering.js";
import { isGlobalLoad, ordersMemory } from "../mir/hoisting.js";
import { mapFunctions } from "../mir/program.js";
import type { Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

const REACH: Reach = { registers: 12, statements: 300 };

export const loadHoisting: Pass = { name: "load-hoisting", run: (program) => mapFunctions(program, hoistLoads) };

/** The statements since a load, in which control only skips forward and nothing orders memory. */
interface Stretch {
  readonly gathering: Gathering;
  hasJoined: boolean;
}

function hoistLoads(fn: MirFunction): MirFunction {
  const statements = fn.statements.slice();
  const stretchFrom = (start: number): Stretch => ({
    gathering: new Gathering(statements, start, REACH),
    hasJoined: false,
  });
  let stretch: Stretch | undefined;
  let skip: { readonly from: number; readonly branch: Operation } | undefined;
  let hasMoved = false;
  let index = -1;
  for (const statement of fn.statements) {
    index++;
    if (statement.kind === "label") {
      const joins = skip !== undefined && endsSkip(fn.blockAt(statement), skip.branch);
      if (joins && stretch) stretch.hasJoined = true;
      else stretch = undefined;
      skip = undefined;
    } else if (statement.kind === "branch" && statement.guard && !statement.index && !skip) {
      skip = { from: index, branch: statement };
    } else if (statement.kind !== "instruction" || ordersMemory(statement)) {
      stretch = skip = undefined;
    } else if (isGlobalLoad(statement)) {
      if (skip) stretch ??= stretchFrom(skip.from);
      else if (!stretch) stretch = stretchFrom(index);
      else if (stretch.hasJoined && stretch.gathering.take(statement, index)) hasMoved = true;
      else if (stretch.hasJoined) stretch = stretchFrom(index);
    }
  }
  return hasMoved ? buildFunction(fn.source, statements) : fn;
}

/** Whether the block is reached only by the branch, and by the straight code that it skips. */
function endsSkip({ predecessors }: Block, branch: Operation): boolean {
  return predecessors.length === 2 && predecessors.some(({ statements }) => statements.at(-1) === branch);
}
