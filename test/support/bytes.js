// Small pieces for the builders of binary files.

/** Little-endian fields, each `[bytes, value]`. */
export function pack(...fields) {
  return packAs("little", fields);
}

export function packAs(order, fields) {
  return Buffer.concat(
    fields.map(([size, value]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt(value));
      return order === "big" ? bytes.subarray(0, size).reverse() : bytes.subarray(0, size);
    }),
  );
}

/** Strings and buffers, end to end. */
export function concat(...parts) {
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

export function padded(bytes, multiple, fill = 0) {
  const all = Buffer.from(bytes);
  return concat(all, Buffer.alloc((multiple - (all.length % multiple)) % multiple, fill));
}

/** A copy with one little-endian field changed. */
export function patched(bytes, offset, size, value) {
  const copy = Buffer.from(bytes);
  pack([size, value]).copy(copy, offset);
  return copy;
}

/** Grows by parts, and says where each went. */
export class Blob {
  constructor(initial = "") {
    this.bytes = Buffer.from(initial);
  }

  add(part, alignment = 1) {
    const before = padded(this.bytes, alignment);
    this.bytes = concat(before, part);
    return before.length;
  }

  addString(text) {
    return this.add(`${text}\0`);
  }
}
