import type { Block } from "../lowering/flow-graph.js";
import { forksOf, leadingTo, type Arm } from "./control.js";
import { maskOf, mayRelease, roleOf, WHOLE_WARP } from "./roles.js";
import { blocksOf, isNoBarrier, type Hazard, type Survey } from "./survey.js";

/** One arm spins, and another leads to a write before the next barrier. */
export function spinHazards(survey: Survey): Hazard[] {
  if (survey.waits.size === 0) return [];
  // A barrier may be waiting for a thread that spins.
  const arms = survey.control.enclosing([...survey.waits, ...blocksOf(survey.sites.barrier)]);
  const releasing = (forks: ReadonlySet<Arm>, pending: ReadonlySet<Block>): Hazard[] =>
    survey.control
      .forksBetween(forks, ({ entry }) => pending.has(entry))
      .filter((fork) => survey.partsWave(fork))
      .map((fork) => ({ fork, cause: "spin", pending }));
  const beforeBarriers = leadingTo(survey.releases, isNoBarrier);
  if (survey.pairsWarps) return releasing(arms, beforeBarriers);

  // No lane passes a meeting of the whole warp while others spin, unless they can come to one themselves.
  const meeting = new Set(forksOf(survey.control.enclosing(blocksOf(survey.sites.meeting))));
  const gates = new Set(blocksOf(survey.sites.meeting).filter((block) => meetsWarpFirst(survey, block)));
  const isOpen = (block: Block): boolean => isNoBarrier(block) && !gates.has(block);
  const armsWhere = (meets: boolean): Set<Arm> => new Set([...arms].filter(({ fork }) => meeting.has(fork) === meets));
  return [
    ...releasing(armsWhere(true), beforeBarriers),
    ...releasing(armsWhere(false), leadingTo(survey.releases.filter(isOpen), isOpen)),
  ];
}

function meetsWarpFirst(survey: Survey, { statements }: Block): boolean {
  const first = statements.find((step) => roleOf(step) === "meeting" || mayRelease(step));
  if (first?.kind !== "instruction" || roleOf(first) !== "meeting") return false;
  return survey.definitions.constantOf(maskOf(first)) === survey.definitions.constantOf(WHOLE_WARP);
}
