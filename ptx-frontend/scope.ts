import type { Label, LabelUse, ModuleSymbol, PtxFunction, Register, Signature, Vector } from "./ast.js";
import { parseCount } from "./constants.js";
import { makeRegister, type Specifiers } from "./declarations.js";
import type { Lexer } from "./lexer.js";
import { quote } from "./source.js";

export type Binding =
  | ModuleSymbol
  | Register
  | Vector<Register>
  | { readonly kind: "prototype"; readonly signature: Signature }
  | { readonly kind: "calltargets"; readonly functions: readonly PtxFunction[] }
  | { readonly kind: "branchtargets"; readonly targets: readonly LabelUse[] };

export interface PendingLabel extends LabelUse {
  readonly at: number;
}

/** `%r<100>`. Its registers are made when first named. */
interface Range {
  readonly count: number;
  readonly specifiers: Specifiers;
  readonly registers: (Binding | undefined)[];
}

type Stem = string | number;

const ZERO = 0x30;
/** Room is made at once for this many registers of a range, at most. */
const USUAL_RANGE = 1 << 14;

/** The names of one block in braces. Inline assembly makes thousands, so each table waits until it is needed. */
export class Scope {
  private bindings: Map<string, Binding> | undefined;
  /** By their stems. */
  private ranges: Map<Stem, Range> | undefined;
  private labels: Map<string, Label> | undefined;
  private readonly pending: PendingLabel[] = [];
  /** Counts the registers of the whole function. */
  private readonly made: { count: number };

  constructor(readonly parent?: Scope) {
    this.made = parent?.made ?? { count: 0 };
  }

  /** These four return false if the name is taken. */
  declare(name: string, binding: Binding): boolean {
    return !this.findInRanges(name, false) && addNew((this.bindings ??= new Map<string, Binding>()), name, binding);
  }

  declareRegister(name: string, specifiers: Specifiers): boolean {
    return this.declare(name, makeRegister(name, specifiers, ++this.made.count));
  }

  declareRange(stem: string, count: number, specifiers: Specifiers): boolean {
    const registers = new Array<Binding | undefined>(Math.min(count, USUAL_RANGE));
    return addNew((this.ranges ??= new Map<Stem, Range>()), stemOf(stem, stem.length), {
      count,
      specifiers,
      registers,
    });
  }

  declareLabel(label: Label): boolean {
    return addNew((this.labels ??= new Map<string, Label>()), label.name, label);
  }

  find(name: string): Binding | undefined {
    return this.findInRanges(name, true) ?? this.bindings?.get(name) ?? this.parent?.find(name);
  }

  useLabel(name: string, at: number): LabelUse {
    const use: PendingLabel = { label: { kind: "label", name }, at };
    this.pending.push(use);
    return use;
  }

  /** Binds the uses of this block's labels and hands the rest outward. Returns one that no block can bind. */
  close(): PendingLabel | undefined {
    for (const use of this.pending) {
      const label = this.labels?.get(use.label.name);
      if (label) use.label = label;
      else if (this.parent) this.parent.pending.push(use);
      else return use;
    }
    return undefined;
  }

  private findInRanges(name: string, makes: boolean): Binding | undefined {
    if (!this.ranges) return undefined;
    let split = name.length;
    while (isDigit(name.charCodeAt(split - 1))) split--;
    // A stem may itself end in digits.
    for (; split < name.length; split++) {
      const range = this.ranges.get(stemOf(name, split));
      if (!range) continue;
      let number = 0;
      for (let at = split; at < name.length; at++) number = 10 * number + name.charCodeAt(at) - ZERO;
      if (number >= range.count) continue;
      const hasLeadingZero = name.charCodeAt(split) === ZERO && split + 1 < name.length;
      if (!makes) return hasLeadingZero ? undefined : range.registers[number];
      if (hasLeadingZero) return this.bindings?.get(name) ?? this.find(name.slice(0, split) + String(number));
      return (range.registers[number] ??=
        this.bindings?.get(name) ?? makeRegister(name, range.specifiers, ++this.made.count));
    }
    return undefined;
  }
}

/** register = name [ "<" count ">" ] */
export function parseRegister(lexer: Lexer, scope: Scope, specifiers: Specifiers): void {
  const { at } = lexer;
  const name = lexer.expectKind("name");
  const isRange = lexer.accept("<");
  const isNew = isRange
    ? scope.declareRange(name, parseCount(lexer), specifiers)
    : scope.declareRegister(name, specifiers);
  if (!isNew) throw lexer.error(`${quote(name)} is declared twice`, at, "duplicate-name");
  if (isRange) lexer.expect(">");
}

/** A short one is a number, which spares most operands a slice and its hash. */
function stemOf(name: string, length: number): Stem {
  if (length > 4) return name.slice(0, length);
  let packed = 0;
  for (let at = 0; at < length; at++) packed = (packed << 7) | name.charCodeAt(at);
  return packed;
}

function isDigit(code: number): boolean {
  return code >= ZERO && code <= ZERO + 9;
}

function addNew<Key, T>(map: Map<Key, T>, name: Key, value: T): boolean {
  if (map.has(name)) return false;
  map.set(name, value);
  return true;
}
