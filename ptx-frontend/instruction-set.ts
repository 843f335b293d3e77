import { matchForm, type Family, type Form, type Mnemonic } from "./forms.js";
import { importAll } from "./import-all.js";

export const FAMILIES: ReadonlyMap<string, Family> = await importAll(new URL("instructions/", import.meta.url));

const formsByOpcode = new Map<string, Form[]>();
for (const form of [...FAMILIES.values()].flatMap((family) => Object.values(family).flat())) {
  for (const opcode of form.opcodes) formsByOpcode.set(opcode, [...(formsByOpcode.get(opcode) ?? []), form]);
}

const matches = new Map<string, readonly Mnemonic[]>();

export function isOpcode(opcode: string): boolean {
  return formsByOpcode.has(opcode);
}

/** The forms whose modifiers fit. Where there are several, the operands decide. */
export function findMnemonics(spelling: string): readonly Mnemonic[] {
  return matches.get(spelling) ?? match(spelling);
}

function match(spelling: string): readonly Mnemonic[] {
  // A copy, since a slice would keep its whole module alive in this cache.
  const text = Buffer.from(spelling, "latin1").toString("latin1");
  const forms = formsByOpcode.get(text.split(".", 1)[0] ?? "") ?? [];
  const found = forms.flatMap((form) => matchForm(form, text) ?? []);
  if (found.length > 0) matches.set(text, found);
  return found;
}
