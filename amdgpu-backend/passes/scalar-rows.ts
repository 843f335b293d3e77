// Where each warp works on rows of its own, lets the scalar unit compute where those start. An access adds a lane's
// offset by itself, so its address takes no vector instruction. The kernel then takes `%tid.y` to be the same throughout
// a wave, and leaves other blocks to its general build.
//
//   add.s64 t, table, column;  add.s64 p, t, row;  !regrouped(row, table; column) !scalar-base
//   ld.global.b32 a, [p];
import type { Instruction, Register } from "../../ptx-frontend/index.js";
import type { CallGraph } from "../analysis/call-graph.js";
import { declaredExtent, readsRow } from "../analysis/launch-bounds.js";
import { COLUMN, ROW, Variation } from "../analysis/variation.js";
import type { Terms } from "../mir/annotations.js";
import type { Point } from "../mir/cfg.js";
import { annotate, type MirFunction } from "../mir/function.js";
import { isAddition, type Operation } from "../mir/statements.js";
import { WARP_SIZE, warpsInWave } from "../targets.js";
import type { Pass } from "./pass.js";

/** Fewer addresses of rows than this are not worth a build that a store may lack. */
const WORTH_ASSUMING = 16;
const MOST_TERMS = 6;

export const scalarRows: Pass<boolean> = {
  name: "scalar-rows",
  settingFor: (target) => warpsInWave(target) === 1,
  run(program, graph, isWaveAWarp) {
    const { kernel, mayAssume } = program;
    // Under a schedule, registers share storage, so none may be read later than it is.
    if (!isWaveAWarp || !mayAssume || kernel.schedule || !hasRowsOfWarps(graph)) return program;
    const addresses = new RowAddresses(kernel).find();
    if (addresses.size < WORTH_ASSUMING) return program;
    const regrouped = new Map([...(kernel.regrouped ?? []), ...addresses]);
    return { ...program, kernel: annotate(kernel, { regrouped }), assumesAlignedRows: true };
  },
};

/** A guess. Threads that shuffle, and that tell their rows apart, all but always have whole warps in each. */
function hasRowsOfWarps(graph: CallGraph): boolean {
  const { kernel, mnemonics } = graph;
  const [width = WARP_SIZE] = declaredExtent(kernel, "reqntid") ?? declaredExtent(kernel, "maxntid") ?? [];
  return width % WARP_SIZE === 0 && [...mnemonics].some(({ opcode }) => opcode === "shfl") && readsRow(graph);
}

class RowAddresses {
  private readonly variation: Variation;

  constructor(private readonly fn: MirFunction) {
    this.variation = new Variation(fn.defUse);
  }

  /** Those in loops. Only a sum in its access's own block can become part of that. */
  find(): Map<Instruction, Terms> {
    const found = new Map<Instruction, Terms>();
    for (const block of this.fn.blocks.filter(({ loop }) => loop)) {
      block.statements.forEach((statement, index) => {
        const address = globalAddressOf(statement);
        const sum = address && this.fn.defUse.definitionInBlock(address, { block, index });
        if (!sum || !isAddition(sum.statement)) return;
        const terms = this.split(sum.statement, sum);
        if (terms) found.set(sum.statement, terms);
      });
    }
    return found;
  }

  private split(last: Instruction, point: Point): Terms | undefined {
    const [common, others]: [Register[], Register[]] = [[], []];
    const pending = [...last.sources] as Register[];
    for (let term; (term = pending.pop());) {
      const causes = this.variation.causesOf(term);
      if (causes === COLUMN) others.push(term);
      else if ((causes & COLUMN) === 0) common.push(term);
      else {
        const parts = this.partsOf(term, point);
        if (!parts || pending.push(...parts) + common.length + others.length > MOST_TERMS) return undefined;
      }
    }
    const isOfRow = common.some((term) => this.variation.causesOf(term) & ROW);
    return isOfRow && others.length > 0 ? { common, others, hasScalarBase: true } : undefined;
  }

  /** Those of a sum that still hold at the point what they held for it. */
  private partsOf(register: Register, point: Point): readonly Register[] | undefined {
    const { defUse } = this.fn;
    const sum = defUse.certainDefinition(register, point);
    if (!sum || !isAddition(sum.statement)) return undefined;
    const parts = sum.statement.sources as Register[];
    const isKept = (part: Register): boolean =>
      sum.block === point.block
        ? (defUse.definitionInBlock(part, point)?.index ?? -1) < sum.index
        : defUse.isFixedAt(part, sum);
    return parts.every(isKept) ? parts : undefined;
  }
}

function globalAddressOf(statement: Operation): Register | undefined {
  if (statement.kind !== "instruction" || statement.mnemonic.modifiers.space !== "global") return undefined;
  const [address] = statement.sources;
  return address?.kind === "address" && address.base?.kind === "register" ? address.base : undefined;
}
