import type {
  Body,
  Guarded,
  Instruction,
  ModuleSymbol,
  Operand,
  Parameter,
  PtxFunction,
  Statement,
  Variable,
} from "./ast.js";
import { checkedInstruction, plainProblem } from "./check.js";
import { ControlParser } from "./control.js";
import { skipDebugDirective } from "./debug-directives.js";
import {
  parseFunctionHeading,
  parseLinkage,
  parsePragma,
  parseSpecifiers,
  parseVariables,
  skipBank,
  startsDeclaration,
  startsFunction,
} from "./declarations.js";
import { impliesModifiers, withImpliedModifiers } from "./implied-modifiers.js";
import { findMnemonics, isOpcode } from "./instruction-set.js";
import { Lexer } from "./lexer.js";
import { OperandParser } from "./operands.js";
import { parseRegister, Scope } from "./scope.js";
import { quote } from "./source.js";
import { typeNamed } from "./types.js";

const kept = new WeakMap<PtxFunction, Body>();

/** Reads and checks a function's body. A kernel's is needed once and may be large, so it is not kept. */
export function parseBody(fn: PtxFunction): Body {
  if (!fn.span) throw new Error(`${fn.name} has no body`);
  const body = kept.get(fn) ?? new BodyParser(fn, new Lexer(fn.module.source, fn.span.start)).parse();
  if (!fn.isKernel || body.statics.length > 0) kept.set(fn, body);
  return body;
}

class BodyParser {
  private readonly statements: Statement[] = [];
  private readonly statics: Variable[] = [];
  private readonly operands: OperandParser;
  private readonly control: ControlParser;
  private readonly isOld: boolean;

  constructor(
    private readonly fn: PtxFunction,
    private readonly lexer: Lexer,
  ) {
    this.operands = new OperandParser(lexer, fn.module, new Scope());
    this.control = new ControlParser(lexer, fn.module, this.operands);
    this.isOld = impliesModifiers(fn.module);
  }

  private get scope(): Scope {
    return this.operands.scope;
  }

  parse(): Body {
    const { fn, lexer, statements, statics } = this;
    for (const parameter of [...fn.results, ...fn.params]) this.declareParameter(parameter);
    this.block();
    const unbound = this.scope.close();
    if (unbound) throw lexer.error(`there is no label ${quote(unbound.label.name)}`, unbound.at, "undeclared-name");
    const { references, moduleRegisters } = this.operands;
    return { statements, references, statics, moduleRegisters };
  }

  private declareParameter(parameter: Parameter): void {
    const name = parameter.kind === "vector" ? (parameter.elements[0]?.name ?? "") : parameter.name;
    this.requireNew(this.scope.declare(name, parameter), name, this.fn.at);
  }

  /** block = "{" { statement } "}" */
  private block(): void {
    const outer = this.scope;
    this.operands.scope = new Scope(outer);
    this.lexer.expect("{");
    while (!this.lexer.accept("}")) this.statement();
    this.scope.close();
    this.operands.scope = outer;
  }

  /** statement = block | labelled | directive | declaration | [ "@" operand ] instruction ";" */
  private statement(): void {
    const { lexer } = this;
    if (lexer.isLabel()) {
      this.labelled();
      return;
    }
    if (lexer.isKind("name")) {
      this.guarded(undefined);
      return;
    }
    if (lexer.is("{")) {
      this.block();
      return;
    }
    if (skipDebugDirective(lexer) || this.pragma() || lexer.accept(";")) return;
    // It only changes which instructions NVIDIA's assembler accepts from there on.
    if (lexer.accept(".target")) {
      lexer.list(() => lexer.expectKind("name"));
      return;
    }
    if (lexer.accept("@")) {
      this.guarded(this.guard());
      return;
    }
    this.declaration();
  }

  private pragma(): boolean {
    const strings = parsePragma(this.lexer);
    const last = this.statements.at(-1);
    if (last?.kind === "label" && strings?.includes('"nounroll"')) last.forbidsUnrolling = true;
    return strings !== undefined;
  }

