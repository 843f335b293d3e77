// Moves global loads up over short `if`s, to where an earlier load starts, so that the two wait for memory together.
// NVIDIA's assembler does that by predicating the `if`. LLVM keeps its branch, and moves no load across one.
//
//   ld.global.b32 a, [p];                       ld.global.b32 b, [q];
//   @none bra JOIN;                             ld.global.b32 a, [p];
//   add.s32 a, a, bias;                 ->      @none bra JOIN;
//   JOIN: ld.global.b32 b, [q];                 add.s32 a, a, bias;  JOIN:
import type { Instruction, Register } from "../../ptx-frontend/index.js";
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Block } from "../mir/cfg.js";
import { buildFunction, type MirFunction } from "../mir/function.js";
import { conflicts, isArithmetic, isGlobalLoad, ordersMemory } from "../mir/hoisting.js";
import { forEachMention } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { MirStatement, Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

/** What moves holds its registers for longer. This bounds those that are loaded at one place. */
const MOST_REGISTERS = 12;
const FARTHEST = 300;

export const loadHoisting: Pass = { name: "load-hoisting", run: (program) => mapFunctions(program, hoistLoads) };

/** The statements since a load, in which control only skips forward and nothing orders memory. */
interface Stretch {
  /** Where the loads gather. */
  start: number;
  registers: number;
  hasJoined: boolean;
}

function hoistLoads(fn: MirFunction): MirFunction {
  const statements = fn.statements.slice();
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
      if (skip) stretch ??= { start: skip.from, registers: 0, hasJoined: false };
      else if (!stretch) stretch = { start: index, registers: 0, hasJoined: false };
      else if (stretch.hasJoined && moveUp(statements, stretch, statement, index)) hasMoved = true;
      else if (stretch.hasJoined) stretch = { start: index, registers: 0, hasJoined: false };
    }
  }
  return hasMoved ? buildFunction(fn.source, statements) : fn;
}

/** Whether the block is reached only by the branch, and by the straight code that it skips. */
function endsSkip({ predecessors }: Block, branch: Operation): boolean {
  return predecessors.length === 2 && predecessors.some(({ statements }) => statements.at(-1) === branch);
}

/** Moves the load at `index` to the stretch's start, with the arithmetic that must stay before it. */
function moveUp(statements: MirStatement[], stretch: Stretch, load: Instruction, index: number): boolean {
  const registers = stretch.registers + elementsOf(load.destinations[0]).length;
  if (registers > MOST_REGISTERS || index - stretch.start >= FARTHEST) return false;
  const [reads, writes] = [new Set<Register>(), new Set<Register>()];
  const [moved, passed]: [MirStatement[], MirStatement[]] = [[], []];
  let isSkipped = false;
  for (const statement of statements.slice(stretch.start, index + 1).reverse()) {
    if (statement.kind === "label" || statement.kind === "branch") isSkipped = statement.kind === "label";
    if (statement.kind === "label" || (statement !== load && !conflicts(statement, reads, writes))) {
      passed.push(statement);
      continue;
    }
    if (statement !== load && (isSkipped || statement.kind !== "instruction" || !isArithmetic(statement))) return false;
    moved.push(statement);
    forEachMention(
      statement,
      (each) => reads.add(each),
      (each) => writes.add(each),
    );
  }
  statements.splice(stretch.start, moved.length + passed.length, ...moved.reverse(), ...passed.reverse());
  stretch.start += moved.length;
  stretch.registers = registers;
  return true;
}
