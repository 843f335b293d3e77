// Finds the forks after which the members of a meeting or barrier may come to it at different places or times.
import type { Block } from "../lowering/flow-graph.js";
import { cyclesOf } from "../lowering/loops.js";
import { followsBallot } from "./ballots.js";
import { forksOf, leadingTo, type Arm } from "./control.js";
import type { Definition } from "./definitions.js";
import { LANES, WARPS } from "./divergence.js";
import { groupBy } from "./grouping.js";
import { isBarrierKind, kindOf, maskOf, mayNeedScheduling } from "./roles.js";
import { blocksOf, isNoBarrier, type Hazard, type Site, type Survey } from "./survey.js";

/** Sites that wait for the same threads. */
interface Group {
  readonly sites: readonly Site[];
  /** What asks the warp for their mask, which then knows of the forks before it. */
  readonly vote?: Definition;
}

export function meetingHazards(survey: Survey): Hazard[] {
  const sites = [...survey.sites.meeting, ...survey.sites.barrier].filter(({ instruction }) =>
    mayNeedScheduling(instruction.mnemonic, survey.pairsWarps),
  );
  const kinds = groupBy(sites, ({ instruction }) => kindOf(instruction));
  return [...kinds].flatMap(([kind, some]) => missedMeetings(survey, kind, some));
}

/** Two arms hold a site, or one does and the lanes of another go on to a later one. */
function missedMeetings(survey: Survey, cause: string, sites: readonly Site[]): Hazard[] {
  const { control } = survey;
  const isBarrier = isBarrierKind(cause);
  const parts = (fork: Block): boolean => survey.parts(fork, isBarrier && survey.pairsWarps ? WARPS : LANES);
  const enclosing = control.enclosing(blocksOf(sites));
  const parting = new Set([...enclosing].filter(({ fork }) => parts(fork)));
  if (parting.size === 0) return [];

  const inOneArm = ({ sites: group, vote }: Group): Block[] => {
    const since = vote?.block;
    const arms = control.enclosing(blocksOf(group), (fork) => since?.dominates(fork) ?? true);
    if (arms.size === 0) return [];
    // Lanes that come round to the vote again get another mask.
    const goals = blocksOf(group).filter((block) => block !== since);
    const ahead = leadingTo(goals, (block) => isNoBarrier(block) && block !== since);
    const forks = control.forksBetween(arms, ({ entry }) => ahead.has(entry));
    return forks.filter((fork) => parts(fork) && !(vote && followsBallot(fork, vote, survey.definitions)));
  };
  const groups = isBarrier ? [{ sites }] : byMask(survey, sites);
  const suspects = new Set([...control.forksBetween(parting, (arm) => parting.has(arm)), ...groups.flatMap(inOneArm)]);
  if (suspects.size === 0) return [];

  const firsts = firstSites(survey, sites);
  const scatters = (fork: Block): boolean => {
    const bound = control.armsOf(fork).map(({ entry }) => (entry.order > fork.order ? firsts.get(entry) : "several"));
    return bound.some((site) => site === "several" || site !== bound[0]);
  };
  const counts = countSites(survey, sites, enclosing);
  const pending = leadingTo(blocksOf(sites), (block) => isBarrier || isNoBarrier(block));
  return [...suspects]
    .filter(scatters)
    .map((fork) => ({ fork, cause, ...(Number.isNaN(counts.get(fork)) && { pending }) }));
}

/** For each block, the block of the next site. Lanes that are all bound for one, in one round of its loop, join there. */
function firstSites(survey: Survey, sites: readonly Site[]): Map<Block, Block | "several"> {
  const own = new Set(blocksOf(sites));
  const headers = new Set(cyclesOf(survey.flow, own).map(({ header }) => header));
  const firsts = new Map<Block, Block | "several">(Array.from(own, (block) => [block, block]));
  for (let changed = [...own], block; (block = changed.pop());) {
    for (const each of block.predecessors.filter((predecessor) => !own.has(predecessor))) {
      const [known, goesRound] = [firsts.get(each), headers.has(block) && each.order >= block.order];
      const offered = (goesRound ? undefined : firsts.get(block)) ?? "several";
      if (known === offered || known === "several") continue;
      firsts.set(each, known ? "several" : offered);
      changed.push(each);
    }
  }
  return firsts;
}

/** Masks that are worked out, and not asked of the warp, may be equal however each is written. */
function byMask({ definitions }: Survey, sites: readonly Site[]): Group[] {
  const groups = groupBy(sites, (site) => {
    const mask = maskOf(site.instruction);
    const origin = definitions.originOf(mask, site);
    return definitions.constantOf(mask, site) ?? ("step" in origin && asksWarp(origin) ? origin : "worked out");
  });
  return [...groups].map(([origin, sites]) => (typeof origin === "object" ? { sites, vote: origin } : { sites }));
}

function asksWarp({ step }: Definition): boolean {
  return step.kind === "instruction" && /^(?:vote|match|activemask)$/.test(step.mnemonic.opcode);
}

/** How many sites a lane passes between each fork and its join, or NaN if that depends on its way. */
function countSites(survey: Survey, sites: readonly Site[], enclosing: ReadonlySet<Arm>): Map<Block, number> {
  const own = new Map<Block, number>();
  for (const { block } of sites) own.set(block, (own.get(block) ?? 0) + 1);
  // A fork that is met before it is counted lies in a loop.
  const counts = new Map(forksOf(enclosing).map((fork) => [fork, NaN]));
  for (const fork of [...counts.keys()].sort((a, b) => b.order - a.order)) {
    const [first = NaN, ...others] = survey.control
      .armsOf(fork)
      .map(({ blocks }) => blocks.reduce((sum, block) => sum + (own.get(block) ?? 0) + (counts.get(block) ?? 0), 0));
    if (others.every((count) => count === first)) counts.set(fork, first);
  }
  return counts;
}
