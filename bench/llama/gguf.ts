// Writes GGUF, llama.cpp's model file: version 3, little-endian, with f32 tensors only.

/** An entry of the metadata: its type, and one value or an array of them. */
export type MetadataValue =
  | readonly [type: "u32" | "i32" | "f32", value: number | readonly number[]]
  | readonly [type: "string", value: string | readonly string[]];

export type Metadata = Readonly<Record<string, MetadataValue>>;

export interface Tensor {
  readonly name: string;
  /** Begins with the length of a row. */
  readonly shape: readonly number[];
  readonly values: Float32Array;
}

const VERSION = 3;
const ALIGNMENT = 32;
const VALUE_TYPES = { u32: 4, i32: 5, f32: 6, string: 8, array: 9 };
const F32_TENSOR = 0;

const bytesOf = (array: ArrayBufferView): Buffer => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const u32 = (value: number): Buffer => bytesOf(Uint32Array.of(value));
const i32 = (value: number): Buffer => bytesOf(Int32Array.of(value));
const u64 = (value: number): Buffer => bytesOf(BigUint64Array.of(BigInt(value)));
const f32 = (value: number): Buffer => bytesOf(Float32Array.of(value));
const string = (text: string): Buffer => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const NUMBER_ENCODERS = { u32, i32, f32 };

const aligned = (bytes: Buffer): Buffer => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

function encodeEntry([key, [type, value]]: [string, MetadataValue]): Buffer[] {
  const tag = u32(VALUE_TYPES[type]);
  const items = type === "string" ? [value].flat().map(string) : [value].flat().map(NUMBER_ENCODERS[type]);
  if (!Array.isArray(value)) return [string(key), tag, ...items];
  return [string(key), u32(VALUE_TYPES.array), tag, u64(items.length), ...items];
}

export function encodeGguf(metadata: Metadata, tensors: readonly Tensor[]): Buffer {
  const entries = Object.entries(metadata);
  const header = [Buffer.from("GGUF"), u32(VERSION), u64(tensors.length), u64(entries.length)];
  header.push(...entries.flatMap(encodeEntry));
  const contents: Buffer[] = [];
  let offset = 0;
  for (const { name, shape, values } of tensors) {
    header.push(string(name), u32(shape.length), ...shape.map(u64), u32(F32_TENSOR), u64(offset));
    const content = aligned(bytesOf(values));
    contents.push(content);
    offset += content.length;
  }
  return Buffer.concat([aligned(Buffer.concat(header)), ...contents]);
}
