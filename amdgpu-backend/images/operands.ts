import { i64, type Value } from "../llvm/ir/values.js";
import type { Site } from "../lowering/site.js";
import { Descriptor } from "./descriptor.js";

/** The texture or surface in the brackets of an instruction's first source. */
export function imageOf(site: Site): Descriptor {
  const { frame, ir } = site;
  const operand = site.operand(0);
  if (operand.kind === "image" && operand.sampler) site.refuse("with a separate sampler");
  const named =
    operand.kind === "image" ? operand.image : operand.kind === "address" && !operand.offset && operand.base;
  if (!named || named.type.bits !== 64 || (named.kind === "variable" && named.type.kind !== "opaque")) {
    throw frame.error("type-error", `${site.opcode} needs a reference's name or a 64-bit handle`);
  }
  const handle = named.kind === "register" ? frame.read(named, i64) : ir.load(i64, frame.addresses.ofVariable(named));
  return Descriptor.of(frame, handle);
}

export interface Coordinates {
  readonly layer: Value | undefined;
  /** One for each dimension of a layer. */
  readonly axes: readonly Value[];
}

export function coordinatesOf(site: Site): Coordinates {
  const axes = site.values(0);
  return { layer: site.modifiers.geometry?.startsWith("a") ? axes.shift() : undefined, axes };
}