  /** labelled = name ":" [ control-flow directive ";" ] */
  private labelled(): void {
    const { lexer, scope } = this;
    const { at } = lexer;
    const name = lexer.next();
    lexer.expect(":");
    const binding = this.control.directive();
    if (binding) {
      lexer.expect(";");
      this.requireNew(scope.declare(name, binding), name, at);
      return;
    }
    const label = { kind: "label", name, forbidsUnrolling: false } as const;
    this.requireNew(scope.declareLabel(label), name, at);
    this.statements.push(label);
  }

  private declaration(): void {
    const { lexer, fn } = this;
    const linkage = parseLinkage(lexer);
    if (startsFunction(lexer)) {
      this.declare(parseFunctionHeading(lexer, fn.module, linkage));
      return;
    }
    if (!startsDeclaration(lexer)) throw lexer.unexpected("an instruction, a label or a declaration");
    const specifiers = parseSpecifiers(lexer);
    lexer.list(() => {
      if (specifiers.space === "reg") {
        parseRegister(lexer, this.scope, specifiers);
        return;
      }
      for (const variable of parseVariables(lexer, fn.module, linkage, specifiers)) this.declare(variable);
    });
    lexer.expect(";");
  }

  /** A function or an extern variable that is declared here may be one that the module knows. */
  private declare(symbol: ModuleSymbol): void {
    // The outline has found the parameters that an old kernel declares here.
    if (this.isOld && this.fn.params.some((param) => param.kind === "variable" && param.at === symbol.at)) return;
    const isOwn = symbol.kind === "variable" && symbol.linkage !== "extern";
    const meant = isOwn ? symbol : (this.fn.module.symbols.get(symbol.name) ?? symbol);
    this.requireNew(this.scope.declare(symbol.name, meant), symbol.name, symbol.at);
    if (isOwn && (symbol.space === "global" || symbol.space === "const")) this.statics.push(symbol);
  }

  private requireNew(isNew: boolean, name: string, at: number): void {
    if (!isNew) throw this.lexer.error(`${quote(name)} is declared twice`, at, "duplicate-name");
  }

  private guard(): Operand {
    const { at } = this.lexer;
    const guard = this.operands.operand();
    const problem = plainProblem(typeNamed("pred"), guard);
    if (problem) throw this.lexer.error(`a guard ${problem}`, at, "type-error");
    return guard;
  }

  private guarded(guard: Operand | undefined): void {
    const guarded = { at: this.lexer.at, guard };
    const text = this.isOld ? this.oldMnemonic() : this.lexer.mnemonic();
    this.statements.push(this.control.statement(text, guarded) ?? this.instruction(text, guarded));
    this.lexer.expect(";");
  }

  /** A bank may stand in the middle of one, as in `ld.const[0].u32`. */
  private oldMnemonic(): string {
    const { lexer } = this;
    let text = lexer.mnemonic();
    if (text.endsWith(".const") && skipBank(lexer)) while (lexer.isKind("directive")) text += lexer.next();
    return withImpliedModifiers(text, this.fn.module);
  }

  /** instruction = mnemonic [ operand [ "|" operand ] { "," operand } ] */
  private instruction(text: string, { at, guard }: Guarded): Instruction {
    const { lexer, operands } = this;
    const candidates = findMnemonics(text);
    if (candidates.length === 0) {
      const known = isOpcode(text.split(".", 1)[0] ?? "");
      const message = `${known ? "unknown combination of modifiers in" : "unknown instruction"} ${quote(text)}`;
      throw lexer.source.error(at, "unknown-instruction", message, "if ptxas accepts it, update zluda_precompile");
    }
    // This has room for most instructions, where one push would make room for sixteen more.
    const written = [lexer.is(";") ? undefined : operands.operand(), undefined, undefined, undefined];
    const second = lexer.accept("|") ? operands.operand() : undefined;
    for (let count = 1; lexer.accept(","); count++) written[count] = operands.operand();
    if (!lexer.is(";")) throw lexer.unexpected("',' or ';'");

    let problem = "";
    for (const mnemonic of candidates) {
      const checked = checkedInstruction(at, guard, mnemonic, written, second);
      if (typeof checked !== "string") return checked;
      problem ||= checked;
    }
    throw lexer.error(`${text}: ${problem}`, at, "type-error");
  }
}
