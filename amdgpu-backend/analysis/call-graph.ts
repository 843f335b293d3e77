import type { Mnemonic } from "../../ptx-frontend/forms.js";
import {
  type Body,
  type Call,
  type Instruction,
  isDefined,
  parseBody,
  type PtxFunction,
} from "../../ptx-frontend/index.js";
import { quote } from "../../ptx-frontend/source.js";
import { type External, externalOf, UNSUPPLIED } from "./externals.js";
import { possibleCallees } from "./indirect-calls.js";

/** In statements, callees included. A call costs AMDGPU far more registers and moves than it costs NVIDIA. */
const INLINE_LIMIT = 400;

/** A kernel and everything that it may call, parsed once for all targets. */
export class CallGraph {
  /** The kernel comes first. */
  readonly bodies = new Map<PtxFunction, Body>();
  /** Of the instructions in all those bodies. */
  readonly mnemonics = new Set<Mnemonic>();
  /** Those that it calls by name. */
  readonly externals = new Set<External>();
  private readonly ownMnemonics = new Map<PtxFunction, ReadonlySet<Mnemonic>>();
  private readonly callees = new Map<PtxFunction, PtxFunction[]>();
  private readonly callers = new Map<PtxFunction, PtxFunction[]>();
  private readonly exiting = new Set<PtxFunction>();
  private readonly inlinedSizes = new Map<PtxFunction, number>();
  private isAnyCalled: boolean | undefined;

  constructor(readonly kernel: PtxFunction) {
    this.callers.set(kernel, []);
    for (const fn of this.callers.keys()) this.visit(fn);
    for (const fn of this.exiting) for (const caller of this.callers.get(fn) ?? []) this.exiting.add(caller);
    this.measureFromLeaves();
  }

  get hasCollectives(): boolean {
    return [...this.mnemonics].some(({ properties }) => properties.convergence !== "none");
  }

  /** Whether any function is left that is not inlined. */
  get hasRealCalls(): boolean {
    return (this.isAnyCalled ??= [...this.bodies.keys()].some((fn) => fn !== this.kernel && !this.shouldInline(fn)));
  }

  /** Whether a thread may end inside it. */
  mayExit(fn: PtxFunction): boolean {
    return this.exiting.has(fn);
  }

  reachesRecursion(fn: PtxFunction): boolean {
    return !this.inlinedSizes.has(fn);
  }

  shouldInline(fn: PtxFunction): boolean {
    return (this.inlinedSizes.get(fn) ?? Infinity) <= INLINE_LIMIT;
  }

  /** The functions that have an instruction which passes `test`, or that may call one that has. */
  reaching(test: (mnemonic: Mnemonic) => boolean): Set<PtxFunction> {
    const found = new Set([...this.ownMnemonics].flatMap(([fn, mnemonics]) => ([...mnemonics].some(test) ? fn : [])));
    for (const fn of found) for (const caller of this.callers.get(fn) ?? []) found.add(caller);
    return found;
  }

  forEachInstruction(visit: (instruction: Instruction) => void): void {
    for (const { statements } of this.bodies.values()) {
      for (const statement of statements) if (statement.kind === "instruction") visit(statement);
    }
  }

  private visit(fn: PtxFunction): void {
    const body = parseBody(fn);
    const callees: PtxFunction[] = [];
    const mnemonics = new Set<Mnemonic>();
    this.bodies.set(fn, body);
    this.ownMnemonics.set(fn, mnemonics);
    this.callees.set(fn, callees);
    for (const statement of body.statements) {
      if (statement.kind === "instruction") mnemonics.add(statement.mnemonic);
      else if (statement.kind === "exit") this.exiting.add(fn);
      else if (statement.kind === "call") {
        callees.push(...definedCallees(statement, fn));
        const external = statement.callee.kind === "function" && externalOf(statement.callee);
        if (external) this.externals.add(external);
      }
    }
    for (const mnemonic of mnemonics) this.mnemonics.add(mnemonic);
    for (const callee of callees) {
      const callers = this.callers.get(callee);
      if (callers) callers.push(fn);
      else this.callers.set(callee, [fn]);
    }
  }

  /** A function that reaches recursion is never measured. */
  private measureFromLeaves(): void {
    const waiting = new Map(Array.from(this.callees, ([fn, callees]) => [fn, callees.length]));
    const ready = [...waiting.keys()].filter((fn) => waiting.get(fn) === 0);
    for (const fn of ready) {
      const inlined = this.callees.get(fn)?.filter((callee) => this.shouldInline(callee)) ?? [];
      const own = this.bodies.get(fn)?.statements.length ?? 0;
      this.inlinedSizes.set(
        fn,
        inlined.reduce((sum, callee) => sum + (this.inlinedSizes.get(callee) ?? 0), own),
      );
      for (const caller of this.callers.get(fn) ?? []) {
        const left = (waiting.get(caller) ?? 0) - 1;
        waiting.set(caller, left);
        if (left === 0) ready.push(caller);
      }
    }
  }
}

function definedCallees(call: Call, caller: PtxFunction): readonly PtxFunction[] {
  const callees = possibleCallees(call, caller.module).filter((callee) => !externalOf(callee));
  const missing = callees.find((callee) => !isDefined(callee));
  if (!missing) return callees;
  const [why, remedy] = UNSUPPLIED.test(missing.name)
    ? ["is not supported in device code", "use a mode of the application that makes this call from the host"]
    : ["is not defined", "use a build of the application in which this function is linked into the module"];
  const message = `a call to ${quote(missing.name)}, which ${why}`;
  throw caller.module.source.error(call.at, "undefined-symbol", message, remedy);
}
