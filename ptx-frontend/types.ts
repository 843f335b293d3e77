/** PTX ISA, "Types". A packed type is `lanes` values of its `element` in one register. */
export interface PtxType {
  readonly name: string;
  readonly kind: "bits" | "signed" | "unsigned" | "float" | "predicate" | "opaque";
  readonly bits: number;
  readonly lanes: number;
  readonly element: string;
}

const TYPES = new Map<string, PtxType>();

function declare(kind: PtxType["kind"], bits: number, names: string): void {
  for (const name of names.split(" ")) {
    const [element = name, lanes = "1"] = /x\d+$/.test(name) ? name.split("x") : [];
    TYPES.set(name, { name, kind, bits, lanes: Number(lanes), element });
  }
}

for (const bits of [1, 8, 16, 32, 64, 128]) declare("bits", bits, `b${bits}`);
for (const bits of [2, 4, 8, 16, 32, 64]) {
  declare("signed", bits, `s${bits}`);
  declare("unsigned", bits, `u${bits}`);
}
declare("signed", 32, "s16x2 s8x4");
declare("unsigned", 32, "u16x2 u8x4");
declare("float", 8, "e4m3 e5m2 e3m2 e2m3 e2m1 ue8m0 ue4m3 e2m1x2");
declare("float", 16, "f16 bf16 e4m3x2 e5m2x2 e3m2x2 e2m3x2 ue8m0x2 s2f6x2 e2m1x4");
declare("float", 32, "f32 tf32 f16x2 bf16x2 e4m3x4 e5m2x4 e3m2x4 e2m3x4");
declare("float", 64, "f64 f32x2");
declare("predicate", 1, "pred");
declare("opaque", 64, "texref samplerref surfref");

const FUNDAMENTAL = /^(?:[bsu](?:8|16|32|64)|b128|f(?:16|16x2|32|64)|pred|\w+ref)$/;

export function findType(name: string): PtxType | undefined {
  return TYPES.get(name);
}

/** For names that this program wrote or has checked. */
export function typeNamed(name: string | undefined): PtxType {
  const type = TYPES.get(name ?? "");
  if (!type) throw new Error(`${String(name)} is not a PTX type`);
  return type;
}

/** Only these can be declared; the others exist in instructions alone. */
export function findFundamentalType(name: string): PtxType | undefined {
  return FUNDAMENTAL.test(name) ? TYPES.get(name) : undefined;
}

/** PTX ISA, "Type Information for Instructions and Operands". `mayBeWider` is the rule of ld, st and cvt. */
export function registerHolds(register: PtxType, wanted: PtxType, mayBeWider: boolean): boolean {
  if (register.kind === "predicate" || wanted.kind === "predicate") return register === wanted;
  if (mayBeWider ? register.bits < wanted.bits : register.bits !== wanted.bits) return false;
  if (register.kind === "bits" || wanted.kind === "bits" || register.name === "f16x2") return true;
  if (register.kind === "float" || wanted.kind === "float") return register === wanted;
  return true;
}
