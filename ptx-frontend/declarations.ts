// PTX ISA, "Variables" and "Kernel and Function Directives": what modules, bodies and prototypes declare alike.
import type { Linkage, Module, Parameter, PtxFunction, Register, Space, Variable, Vector } from "./ast.js";
import { parseCount, parseInteger } from "./constants.js";
import { countInitializer, skipInitializer } from "./initializer.js";
import type { Lexer } from "./lexer.js";
import { MAX_ALIGNMENT, MAX_NUMBERED_VARIABLES, MAX_VARIABLE_BYTES } from "./limits.js";
import { quote } from "./source.js";
import { findFundamentalType, type PtxType, typeNamed } from "./types.js";

export interface Specifiers {
  readonly space: Space | "reg";
  readonly type: PtxType;
  readonly lanes: number | undefined;
  readonly align: number | undefined;
  readonly managed: boolean;
}

const SPACES = new Map<string, Space | "reg">(
  (["reg", "global", "const", "shared", "local", "param"] as const).map((space) => [`.${space}`, space]),
).set(".tex", "global");
const LINKAGES = new Map((["visible", "extern", "weak", "common"] as const).map((name) => [`.${name}`, name]));

export function startsDeclaration(lexer: Lexer): boolean {
  return SPACES.has(lexer.text) || lexer.is(".align");
}

export function parseLinkage(lexer: Lexer): Linkage {
  const linkage = LINKAGES.get(lexer.text);
  if (linkage) lexer.next();
  return linkage ?? "internal";
}

/** specifiers = [ ".align" count ] space [ bank ] { ".align" count | ".v2" | ".v4" | attributes | pointer | type } */
export function parseSpecifiers(lexer: Lexer): Specifiers {
  let align = lexer.is(".align") ? parseAlignment(lexer) : undefined;
  const space = SPACES.get(lexer.text);
  if (!space) throw lexer.unexpected("a state space");
  const isLegacyTexture = lexer.next() === ".tex";
  if (space === "const") skipBank(lexer);
  let type, lanes;
  let managed = false;
  while (lexer.isKind("directive")) {
    if (lexer.is(".align")) align = parseAlignment(lexer);
    else if (/^\.v[248]$/.test(lexer.text)) lanes = Number(lexer.next().slice(2));
    else if (lexer.is(".attribute")) managed ||= parseAttributes(lexer).includes(".managed");
    else if (lexer.accept(".ptr")) {
      // These describe what the parameter points at, not the parameter.
      if (SPACES.has(lexer.text) || /^\.\w+ref$/.test(lexer.text)) lexer.next();
      if (lexer.is(".align")) parseAlignment(lexer);
    } else if (type) throw lexer.unexpected("a name");
    else if ((type = findFundamentalType(lexer.text.slice(1)))) lexer.next();
    else break;
  }
  if (!type) throw lexer.unexpected("a type");
  if (type.kind === "predicate" && space !== "reg") throw lexer.error("only a register can be a predicate");
  return { space, type: isLegacyTexture ? typeNamed("texref") : type, lanes, align, managed };
}

/** bank = "[" count "]". Before PTX 2.2 the constant space had several, but a variable's address is enough to find it. */
export function skipBank(lexer: Lexer): boolean {
  if (!lexer.accept("[")) return false;
  parseCount(lexer);
  lexer.expect("]");
  return true;
}

function parseAlignment(lexer: Lexer): number {
  lexer.expect(".align");
  const { at } = lexer;
  const align = parseCount(lexer);
  if (align < 1 || align > MAX_ALIGNMENT || (align & (align - 1)) !== 0) {
    throw lexer.error(`an alignment must be a power of two up to ${MAX_ALIGNMENT}`, at);
  }
  return align;
}

/** attributes = ".attribute" "(" ( ".managed" | ".unified" "(" count "," count ")" ) { "," ... } ")" */
function parseAttributes(lexer: Lexer): string[] {
  lexer.expect(".attribute");
  return lexer.enclosed("(", ")", () => {
    if (!lexer.is(".managed") && !lexer.is(".unified")) throw lexer.unexpected("'.managed' or '.unified'");
    const name = lexer.next();
    if (name === ".unified") lexer.enclosed("(", ")", () => parseInteger(lexer));
    return name;
  });
}

export function scalarRegister(name: string, type: PtxType, index = 0): Register {
  return { kind: "register", name, type, index };
}

export function makeRegister(name: string, { type, lanes }: Specifiers, index = 0): Register | Vector<Register> {
  if (lanes === undefined) return scalarRegister(name, type, index);
  return { kind: "vector", elements: Array.from({ length: lanes }, () => scalarRegister(name, type, index)) };
}

/** variables = name "<" count ">" | declarator */
export function parseVariables(lexer: Lexer, module: Module, linkage: Linkage, specifiers: Specifiers): Variable[] {
  const variable = parseVariable(lexer, module, linkage, specifiers);
  if (!lexer.accept("<")) return [variable];
  const count = parseCount(lexer);
  if (count > MAX_NUMBERED_VARIABLES) {
    throw lexer.error(
      `more than ${MAX_NUMBERED_VARIABLES} variables in one declaration`,
      variable.at,
      "limit-exceeded",
    );
  }
  lexer.expect(">");
  return Array.from({ length: count }, (_, index) => ({ ...variable, name: `${variable.name}${index}` }));
}

