import type { KernelPlan } from "../kernel-context.js";

/** Dynamic shared memory is reached through an extern array or, in a kernel with no shared variable, by bare addresses. */
export function hasFixedShared({ shared, graph }: KernelPlan): boolean {
  const variables = [...shared.offsets.keys()];
  if (variables.length > 0) return variables.every(({ linkage }) => linkage !== "extern");
  return ![...graph.mnemonics].some(({ text }) => text.includes(".shared"));
}
