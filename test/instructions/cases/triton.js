// Matrix products and attention as Triton compiles them. CASE_TRITON names another file from triton/kernels.py.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Random } from "../operands.js";

const FILE = process.env.CASE_TRITON ?? new URL("../triton/kernels.jsonl.gz", import.meta.url);
/** m, n and k. Few tiles divide them. Attention has m tokens. */
const LENGTHS = { even: [144, 80, 208], ragged: [100, 76, 90] };

const singleBits = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
const halfBits = (bits) => (bits << 1 === 0 ? 0 : ((bits >>> 16) & 0x8000) | (((bits >>> 13) & 0x3ffff) - (112 << 10)));

/** Floats are quarters from -2 to 2, so that every sum of products is exact in any order. */
const ELEMENTS = {
  fp16: [Uint16Array, (step) => halfBits(singleBits(step / 4))],
  bf16: [Uint16Array, (step) => singleBits(step / 4) >>> 16],
  fp32: [Float32Array, (step) => step / 4],
  i8: [Int8Array, (step) => 15 * step],
};

function caseOf({ kernel, element, sizes, warps, stages, isRagged, shared, ptx }) {
  const [m, n, k] = isRagged ? LENGTHS.ragged : LENGTHS.even;
  const name = `${kernel} of ${element}, ${sizes.join(" by ")}, ${warps} warps, ${stages} stages, ${m} rows`;
  const [rows, columns, head] = sizes;
  const [Elements, encode] = ELEMENTS[element];
  const shape =
    kernel === "product"
      ? { lengths: [m, n, k], taken: (m + n) * k, given: m * n, blocks: Math.ceil(m / rows) * Math.ceil(n / columns) }
      : { lengths: [m], taken: 3 * m * head, given: m * head, blocks: Math.ceil(m / rows) };
  const random = new Random(name);
  const input = new BigUint64Array(new Elements(shape.taken).map(() => encode(random.below(17) - 8)).buffer);
  // An approximate exponential may round a weight the other way, by 2^-11 in f16 and 2^-8 in bf16.
  const slot = kernel === "product" ? { type: "b64" } : { type: "f32x2", abs: element === "fp16" ? 2e-4 : 2e-3 };
  // Triton adds two pointers to scratch memory, which these kernels do not use.
  const integers = [...shape.lengths, 0, 0];
  const threads = shape.given / (kernel === "product" && Elements === Uint16Array ? 4 : 2);
  return {
    name,
    ptx,
    block: [32 * warps, 1, 1],
    blocks: shape.blocks,
    shared,
    integers,
    input,
    threads,
    slots: [slot],
  };
}

export default gunzipSync(readFileSync(FILE)).toString().trim().split("\n").map(JSON.parse).map(caseOf);
