// Between which threads a branch's condition may differ. Only what a question depends on is looked at.
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import { WARP_SIZE } from "../idioms/lanes.js";
import type { Block } from "../lowering/flow-graph.js";
import { conditionsOf, forksOf, type Control } from "./control.js";
import { inputsOf, placesIn, type Definition, type Definitions, type Place } from "./definitions.js";
import { isParameterCopy } from "./forms.js";
import { maskOf, roleOf } from "./roles.js";

/** Threads may disagree between blocks, warps, rows of the block, or lanes. A row nearly always holds whole warps. */
export const [BLOCKS, WARPS, ROWS, LANES] = [0, 1, 2, 3];

/** A value is as divergent as its `floor` and its `inputs`. */
interface Dependence {
  readonly floor: number;
  readonly inputs: readonly Operand[];
}

const ANYTHING: Dependence = { floor: LANES, inputs: [] };
/** Their results may differ between lanes that give them the same operands. */
const OWN_RESULTS = /^(?:atom|elect|alloca|stacksave|addc|subc|madc|ldmatrix|movmatrix|w?mma)$/;

export class Divergence {
  private readonly levels = new Map<Place, number>();

  constructor(
    private readonly control: Control,
    private readonly definitions: Definitions,
  ) {}

  ofFork(fork: Block): number {
    const places = conditionsOf(fork).flatMap(placesIn);
    this.settle(places.filter((place) => !this.levels.has(place)));
    return Math.max(BLOCKS, ...places.map((place) => this.levels.get(place) ?? LANES));
  }

  /** Finds the unknown places that these depend on, then lets each level flow to its readers. */
  private settle(roots: readonly Place[]): void {
    const { levels } = this;
    const fresh = new Set(roots);
    const readers = new Map<Place, Place[]>();
    for (const place of fresh) {
      const { floor, inputs } = this.ofPlace(place);
      levels.set(place, floor);
      for (const input of floor === LANES ? [] : inputs.flatMap(placesIn)) {
        if (!levels.has(input)) fresh.add(input);
        if (readers.get(input)?.push(place) === undefined) readers.set(input, [place]);
      }
    }
    for (let risen = [...readers.keys()], place; (place = risen.pop());) {
      const level = levels.get(place) ?? LANES;
      for (const reader of readers.get(place) ?? []) {
        if ((levels.get(reader) ?? LANES) >= level) continue;
        levels.set(reader, level);
        risen.push(reader);
      }
    }
  }

  private ofPlace(place: Place): Dependence {
    if (place.kind === "variable" && place.space === "local") return ANYTHING;
    const definitions = this.definitions.of(place);
    const parts = definitions.map(({ step }) => this.ofStep(step, place));
    const inputs = [
      ...parts.flatMap((part) => part.inputs),
      ...definitions.flatMap(({ step }) => step.guard ?? []),
      ...this.choosersOf(place, definitions).flatMap(conditionsOf),
    ];
    const floors = [...parts.map(({ floor }) => floor), ...inputs.map(levelOfSpecial)];
    return { floor: floors.reduce((a, b) => Math.max(a, b), BLOCKS), inputs };
  }

  /** The forks that choose which definition a thread sees, or when it polls. */
  private choosersOf(place: Place, definitions: readonly Definition[]): Block[] {
    const polls = definitions.some(({ step }) => roleOf(step) === "poll");
    if (definitions.length < 2 && !polls) return [];
    const scope = this.definitions.scopeOf(place);
    const blocks = definitions.map(({ block }) => block);
    return forksOf(this.control.enclosing(blocks, (fork) => scope.dominates(fork)));
  }

  private ofStep(step: Definition["step"], place: Place): Dependence {
    const inputs = inputsOf(step);
    if (step.kind === "call") return isParameterCopy(step) ? { floor: BLOCKS, inputs } : ANYTHING;
    const { opcode, modifiers, text } = step.mnemonic;
    const role = roleOf(step);
    if (OWN_RESULTS.test(opcode) || (opcode === "mbarrier" && role !== "poll")) return ANYTHING;
    // A function's parameter is on each thread's stack, where anything may be stored once its address is known.
    if (opcode === "mov" && inputs.flatMap(placesIn).some((each) => this.isOnStack(each))) return ANYTHING;
    if (role === "barrier" || opcode === "round") return { floor: BLOCKS, inputs: inputs.slice(0, 1) };
    if (opcode === "shfl") return this.ofShuffle(step, place);
    if (role === "meeting" && !modifiers.any) return { floor: WARPS, inputs: [maskOf(step)] };
    if (opcode === "vote" || text === "activemask.b32" || this.isOfWarpIndex(step)) return { floor: WARPS, inputs: [] };
    return { floor: opcode === "match" ? WARPS : BLOCKS, inputs };
  }

  private isOnStack(place: Place): boolean {
    return place.kind === "variable" && this.definitions.of(place).length > 0;
  }

  private ofShuffle({ mnemonic, destinations, sources }: Instruction, place: Place): Dependence {
    if (destinations[1] === place) return ANYTHING;
    const isBroadcast = mnemonic.modifiers.mode === "idx" && this.definitions.constantOf(sources[2]) === WARP_SIZE - 1;
    return { floor: WARPS, inputs: isBroadcast ? sources.slice(1, 2) : sources.slice(0, 1) };
  }

  /** Whether it takes a thread's index and ignores the bits that tell lanes apart, as `threadIdx.x < 32` does. */
  private isOfWarpIndex({ mnemonic: { opcode, modifiers }, sources: [a, b, c] }: Instruction): boolean {
    if (!/^(?:shr|bfe|div|and|setp)$/.test(opcode) || !a || (opcode === "setp" && c && c.kind !== "sink")) return false;
    const operand = this.definitions.constantOf(b);
    if (operand === undefined || !this.isThreadIndex(a)) return false;
    if (opcode === "shr" || opcode === "bfe") return 2 ** operand >= WARP_SIZE;
    if (opcode !== "setp") return operand % WARP_SIZE === 0;
    const words = Object.values(modifiers).join(" ");
    if (/\b(?:lt|ge|lo|hs)\b/.test(words)) return operand % WARP_SIZE === 0;
    return /\b(?:le|gt|ls|hi)\b/.test(words) && operand % WARP_SIZE === WARP_SIZE - 1;
  }

  /** `threadIdx.x`, perhaps plus a multiple of the block's width, which is taken to be of whole warps. */
  private isThreadIndex(operand: Operand): boolean {
    const is = (name: string, each: Operand | undefined): boolean => {
      const origin = each && this.definitions.originOf(each);
      return origin?.kind === "special" && origin.name === name && origin.component === "x";
    };
    const origin = this.definitions.originOf(operand);
    if (origin.kind !== "instruction") return is("%tid", origin);
    const [a, b, c] = origin.sources;
    return /^mad\.lo\.[us]32$/.test(origin.mnemonic.text) && is("%tid", c) && (is("%ntid", a) || is("%ntid", b));
  }
}

function levelOfSpecial(operand: Operand): number {
  if (operand.kind === "vector") return Math.max(...operand.elements.map(levelOfSpecial));
  if (operand.kind !== "special") return BLOCKS;
  if (operand.name === "%tid") return operand.component === "y" || operand.component === "z" ? ROWS : LANES;
  if (operand.name.startsWith("%lane")) return LANES;
  return /^%(?:warpid|clock|globaltimer)/.test(operand.name) ? WARPS : BLOCKS;
}
