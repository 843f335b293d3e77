// Makes one body, with one exit, of a kernel and those of its callees that threads may wait in or exit from. Only a
// kernel's own code can stop and go on.
import { asOperand, isUnsized, newCall, SINK } from "../../../ptx-frontend/ast.js";
import type { Mnemonic } from "../../../ptx-frontend/forms.js";
import type {
  Call,
  Instruction,
  Label,
  Operand,
  Parameter,
  PtxError,
  PtxFunction,
} from "../../../ptx-frontend/index.js";
import move from "../../../ptx-frontend/instructions/move.js";
import { quote } from "../../../ptx-frontend/source.js";
import type { CallGraph } from "../../analysis/call-graph.js";
import { possibleCallees } from "../../analysis/indirect-calls.js";
import { MirBuilder, newLabel, not } from "../../mir/builder.js";
import type { Block } from "../../mir/cfg.js";
import type { MirFunction } from "../../mir/function.js";
import { buildFunction } from "../../mir/function.js";
import type { MirProgram } from "../../mir/program.js";
import { functionsOf } from "../../mir/program.js";
import type { MirStatement } from "../../mir/statements.js";
import { addInstruction } from "./canonical-collectives.js";
import type { ThreadScope } from "./collectives.js";
import { assumesLockstep } from "./lockstep.js";
import { Renaming } from "./renaming.js";

export const MOST_GROWTH = 100_000;
/** Recursion multiplies the copies, so a kernel that has lockstep to fall back on does that much sooner. */
const BRIEF_GROWTH = 2000;
const STACK_SPACES = ["local", "param"];

interface CallSite {
  readonly call: Call;
  readonly caller: PtxFunction;
  readonly callee: PtxFunction;
}

/** The one inlined copy of a recursive function, which stands for all its calls. The call inside it stays a call. */
export interface RecursiveCopy extends CallSite {
  readonly entry: Block;
  readonly blocks: ReadonlySet<Block>;
}

export interface InlinedKernel {
  readonly fn: MirFunction;
  readonly recursions: readonly RecursiveCopy[];
  /** For each statement that was copied from a callee, the callee's own. */
  readonly originals: ReadonlyMap<MirStatement, MirStatement>;
}

export function inlineWaitingCallees(program: MirProgram, graph: CallGraph): InlinedKernel {
  const wanted = graph.reaching(concernsOthers);
  for (const fn of graph.bodies.keys()) if (graph.mayExit(fn)) wanted.add(fn);
  const mayGiveUp = assumesLockstep(graph) && [...wanted].some((fn) => graph.reachesRecursion(fn));
  return inlineCallees(program, graph, { wanted, growth: mayGiveUp ? BRIEF_GROWTH : MOST_GROWTH, addInstruction });
}

export interface Inlining {
  readonly wanted: ReadonlySet<PtxFunction>;
  /** How many statements it may add to those that the functions have once each. */
  readonly growth: number;
  readonly addInstruction: (code: MirBuilder, instruction: Instruction) => void;
}

export function inlineCallees(program: MirProgram, graph: CallGraph, inlining: Inlining): InlinedKernel {
  const inliner = new Inliner(program, graph, inlining);
  const fn = buildFunction(graph.kernel, inliner.statements);
  const recursions = inliner.recursions.map(({ site, start, statements }) => ({
    ...site,
    entry: fn.blockAt(start),
    blocks: new Set(fn.blocks.filter((block) => block.statements.some((each) => statements.has(each)))),
  }));
  return { fn, recursions, originals: inliner.originals };
}

export function refusal(
  { call, caller, callee }: CallSite,
  obstacle: "is recursive" | "is too large to inline",
  scope?: ThreadScope,
): PtxError {
  const [code, threads] = scope === "block" ? ["warps-must-wait", "two warps"] : ["lanes-must-wait", "lanes"];
  const message = `${threads} of one wave may have to wait for each other, which they cannot do in ${quote(callee.name)}, since it ${obstacle}`;
  const remedy =
    obstacle === "is recursive" ? "use a build that waits outside the recursion" : "use an optimised build";
  return caller.module.source.error(call.at, code, message, remedy);
}

function concernsOthers({ properties: { convergence, reads, isFence } }: Mnemonic): boolean {
  return convergence !== "none" || reads === "coherently" || isFence;
}

/** Whether a call can be a jump to the start of the function that makes it. Nothing may point into its frame. */
function isTailRecursion(fn: PtxFunction, statements: readonly MirStatement[], index: number): boolean {
  const call = statements[index];
  if (call?.kind !== "call" || call.callee !== fn || fn.results.length > 0 || fn.params.some(isUnsized)) return false;
  const next = statements.slice(index + 1).find(({ kind }) => kind !== "label");
  // Arguments are copied one by one, so none may be another's parameter.
  const mayClobber = call.args.length > 1 && call.args.some(({ kind }) => kind === "register");
  return (!next || (next.kind === "ret" && !next.guard)) && !mayClobber && !statements.some(takesStackAddress);
}

function takesStackAddress(statement: MirStatement): boolean {
  const isOnStack = (source: Operand): boolean =>
    source.kind === "symbol" && source.symbol.kind === "variable" && STACK_SPACES.includes(source.symbol.space);
  return isAlloca(statement) || (statement.kind === "instruction" && statement.sources.some(isOnStack));
}

function isAlloca(statement: MirStatement): boolean {
  return statement.kind === "instruction" && move.alloca.includes(statement.mnemonic.form);
}