/** declarator = name { "[" [ integer ] "]" } [ "=" initializer ] */
function parseVariable(lexer: Lexer, module: Module, linkage: Linkage, specifiers: Specifiers): Variable {
  const { space, type, lanes, managed } = specifiers;
  const { at } = lexer;
  if (space === "reg") throw lexer.error("a register cannot be declared outside a function");
  const name = lexer.expectKind("name");
  const shape: number[] = [];
  while (lexer.accept("[")) {
    shape.push(lexer.is("]") && shape.length === 0 ? 0 : Number(parseInteger(lexer)));
    lexer.expect("]");
  }
  if (lanes !== undefined) shape.push(lanes);

  const initializer = lexer.accept("=") ? lexer.at : undefined;
  if (initializer !== undefined) {
    if (space !== "global" && space !== "const") throw lexer.error(`a .${space} variable cannot be initialised`, at);
    if (shape[0] === 0) shape[0] = countInitializer(lexer);
    else skipInitializer(lexer);
  }
  const size = shape.reduce((bytes, length) => bytes * length, type.bits / 8);
  if (shape.some((length) => length < 0) || !(size <= MAX_VARIABLE_BYTES)) {
    throw lexer.error(`${quote(name)} is larger than ${MAX_VARIABLE_BYTES} bytes`, at, "limit-exceeded");
  }
  const align = Math.max(specifiers.align ?? 1, (type.bits / 8) * (lanes ?? 1));
  const variable = { kind: "variable", name, at, module, linkage, space, type, shape, size, align, managed } as const;
  return initializer === undefined ? variable : { ...variable, initializer };
}

/** parameters = "(" [ [ ".hidden" ] specifiers declarator { "," ... } ] ")" */
export function parseParameters(lexer: Lexer, module: Module, isKernel = false): Parameter[] {
  if (!lexer.is("(")) return [];
  return lexer.enclosed("(", ")", () => {
    const isHidden = isKernel && lexer.accept(".hidden");
    if (!lexer.is(".param") && !lexer.is(".reg")) throw lexer.unexpected("'.param' or '.reg'");
    const specifiers = parseSpecifiers(lexer);
    if (specifiers.space === "reg") return makeRegister(lexer.expectKind("name"), specifiers);
    const variable = parseVariable(lexer, module, "internal", specifiers);
    return isHidden ? { ...variable, isHidden } : variable;
  });
}

/** Before PTX 1.4, a kernel declares its parameters in its body. This reads on to `end`. */
export function findParametersInBody(lexer: Lexer, module: Module, end: number): Variable[] {
  const params: Variable[] = [];
  while (lexer.at < end) {
    if (lexer.is(".param")) {
      const specifiers = parseSpecifiers(lexer);
      params.push(...lexer.list(() => parseVariables(lexer, module, "internal", specifiers)).flat());
    } else if (lexer.is("ld")) lexer.mnemonic();
    else lexer.next();
  }
  return params;
}

export function startsFunction(lexer: Lexer): boolean {
  return lexer.is(".entry") || lexer.is(".func");
}

/** heading = ( ".entry" | ".func" [ attributes ] [ parameters ] ) name [ parameters ] directives */
export function parseFunctionHeading(lexer: Lexer, module: Module, linkage: Linkage): PtxFunction {
  const isKernel = lexer.next() === ".entry";
  if (lexer.is(".attribute")) parseAttributes(lexer);
  const results = isKernel ? [] : parseParameters(lexer, module);
  const { at } = lexer;
  const name = lexer.expectKind("name");
  const params = parseParameters(lexer, module, isKernel);
  if (isKernel && params.some((param) => param.kind !== "variable")) {
    throw lexer.error("a kernel's parameters must be in the .param space", at);
  }
  const directives = parseFunctionDirectives(lexer);
  return { kind: "function", name, at, module, linkage, isKernel, results, params, directives };
}

/** The most numbers that each takes. */
const FUNCTION_DIRECTIVES = new Map([
  ...["noreturn", "explicitcluster", "blocksareclusters"].map((name) => [name, 0] as const),
  ...["maxnreg", "local_maxnreg", "minnctapersm", "maxnctapersm", "maxclusterrank"].map((name) => [name, 1] as const),
  ...["abi_preserve", "abi_preserve_control"].map((name) => [name, 1] as const),
  ...["maxntid", "reqntid", "reqnctapercluster"].map((name) => [name, 3] as const),
]);

/** directives = { directive [ count { "," count } ] | pragma } */
export function parseFunctionDirectives(lexer: Lexer): Map<string, number[]> {
  const directives = new Map<string, number[]>();
  for (;;) {
    if (parsePragma(lexer)) continue;
    const { at } = lexer;
    const most = lexer.kind === "directive" ? FUNCTION_DIRECTIVES.get(lexer.text.slice(1)) : undefined;
    if (most === undefined) return directives;
    const name = lexer.next().slice(1);
    const numbers = most === 0 ? [] : lexer.list(() => parseCount(lexer));
    if (numbers.length > most) throw lexer.error(`.${name} takes at most ${most} numbers`, at);
    if (most === 3 && numbers.includes(0)) throw lexer.error(`.${name} cannot be zero`, at);
    directives.set(name, numbers);
  }
}

/** pragma = ".pragma" string { "," string } ";". Pragmas tune NVIDIA's assembler, and change no result. */
export function parsePragma(lexer: Lexer): string[] | undefined {
  if (!lexer.accept(".pragma")) return undefined;
  const strings = lexer.list(() => lexer.expectKind("string"));
  lexer.expect(";");
  return strings;
}
