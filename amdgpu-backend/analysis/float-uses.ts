// Where the results of floating-point sums and products go, within their stretch of straight-line code.
import type { Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import { forEachRegister } from "../../ptx-frontend/mentions.js";
import { RegisterMap } from "../../ptx-frontend/register-map.js";
import { findType } from "../../ptx-frontend/types.js";
import type { FunctionContext } from "../lowering/function-context.js";
import { perFunction } from "../lowering/per-function.js";
import type { Block } from "../mir/function.js";

type Step = Block["statements"][number];

export interface Use {
  readonly user: Step;
  /** Which of its sources. */
  readonly index: number;
  readonly negated: boolean;
}

/** Copies and negations are seen through, and instructions whose results nothing reads are left out. */
export interface Result {
  readonly maker: Instruction;
  readonly uses: Use[];
  /** It may have uses elsewhere, or shares its register with another value under a guard. */
  escapes: boolean;
}

interface Holding {
  readonly result: Result;
  readonly negated: boolean;
}

/** What is known of a register. */
interface State {
  /** Whether some stretch reads it before it writes it. */
  isInherited: boolean;
  /** The rest holds only in this one. */
  stretch: readonly Step[];
  isWritten: boolean;
  holding: Holding | undefined;
}

export const floatResults = perFunction((fn): ReadonlyMap<Instruction, Result> => new Tracer(fn).results);

/** The first block as it was, of a kernel whose straight-line code scheduling may have cut. */
export function beforeScheduling({ schedule }: FunctionContext): Block | undefined {
  return schedule?.original;
}

class Tracer {
  readonly results = new Map<Instruction, Result>();
  private readonly states = new RegisterMap<State>();
  private stretch: readonly Step[] = [];

  constructor(fn: FunctionContext) {
    for (const returned of fn.source.results)
      forEachRegister(returned, (each) => (this.stateOf(each).isInherited = true));
    const left = stretches(beforeScheduling(fn) ?? fn.block).flatMap((steps) => this.trace(steps));
    for (const [{ isInherited }, { result }] of left) result.escapes ||= isInherited;
  }

  /** Returns what the registers hold at the end. */
  private trace(steps: readonly Step[]): [State, Holding][] {
    this.stretch = steps;
    const holders: State[] = [];
    // The two visitors are made once, and see the step at hand through these.
    let step: Step;
    let index: number;
    let holding: Holding | undefined;
    const read = (register: Register): void => {
      const state = this.stateOf(register);
      state.isInherited ||= !state.isWritten;
      const used = holding ? undefined : state.holding;
      used?.result.uses.push({ user: step, index, negated: used.negated });
    };
    const write = (register: Register): void => {
      const state = this.stateOf(register);
      if (!step.guard) state.isWritten = true;
      else if (state.holding) state.holding.result.escapes = true;
      if (holding) holders.push(state);
      state.holding = holding;
    };
    for (step of steps) {
      if (isDead(step)) continue;
      const sources = sourcesOf(step);
      const given = sources[0]?.kind === "register" ? this.stateOf(sources[0]).holding : undefined;
      holding = given && step.kind === "instruction" ? passedOn(step, given) : undefined;
      for (index = 0; index < sources.length; index++) forEachRegister(sources[index], read);
      const result = this.resultOf(step);
      if (result) holding = { result, negated: false };
      for (const destination of destinationsOf(step)) forEachRegister(destination, write);
    }
    return holders.filter((state) => state.holding).map((state) => [state, state.holding as Holding]);
  }

  private stateOf(register: Register): State {
    const { stretch } = this;
    let state = this.states.get(register);
    if (!state)
      this.states.set(register, (state = { isInherited: false, stretch, isWritten: false, holding: undefined }));
    if (state.stretch === stretch) return state;
    state.stretch = stretch;
    state.isWritten = false;
    state.holding = undefined;
    return state;
  }

  private resultOf(step: Step): Result | undefined {
    if (step.kind !== "instruction" || !isArithmetic(step.mnemonic)) return undefined;
    const result = { maker: step, uses: [], escapes: step.guard !== undefined };
    this.results.set(step, result);
    return result;
  }
}

const ARITHMETIC = new Set(["add", "sub", "mul", "fma", "mad"]);

function isArithmetic({ opcode, modifiers }: Mnemonic): boolean {
  return ARITHMETIC.has(opcode) && findType(modifiers.type ?? "")?.kind === "float";
}

/** What the instruction's destination gets of the `holding` of its first source. */
function passedOn(step: Instruction, holding: Holding): Holding | undefined {
  if (step.guard || step.destinations[0]?.kind !== "register") return undefined;
  const { opcode, text, modifiers } = step.mnemonic;
  if (opcode === "mov" || text === "cvt.f32.f32") return holding;
  const made = holding.result.maker.mnemonic.modifiers;
  // These are the negations that NVIDIA's assembler contracts through.
  const isPlain = modifiers.ftz ? made.ftz && made.type === "f32" : made.type !== "bf16x2";
  return opcode === "neg" && modifiers.type === made.type && isPlain
    ? { ...holding, negated: !holding.negated }
    : undefined;
}

function isUnread(operand: Operand): boolean {
  return operand.kind === "register" && operand.reads === 0;
}

function isDead(step: Step): boolean {
  if (step.kind !== "instruction" || !step.destinations[0] || !isUnread(step.destinations[0])) return false;
  return step.destinations.every(isUnread) && step.sources.every(({ kind }) => kind !== "address");
}

function sourcesOf(step: Step): readonly Operand[] {
  return step.kind === "instruction" ? step.sources : step.kind === "call" ? step.args : [];
}

function destinationsOf(step: Step): readonly Operand[] {
  return step.kind === "instruction" ? step.destinations : step.kind === "call" ? step.results : [];
}

/** The blocks of the function that `member` is in, joined where control neither forks nor meets. */
function stretches(member: Block): Step[][] {
  let entry = member;
  while (entry.dominator) entry = entry.dominator;
  const heads = new Set([entry]);
  const found: Step[][] = [];
  for (let block of heads) {
    const chain = [block];
    for (let next; (next = continuation(block));) chain.push((block = next));
    found.push(chain.length === 1 ? block.statements : chain.flatMap(({ statements }) => statements));
    for (const successor of block.successors) heads.add(successor);
  }
  return found;
}

function continuation({ statements, successors: [next, other] }: Block): Block | undefined {
  const last = statements.at(-1)?.kind;
  const mayLeave = last === "ret" || last === "exit" || last === "trap";
  return other || mayLeave || next?.predecessors.length !== 1 ? undefined : next;
}
