import type { Label, LabelUse, ModuleSymbol, PtxFunction, Register, Signature, Vector } from "./ast.js";
import { makeRegister, type Specifiers } from "./declarations.js";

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

const ZERO = 0x30;

/** The names of one block in braces. */
export class Scope {
  private readonly bindings = new Map<string, Binding>();
  /** `%r<100>` by its stem. Its registers are made when first named. */
  private ranges: Map<string, { count: number; specifiers: Specifiers }> | undefined;
  private readonly labels = new Map<string, Label>();
  private readonly pending: PendingLabel[] = [];

  constructor(readonly parent?: Scope) {}

  /** These three return false if the name is taken. */
  declare(name: string, binding: Binding): boolean {
    return addNew(this.bindings, name, binding);
  }

  declareRange(stem: string, count: number, specifiers: Specifiers): boolean {
    this.ranges ??= new Map();
    return addNew(this.ranges, stem, { count, specifiers });
  }

  declareLabel(label: Label): boolean {
    return addNew(this.labels, label.name, label);
  }

  find(name: string): Binding | undefined {
    return this.bindings.get(name) ?? this.findInRanges(name) ?? this.parent?.find(name);
  }

  useLabel(name: string, at: number): LabelUse {
    const use: PendingLabel = { label: { kind: "label", name }, at };
    this.pending.push(use);
    return use;
  }

  /** Binds the uses of this block's labels and hands the rest outward. Returns one that no block can bind. */
  close(): PendingLabel | undefined {
    for (const use of this.pending) {
      const label = this.labels.get(use.label.name);
      if (label) use.label = label;
      else if (this.parent) this.parent.pending.push(use);
      else return use;
    }
    return undefined;
  }

  private findInRanges(name: string): Binding | undefined {
    if (!this.ranges) return undefined;
    let split = name.length;
    while (isDigit(name.charCodeAt(split - 1))) split--;
    // A stem may itself end in digits.
    for (; split < name.length; split++) {
      const range = this.ranges.get(name.slice(0, split));
      if (!range) continue;
      let number = 0;
      for (let at = split; at < name.length; at++) number = 10 * number + name.charCodeAt(at) - ZERO;
      if (number >= range.count) continue;
      const hasLeadingZero = name.charCodeAt(split) === ZERO && split + 1 < name.length;
      const register = hasLeadingZero
        ? this.find(name.slice(0, split) + String(number))
        : makeRegister(name, range.specifiers);
      if (register) this.bindings.set(name, register);
      return register;
    }
    return undefined;
  }
}

function isDigit(code: number): boolean {
  return code >= ZERO && code <= ZERO + 9;
}

function addNew<T>(map: Map<string, T>, name: string, value: T): boolean {
  if (map.has(name)) return false;
  map.set(name, value);
  return true;
}
