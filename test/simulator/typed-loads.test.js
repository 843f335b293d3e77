// buffer_load_format. The numbers of the formats come from LLVM's assembler.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { llvmTool } from "../support/tools.js";
import { assemble, attempt, execute, GENERATIONS, launch } from "./support.js";

const BYTES = [0x00, 0x3c, 0x80, 0xff, 0x01, 0x00, 0x00, 0xc0, 0xff, 0x7f, 0x34, 0x12, 0x00, 0x80, 0x81, 0x7f];
const data = new DataView(Uint8Array.from(BYTES).buffer);
const bitsOf = (float) => new Uint32Array(Float32Array.of(float).buffer)[0];

const CONVERSIONS = {
  UNORM: (unsigned, _, bits) => bitsOf(unsigned / (2 ** bits - 1)),
  SNORM: (_, signed, bits) => bitsOf(Math.max(signed / (2 ** (bits - 1) - 1), -1)),
  USCALED: (unsigned) => bitsOf(unsigned),
  SSCALED: (_, signed) => bitsOf(signed),
  UINT: (unsigned) => unsigned,
  SINT: (_, signed) => signed >>> 0,
  FLOAT: (unsigned, _, bits) =>
    bits === 32
      ? unsigned
      : { 0x3c00: bitsOf(1), 1: bitsOf(2 ** -24), 0xc000: bitsOf(-2), 0xff80: 0xfff00000 }[unsigned],
};
const NUMBERS = {
  8: Object.keys(CONVERSIONS).slice(0, -1),
  16: Object.keys(CONVERSIONS),
  32: ["UINT", "SINT", "FLOAT"],
};
const FORMATS = [8, 16, 32].flatMap((bits) =>
  [1, 2, 4].flatMap((channels) => NUMBERS[bits].map((number) => ({ bits, channels, number }))),
);

/** A typed instruction has the same seven bits as a resource, but for the order of GFX9's two fields. */
function codesOf(target) {
  const line = ({ bits, channels, number }) =>
    `tbuffer_load_format_x v0, off, s[0:3], s4 format:[BUF_DATA_FORMAT_${Array(channels).fill(bits).join("_")}, BUF_NUM_FORMAT_${number}]`;
  const flags = ["-triple=amdgcn-amd-amdhsa", `-mcpu=${target}`, "-show-encoding"];
  const listing = String(execute(llvmTool("llvm-mc"), flags, FORMATS.map(line).join("\n")));
  return Array.from(listing.matchAll(/encoding: (\[.*\])/g), ([, bytes]) => {
    const encoding = Buffer.from(bytes.match(/0x\w+/g).map(Number));
    const code = (target === "gfx1201" ? encoding.readUInt32LE(4) >>> 23 : encoding.readUInt32LE() >>> 19) & 0x7f;
    return target === "gfx942" ? ((code & 15) << 3) | (code >> 4) : code;
  });
}

/** Loads record 1, which is BYTES, and stores the four results over record 0. */
function body(target, lastWord) {
  const wait = target === "gfx1201" ? "s_wait_kmcnt 0; s_wait_loadcnt 0" : "s_waitcnt vmcnt(0) lgkmcnt(0)";
  return `s_load_dwordx2 s[2:3], s[0:1], 0; v_mov_b32 v0, 0; v_mov_b32 v1, 1; ${wait};
    s_mov_b32 s4, s2; s_or_b32 s5, s3, 16 << 16; s_mov_b32 s6, 2; s_mov_b32 s7, ${lastWord}; s_mov_b32 s8, 0;
    buffer_load_format_xyzw v[4:7], v1, s[4:7], s8 idxen; ${wait}; global_store_dwordx4 v0, v[4:7], s[2:3]`;
}

const input = Uint8Array.of(...BYTES.map(() => 0), ...BYTES);

for (const target of GENERATIONS) {
  test(`${target}: each format is converted, and a selector of 0 gives zero`, () => {
    const level = target === "gfx1030" ? 1 << 24 : 0;
    const kernels = codesOf(target).map((code, index) => {
      const selectors = 0o7654 % 8 ** FORMATS[index].channels;
      return [`k${index}`, body(target, level | (code << 12) | selectors)];
    });
    const names = kernels.map(([name]) => name);
    const outputs = launch(assemble(target, Object.fromEntries(kernels)), names, { target, input, block: 1 });
    FORMATS.forEach(({ bits, channels, number }, index) => {
      const read = (kind, channel) => data[`get${kind}${bits}`]((channel * bits) / 8, true);
      const expected = [0, 1, 2, 3].map((channel) =>
        channel < channels ? CONVERSIONS[number](read("Uint", channel), read("Int", channel), bits) : 0,
      );
      assert.equal([...outputs[index].slice(0, 4)], expected, `${channels} of ${bits} bits, ${number}`);
    });
  });
}

test("a resource that lacks the bit which RDNA 2 requires is fatal", () => {
  const object = assemble("gfx1030", { k: body("gfx1030", (20 << 12) | 4) });
  assert.match(attempt(object, "k", { target: "gfx1030", input, block: 1 }).stderr, /last word is 0x00014004/);
});

test.run();
