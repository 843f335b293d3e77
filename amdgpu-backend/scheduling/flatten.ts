// One body for a kernel and those of its callees in which threads may wait, since only a kernel's own code can yield.
// It has one way out, no guard on a meeting or barrier, and each barrier in a block of its own.
import { asOperand, SINK } from "../../ptx-frontend/ast.js";
import type { Call, Instruction, Label, Operand, Parameter, PtxFunction, Statement } from "../../ptx-frontend/index.js";
import { isCounted } from "../idioms/barrier-use.js";
import type { CallGraph } from "../lowering/call-graph.js";
import { possibleCallees } from "../lowering/function-pointers.js";
import { IDENTITY } from "./forms.js";
import { Listing, newLabel, newRegister, not } from "./listing.js";
import { Renaming } from "./renaming.js";
import { roleOf, roleOfMnemonic } from "./roles.js";

/** Inlining may add this many statements to those that the functions have once each. */
const MOST_GROWTH = 100_000;

/** A call that should have been inlined. */
export interface OpaqueCall {
  readonly call: Call;
  readonly caller: PtxFunction;
  readonly callee: PtxFunction;
  readonly reason: "recursion" | "size";
}

interface Copy {
  readonly names: Renaming;
  readonly start: Label;
}

export class FlatKernel {
  readonly opaqueCalls: OpaqueCall[] = [];
  private readonly code: Listing;
  private readonly end = newLabel();
  /** The copies that are being written, outermost first. */
  private readonly path = new Map<PtxFunction, Copy>();
  private readonly wanted: ReadonlySet<PtxFunction>;
  private readonly limit: number;

  constructor(private readonly graph: CallGraph) {
    const { kernel } = graph;
    this.code = new Listing(kernel.at);
    this.wanted = graph.reaching((mnemonic) => roleOfMnemonic(mnemonic) !== undefined);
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
    for (const statement of statements) {
      if (statement.kind === "instruction") this.addInstruction(statement);
      else if (statement.kind === "call") this.addCall(statement, fn);
      else if (statement.kind === "ret") this.code.jump(after, statement.guard);
      else if (statement.kind === "exit") this.code.jump(this.end, statement.guard);
      else this.code.keep(statement);
    }
  }

  private addInstruction(instruction: Instruction): void {
    const { code } = this;
    const role = roleOf(instruction);
    if (role !== "barrier" && (!instruction.guard || (role !== "meeting" && role !== "aligned"))) {
      code.keep(instruction);
      return;
    }
    code.when(instruction.guard, () => {
      code.keep(newLabel());
      if (role === "barrier" && isCounted(this.graph, instruction)) this.addCountedBarrier(instruction);
      else code.keep({ ...instruction, guard: undefined });
      code.keep(newLabel());
    });
  }

  /** Its wait becomes a loop like any other, in which a warp can give way to the other one of its wave. */
  private addCountedBarrier({ mnemonic, sources, destinations: [result] }: Instruction): void {
    const { code } = this;
    const { action, reduction } = mnemonic.modifiers;
    const [id = 0, count, predicate] = sources;
    const vote = predicate && reduction === "and" ? not(predicate) : (predicate ?? code.compute("pred", "mov.pred", 0));
    const round = code.compute("u32", "round.join", id, ...(count && count.kind !== "sink" ? [count] : []), vote);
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
    const inlined = callees.filter((callee) => this.wanted.has(callee) && this.mayInline(call, caller, callee));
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

  private mayInline(call: Call, caller: PtxFunction, callee: PtxFunction): boolean {
    const fits = this.statements.length + this.bodyOf(callee).length <= this.limit;
    const reason = this.path.has(callee) ? "recursion" : fits ? undefined : "size";
    if (reason) this.opaqueCalls.push({ call, caller, callee, reason });
    return !reason;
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
    const [copy, after] = [{ names: new Renaming(), start: newLabel() }, newLabel()];
    const body = this.bodyOf(callee).map((statement) => copy.names.statement(statement));
    const allocates = body.some((each) => each.kind === "instruction" && each.mnemonic.opcode === "alloca");
    const stack = allocates ? code.compute("u32", "stacksave.u32") : undefined;
    this.start(call, callee, copy);
    code.keep(copy.start);
    this.path.set(callee, copy);
    this.addBody(callee, body, after);
    this.path.delete(callee);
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
