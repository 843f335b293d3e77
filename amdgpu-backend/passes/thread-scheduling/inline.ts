// One body for a kernel and those of its callees that threads may wait in or exit from, since only a kernel's own code can
// stop and go on. It has one way out, no guard on a collective, and each barrier in a block of its own.
import { asOperand, SINK } from "../../../ptx-frontend/ast.js";
import type { Mnemonic } from "../../../ptx-frontend/forms.js";
import type {
  Call,
  Instruction,
  Label,
  Operand,
  Parameter,
  PtxError,
  PtxFunction,
  Statement,
} from "../../../ptx-frontend/index.js";
import { quote } from "../../../ptx-frontend/source.js";
import { IDENTITY } from "../../analysis/accesses.js";
import type { CallGraph } from "../../analysis/call-graph.js";
import { possibleCallees } from "../../analysis/indirect-calls.js";
import { hasCount } from "../../lowering/warp/counted-barrier.js";
import { MirBuilder, newLabel, newRegister, not } from "../../mir/builder.js";
import type { ThreadScope } from "./collectives.js";
import { Renaming } from "./renaming.js";

/** Inlining may add this many statements to those that the functions have once each. */
const MOST_GROWTH = 100_000;

interface CallSite {
  readonly call: Call;
  readonly caller: PtxFunction;
  readonly callee: PtxFunction;
}

/** A call that stays one, with the copy of its callee that it lies in. */
export interface Recursion extends CallSite {
  readonly start: Label;
  readonly statements: ReadonlySet<Statement>;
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
function isTailRecursion(fn: PtxFunction, statements: readonly Statement[], index: number): boolean {
  const call = statements[index];
  if (call?.kind !== "call" || call.callee !== fn || fn.results.length > 0) return false;
  const next = statements.slice(index + 1).find(({ kind }) => kind !== "label");
  // Arguments are copied one by one, so none may be another's parameter.
  const mayClobber = call.args.length > 1 && call.args.some(({ kind }) => kind === "register");
  return (!next || (next.kind === "ret" && !next.guard)) && !mayClobber && !statements.some(takesStackAddress);
}

function takesStackAddress(statement: Statement): boolean {
  const isOnStack = (source: Operand): boolean =>
    source.kind === "symbol" && source.symbol.kind === "variable" && /local|param/.test(source.symbol.space);
  return (
    statement.kind === "instruction" && (statement.mnemonic.opcode === "alloca" || statement.sources.some(isOnStack))
  );
}

interface Copy {
  readonly names: Renaming;
  readonly start: Label;
  recursion?: CallSite;
}

export class FlatKernel {
  readonly recursions: Recursion[] = [];
  private readonly code: MirBuilder;
  private readonly end = newLabel();
  /** The copies that are being written, outermost first. */
  private readonly path = new Map<PtxFunction, Copy>();
  private readonly wanted: ReadonlySet<PtxFunction>;
  private readonly limit: number;

  constructor(private readonly graph: CallGraph) {
    const { kernel } = graph;
    this.code = new MirBuilder(kernel.at);
    this.wanted = new Set([
      ...graph.reaching(concernsOthers),
      ...[...graph.bodies.keys()].filter((fn) => graph.mayExit(fn)),
    ]);
    this.limit = [...graph.bodies.values()].reduce((sum, { statements }) => sum + statements.length, MOST_GROWTH);
    this.addBody(kernel, this.bodyOf(kernel), this.end);
    this.code.keep(this.end);
  }

  get statements(): readonly Statement[] {
    return this.code.statements;
  }

  private bodyOf(fn: PtxFunction): readonly Statement[] {
    return this.graph.bodies.get(fn)?.statements ?? [];
  }

  private addBody(fn: PtxFunction, statements: readonly Statement[], after: Label): void {
    for (const [index, statement] of statements.entries()) {
      const copy = statement.kind === "call" && isTailRecursion(fn, statements, index) && this.path.get(fn);
      if (copy) this.code.when(statement.guard, () => this.start(statement, fn, copy));
      else if (statement.kind === "instruction") this.addInstruction(statement);
      else if (statement.kind === "call") this.addCall(statement, fn);
      else if (statement.kind === "ret") this.code.jump(after, statement.guard);
      else if (statement.kind === "exit") this.code.jump(this.end, statement.guard);
      else this.code.keep(statement);
    }
  }

