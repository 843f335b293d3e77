// PTX ISA, "Control Flow Instructions" and their directives. These shape the tree, so they have no forms.
import {
  type Branch,
  type Call,
  type Guarded,
  isUnsized,
  type LabelUse,
  type Leave,
  type Module,
  newBranch,
  newCall,
  type Operand,
  type Parameter,
  parameterBits,
  type PtxFunction,
  type Signature,
  SINK,
} from "./ast.js";
import { plainProblem } from "./check.js";
import { parseCount } from "./constants.js";
import { parseFunctionDirectives, parseParameters } from "./declarations.js";
import { parseInitializer } from "./initializer.js";
import type { Lexer } from "./lexer.js";
import { MAX_NUMBERED_VARIABLES } from "./limits.js";
import type { OperandParser } from "./operands.js";
import type { Binding } from "./scope.js";
import { type PtxType, typeNamed } from "./types.js";

export class ControlParser {
  constructor(
    private readonly lexer: Lexer,
    private readonly module: Module,
    private readonly operands: OperandParser,
  ) {}

  /** Reads the operands, if `mnemonic` is one of these. `.uni` only promises that the lanes agree. */
  statement(mnemonic: string, guarded: Guarded): Branch | Call | Leave | undefined {
    switch (mnemonic) {
      case "bra":
      case "bra.uni":
        return newBranch(guarded, [this.labelUse()]);
      case "brx.idx":
      case "brx.idx.uni":
      case "brx.uni.idx":
        return this.indexedBranch(guarded);
      case "call":
      case "call.uni":
        return this.call(guarded);
      case "ret":
      case "ret.uni":
        return { kind: "ret", at: guarded.at, guard: guarded.guard };
      case "exit":
      case "trap":
        return { kind: mnemonic, at: guarded.at, guard: guarded.guard };
      default:
        return undefined;
    }
  }

  /** What a label names when one of the control-flow directives follows it. */
  directive(): Binding | undefined {
    const { lexer, module } = this;
    if (lexer.accept(".branchtargets"))
      return { kind: "branchtargets", targets: lexer.list(() => this.labels()).flat() };
    if (lexer.accept(".calltargets")) return { kind: "calltargets", functions: lexer.list(() => this.function()) };
    if (!lexer.accept(".callprototype")) return undefined;
    const results = parseParameters(lexer, module);
    lexer.expect("_");
    const params = parseParameters(lexer, module);
    parseFunctionDirectives(lexer);
    return { kind: "prototype", signature: { results, params } };
  }

  private labelUse(): LabelUse {
    const { at } = this.lexer;
    return this.operands.scope.useLabel(this.lexer.expectKind("name", "a label"), at);
  }

  /** labels = name [ "<" count ">" ] */
  private labels(): LabelUse[] {
    const { lexer } = this;
    const { at } = lexer;
    const name = lexer.expectKind("name", "a label");
    const use = (suffix: string): LabelUse => this.operands.scope.useLabel(name + suffix, at);
    if (!lexer.accept("<")) return [use("")];
    const count = parseCount(lexer);
    if (count > MAX_NUMBERED_VARIABLES)
      throw lexer.error(`more than ${MAX_NUMBERED_VARIABLES} labels`, at, "limit-exceeded");
    lexer.expect(">");
    return Array.from({ length: count }, (_, index) => use(String(index)));
  }

  private function(): PtxFunction {
    const { at } = this.lexer;
    const binding = this.operands.binding();
    if (binding.kind !== "function") throw this.lexer.error("expected a function", at, "type-error");
    return binding;
  }

  /** "brx.idx" operand "," name */
  private indexedBranch(guarded: Guarded): Branch {
    const index = this.operands.operand();
    this.lexer.expect(",");
    const list = this.operands.binding();
    if (plainProblem(typeNamed("u32"), index) || list.kind !== "branchtargets") {
      throw this.lexer.error("brx.idx takes a .u32 and a list of .branchtargets", guarded.at, "type-error");
    }
    return newBranch(guarded, list.targets, index);
  }

  /** "call" [ "(" operands ")" "," ] name [ "," "(" operands ")" ] [ "," name ] */
  private call(guarded: Guarded): Call {
    const { lexer } = this;
    const list = (): Operand[] => lexer.enclosed("(", ")", () => this.operands.operand());
    const fail = (message: string): Error => lexer.error(message, guarded.at, "type-error");
    let results: Operand[] = [];
    if (lexer.is("(")) {
      results = list();
      lexer.expect(",");
    }
    const callee = this.operands.binding();
    const hasMore = lexer.accept(",");
    const hasArguments = hasMore && lexer.is("(");
    const args = hasArguments ? list() : [];
    const shape = (hasArguments ? lexer.accept(",") : hasMore) ? this.operands.binding() : undefined;

    let called: Pick<Call, "callee" | "signature" | "candidates">;
    if (callee.kind === "function" && !callee.isKernel && !shape) called = { callee, signature: callee };
    else if (callee.kind === "register" && callee.type.bits >= 32 && shape) {
      const candidates = shape.kind === "prototype" ? undefined : candidatesIn(shape);
      const signature = shape.kind === "prototype" ? shape.signature : candidates?.[0];
      if (!signature) throw fail("an indirect call needs a prototype or a list of functions");
      called = { callee, signature, candidates };
    } else throw fail("call takes a .func, or a register and its prototype");

    const { params } = called.signature;
    if (args.length === params.length - 1 && isUnsized(params.at(-1))) args.push(SINK);
    const problem = mismatch(called.signature, results, args);
    if (problem) throw fail(problem);
    return newCall(guarded, { ...called, results, args });
  }
}

function candidatesIn(list: Binding): readonly PtxFunction[] {
  if (list.kind === "calltargets") return list.functions;
  if (list.kind !== "variable") return [];
  return parseInitializer(list).addresses.flatMap(({ symbol }) => (symbol.kind === "function" ? [symbol] : []));
}

function mismatch(signature: Signature, results: readonly Operand[], args: readonly Operand[]): string | undefined {
  const sides = [
    ["result", signature.results, results],
    ["argument", signature.params, args],
  ] as const;
  for (const [noun, formals, actuals] of sides) {
    if (formals.length !== actuals.length) return `the call has ${actuals.length} ${noun}s, not ${formals.length}`;
    const wrong = formals.findIndex((formal, index) => !fits(formal, actuals[index], noun === "result"));
    if (wrong >= 0) return `${noun} ${wrong + 1} of the call does not fit its declaration`;
  }
  return undefined;
}

function fits(formal: Parameter, actual: Operand | undefined, isDestination: boolean): boolean {
  if (!actual) return false;
  if (actual === SINK && isUnsized(formal)) return true;
  const holds = (type: PtxType, operand: Operand | undefined): boolean =>
    operand !== undefined && !plainProblem(type, operand, isDestination);
  if (actual.kind === "symbol" && actual.symbol.kind === "variable" && actual.symbol.space === "param") {
    return actual.offset === 0n && (isUnsized(formal) || parameterBits(actual.symbol) === parameterBits(formal));
  }
  if (formal.kind !== "vector") return parameterBits(formal) === formal.type.bits && holds(formal.type, actual);
  if (actual.kind !== "vector" || actual.elements.length !== formal.elements.length) return false;
  return formal.elements.every(({ type }, index) => holds(type, actual.elements[index]));
}
