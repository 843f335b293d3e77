import { i64, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { variablePointer } from "../memory/addresses.js";
import { Descriptor } from "./descriptor.js";

/** The texture or surface in the brackets of an instruction's first source. */
export function imageOf(context: InstructionContext): Descriptor {
  const { fn, ir } = context;
  const operand = context.operand(0);
  if (operand.kind === "image" && operand.sampler) context.refuse("with a separate sampler");
  const named =
    operand.kind === "image" ? operand.image : operand.kind === "address" && !operand.offset && operand.base;
  if (!named || named.type.bits !== 64 || (named.kind === "variable" && named.type.kind !== "opaque")) {
    throw fn.error("type-error", `${context.opcode} needs a reference's name or a 64-bit handle`);
  }
  const handle = named.kind === "register" ? fn.read(named, i64) : ir.load(i64, variablePointer(fn, named));
  return Descriptor.of(fn, handle);
}

export interface Coordinates {
  readonly layer: Value | undefined;
  readonly sample: Value | undefined;
  /** One for each dimension of a layer. */
  readonly axes: readonly Value[];
}

export function coordinatesOf(context: InstructionContext): Coordinates {
  const axes = context.values(0);
  const { geometry = "" } = context.modifiers;
  const sample = geometry.endsWith("ms") ? axes.shift() : undefined;
  return { sample, layer: geometry.startsWith("a") ? axes.shift() : undefined, axes };
}
