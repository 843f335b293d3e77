// Old targets and old versions of PTX imply modifiers. Writing those out here spares every later stage the history.
import type { Module } from "./ast.js";
import { findMnemonics } from "./instruction-set.js";

/** An instruction that may lack a modifier, and the one that it then has. */
const DEFAULTS: readonly (readonly [spelling: RegExp, modifier: string, isAllowed: (module: Module) => boolean])[] = [
  [/^(?:(?:div|rcp|r?sqrt|sin|cos|lg2|ex2)\.f32|rsqrt\.f64)$/, ".approx", ({ version }) => Number(version) < 1.4],
  [/^(?:div|rcp|sqrt|mad)\.f64$/, ".rn", ({ version }) => Number(version) < 1.4],
  [/^mad(?:\.ftz|\.sat)*\.f32(?:\.ftz|\.sat)*$/, ".rn", impliesModifiers],
];

export function impliesModifiers({ version, target }: Module): boolean {
  return target < 20 || Number(version) < 3.2;
}

export function withImpliedModifiers(spelling: string, module: Module): string {
  const text = spelling + (DEFAULTS.find(([each, , isAllowed]) => each.test(spelling) && isAllowed(module))?.[1] ?? "");
  return flushes(text, module) && findMnemonics(`${text}.ftz`).length > 0 ? `${text}.ftz` : text;
}

/** Before sm_20, f32 has no subnormals. Up to PTX 1.4, a conversion to or from 64 bits keeps them all the same. */
function flushes(text: string, { version, target }: Module): boolean {
  return target < 20 && text.includes(".f32") && !(Number(version) < 1.5 && /^cvt.*64/.test(text));
}