  private addInstruction(instruction: Instruction): void {
    const { code } = this;
    const { isBarrier, convergence } = instruction.mnemonic.properties;
    if (!isBarrier && (!instruction.guard || convergence === "none")) {
      code.keep(instruction);
      return;
    }
    code.when(instruction.guard, () => {
      code.keep(newLabel());
      if (isBarrier && hasCount(instruction)) this.addCountedBarrier(instruction);
      else code.keep({ ...instruction, guard: undefined });
      code.keep(newLabel());
    });
  }

  private addCountedBarrier(barrier: Instruction): void {
    const { code } = this;
    const { sources } = barrier;
    const [count] = sources.slice(1);
    const done = newLabel();
    if (count?.kind === "register" && barrier.mnemonic.modifiers.action !== "arrive") {
      code.when(code.compute("pred", "setp.eq.u32", count, 0), () => {
        code.keep({ ...barrier, guard: undefined, sources: sources.with(1, SINK) });
        code.jump(done);
      });
    }
    this.addRound(barrier);
    code.keep(done);
  }

  /** The wait becomes a loop like any other, in which a warp can give way to the other one of its wave. */
  private addRound({ mnemonic, sources, destinations: [result] }: Instruction): void {
    const { code } = this;
    const { action, reduction } = mnemonic.modifiers;
    const [id = 0, count = 0, predicate] = sources;
    const vote = predicate && reduction === "and" ? not(predicate) : (predicate ?? code.compute("pred", "mov.pred", 0));
    const join = mnemonic.properties.convergence === "aligned" ? "round.join.aligned" : "round.join";
    const round = code.compute("u32", join, id, count, vote);
    if (action === "arrive") return;
    const [again, isOver, votes] = [newLabel(), newRegister("pred"), newRegister("u32")];
    code.keep(again);
    code.emit("round.test", isOver, votes, id, round);
    code.jump(again, not(isOver));
    if (!result) return;
    if (reduction === "popc") code.emit("mov.u32", result, votes);
    else code.emit(reduction === "and" ? "setp.eq.u32" : "setp.ne.u32", result, votes, 0);
  }

  private addCall(call: Call, caller: PtxFunction): void {
    const { code } = this;
    const callees = possibleCallees(call, caller.module);
    const inlined = callees.filter((callee) => this.wanted.has(callee) && this.mayInline({ call, caller, callee }));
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
    if (call.callee.kind === "register") code.keep({ ...call, candidates });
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

  /** A way back to the start of the callee's copy, which no thread takes. The analysis then sees recursion as a loop. */
  private suggestRecursion(call: Call, callee: PtxFunction): void {
    const { code } = this;
    const copy = this.path.get(callee);
    if (!copy) return;
    code.when(call.guard, () => code.when(code.compute("pred", "mov.pred", 0), () => this.start(call, callee, copy)));
  }

  private inline(call: Call, callee: PtxFunction): void {
    const { code } = this;
    const copy: Copy = { names: new Renaming(), start: newLabel() };
    const after = newLabel();
    const body = this.bodyOf(callee).map((statement) => copy.names.statement(statement));
    const allocates = body.some((each) => each.kind === "instruction" && each.mnemonic.opcode === "alloca");
    const stack = allocates ? code.compute("u32", "stacksave.u32") : undefined;
    this.start(call, callee, copy);
    code.keep(copy.start);
    const first = this.statements.length;
    this.path.set(callee, copy);
    this.addBody(callee, body, after);
    this.path.delete(callee);
    if (copy.recursion)
      this.recursions.push({ ...copy.recursion, start: copy.start, statements: new Set(this.statements.slice(first)) });
    code.keep(after);
    callee.results.forEach((formal, index) =>
      this.pass(call, formal, call.results[index], copy.names.operand(asOperand(formal))),
    );
    if (stack) code.emit("stackrestore.u32", stack);
  }

  private start(call: Call, callee: PtxFunction, { names, start }: Copy): void {
    callee.params.forEach((formal, index) =>
      this.pass(call, formal, names.operand(asOperand(formal)), call.args[index]),
    );
    this.code.jump(start);
  }

  private pass({ at }: Call, formal: Parameter, to: Operand = SINK, from: Operand = SINK): void {
    const signature = { params: [formal], results: [formal] };
    this.code.keep({ kind: "call", at, guard: undefined, callee: IDENTITY, signature, args: [from], results: [to] });
  }
}
