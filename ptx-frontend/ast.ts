// The checked syntax tree. Every name is resolved, and `at` is an offset into the module's Source.
import type { Constant } from "./constants.js";
import type { Mnemonic } from "./forms.js";
import type { Source } from "./source.js";
import type { PtxType } from "./types.js";

export interface Module {
  readonly source: Source;
  readonly version: string;
  /** 86 for `sm_86`. */
  readonly target: number;
  readonly symbols: ReadonlyMap<string, ModuleSymbol>;
  /** Those declared outside any function, as PTX allows before version 3.0. */
  readonly registers?: { find(name: string): Register | Vector<Register> | undefined };
  /**
   * The definitions, each list in the order of the text. `functions` includes the kernels. A part of a linked program
   * has its own source and names, and here the lists of the whole program.
   */
  readonly variables: readonly Variable[];
  readonly functions: readonly PtxFunction[];
  readonly kernels: readonly PtxFunction[];
}

export type ModuleSymbol = Variable | PtxFunction;
export type Linkage = "internal" | "visible" | "extern" | "weak" | "common";
export type Space = "global" | "const" | "shared" | "local" | "param";

export interface Variable {
  readonly kind: "variable";
  readonly name: string;
  readonly at: number;
  readonly module: Module;
  readonly linkage: Linkage;
  readonly space: Space;
  readonly type: PtxType;
  /** Array lengths, then the vector length if there is one. An open first length is 0. */
  readonly shape: readonly number[];
  readonly size: number;
  readonly align: number;
  readonly managed: boolean;
  /** A kernel's parameter that has its place among the others, but is not one of a launch's arguments. */
  readonly isHidden?: boolean;
  /** Where the initializer starts; `parseInitializer` reads it. */
  readonly initializer?: number;
}

export interface Register {
  readonly kind: "register";
  readonly name: string;
  readonly type: PtxType;
  /** Small, and mostly different for the registers of one function. For `RegisterMap`. */
  readonly index: number;
}

/** A vector register is its elements. */
export interface Vector<Element = Operand> {
  readonly kind: "vector";
  readonly elements: readonly Element[];
}

export type Parameter = Variable | Register | Vector<Register>;

export interface Signature {
  readonly results: readonly Parameter[];
  readonly params: readonly Parameter[];
}

export interface PtxFunction extends Signature {
  readonly kind: "function";
  readonly name: string;
  readonly at: number;
  readonly module: Module;
  readonly linkage: Linkage;
  readonly isKernel: boolean;
  /** Such as `maxntid`, with their numbers. */
  readonly directives: ReadonlyMap<string, readonly number[]>;
  /** The body's text, which `parseBody` reads. A declaration has none. */
  readonly span?: { readonly start: number; readonly end: number };
}

export interface Body {
  readonly statements: readonly Statement[];
  /** The variables that it names and the functions whose address it takes, in order of first use. */
  readonly references: ReadonlySet<ModuleSymbol>;
  /** Its own variables in the global and const spaces, which live as long as the module. */
  readonly statics: readonly Variable[];
  /** The registers that it names and that were declared outside any function. */
  readonly moduleRegisters: ReadonlySet<Register>;
}

export type Operand =
  | Register
  | Vector
  | Constant
  | { readonly kind: "sink" }
  | { readonly kind: "special"; readonly name: string; readonly component?: "x" | "y" | "z" | "w" }
  | SymbolAddress
  | Address
  | ImageAddress
  /** `r+4` outside brackets. */
  | { readonly kind: "sum"; readonly operand: Register; readonly offset: bigint }
  /** `!p`, or `-a` in vmad. */
  | { readonly kind: "negated"; readonly operand: Operand }
  /** `a.b0` in the video instructions. */
  | { readonly kind: "selected"; readonly operand: Register; readonly selector: string };

export interface SymbolAddress {
  readonly kind: "symbol";
  readonly symbol: ModuleSymbol;
  readonly offset: bigint;
}

export interface Address {
  readonly kind: "address";
  readonly base: Register | Variable | undefined;
  readonly offset: bigint;
  /** Present for `array[index]`, which as a value is that element's address. */
  readonly element?: { readonly index: Register | undefined; readonly size: number };
}

/** `[image, sampler, {x, y}]` of the texture, surface and tensor instructions. */
export interface ImageAddress {
  readonly kind: "image";
  readonly image: Register | Variable;
  readonly sampler?: Register | Variable;
  readonly coordinates: readonly Operand[];
}

export interface Label {
  readonly kind: "label";
  readonly name: string;
  /** The parser sets this when `.pragma "nounroll"` follows. */
  forbidsUnrolling?: boolean;
}

/** A use of a label. The parser fills it in when the label's scope closes. */
export interface LabelUse {
  label: Label;
}

export interface Guarded {
  readonly at: number;
  /** A predicate register, or its negation. */
  readonly guard: Operand | undefined;
}

export interface Instruction extends Guarded {
  readonly kind: "instruction";
  readonly mnemonic: Mnemonic;
  /** Both follow the form's operands one for one; an optional one that was left out is a sink. */
  readonly destinations: readonly Operand[];
  readonly sources: readonly Operand[];
}

export interface Branch extends Guarded {
  readonly kind: "branch";
  readonly targets: readonly LabelUse[];
  /** Chooses among the targets of `brx.idx`. */
  readonly index?: Operand;
}

export interface Call extends Guarded {
  readonly kind: "call";
  readonly callee: PtxFunction | Register;
  readonly signature: Signature;
  /** The list that an indirect call gives in place of a prototype. */
  readonly candidates?: readonly PtxFunction[];
  readonly results: readonly Operand[];
  readonly args: readonly Operand[];
}

export interface Leave extends Guarded {
  readonly kind: "ret" | "exit" | "trap";
}

export type Statement = Label | Instruction | Branch | Call | Leave;

/** Statements of one kind are all made alike, and never by a spread. V8 compiles each pass again for every new shape. */
export function newBranch({ at, guard }: Guarded, targets: readonly LabelUse[], index?: Operand): Branch {
  return { kind: "branch", at, guard, targets, index };
}

export function newCall({ at, guard }: Guarded, parts: Omit<Call, "kind" | keyof Guarded>): Call {
  const { callee, signature, candidates, results, args } = parts;
  return { kind: "call", at, guard, callee, signature, candidates, results, args };
}

export const SINK: Operand = { kind: "sink" };

/** A scalar is its own one element. */
export function elementsOf(operand: Operand | undefined): readonly Operand[] {
  return operand?.kind === "vector" ? operand.elements : operand ? [operand] : [];
}

export function asOperand(parameter: Parameter): Operand {
  return parameter.kind === "variable" ? { kind: "symbol", symbol: parameter, offset: 0n } : parameter;
}

/** A function's last parameter may be an array with no length, which takes any number of bytes or none. */
export function isUnsized(parameter: Parameter | undefined): boolean {
  return parameter?.kind === "variable" && parameter.shape[0] === 0;
}

export function parameterBits(parameter: Parameter): number {
  if (parameter.kind === "vector") return parameter.elements.reduce((sum, element) => sum + element.type.bits, 0);
  return parameter.kind === "register" ? parameter.type.bits : parameter.size * 8;
}
