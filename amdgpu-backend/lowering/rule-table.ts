import type { Form, Mnemonic } from "../../ptx-frontend/forms.js";
import { importAll } from "../../ptx-frontend/import-all.js";
import type { SubnormalsOf } from "../passes/denormal-mode.js";
import type { Lowering } from "./rules.js";

export const LOWERINGS = [...(await importAll<Lowering>(new URL("instructions/", import.meta.url))).values()];

const byForm = new Map(LOWERINGS.flatMap((each) => Array.from(each.rules.keys(), (form) => [form, each] as const)));

export function findLowering(form: Form): Lowering | undefined {
  return byForm.get(form);
}

export function subnormalsOf(mnemonic: Mnemonic): ReturnType<SubnormalsOf> {
  const declared = findLowering(mnemonic.form)?.subnormals;
  if (declared) return declared(mnemonic);
  return mnemonic.operands.some(({ type }) => type?.kind === "float") ? "kept" : undefined;
}
