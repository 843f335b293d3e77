/** Some bits of a hardware register, as s_getreg_b32 names them. */
export type HardwareField = readonly [register: number, offset: number, width: number];

export type MatrixUnit = "wmma" | "mfma";

export interface Target {
  /** As LLVM and HIP spell it. */
  readonly name: string;
  /** Zero for GFX9, which is Vega and CDNA. */
  readonly rdna: 0 | 1 | 2 | 3 | 4;
  /** Rules leave it to `lowering/warp/lanes.ts`. */
  readonly waveSize: 32 | 64;
  /** The most LDS that one block can have. */
  readonly sharedBytes: number;
  /** Has the v_dot2, v_dot4 and v_dot8 instructions. */
  readonly hasDotProducts: boolean;
  /** The matrix instructions that we use. gfx90a's flush subnormal halves, and gfx908's lack a shape. */
  readonly matrixUnit?: MatrixUnit | undefined;
  /** Its atomics work on memory of any kind, short of system scope, and its float additions keep subnormals. */
  readonly hasRemoteAtomics: boolean;
  /** Otherwise, the float types that it can add in device memory alone. */
  readonly deviceFloatAtomics: readonly string[];
  /** A lane may have 512 registers, which are better spent on loads in flight than on more waves. */
  readonly hasLargeRegisterFile?: boolean;
  /** Its stack pointer counts one lane's bytes, and not the whole wave's. */
  readonly hasFlatScratch: boolean;
  /** Of the steady counter. */
  readonly nanosecondsPerTick: number;
  /** Together they tell one multiprocessor from another. */
  readonly processorFields: readonly HardwareField[];
  /** Features that LLVM knows the chip to have, and must not use. */
  readonly avoidedFeatures?: readonly string[];
}

const [HW_ID, XCC_ID, HW_ID1] = [4, 20, 23];

const GFX9 = {
  rdna: 0,
  waveSize: 64,
  sharedBytes: 65536,
  hasDotProducts: true,
  hasRemoteAtomics: false,
  deviceFloatAtomics: [],
  hasFlatScratch: false,
} as const;

/** Their fields are the compute unit, shader array and shader engine. */
const VEGA = { ...GFX9, processorFields: [[HW_ID, 8, 7]] } as const;
const CDNA = { ...GFX9, nanosecondsPerTick: 40, processorFields: [[HW_ID, 8, 8]] } as const;

/** LLVM folds conversions into v_mad_mix wherever f32 subnormals are flushed, but it flushes subnormal halves too. */
const FIRST_VEGA = { ...VEGA, hasDotProducts: false, avoidedFeatures: ["mad-mix-insts"] } as const;

/** It has one shader array in each engine, but up to eight dies. */
const CDNA3 = {
  ...GFX9,
  matrixUnit: "mfma",
  hasLargeRegisterFile: true,
  hasRemoteAtomics: true,
  hasFlatScratch: true,
  nanosecondsPerTick: 10,
  processorFields: [
    [HW_ID, 8, 4],
    [HW_ID, 13, 2],
    [XCC_ID, 0, 3],
  ],
} as const;

const GFX9_CHIPS: readonly Target[] = [
  { ...FIRST_VEGA, name: "gfx900", nanosecondsPerTick: 37 },
  { ...VEGA, name: "gfx906", nanosecondsPerTick: 40 },
  // Its addition returns nothing, so LLVM makes a loop of one whose result is used.
  { ...CDNA, name: "gfx908", deviceFloatAtomics: ["f32"] },
  { ...CDNA, name: "gfx90a", hasLargeRegisterFile: true, deviceFloatAtomics: ["f32", "f64", "f16x2"] },
  { ...FIRST_VEGA, name: "gfx90c", nanosecondsPerTick: 10 },
  { ...CDNA3, name: "gfx942" },
  { ...CDNA3, name: "gfx950", sharedBytes: 163840 },
];

/** Its fields are the workgroup processor, shader array and shader engine. */
const RDNA = {
  waveSize: 32,
  sharedBytes: 65536,
  nanosecondsPerTick: 10,
  processorFields: [
    [HW_ID1, 10, 4],
    [HW_ID1, 16, 1],
    [HW_ID1, 18, 3],
  ],
} as const;

const RDNA_CHIPS = [
  [1, "gfx1010 gfx1011 gfx1012 gfx1013"],
  [2, "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"],
  [3, "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"],
  [4, "gfx1200 gfx1201"],
] as const;

export const TARGETS: readonly Target[] = [
  ...GFX9_CHIPS,
  ...RDNA_CHIPS.flatMap(([rdna, names]) =>
    names.split(" ").map((name) => ({
      ...RDNA,
      name,
      rdna,
      hasDotProducts: !/^gfx101[03]$/.test(name),
      matrixUnit: rdna >= 3 ? ("wmma" as const) : undefined,
      hasRemoteAtomics: rdna === 4,
      deviceFloatAtomics: rdna === 3 ? ["f32"] : [],
      hasFlatScratch: rdna >= 3,
    })),
  ),
];

export const WARP_SIZE = 32;

export function warpsInWave({ waveSize }: Target): number {
  return waveSize / WARP_SIZE;
}

export function findTarget(name: string): Target | undefined {
  return TARGETS.find((target) => target.name === name);
}
