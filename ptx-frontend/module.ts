// The outline of a module: its declarations, with bodies and initializers left unread. So a worker pays only for the
// kernels that it compiles, and a fault in one body harms only the kernels that reach it.
import { PtxError } from "../support/diagnostic.js";
import type { Linkage, Module, ModuleSymbol, PtxFunction, Register, Variable, Vector } from "./ast.js";
import { parseBody } from "./body.js";
import { parseCount } from "./constants.js";
import { skipDebugDirective } from "./debug-directives.js";
import {
  findParametersInBody,
  parseFunctionHeading,
  parseLinkage,
  parseSpecifiers,
  parseVariables,
  parsePragma,
  type Specifiers,
  startsDeclaration,
  startsFunction,
} from "./declarations.js";
import { Lexer } from "./lexer.js";
import { parseRegister, Scope } from "./scope.js";
import { quote, Source } from "./source.js";

const NEWEST_MAJOR_VERSION = 9;
/** NVIDIA's driver computes doubles in full under `map_f64_to_f32` too, whatever the manual says. */
const HARMLESS_TARGET_OPTIONS = ["debug", "texmode_unified", "texmode_independent", "map_f64_to_f32"];
const MAY_DECLARE_STATIC = /[\s;{}/]\.(?:global|const)\b/;

/** A module of which no body has been read, so that the linker can still change where its names lead. */
export interface Outline {
  readonly module: Module & { readonly symbols: Map<string, ModuleSymbol> };
  readonly aliasLinkages: ReadonlyMap<string, Linkage>;
}

export function parseModule(ptx: Uint8Array): Module {
  const { module } = parseOutline(new Source(ptx));
  return Object.assign(module, { variables: collectStatics(module.variables, module.functions) });
}

export function parseOutline(source: Source): Outline {
  return new ModuleParser(new Lexer(source)).parse();
}

/** A body may define variables that the whole module must make room for. Few do, and those are added here. */
export function collectStatics(variables: readonly Variable[], functions: readonly PtxFunction[]): Variable[] {
  const statics = functions.flatMap((fn) => {
    if (!MAY_DECLARE_STATIC.test(fn.module.source.text.slice(fn.span?.start, fn.span?.end))) return [];
    try {
      return parseBody(fn).statics;
    } catch (error) {
      // The kernels that reach this body report the fault.
      if (error instanceof PtxError) return [];
      throw error;
    }
  });
  return [...variables, ...statics].sort((a, b) => a.at - b.at);
}

export function isDefined(symbol: ModuleSymbol): boolean {
  return symbol.kind === "function" ? symbol.span !== undefined : symbol.linkage !== "extern";
}

class ModuleParser {
  private readonly symbols = new Map<string, ModuleSymbol>();
  private readonly variables: Variable[] = [];
  private readonly functions: PtxFunction[] = [];
  private readonly kernels: PtxFunction[] = [];
  private readonly aliases: { name: string; aliasee: string; at: number }[] = [];
  private readonly module: Outline["module"];
  private readonly registers = new Scope();

  constructor(private readonly lexer: Lexer) {
    const { symbols, variables, functions, kernels } = this;
    const header = { version: this.version(), target: this.target() };
    this.module = { source: lexer.source, ...header, symbols, variables, functions, kernels };
  }

  /** module = version target { item } */
  parse(): Outline {
    while (!this.lexer.isKind("end")) this.item();
    return { module: this.module, aliasLinkages: this.resolveAliases() };
  }

  private version(): string {
    const { lexer } = this;
    lexer.expect(".version");
    const { at, text } = lexer;
    if (!/^\d{1,3}\.\d{1,3}$/.test(text)) throw lexer.unexpected("a version such as 8.0");
    if (parseInt(text) > NEWEST_MAJOR_VERSION) {
      const message = `PTX ${text} is newer than ${NEWEST_MAJOR_VERSION}.x`;
      throw lexer.source.error(at, "unsupported-version", message, "update zluda_precompile");
    }
    return lexer.next();
  }

