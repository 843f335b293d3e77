// In the LDS overflow build, the shared loads of one kind that follow each other are all made at the first. They share
// a test of whether any of them leaves LDS, and if one does, the wave waits for device memory only once.
import type { Instruction } from "../../../ptx-frontend/index.js";
import { at } from "../../../support/collections.js";
import { POINTERS, type Type, type Value } from "../../llvm/ir/values.js";
import { separatesLoads } from "../../mir/hoisting.js";
import type { FunctionContext } from "../function-context.js";
import type { InstructionContext } from "../instruction-context.js";
import { perFunction } from "../per-function.js";
import { toPointer } from "./addresses.js";
import { basedAddress } from "./shared-bases.js";

export interface RunOfLoads {
  readonly type: Type;
  /** Each holds its registers until its turn. */
  readonly longest: number;
  /** Whether this lane's address means anything. */
  readonly isGiven?: () => Value;
}

const loadedAhead = perFunction(() => new Map<Instruction, Value>());

/** What lies at the instruction's address. Undefined if it cannot be part of a run. */
export function loadInRun({ ir, fn, instruction }: InstructionContext, run: RunOfLoads): Value | undefined {
  const loaded = loadedAhead(fn);
  if (loaded.has(instruction)) return loaded.get(instruction);
  const members = runFrom(fn, instruction, run.longest);
  if (members.size === 0) return undefined;
  const pointers = Array.from(members.values(), (address) =>
    toPointer(ir, run.isGiven ? ir.select(run.isGiven(), address, 0) : address, POINTERS.shared),
  );
  const values = ir.loadTogether(run.type, pointers, (each) => each);
  [...members.keys()].forEach((member, index) => loaded.set(member, at(values, index)));
  return loaded.get(instruction);
}

/** Each member with its address. */
function runFrom(fn: FunctionContext, first: Instruction, longest: number): Map<Instruction, Value> {
  const { statements } = fn.block;
  const members = new Map<Instruction, Value>();
  for (let index = fn.index; index < statements.length && members.size < longest; index++) {
    const statement = at(statements, index);
    if (statement.kind !== "instruction" || separatesLoads(statement)) break;
    if (statement.mnemonic.text !== first.mnemonic.text) continue;
    const address = statement.guard ? undefined : basedAddress(fn, at(statement.sources, 0), index);
    if (!address) break;
    members.set(statement, fn.ir.add(address.base, address.offset));
  }
  return members;
}