interface Copy {
  readonly names: Renaming;
  readonly start: Label;
  recursion?: CallSite;
}

class Inliner {
  readonly recursions: { site: CallSite; start: Label; statements: ReadonlySet<MirStatement> }[] = [];
  readonly originals = new Map<MirStatement, MirStatement>();
  private readonly functions: ReadonlyMap<PtxFunction, MirFunction>;
  private readonly code: MirBuilder;
  private readonly end = newLabel();
  /** The copies that are being written, outermost first. */
  private readonly path = new Map<PtxFunction, Copy>();
  private readonly limit: number;

  constructor(
    program: MirProgram,
    private readonly graph: CallGraph,
    private readonly inlining: Inlining,
  ) {
    const { kernel } = graph;
    this.functions = new Map(functionsOf(program).map((fn) => [fn.source, fn]));
    this.code = new MirBuilder(kernel.at);
    this.limit = functionsOf(program).reduce((sum, { statements }) => sum + statements.length, inlining.growth);
    this.addBody(kernel, this.bodyOf(kernel), this.end);
    this.code.keep(this.end);
  }

  get statements(): readonly MirStatement[] {
    return this.code.statements;
  }

  private bodyOf(fn: PtxFunction): readonly MirStatement[] {
    return this.functions.get(fn)?.statements ?? [];
  }

  private addBody(fn: PtxFunction, statements: readonly MirStatement[], after: Label): void {
    statements.forEach((statement, index) => {
      const copy = statement.kind === "call" && isTailRecursion(fn, statements, index) && this.path.get(fn);
      if (copy) this.code.when(statement.guard, () => this.start(statement, fn, copy));
      else if (statement.kind === "instruction") this.inlining.addInstruction(this.code, statement);
      else if (statement.kind === "call") this.addCall(statement, fn);
      else if (statement.kind === "ret") this.code.jump(after, statement.guard);
      else if (statement.kind === "exit") this.code.jump(this.end, statement.guard);
      else this.code.keep(statement);
    });
  }

  private addCall(call: Call, caller: PtxFunction): void {
    const { code } = this;
    const callees = possibleCallees(call, caller.module);
    const inlined = callees.filter(
      (callee) => this.inlining.wanted.has(callee) && this.mayInline({ call, caller, callee }),
    );
    for (const callee of callees) this.suggestRecursion(call, callee);
    if (inlined.length === 0) {
      code.keep(call);
      return;
    }
    const done = newLabel();
    if (call.guard) code.jump(done, not(call.guard));
    for (const callee of inlined) {
      code.when(this.pointsTo(call, callee), () => {
        this.inline(call, callee);
        code.jump(done);
      });
    }
    const candidates = callees.filter((callee) => !inlined.includes(callee));
    if (call.callee.kind === "register") code.keep(newCall(call, { ...call, candidates }));
    code.keep(done);
  }

  private pointsTo({ callee: pointer }: Call, symbol: PtxFunction): Operand | undefined {
    if (pointer.kind !== "register") return undefined;
    const address = this.code.compute("u64", "mov.u64", { kind: "symbol", symbol, offset: 0n });
    return this.code.compute("pred", "setp.eq.u64", pointer, address);
  }

  private mayInline(site: CallSite): boolean {
    const copy = this.path.get(site.callee);
    if (copy) copy.recursion ??= site;
    else if (this.statements.length + this.bodyOf(site.callee).length > this.limit)
      throw refusal(site, "is too large to inline");
    return !copy;
  }

  /**
   * A branch back to the start of the callee's copy, which no thread takes. The analysis then sees recursion as a loop.
   */
  private suggestRecursion(call: Call, callee: PtxFunction): void {
    const { code } = this;
    const copy = this.path.get(callee);
    if (!copy) return;
    code.when(call.guard, () => code.when(code.compute("pred", "mov.pred", 0), () => this.start(call, callee, copy)));
  }

  private inline(call: Call, callee: PtxFunction): void {
    const { code } = this;
    const copy: Copy = { names: new Renaming(this.graph.bodies.get(callee)?.moduleRegisters), start: newLabel() };
    const after = newLabel();
    const body = this.copyOfBody(callee, copy.names);
    const stack = body.some(isAlloca) ? code.compute("u32", "stacksave.u32") : undefined;
    this.start(call, callee, copy);
    code.keep(copy.start);
    const first = this.statements.length;
    this.path.set(callee, copy);
    this.addBody(callee, body, after);
    this.path.delete(callee);
    if (copy.recursion)
      this.recursions.push({
        site: copy.recursion,
        start: copy.start,
        statements: new Set(this.statements.slice(first)),
      });
    code.keep(after);
    callee.results.forEach((formal, index) =>
      this.pass(call, formal, call.results[index], copy.names.operand(asOperand(formal))),
    );
    if (stack) code.emit("stackrestore.u32", stack);
  }

  private copyOfBody(callee: PtxFunction, names: Renaming): MirStatement[] {
    return this.bodyOf(callee).map((statement) => {
      const copy = names.statement(statement);
      this.originals.set(copy, statement);
      return copy;
    });
  }

  private start(call: Call, callee: PtxFunction, { names, start }: Copy): void {
    callee.params.forEach((formal, index) =>
      this.pass(call, formal, names.operand(asOperand(formal)), call.args[index]),
    );
    this.code.jump(start);
  }

  private pass({ at }: Call, formal: Parameter, to: Operand = SINK, from: Operand = SINK): void {
    this.code.keep({ kind: "copy", at, guard: undefined, formal, to, from });
  }
}