  /** target = ".target" name { "," name } */
  private target(): number {
    const { lexer } = this;
    const { at } = lexer;
    lexer.expect(".target");
    let target;
    for (const name of lexer.list(() => lexer.expectKind("name"))) {
      const digits = /^(?:sm|compute)_(\d{2,4})[af]?$/.exec(name)?.[1];
      if (digits) target = Number(digits);
      else if (!HARMLESS_TARGET_OPTIONS.includes(name))
        throw this.unsupported(at, `.target ${quote(name)}`, "if ptxas accepts it, update zluda_precompile");
    }
    if (target === undefined) throw lexer.error(".target names no architecture", at);
    return target;
  }

  private item(): void {
    const { lexer } = this;
    const { at } = lexer;
    if (skipDebugDirective(lexer) || parsePragma(lexer) || lexer.accept(";")) return;
    if (lexer.is(".target")) this.target();
    else if (lexer.accept(".address_size")) {
      const bits = parseCount(lexer);
      if (bits !== 64) throw this.unsupported(at, `.address_size ${bits}`, "use a 64-bit build of the application");
    } else if (lexer.accept(".alias")) {
      const name = lexer.expectKind("name");
      lexer.expect(",");
      this.aliases.push({ name, aliasee: lexer.expectKind("name"), at });
      lexer.expect(";");
    } else this.declaration(parseLinkage(lexer));
  }

  /** declaration = [ linkage ] ( function | specifiers variables { "," variables } ";" ) */
  private declaration(linkage: Linkage): void {
    const { lexer } = this;
    if (startsFunction(lexer)) {
      this.declare(this.function(linkage));
      return;
    }
    if (!startsDeclaration(lexer)) throw lexer.unexpected("a directive or a declaration");
    const specifiers = parseSpecifiers(lexer);
    lexer.list(() => {
      if (specifiers.space === "reg" && Number(this.module.version) < 3) this.register(specifiers);
      else for (const variable of parseVariables(lexer, this.module, linkage, specifiers)) this.declare(variable);
    });
    lexer.expect(";");
  }

  private register(specifiers: Specifiers): void {
    parseRegister(this.lexer, this.registers, specifiers);
    const find = (name: string): Register | Vector<Register> | undefined => {
      const found = this.registers.find(name);
      return found?.kind === "register" || found?.kind === "vector" ? found : undefined;
    };
    Object.assign(this.module, { registers: { find } });
  }

  /** function = heading [ body | ";" ] */
  private function(linkage: Linkage): PtxFunction {
    const { lexer } = this;
    const declared = parseFunctionHeading(lexer, this.module, linkage);
    if (lexer.is("{")) {
      const span = { start: lexer.at, end: lexer.skipBlock() };
      if (!declared.isKernel || declared.params.length > 0 || Number(this.module.version) >= 1.4)
        return Object.assign(declared, { span });
      return {
        ...declared,
        span,
        params: findParametersInBody(new Lexer(lexer.source, span.start), this.module, span.end),
      };
    }
    if (!lexer.accept(";") && !lexer.isKind("directive")) throw lexer.unexpected("'{' or ';'");
    return declared;
  }

  private declare(symbol: ModuleSymbol): void {
    const earlier = this.symbols.get(symbol.name);
    if (earlier && (earlier.kind !== symbol.kind || (isDefined(earlier) && isDefined(symbol)))) {
      throw this.lexer.error(`${quote(symbol.name)} is defined twice`, symbol.at, "duplicate-name");
    }
    if (!earlier || isDefined(symbol)) this.symbols.set(symbol.name, symbol);
    if (!isDefined(symbol)) return;
    if (symbol.kind === "variable") this.variables.push(symbol);
    else this.functions.push(symbol);
    if (symbol.kind === "function" && symbol.isKernel) this.kernels.push(symbol);
  }

  private resolveAliases(): Map<string, Linkage> {
    const linkages = new Map<string, Linkage>();
    for (const { name, aliasee, at } of this.aliases) {
      const [alias, symbol] = [this.symbols.get(name), this.symbols.get(aliasee)];
      if (alias?.kind !== "function" || isDefined(alias) || symbol?.kind !== "function" || !isDefined(symbol)) {
        throw this.lexer.error(".alias must name a declared function, then a defined one", at);
      }
      this.symbols.set(name, symbol);
      linkages.set(name, alias.linkage);
    }
    return linkages;
  }

  private unsupported(at: number, what: string, remedy: string): PtxError {
    return this.lexer.source.error(at, "unsupported-directive", `${what} is not supported`, remedy);
  }
}
