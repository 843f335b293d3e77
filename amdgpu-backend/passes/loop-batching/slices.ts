// Parts a loop into what leads to its global loads, and what depends on them and so can be done later.
import { elementsOf } from "../../../ptx-frontend/ast.js";
import type { Instruction, Label, Register } from "../../../ptx-frontend/index.js";
import { isLoadOrStore } from "../../analysis/parameters.js";
import type { Block, Loop } from "../../mir/cfg.js";
import type { MirFunction } from "../../mir/function.js";
import { conflicts, isArithmetic, isGlobalLoad } from "../../mir/hoisting.js";
import { type If, ifAfter } from "../../mir/ifs.js";
import { forEachWrite, readsAny } from "../../mir/operands.js";
import type { Operation } from "../../mir/statements.js";

/** In statements. The flags add about six instructions to each iteration, which is too much for a shorter loop. */
const [SHORTEST_LOOP, LONGEST_LOOP] = [12, 150];
/** nvcc unrolls the simplest loops four times itself. */
const MOST_LOADS = 3;
/** Each copy of the loop holds its own until the last has run. */
const MOST_LOADED_WORDS = 4;

export interface Slices {
  readonly loop: Loop;
  /** Of its header. */
  readonly label: Label;
  readonly loads: ReadonlySet<Operation>;
  /** What reads or writes a register that depends on the loads, and what touches shared or local memory. */
  readonly deferred: ReadonlySet<Operation>;
  /** The `if`s that are deferred whole, by their heads. */
  readonly ifs: ReadonlyMap<Block, If>;
}

/** Undefined unless the loop is worth batching, and neither its course nor its addresses depend on what it loads. */
export function sliceLoop(loop: Loop, { blockAt }: MirFunction): Slices | undefined {
  const { blocks, header } = loop;
  const length = blocks.reduce((sum, { statements }) => sum + statements.length, 0);
  if (!loop.isReducible || length < SHORTEST_LOOP || length > LONGEST_LOOP) return undefined;
  const statements = blocks.flatMap((block) => block.statements);
  const loads = statements.filter(isBatchable);
  const results = loads.flatMap(({ destinations }) => elementsOf(destinations[0]) as Register[]);
  const words = results.reduce((sum, { type }) => sum + Math.ceil(type.bits / 32), 0);
  if (loads.length === 0 || loads.length > MOST_LOADS || words > MOST_LOADED_WORDS) return undefined;
  const uses = statements.flatMap((each) => (each.kind === "branch" ? each.targets : []));
  const label = uses.find((use) => blockAt(use.label) === header)?.label;
  if (!label || label.forbidsUnrolling || !statements.every(mayPassLoads)) return undefined;

  const pending = new Set(results);
  const { deferred, ifs } = findDeferred(loop, pending);
  const inner = blocks.flatMap((block) => (block.loop === loop ? [] : block.statements));
  const branches = blocks.flatMap((block) => (ifs.has(block) ? [] : block.statements.filter(isBranch)));
  if ([...loads, ...inner, ...branches].some((each) => deferred.has(each))) return undefined;
  if (inner.some(isBatchable) || loads.some((load) => readsAny(load, pending))) return undefined;
  return { loop, label, loads: new Set(loads), deferred, ifs };
}

/** It adds to `pending` the registers that deferred statements write. */
function findDeferred(loop: Loop, pending: Set<Register>): Pick<Slices, "deferred" | "ifs"> {
  const deferred = new Set<Operation>();
  const ifs = new Map<Block, If>();
  const defer = (statement: Operation): void => {
    deferred.add(statement);
    forEachWrite(statement, (register) => pending.add(register));
  };
  for (let size = -1; size < deferred.size;) {
    size = deferred.size;
    for (const block of loop.blocks) {
      for (const statement of block.statements) {
        if (isBatchable(statement) || !(isNearAccess(statement) || conflicts(statement, pending, pending))) continue;
        defer(statement);
        const skipped = isBranch(statement) && ifAfter(block);
        if (!skipped || skipped.join === loop.header) continue;
        ifs.set(block, skipped);
        skipped.body.statements.forEach(defer);
      }
    }
  }
  return { deferred, ifs };
}

function isBranch({ kind }: Operation): boolean {
  return kind === "branch";
}

function isBatchable(statement: Operation): statement is Instruction {
  if (statement.kind !== "instruction" || statement.guard || !isGlobalLoad(statement)) return false;
  const results = elementsOf(statement.destinations[0]);
  const fit = results.every((each) => each.kind === "register" && each.type.bits >= 16 && each.type.bits <= 64);
  return fit && statement.mnemonic.properties.reads !== "coherently";
}

/** A weak load or store of shared or local memory. */
function isNearAccess(statement: Operation): boolean {
  if (statement.kind !== "instruction" || !isLoadOrStore(statement.mnemonic)) return false;
  const { space = "", volatile, sem } = statement.mnemonic.modifiers;
  return /^(shared|local)/.test(space) && !volatile && !sem;
}

/** Whether the global loads of later iterations may start before it. */
function mayPassLoads(statement: Operation): boolean {
  if (statement.kind !== "instruction") return statement.kind === "branch" && !statement.index;
  const isConstant = statement.mnemonic.properties.reads === "constants" && isLoadOrStore(statement.mnemonic);
  return (
    isArithmetic(statement) ||
    isBatchable(statement) ||
    isNearAccess(statement) ||
    (isConstant && !isGlobalLoad(statement))
  );
}
