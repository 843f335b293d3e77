// Moves global loads from a short `if` into an earlier one on the same condition, so that they wait for memory together.
// An unrolled loop that reads an optional array has a row of such `if`s, and LLVM would wait in each.
//
//   @none bra A;  ld.global.b32 a, [p];  add.s32 x, x, a;        @none bra A;  ld.global.b32 t, [p+4];
//   A: @none bra B;                                         ->   ld.global.b32 a, [p];  add.s32 x, x, a;
//   ld.global.b32 b, [p+4];  add.s32 y, y, b;  B:                A: @none bra B;  hold.b32 b, t;  add.s32 y, y, b;  B:
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import { copyOf, newInstruction, newRegister } from "../mir/builder.js";
import type { Point } from "../mir/cfg.js";
import { countBefore, type DefUse } from "../mir/def-use.js";
import { type MirFunction, withReplacements } from "../mir/function.js";
import { ordersMemory } from "../mir/hoisting.js";
import { type If, ifAfter, isPlainLoad, resultOf } from "../mir/ifs.js";
import { forEachRead, forEachRegister } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { MirStatement, Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const guardedLoads: Pass = { name: "guarded-loads", run: (program) => mapFunctions(program, gatherLoads) };

/** What moves holds a register for longer. */
const MOST_MOVED = 7;
const FARTHEST = 400;

/** The first load of an `if`, and those that move before it. */
interface Gathering extends Point {
  readonly first: Instruction;
  readonly of: If;
  readonly later: Instruction[];
}

function gatherLoads(fn: MirFunction): MirFunction {
  const replacements = new Map<MirStatement, readonly MirStatement[]>();
  for (const { first, of, later } of findGatherings(fn).filter((each) => each.later.length > 0)) {
    const branch = of.head.statements.at(-1) as Operation;
    const unset: Instruction[] = [];
    const moved = later.map((load): Instruction => {
      const result = resultOf(load);
      const [early, type] = [newRegister(result.type.name), `b${result.type.bits}`];
      unset.push(newInstruction(load, `unset.${type}`, [early]));
      replacements.set(load, [newInstruction(load, `hold.${type}`, [result, early])]);
      return copyOf(load, { destinations: [{ kind: "vector", elements: [early] }] });
    });
    replacements.set(branch, [...unset, branch]).set(first, [...moved, first]);
  }
  return withReplacements(fn, replacements);
}

function findGatherings({ blocks, defUse }: MirFunction): Gathering[] {
  const all: Gathering[] = [];
  let open: Gathering | undefined;
  let [distance, previous]: [number, If | undefined] = [0, undefined];
  for (const skipped of blocks.flatMap((head) => ifAfter(head) ?? [])) {
    const { head, body } = skipped;
    distance += head.statements.length + body.statements.length;
    if (head !== previous?.join || distance > FARTHEST) open = undefined;
    if (open && head.statements.slice(0, -1).some(ordersMemory)) open = undefined;
    previous = skipped;
    body.statements.forEach((statement, index) => {
      if (ordersMemory(statement)) open = undefined;
      if (!isPlainLoad(statement) || open?.block === body) return;
      if (open && mayJoin(open, skipped, statement, index, defUse)) open.later.push(statement);
      else {
        all.push((open = { block: body, index, first: statement, of: skipped, later: [] }));
        distance = 0;
      }
    });
  }
  return all;
}

function mayJoin(
  gathering: Gathering,
  { body, condition }: If,
  load: Instruction,
  index: number,
  defUse: DefUse,
): boolean {
  if (gathering.later.length === MOST_MOVED || !areSame(condition, gathering.of.condition)) return false;
  let isUnchanged = true;
  const since = (start: Point) => (register: Register) => {
    const definitions = defUse.definitionsOf(register);
    isUnchanged &&= countBefore(definitions, start) === countBefore(definitions, { block: body, index });
  };
  forEachRegister(condition, since({ block: gathering.block, index: 0 }));
  forEachRead(load, since(gathering));
  return isUnchanged;
}

function areSame(a: Operand, b: Operand): boolean {
  return a.kind === "negated" && b.kind === "negated" ? a.operand === b.operand : a === b;
}
