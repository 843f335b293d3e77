// How hard LLVM works. Code generation takes most of the time, so the middle end does only what lowering relies on.

export const PASS_PIPELINE =
  "always-inline,globaldce," +
  "function(sroa,early-cse,infer-address-spaces,instcombine<no-verify-fixpoint>,simplifycfg)," +
  "amdgpu-attributor";

/** As in `llc -O2`. */
export const CODEGEN_LEVEL = 2;

/** Options as `llc` spells them. They apply to the whole worker process. */
export const LLVM_OPTIONS: readonly string[] = [
  // Strength reduction and reassociation: the compiler that wrote the PTX has done them.
  "-amdgpu-scalar-ir-passes=0",
  // These optimisations cost time, and change only about one instruction in a thousand.
  "-amdgpu-use-aa-in-codegen=0",
  "-combiner-store-merging=0",
  "-disable-copyprop",
  "-disable-constant-hoisting",
  // Otherwise CodeGenPrepare starts the function again after most changes, and its work on a long block is quadratic.
  "-cgpp-huge-func=0",
  // The coalescer visits a long live range once for each copy of it. It gives up after this many, and not 256.
  "-large-interval-freq-threshold=64",
  // Avoids a miscompile: LLVM 22 drops the masks of 24-bit factors, then fuses the product into a 32-bit multiply-add.
  "-amdgpu-codegenprepare-mul24=0",
  // Avoids another, LLVM's issue 215745: a select and a branch come to share the instruction that sets SCC, and a later
  // peephole deletes it. That pass cannot be turned off. This costs up to 2% more instructions.
  "-disable-machine-cse",
  // Avoids another: its 64-bit division of values that have 24 bits goes by floats, and can be one too large.
  "-amdgpu-codegenprepare-disable-idiv-expansion",
  // Lowering lays out shared memory, and the dynamic bytes start right after it. LLVM must add nothing of its own.
  "-disable-promote-alloca-to-lds",
];

/** Features of a chip that LLVM must not know of. */
export const HIDDEN_FEATURES: readonly string[] = [
  // With `v_dot4_u32_u8`, it takes any two products of bytes near a sum for a dot product, whatever lies between them.
  "dot7-insts",
  // It gives `v_bitop3_b32` a wrong truth table or operand where a value recurs in the expression.
  "bitop3-insts",
];

/** LLVM has no way to set these for one function, so a module asks for them in a comment on its first line. */
export const MODULE_OPTIONS = {
  /** Loop strength reduction gives each address a register of its own, and in a very long loop those are spilled. */
  withoutStrengthReduction: "-disable-lsr",
  /** In a very long block that spills, the register allocator may otherwise spend quadratic time trying evictions. */
  reverseLocalAssignment: "-greedy-reverse-local-assignment",
} as const;

export function askingFor(options: readonly string[]): string {
  return options.length > 0 ? `; ${options.join(" ")}\n` : "";
}
