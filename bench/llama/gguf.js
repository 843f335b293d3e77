// Writes GGUF, llama.cpp's model file: version 3, little-endian, with f32 tensors only.
const VERSION = 3;
const ALIGNMENT = 32;
const VALUE_TYPES = { u32: 4, i32: 5, f32: 6, string: 8, array: 9 };
const F32_TENSOR = 0;

const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const u32 = (value) => bytesOf(Uint32Array.of(value));
const i32 = (value) => bytesOf(Int32Array.of(value));
const u64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
const f32 = (value) => bytesOf(Float32Array.of(value));
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODERS = { u32, i32, f32, string };

const aligned = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

function encodeEntry([key, [type, value]]) {
  const [tag, encode] = [u32(VALUE_TYPES[type]), ENCODERS[type]];
  if (!Array.isArray(value)) return [string(key), tag, encode(value)];
  return [string(key), u32(VALUE_TYPES.array), tag, u64(value.length), ...value.map(encode)];
}

/** `metadata` maps keys to `[type, value or values]`. A tensor's `shape` begins with the length of a row. */
export function encodeGguf(metadata, tensors) {
  const entries = Object.entries(metadata);
  const header = [Buffer.from("GGUF"), u32(VERSION), u64(tensors.length), u64(entries.length)];
  header.push(...entries.flatMap(encodeEntry));
  const contents = tensors.map(({ values }) => aligned(bytesOf(values)));
  let offset = 0;
  for (const [index, { name, shape }] of tensors.entries()) {
    header.push(string(name), u32(shape.length), ...shape.map(u64), u32(F32_TENSOR), u64(offset));
    offset += contents[index].length;
  }
  return Buffer.concat([aligned(Buffer.concat(header)), ...contents]);
}
