// PTX ISA, "Warp Level Matrix Multiply-Accumulate Instructions".
import { form, having, type Form, type Modifiers } from "../forms.js";
import { parseShape, registersFor } from "../matrix-shapes.js";

const LAYOUTS = "alayout=row|col blayout=row|col";
const ROWS = "sync aligned m8n8 count=x1|x2|x4 trans? space?=shared|shared::cta b16";
const ROUNDING = "rounding?=rn|rz|rm|rp";
const POPULATION = "logic=xor|and popc";
const SPARSE = "sparse=sp|sp::ordered_metadata";
const TILES = "m16n16k16|m32n8k16|m8n32k16";

function types(factors: string, sums: string): string {
  return `dtype=${sums} atype=${factors} btype=${factors} ctype=${sums}`;
}

function fragment(elements: number, type = "f16"): string {
  return `${["f32", "s32", "f64"].includes(type) ? type : "b32"}*${registersFor(elements, type)}`;
}

/** For wmma, an f16 factor is repeated to fill eight registers. */
function tileFactor(elements: number, type = "f16"): string {
  return type === "f16" ? "b32*8" : fragment(elements, type);
}

function mma(shapes: string, modifiers: string): Form {
  return form(
    "mma",
    `sync aligned shape=${shapes} row col ${modifiers}`,
    ({ shape, sparse, dtype, atype, btype, ctype }) => {
      const { m, n, k } = parseShape(shape);
      if (dtype !== ctype) return undefined;
      const factors = `${fragment((m * k) / (sparse ? 2 : 1), atype)}, ${fragment(n * k, btype)}`;
      return `=${fragment(m * n, dtype)}, ${factors}, ${fragment(m * n, ctype)}${sparse ? ", b32, #" : ""}`;
    },
  );
}

function wmma(shapes: string, modifiers: string): Form {
  return form("wmma", `mma sync aligned? shape=${shapes} ${modifiers}`, ({ shape, dtype, atype, btype, ctype }) => {
    const { m, n, k } = parseShape(shape);
    if (atype !== btype) return undefined;
    return `=${fragment(m * n, dtype)}, ${tileFactor(m * k, atype)}, ${tileFactor(n * k, btype)}, ${fragment(m * n, ctype)}`;
  });
}

/** The shapes of wmma, with the types of their factors and of their sums. */
const TILE_TYPES = [
  [TILES, "f16|bf16|s8|u8", "f16|f32|s32"],
  ["m16n16k8", "tf32", "f32"],
  ["m8n8k4", "f64", "f64"],
  ["m8n8k32", "s4|u4", "s32"],
  ["m8n8k128", "b1", "s32"],
] as const;

function transfer(modifiers: string, shapes: string, operands: string): Form {
  const slots = `${modifiers} sync aligned? layout=row|col shape=${shapes} space?=global|shared|shared::cta`;
  return form("wmma", slots, ({ matrix, layout, shape, type = "" }: Modifiers) => {
    const { m, n, k } = parseShape(shape);
    if (matrix !== "a" && matrix !== "b") return operands.replace("$", fragment(m * n, type));
    // Parts of a byte lie along k.
    if (/^(?:[su]4|b1)$/.test(type) && (matrix === "a") !== (layout === "row")) return undefined;
    return operands.replace("$", tileFactor(k * (matrix === "a" ? m : n), type));
  });
}

const ALIGNED = { result: "perLane", convergence: "aligned" } as const;
const LOADS = { ...ALIGNED, reads: "weakly" } as const;
const STORES = { ...ALIGNED, writesMemory: true };

export default {
  ldmatrix: having(
    LOADS,
    form("ldmatrix", ROWS, ({ count = "" }) => `=b32*${count.slice(1)}, []`),
  ),
  stmatrix: having(
    STORES,
    form("stmatrix", ROWS, ({ count = "" }) => `[], b32*${count.slice(1)}`),
  ),
  movmatrix: having(ALIGNED, form("movmatrix", "sync aligned m8n8 trans b16", "=b32, b32")),
  mma: having(ALIGNED, [
    mma("m16n8k8|m16n8k16", types("f16", "f16|f32")),
    mma("m16n8k8|m16n8k16", types("bf16", "f32")),
    mma("m16n8k4|m16n8k8", types("tf32", "f32")),
    mma("m16n8k16|m16n8k32", types("e4m3|e5m2", "f16|f32")),
    mma("m8n8k4|m16n8k4|m16n8k8|m16n8k16", `${ROUNDING} ${types("f64", "f64")}`),
    mma("m8n8k16|m16n8k16|m16n8k32", `satfinite? ${types("s8|u8", "s32")}`),
    mma("m8n8k32|m16n8k32|m16n8k64", `satfinite? ${types("s4|u4", "s32")}`),
    mma("m8n8k128|m16n8k128|m16n8k256", `${POPULATION} ${types("b1", "s32")}`),
    mma("m16n8k16|m16n8k32", `${SPARSE} ${types("f16", "f16|f32")}`),
    mma("m16n8k16|m16n8k32", `${SPARSE} ${types("bf16", "f32")}`),
    mma("m16n8k8|m16n8k16", `${SPARSE} ${types("tf32", "f32")}`),
    mma("m16n8k64", `${SPARSE} ${types("e4m3|e5m2", "f16|f32")}`),
    mma("m16n8k32|m16n8k64", `${SPARSE} satfinite? ${types("s8|u8", "s32")}`),
    mma("m16n8k64|m16n8k128", `${SPARSE} satfinite? ${types("s4|u4", "s32")}`),
    wmma(TILES, `${LAYOUTS} satfinite? dtype=f16|f32 ctype=f16|f32`),
    wmma(TILES, `${LAYOUTS} ${types("bf16", "f32")}`),
    wmma(TILES, `${LAYOUTS} satfinite? ${types("s8|u8", "s32")}`),
    wmma("m16n16k8", `${LAYOUTS} ${types("tf32", "f32")}`),
    wmma("m8n8k4", `${LAYOUTS} ${ROUNDING} ${types("f64", "f64")}`),
    wmma("m8n8k32", `row col satfinite? ${types("s4|u4", "s32")}`),
    wmma("m8n8k128", `row col ${POPULATION} ${types("b1", "s32")}`),
  ]),
  // Four products at once, of eight threads each.
  mmaInQuadPairs: having(
    ALIGNED,
    form("mma", `sync aligned m8n8k4 ${LAYOUTS} ${types("f16", "f16|f32")}`, ({ dtype, ctype }) =>
      dtype === "f16" && ctype === "f32"
        ? undefined
        : `=${fragment(256, dtype)}, b32*2, b32*2, ${fragment(256, ctype)}`,
    ),
  ),
  wmmaLoad: having(
    LOADS,
    TILE_TYPES.flatMap(([shapes, factors, sums]) => [
      transfer(`load matrix=a|b type=${factors}`, shapes, "=$, [], u32?"),
      transfer(`load matrix=c type=${sums}`, shapes, "=$, [], u32?"),
    ]),
  ),
  wmmaStore: having(
    STORES,
    TILE_TYPES.map(([shapes, , sums]) => transfer(`store matrix=d type=${sums}`, shapes, "[], $, u32?")),
  ),
};
