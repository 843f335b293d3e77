// The notation in which instructions/ declares the instruction set.
import { type Properties, PURE, UNKNOWN } from "./properties.js";
import { findType, type PtxType } from "./types.js";

/** The word that filled each slot of a form. An optional slot that stayed empty has none. */
export type Modifiers = Readonly<Partial<Record<string, string>>>;

export interface Form {
  readonly opcodes: readonly string[];
  readonly slots: readonly Slot[];
  /** Whether modifiers that fill no slot are let through. */
  readonly isOpen: boolean;
  readonly operands: (modifiers: Modifiers, opcode: string) => string | undefined;
  readonly properties: (modifiers: Modifiers, opcode: string) => Properties;
}

interface Slot {
  readonly name: string;
  readonly words: readonly string[];
  readonly optional: boolean;
}

export interface OperandRule {
  readonly shape: "value" | "address" | "image" | "constant" | "any";
  readonly type: PtxType | undefined;
  /** Of a vector in braces, or of an image's coordinates. */
  readonly length: number | undefined;
  readonly isDestination: boolean;
  readonly afterBar: boolean;
  readonly optional: boolean;
  readonly mayBeWider: boolean;
  readonly maySelect: boolean;
  readonly mayNegate: boolean;
}

/** An opcode with its modifiers, matched to a form. One object serves every instruction that is spelt the same. */
export interface Mnemonic {
  readonly text: string;
  readonly opcode: string;
  readonly form: Form;
  readonly modifiers: Modifiers;
  readonly properties: Properties;
  readonly operands: readonly OperandRule[];
  readonly destinations: readonly OperandRule[];
  readonly sources: readonly OperandRule[];
}

/** Forms by the name under which a backend lowers them. */
export type Family = Readonly<Record<string, Form | readonly Form[]>>;

/**
 * Declares one line of the manual's syntax: `form("add|sub", "sat? type=s32", "=type, type, type")`.
 *
 * `modifiers` lists slots: `word` and `word?` for a flag, `name=a|b` and `name?=a|b` for a choice. Modifiers may come
 * in any order, except that types fill their slots from left to right, as do state spaces. A final `...` lets any
 * others through, for an instruction that is only ever refused.
 *
 * `operands` lists what follows, where T is a type or the name of a slot that holds one:
 *
 *     T     a source          =T     a destination        |T     a second destination, after a bar
 *     T*4   a vector          T+     may be in a wider register    T.     may have a selector, as in `a.b0`
 *     -T    may be negated    #      an integer constant  []     an address
 *     [T*2] an image and its coordinates                  ...    anything, unchecked
 *
 * A final `?` makes an operand optional. A function may compute the list, or return undefined to reject the modifiers.
 */
export function form(opcodes: string, modifiers: string, operands: string | Form["operands"]): Form {
  return {
    opcodes: opcodes.split("|"),
    slots: modifiers.replace("...", "").split(" ").filter(Boolean).map(parseSlot),
    isOpen: modifiers.endsWith("..."),
    operands: typeof operands === "string" ? () => operands : operands,
    properties: undeclared,
  };
}

/** How an instruction differs from a pure one. */
export type Effects = Partial<Properties> | ((modifiers: Modifiers, opcode: string) => Partial<Properties>);

/** Declares the properties of some forms. */
export function having(effects: Effects, forms: Family[string]): Form[] {
  const properties: Form["properties"] = (modifiers, opcode) => ({
    ...PURE,
    ...(typeof effects === "function" ? effects(modifiers, opcode) : effects),
  });
  return [forms].flat().map((each) => ({ ...each, properties }));
}

/** For a family that only computes: its forms are pure, unless they declare otherwise. */
export function pure<Name extends string>(family: Record<Name, Family[string]>): Record<Name, Form[]> {
  const declared = (each: Form): Form => (each.properties === undeclared ? { ...each, properties: () => PURE } : each);
  const entries = Object.entries<Family[string]>(family).map(([name, forms]) => [name, [forms].flat().map(declared)]);
  return Object.fromEntries(entries) as Record<Name, Form[]>;
}

function undeclared(): Properties {
  return UNKNOWN;
}

const slotNames = new Set<string>();

function parseSlot(text: string): Slot {
  const [head = "", choices] = text.split("=");
  const name = head.replace(/\?$/, "");
  slotNames.add(name);
  return { name, words: choices?.split("|") ?? [name], optional: name !== head };
}

export function matchForm(candidate: Form, text: string): Mnemonic | undefined {
  const [opcode = "", ...words] = text.split(".");
  const filled = fillSlots(candidate, words);
  if (!filled) return undefined;
  // With the slots of every form, all modifiers have one shape, which V8 reads much faster than a dictionary.
  const modifiers = Object.fromEntries(Array.from(slotNames, (name) => [name, filled.get(name)]));
  const notation = candidate.operands(modifiers, opcode);
  if (notation === undefined) return undefined;
  const operands = notation === "" ? [] : notation.split(", ").map((rule) => parseOperandRule(rule, modifiers));
  const destinations = operands.filter((rule) => rule.isDestination);
  const sources = operands.filter((rule) => !rule.isDestination);
  const properties = candidate.properties(modifiers, opcode);
  return {
    text: unique(text),
    opcode: unique(opcode),
    form: candidate,
    modifiers,
    properties,
    operands,
    destinations,
    sources,
  };
}

/** As a key, a string is made unique, and is then compared and looked up by its address. */
function unique(text: string): string {
  return Object.keys({ [text]: true })[0] ?? text;
}

function fillSlots({ slots, isOpen }: Form, words: readonly string[]): Map<string, string> | undefined {
  const filled = new Map<string, string>();
  const next = { type: 0, space: 0, other: 0 };
  for (const word of words) {
    const kind = findType(word) ? "type" : /^(?:global|shared)\b/.test(word) ? "space" : "other";
    const index = slots.findIndex(
      (slot, at) => at >= next[kind] && !filled.has(slot.name) && slot.words.includes(word),
    );
    const slot = slots[index];
    if (!slot && isOpen) continue;
    if (!slot) return undefined;
    filled.set(slot.name, unique(word));
    if (kind !== "other") next[kind] = index + 1;
  }
  return slots.every((slot) => slot.optional || filled.has(slot.name)) ? filled : undefined;
}

const OPERAND_RULE = /^([=|-]?)(\[?)(\w*|#|\.\.\.)(?:\*(\d+))?\]?([+.]?)(\??)$/;

function parseOperandRule(text: string, modifiers: Modifiers): OperandRule {
  const [matched, prefix, bracket, name = "", length, suffix, optional] = OPERAND_RULE.exec(text) ?? [];
  const type = findType(modifiers[name] ?? name);
  if (!matched || (!type && /\w/.test(name))) throw new Error(`cannot read the operand rule ${text}`);
  const inBrackets = type ? "image" : "address";
  return {
    shape: bracket ? inBrackets : type ? "value" : name === "#" ? "constant" : "any",
    type,
    length: length === undefined ? undefined : Number(length),
    isDestination: prefix === "=" || prefix === "|",
    afterBar: prefix === "|",
    optional: optional === "?" || prefix === "|",
    mayBeWider: suffix === "+",
    maySelect: suffix === ".",
    mayNegate: prefix === "-" || type?.kind === "predicate",
  };
}
