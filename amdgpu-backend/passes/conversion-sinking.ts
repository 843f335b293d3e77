// Lets the loads of a row of short `if`s start together, by moving what each does with its values to after the last. An
// unrolled loop over halves that checks its bounds has such a row, and LLVM would wait in each to convert.
//
//   @p bra A;  ld.global.b16 a, [g];  cvt.f32.f16 x, a;         @p bra A;  ld.global.b16 a, [g];
//   A: @q bra B;                                                A: @q bra B;  ld.global.b16 b, [h];
//   ld.global.b16 b, [h];  cvt.f32.f16 y, b;             ->     B: @p bra C;  hide.b16 a, a;  cvt.f32.f16 x, a;
//   B:                                                          C: @q bra D;  hide.b16 b, b;  cvt.f32.f16 y, b;  D:
import type { Branch, Register } from "../../ptx-frontend/index.js";
import { at } from "../../support/collections.js";
import { MirBuilder, newInstruction, not } from "../mir/builder.js";
import type { DefUse } from "../mir/def-use.js";
import { type MirFunction, withReplacements } from "../mir/function.js";
import { conflicts, isArithmetic } from "../mir/hoisting.js";
import { type If, ifAfter, isPlainLoad, resultOf } from "../mir/ifs.js";
import { forEachMention, forEachRegister, forEachWrite, readsAny } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { MirStatement, Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const conversionSinking: Pass = { name: "conversion-sinking", run: (program) => mapFunctions(program, sink) };

/** Each load holds its register for longer, and each `if` its condition. */
const MOST_LOADS = 16;
/** With fewer, the further branches cost about what the waits did. */
const SHORTEST_ROW = 3;
/** In statements, of an `if` and of what lies between two. */
const LONGEST_BLOCK = 16;

/** An `if` with only loads and arithmetic. */
interface Loading extends If {
  /** What it loads for its tail alone. */
  readonly loaded: readonly Register[];
  /** The arithmetic that depends on those. */
  readonly tail: readonly Operation[];
}

/** Some `if`s in a row, and the registers that their tails read and write. */
interface Row {
  readonly members: readonly Loading[];
  readonly reads: ReadonlySet<Register>;
  readonly writes: ReadonlySet<Register>;
}

const NO_ROW: Row = { members: [], reads: new Set(), writes: new Set() };

const branchOf = ({ head }: If): Branch => head.statements.at(-1) as Branch;

function sink(fn: MirFunction): MirFunction {
  const replacements = new Map<MirStatement, readonly MirStatement[]>();
  for (const { members } of rowsOf(fn).filter((row) => row.members.length >= SHORTEST_ROW)) {
    const last = branchOf(at(members, members.length - 1));
    const tails = new MirBuilder(last.at);
    for (const member of members) {
      const { condition, loaded, tail } = member;
      const unset = loaded.map((each) =>
        newInstruction({ at: last.at, guard: undefined }, `unset.b${each.type.bits}`, [each]),
      );
      replacements.set(branchOf(member), [...unset, branchOf(member)]);
      for (const each of tail) replacements.set(each, []);
      tails.when(not(condition), () => {
        for (const each of loaded) tails.emit(`hide.b${each.type.bits}`, each, each);
        for (const each of tail) tails.keep(each);
      });
    }
    const { label } = at(last.targets, 0);
    replacements.set(label, [label, ...tails.statements]);
  }
  return withReplacements(fn, replacements);
}

function rowsOf({ blocks, defUse }: MirFunction): Row[] {
  const rows: Row[] = [];
  for (const head of blocks) {
    const candidate = ifAfter(head);
    const next = candidate && loadingOf(candidate, defUse);
    if (!next) continue;
    const last = rows.at(-1);
    const longer = last && follows(next, last) ? extended(last, next) : undefined;
    if (longer) rows[rows.length - 1] = longer;
    else rows.push(extended(NO_ROW, next) ?? NO_ROW);
  }
  return rows;
}

function loadingOf(candidate: If, defUse: DefUse): Loading | undefined {
  const { body } = candidate;
  if (body.statements.length > LONGEST_BLOCK || !body.statements.some(isPlainLoad)) return undefined;
  const [loaded, tail]: [Register[], Operation[]] = [[], []];
  const pending = new Set<Register>();
  for (const [index, statement] of body.statements.entries()) {
    if (isPlainLoad(statement)) {
      const result = resultOf(statement);
      const uses = defUse.usesOf(result);
      const isForTail = uses.every((use) => use.block === body && use.index > index && isComputation(use.statement));
      if (!isForTail || !defUse.isWrittenOnce(result) || defUse.isReturned(result)) continue;
      loaded.push(result);
      pending.add(result);
    } else if (!isComputation(statement)) return undefined;
    else if (readsAny(statement, pending)) {
      tail.push(statement);
      forEachWrite(statement, (register) => pending.add(register));
    }
  }
  return tail.length > 0 ? { loaded, tail, ...candidate } : undefined;
}

function isComputation(statement: Operation): boolean {
  return statement.kind === "instruction" && isArithmetic(statement);
}

function follows({ head, loaded }: Loading, { members }: Row): boolean {
  const loads = members.reduce((sum, each) => sum + each.loaded.length, loaded.length);
  return members.at(-1)?.join === head && head.statements.length <= LONGEST_BLOCK && loads <= MOST_LOADS;
}

/** Undefined if a tail could not pass all that stays. The tails keep their order. */
function extended(row: Row, next: Loading): Row | undefined {
  const [reads, writes] = [new Set(row.reads), new Set(row.writes)];
  const read = (register: Register): unknown => reads.add(register);
  if (next.head.statements.some((statement) => conflicts(statement, reads, writes))) return undefined;
  forEachRegister(next.condition, read);
  for (const statement of next.body.statements) {
    if (next.tail.includes(statement)) forEachMention(statement, read, (register) => writes.add(register));
    else if (conflicts(statement, reads, writes)) return undefined;
  }
  return { members: [...row.members, next], reads, writes };
}
