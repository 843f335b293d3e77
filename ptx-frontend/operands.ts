// PTX ISA, "Instruction Operands". One grammar serves every instruction; check.ts then holds it to its form.
import { type Module, type ModuleSymbol, type Operand, type Register, SINK, type Variable } from "./ast.js";
import { parseConstant, parseInteger, startsConstant } from "./constants.js";
import type { Lexer } from "./lexer.js";
import type { Binding, Scope } from "./scope.js";
import { quote } from "./source.js";
import { specialRegisterShape } from "./special-registers.js";

const COMPONENTS = ["x", "y", "z", "w"] as const;
const ELEMENTS = [".x", ".y", ".z", ".w", ".r", ".g", ".b", ".a"];

/** OptiX supplies these, which its programs call without declaring them. Before OptiX 7 they began with `_rt_`. */
const OPTIX_FUNCTION = /^_(optix|rt)_/;

export class OperandParser {
  readonly references = new Set<ModuleSymbol>();
  readonly moduleRegisters = new Set<Register>();
  private readonly nextOperand = (): Operand => this.operand();

  constructor(
    private readonly lexer: Lexer,
    private readonly module: Module,
    public scope: Scope,
  ) {}

  /** operand = constant | ( "!" | "-" ) named | named | "{" operand { "," operand } "}" | address */
  operand(): Operand {
    const { lexer } = this;
    if (lexer.isKind("name") && !lexer.is("WARP_SZ")) return this.named();
    if (lexer.is("[")) return this.address();
    if (lexer.is("{")) return { kind: "vector", elements: lexer.enclosed("{", "}", this.nextOperand) };
    if (!startsConstant(lexer)) throw lexer.unexpected("an operand");
    const { at } = lexer;
    if (lexer.accept("!") || lexer.accept("-")) {
      if (!startsConstant(lexer)) return { kind: "negated", operand: this.named() };
      lexer.seek(at);
    }
    return parseConstant(lexer);
  }

  /** Reads a name that must be declared. */
  binding(): Binding {
    const { at } = this.lexer;
    const name = this.lexer.expectKind("name");
    const binding = this.find(name);
    if (binding) return binding;
    if (OPTIX_FUNCTION.test(name)) {
      const message = "this is a program for OptiX, NVIDIA's ray tracer, which is not supported";
      throw this.lexer.source.error(
        at,
        "unsupported-optix",
        message,
        "choose the application's CUDA back end, not OptiX",
      );
    }
    throw this.lexer.error(`${quote(name)} is not declared`, at, "undeclared-name");
  }

  private find(name: string): Binding | undefined {
    return this.scope.find(name) ?? this.module.symbols.get(name) ?? this.findModuleRegister(name);
  }

  private findModuleRegister(name: string): Binding | undefined {
    const found = this.module.registers?.find(name);
    for (const each of found?.kind === "vector" ? found.elements : found ? [found] : []) this.moduleRegisters.add(each);
    return found;
  }

  /** named = "_" | register [ element | selector | offset ] | special [ element ] | symbol [ index | offset ] */
  private named(): Operand {
    const { lexer } = this;
    const { at, text } = lexer;
    const found = this.find(text);
    if (found) lexer.next();
    else if (lexer.accept("_")) return SINK;
    else if (specialRegisterShape(text)) return this.special();
    const binding = found ?? this.binding();
    switch (binding.kind) {
      case "register":
        if (lexer.isKind("directive")) return { kind: "selected", operand: binding, selector: lexer.next().slice(1) };
        return lexer.is("+") ? { kind: "sum", operand: binding, offset: this.offset() } : binding;
      case "vector":
        return lexer.isKind("directive") ? this.element(binding.elements) : binding;
      case "variable":
      case "function":
        this.references.add(binding);
        if (binding.kind === "variable" && lexer.is("[")) return this.arrayElement(binding);
        return { kind: "symbol", symbol: binding, offset: this.offset() };
      default:
        throw lexer.error(`${quote(text)} cannot be an operand`, at, "type-error");
    }
  }

  private special(): Operand {
    const name = this.lexer.next();
    if (specialRegisterShape(name) === "scalar") return { kind: "special", name, component: undefined };
    const elements = COMPONENTS.map((component) => ({ kind: "special", name, component }) as const);
    return this.lexer.isKind("directive") ? this.element(elements) : { kind: "vector", elements };
  }

  private element<T>(elements: readonly T[]): T {
    const element = elements[ELEMENTS.indexOf(this.lexer.text) % 4];
    if (!element) throw this.lexer.unexpected("an element of the vector");
    this.lexer.next();
    return element;
  }

  /** index = "[" ( integer | register [ offset ] ) "]", in elements */
  private arrayElement(base: Variable): Operand {
    const { lexer } = this;
    const size = base.shape.slice(1).reduce((bytes, length) => bytes * length, base.type.bits / 8);
    lexer.expect("[");
    const index = startsConstant(lexer) ? undefined : this.base();
    if (index?.kind === "variable") throw lexer.error("an index must be a register or a constant");
    const offset = (index ? this.offset() : parseInteger(lexer)) * BigInt(size);
    lexer.expect("]");
    return { kind: "address", base, offset, element: { index, size } };
  }

  /** offset = ( "+" | "-" ) integer */
  private offset(): bigint {
    return this.lexer.accept("+") || this.lexer.is("-") ? BigInt.asIntN(64, parseInteger(this.lexer)) : 0n;
  }

  /** address = "[" ( integer | base [ offset ] | base "," [ base "," ] operand ) "]" [ ".unified" ] */
  private address(): Operand {
    const { lexer } = this;
    lexer.expect("[");
    let address: Operand;
    if (startsConstant(lexer)) address = { kind: "address", base: undefined, offset: parseInteger(lexer) };
    else {
      const base = this.base();
      address = lexer.accept(",") ? this.image(base) : { kind: "address", base, offset: this.offset() };
    }
    lexer.expect("]");
    // It only says that the address is the same on every device.
    lexer.accept(".unified");
    return address;
  }

  private image(image: Register | Variable): Operand {
    const { lexer } = this;
    const { at } = lexer;
    const coordinates = (): readonly Operand[] => {
      const operand = lexer.nested(() => this.operand());
      return operand.kind === "vector" ? operand.elements : [operand];
    };
    const first = coordinates();
    if (!lexer.is(",")) return { kind: "image", image, coordinates: first };
    lexer.seek(at);
    const sampler = this.base();
    lexer.expect(",");
    return { kind: "image", image, sampler, coordinates: coordinates() };
  }

  private base(): Register | Variable {
    const { lexer } = this;
    const { at, text } = lexer;
    const binding = this.binding();
    const base = binding.kind === "vector" && lexer.isKind("directive") ? this.element(binding.elements) : binding;
    if (base.kind === "variable") this.references.add(base);
    else if (base.kind !== "register" || base.type.kind === "float" || ![16, 32, 64].includes(base.type.bits))
      throw lexer.error(`${quote(text)} cannot hold an address`, at, "type-error");
    return base;
  }
}
