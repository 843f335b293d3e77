// Builders of fatbins, and of PTX to put in them.
import * as zstd from "@bokuweb/zstd-wasm";
import * as lz4 from "lz4-napi";
import { concat, pack, padded } from "./bytes.js";

await zstd.init();

const KINDS = { ptx: 1, cubin: 2, "lto-ir": 8 };
const FLAGS = { none: 0, lz4: 0x2000, zstd: 0x8000, scrambled: 0x10000, a: 0x100000, f: 0x200000 };
/** Offsets in a fatbin, for tests that damage one: its size, and the fields of its first entry. */
export const AT = { size: 8, headerSize: 20, payloadSize: 24, compressedSize: 32, flags: 56, unpackedSize: 72 };

export const COMPRESSORS = {
  none: (bytes) => bytes,
  // The library puts the size in front of the raw block.
  lz4: (bytes) => lz4.compressSync(bytes).subarray(4),
  zstd: (bytes) => Buffer.from(zstd.compress(bytes, 3)),
};

/** A module of kernels that do nothing. */
export function ptx(kernels = ["kernel"], target = "sm_86") {
  const bodies = kernels.map((name) => `\n.visible .entry ${name}()\n{\n\tret;\n}\n`);
  return `.version 8.0\n.target ${target}\n.address_size 64\n${bodies.join("")}`;
}

/**
 * An entry is PTX text, or `{ content, kind, target, compression, options, scrambled }`. PTX gets its NUL, and by
 * default the target that it names.
 */
export function fatbin(...entries) {
  const body = concat(...entries.map((each) => entry(typeof each === "string" ? { content: each } : each)));
  return concat(pack([4, 0xba55ed50], [2, 1], [2, 16], [8, body.length]), body);
}

function entry({ content, kind = "ptx", target, compression = "none", options = "", scrambled = false }) {
  const [, architecture, suffix] = /sm_(\d+)([af]?)/.exec(target ?? content) ?? ["", 86, ""];
  const unpacked = concat(content, kind === "ptx" ? "\0" : "");
  const stored = COMPRESSORS[compression](unpacked);
  const payload = padded(stored, 8);
  const ifCompressed = (size) => (compression === "none" ? 0 : size);
  const flags = 0x11 | FLAGS[compression] | (FLAGS[suffix] ?? 0) | (scrambled ? FLAGS.scrambled : 0);
  const extra = options ? padded(concat(pack([4, 72], [4, options.length]), options), 8) : Buffer.alloc(0);
  return concat(
    pack([2, KINDS[kind] ?? kind], [2, 0x101], [4, 64 + extra.length], [8, payload.length]),
    pack([4, ifCompressed(stored.length)], [4, options ? 64 : 0], [2, 0], [2, 8], [4, architecture]),
    pack([8, 0], [8, flags], [8, 0], [8, ifCompressed(unpacked.length)]),
    extra,
    payload,
  );
}
