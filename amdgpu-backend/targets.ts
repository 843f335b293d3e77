export interface Target {
  /** As LLVM and HIP spell it. */
  readonly name: string;
  readonly rdna: 1 | 2 | 3 | 4;
  /** The most LDS that one block can have. */
  readonly sharedBytes: number;
  /** Has the v_dot2, v_dot4 and v_dot8 instructions. */
  readonly hasDotProducts: boolean;
}

const CHIPS = [
  [1, "gfx1010 gfx1011 gfx1012 gfx1013"],
  [2, "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"],
  [3, "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"],
  [4, "gfx1200 gfx1201"],
] as const;

export const TARGETS: readonly Target[] = CHIPS.flatMap(([rdna, names]) =>
  names.split(" ").map((name) => ({ name, rdna, sharedBytes: 65536, hasDotProducts: !/^gfx101[03]$/.test(name) })),
);

export function findTarget(name: string): Target | undefined {
  return TARGETS.find((target) => target.name === name);
}
