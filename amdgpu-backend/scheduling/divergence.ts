// Between which threads a branch's condition may differ. Only what a question depends on is looked at.
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import { WARP_SIZE } from "../idioms/lanes.js";
import { commonDominator, type Block } from "../lowering/flow-graph.js";
import { conditionsOf, forksOf, type Control } from "./control.js";
import { endOf, inputsOf, placesIn, type Definition, type Definitions, type Position } from "./definitions.js";
import { isParameterCopy } from "./forms.js";
import { groupBy } from "./grouping.js";
import { maskOf, roleOf } from "./roles.js";

/** Threads may disagree between blocks, warps or lanes. */
export const [BLOCKS, WARPS, LANES] = [0, 1, 2];

/** A value is as divergent as its `floor` and its `inputs`. */
interface Dependence {
  readonly floor: number;
  readonly inputs: readonly Operand[];
}

const ANYTHING: Dependence = { floor: LANES, inputs: [] };
/** Their results may differ between lanes that give them the same operands. */
const OWN_RESULTS = /^(?:atom|elect|alloca|stacksave|addc|subc|madc|ldmatrix|movmatrix|w?mma)$/;

/** A result, one of several results, or the choice that a fork makes. */
type Node = Definition | readonly Definition[] | Block;

export class Divergence {
  private readonly levels = new Map<Node, number>();
  private knownRows: boolean | undefined;

  constructor(
    private readonly blocks: readonly Block[],
    private readonly control: Control,
    private readonly definitions: Definitions,
  ) {}

  ofFork(fork: Block): number {
    if (!this.levels.has(fork)) this.settle(fork);
    return this.levels.get(fork) ?? LANES;
  }

  /** Finds the unknown nodes that the fork depends on, then lets each level flow to its readers. */
  private settle(fork: Block): void {
    const { levels } = this;
    const fresh = new Set<Node>([fork]);
    const edges: (readonly [input: Node, reader: Node])[] = [];
    for (const node of fresh) {
      const { floor, nodes } = this.dependenceOf(node);
      levels.set(node, floor);
      for (const input of floor === LANES ? [] : nodes) {
        if (!levels.has(input)) fresh.add(input);
        edges.push([input, node]);
      }
    }
    const readers = groupBy(edges, ([input]) => input);
    for (let risen = [...readers.keys()], node; (node = risen.pop());) {
      const level = levels.get(node) ?? LANES;
      for (const [, reader] of readers.get(node) ?? []) {
        if ((levels.get(reader) ?? LANES) >= level) continue;
        levels.set(reader, level);
        risen.push(reader);
      }
    }
  }

  private dependenceOf(node: Node): { floor: number; nodes: readonly Node[] } {
    if ("length" in node) return { floor: BLOCKS, nodes: [...node, ...this.choosersOf(node)] };
    const isFork = !("step" in node);
    const { floor, inputs } = isFork ? { floor: BLOCKS, inputs: conditionsOf(node) } : this.ofResult(node);
    const operands = isFork || !node.step.guard ? inputs : [...inputs, node.step.guard];
    const places = operands.flatMap(placesIn);
    const isOnStack = places.some((place) => place.kind === "variable" && place.space === "local");
    return {
      floor: Math.max(floor, isOnStack ? LANES : BLOCKS, ...operands.map(levelOfSpecial)),
      nodes: places.map((place) => this.definitions.reaching(place, isFork ? endOf(node) : node)),
    };
  }

  /** The forks that choose which of them a thread sees, or when it polls. */
  private choosersOf(definitions: readonly Definition[]): Block[] {
    if (definitions.length < 2 && !definitions.some(({ step }) => roleOf(step) === "poll")) return [];
    const blocks = definitions.map(({ block }) => block);
    const scope = blocks.reduce(commonDominator);
    return forksOf(this.control.enclosing(blocks, (fork) => scope.dominates(fork)));
  }

