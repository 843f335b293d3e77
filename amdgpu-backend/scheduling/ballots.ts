// `mask = ballot(c); if (c) shuffle(mask)`: the branch parts the warp, but not the members of the mask.
import type { Operand } from "../../ptx-frontend/index.js";
import type { Block } from "../lowering/flow-graph.js";
import { conditionsOf } from "./control.js";
import { endOf, type Definition, type Definitions, type Position } from "./definitions.js";

/** Of integers. Compilers often branch on the opposite of what they voted on. */
const OPPOSITES: Partial<Record<string, string>> = { ne: "eq", ge: "lt", le: "gt", hs: "lo", ls: "hi" };

/** Whether the fork asks each lane what the vote did. */
export function followsBallot(fork: Block, vote: Definition, definitions: Definitions): boolean {
  const [guard, index] = conditionsOf(fork);
  const predicate = vote.step.kind === "instruction" && vote.step.mnemonic.opcode === "vote" && vote.step.sources[0];
  if (!guard || index || !predicate) return false;
  const [voted, asked] = [questionOf(predicate, vote, definitions), questionOf(guard, endOf(fork), definitions)];
  return voted.every((part, at) => part !== undefined && part === asked[at]);
}

/** The same for two predicates that are always equal or always opposite. It has an undefined part if nothing is sure. */
function questionOf(predicate: Operand, position: Position, definitions: Definitions): unknown[] {
  const origin = definitions.originOf(predicate.kind === "negated" ? predicate.operand : predicate, position);
  if (!("step" in origin) || origin.step.kind !== "instruction") return [undefined];
  const { mnemonic, sources } = origin.step;
  const [, comparison, type] = /^setp\.(\w+)\.([bus]\d+)$/.exec(mnemonic.text) ?? [];
  const compared = sources.slice(0, 2).map((source) => definitions.identityOf(source));
  // A constant's identity is its low word.
  if (!comparison || type?.endsWith("64") || compared.includes(undefined)) return [origin];
  return [OPPOSITES[comparison] ?? comparison, type, ...compared];
}
