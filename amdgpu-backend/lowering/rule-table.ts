import type { Form, Mnemonic } from "../../ptx-frontend/forms.js";
import { importAll } from "../../ptx-frontend/import-all.js";
import type { SubnormalsOf } from "../passes/denormal-mode.js";
import type { Lowering, Rule } from "./rules.js";

export const LOWERINGS = [...(await importAll<Lowering>(new URL("instructions/", import.meta.url))).values()];

const byForm = new Map(
  LOWERINGS.flatMap((family) => Array.from(family.rules, ([form, rule]) => [form, { family, rule }])),
);

export function findRule(form: Form): { family: Lowering; rule: Rule } | undefined {
  return byForm.get(form);
}

export function subnormalsOf(mnemonic: Mnemonic): ReturnType<SubnormalsOf> {
  const declared = findRule(mnemonic.form)?.family.subnormals;
  if (declared) return declared(mnemonic);
  return mnemonic.operands.some(({ type }) => type?.kind === "float") ? "kept" : undefined;
}