  private ofResult(definition: Definition): Dependence {
    const { step } = definition;
    const inputs = inputsOf(step);
    if (step.kind === "call") return isParameterCopy(step) ? { floor: BLOCKS, inputs } : ANYTHING;
    const { opcode, modifiers } = step.mnemonic;
    const role = roleOf(step);
    if (OWN_RESULTS.test(opcode) || (opcode === "mbarrier" && role !== "poll")) return ANYTHING;
    if (opcode === "mov" && inputs.some((input) => this.isAddressOfParameter(input))) return ANYTHING;
    if (role === "barrier" || opcode === "round") return { floor: BLOCKS, inputs: inputs.slice(0, 1) };
    if (opcode === "shfl") return this.ofShuffle(step, definition);
    if (role === "meeting" && !modifiers.any) return { floor: WARPS, inputs: [maskOf(step)] };
    if (opcode === "vote" || opcode === "activemask" || this.tellsOnlyWarps(step, definition))
      return { floor: WARPS, inputs: [] };
    return { floor: opcode === "match" ? WARPS : BLOCKS, inputs };
  }

  /** A function's parameter lies on each thread's stack. */
  private isAddressOfParameter(operand: Operand): boolean {
    return operand.kind === "symbol" && placesIn(operand).some((place) => this.definitions.of(place).length > 0);
  }

  private ofShuffle({ mnemonic, destinations: [, inRange], sources }: Instruction, at: Position): Dependence {
    if (inRange?.kind === "register" && inRange.reads > 0) return ANYTHING;
    const spansWarp = this.definitions.constantOf(sources[2], at) === WARP_SIZE - 1;
    const isBroadcast = mnemonic.modifiers.mode === "idx" && spansWarp;
    return { floor: WARPS, inputs: isBroadcast ? sources.slice(1, 2) : sources.slice(0, 1) };
  }

  /** Whether it takes a thread's index and ignores the bits that tell lanes apart, as `threadIdx.x < 32` does. */
  private tellsOnlyWarps({ mnemonic: { opcode, text }, sources: [a, b, c] }: Instruction, at: Position): boolean {
    if (!/^(?:shr|bfe|div|and|setp)$/.test(opcode) || !a || (opcode === "setp" && c && c.kind !== "sink")) return false;
    const operand = this.definitions.constantOf(b, at);
    if (operand === undefined || !this.isThreadIndex(a, at) || this.hasRows) return false;
    if (opcode === "shr" || opcode === "bfe") return 2 ** operand >= WARP_SIZE;
    if (opcode !== "setp" || /\.(?:lt|ge|lo|hs)\b/.test(text)) return operand % WARP_SIZE === 0;
    return /\.(?:le|gt|ls|hi)\b/.test(text) && operand % WARP_SIZE === WARP_SIZE - 1;
  }

  /** A block of several rows may have any width, and then a warp holds the end of one row and the start of the next. */
  private get hasRows(): boolean {
    const isRow = (operand: Operand): boolean =>
      operand.kind === "vector"
        ? operand.elements.some(isRow)
        : operand.kind === "special" && operand.name === "%tid" && operand.component !== "x";
    return (this.knownRows ??= this.blocks.some(({ statements }) =>
      statements.some((each) => each.kind === "instruction" && each.sources.some(isRow)),
    ));
  }

  /** `threadIdx.x`, perhaps plus a multiple of the block's width, which is taken to be of whole warps. */
  private isThreadIndex(operand: Operand, at: Position): boolean {
    const origin = this.definitions.originOf(operand, at);
    if (!("step" in origin)) return isSpecial(origin, "%tid");
    const { step } = origin;
    if (step.kind !== "instruction" || !/^mad\.lo\.[us]32$/.test(step.mnemonic.text)) return false;
    const [a, b, c] = step.sources.map((source) => this.definitions.originOf(source, origin));
    return isSpecial(c, "%tid") && (isSpecial(a, "%ntid") || isSpecial(b, "%ntid"));
  }
}

function isSpecial(origin: Operand | Definition | undefined, name: string): boolean {
  return !!origin && "kind" in origin && origin.kind === "special" && origin.name === name && origin.component === "x";
}

function levelOfSpecial(operand: Operand): number {
  if (operand.kind === "vector") return Math.max(...operand.elements.map(levelOfSpecial));
  if (operand.kind !== "special") return BLOCKS;
  if (operand.name === "%tid" || operand.name.startsWith("%lane")) return LANES;
  return /^%(?:warpid|clock|globaltimer)/.test(operand.name) ? WARPS : BLOCKS;
}
