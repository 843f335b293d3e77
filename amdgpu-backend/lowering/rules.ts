import type { Family, Form } from "../../ptx-frontend/forms.js";
import type { CallGraph } from "../analysis/call-graph.js";
import type { Value } from "../llvm/ir/values.js";
import type { SubnormalsOf } from "../passes/denormal-mode.js";
import type { InstructionContext } from "./instruction-context.js";

/** Emits one instruction, and returns a value for each destination register in the order written. */
export type Rule =
  ((context: InstructionContext) => Value | readonly Value[]) | ((context: InstructionContext) => void);

/** What must be known of a family's instructions before a kernel is lowered. */
export interface Traits {
  /** Without this, any instruction with a float operand keeps its kernel from flushing f32 subnormals. */
  readonly subnormals?: SubnormalsOf;
  /** Bytes of shared memory that the family needs for itself in this kernel, at `InstructionContext.sharedState`. */
  readonly sharedState?: (graph: CallGraph) => number;
}

/** For a family whose results do not depend on the hardware's mode for subnormals. */
export const IN_EITHER_MODE: Traits = { subnormals: () => undefined };

export interface Lowering extends Traits {
  readonly rules: ReadonlyMap<Form, Rule>;
}

/** Gives each form of a family its rule; the type checker sees that none is missing. */
export function lowering<F extends Family>(family: F, rules: Record<keyof F, Rule>, traits: Traits = {}): Lowering {
  const entries = Object.entries(family).flatMap(([name, forms]) =>
    [forms].flat().map((form) => [form, rules[name as keyof F]] as const),
  );
  return { subnormals: traits.subnormals, sharedState: traits.sharedState, rules: new Map(entries) };
}
