import { createHash } from "node:crypto";
import { truncateSync } from "node:fs";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { describeImage, readAllPtx, readCubinKernels, readPtx } from "../../dist/fatbin/index.js";
import { InputError, scanFile } from "../../dist/scanner/index.js";
import { concat, patched } from "../support/bytes.js";
import { AT, COMPRESSORS, fatbin, ptx } from "../support/fatbins.js";
import { archive, cubin } from "../support/host-files.js";
import { scratchFile } from "../support/scratch.js";

const TEXT = ptx(["one", "two"]);
const PAYLOAD = 80;
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const imageOf = (bytes) => scanFile(scratchFile(bytes)).images[0];

function problemOf(read) {
  try {
    read();
  } catch (error) {
    assert.instance(error, InputError);
    return error.problem;
  }
  assert.unreachable("bad input was accepted");
}

test("the key is of the compressed bytes, or of the plain text", () => {
  const crlf = TEXT.replaceAll("\n", "\r\n");
  for (const [compression, compress] of Object.entries(COMPRESSORS)) {
    const image = imageOf(fatbin({ content: crlf, compression }));
    assert.is(describeImage(image).module.key, sha256(compression === "none" ? TEXT : compress(concat(crlf, "\0"))));
    assert.is(readPtx(image).toString(), TEXT);
    assert.equal([...readAllPtx(image)], [{ target: "sm_86", text: Buffer.from(crlf) }]);
  }
});

test("the chosen PTX is the newest that sm_86 runs, else the oldest", () => {
  const choose = (...targets) => {
    const image = imageOf(fatbin(...targets.map((target, i) => ptx([`k${i}`], target))));
    return `${describeImage(image).module.target} ${/k\d/.exec(readPtx(image).toString())}`;
  };
  assert.is(choose("sm_52", "sm_89", "sm_80", "sm_75"), "sm_80 k2");
  assert.is(choose("sm_87", "sm_30"), "sm_30 k1");
  assert.is(choose("sm_80", "sm_86", "sm_86"), "sm_86 k1");
  assert.is(choose("sm_120", "sm_90a", "sm_100"), "sm_90a k1");
  assert.is(choose("sm_100f", "sm_100a", "sm_100"), "sm_100 k2");
});

test("every kind of entry is described, and only readable PTX is a module", () => {
  const image = imageOf(
    fatbin(
      { kind: "cubin", content: "12345678", target: "sm_90a" },
      { kind: "lto-ir", content: "123", compression: "zstd", scrambled: true },
      { kind: 64, content: "12345678" },
      { content: TEXT, compression: "lz4", scrambled: true },
    ),
  );
  assert.equal(describeImage(image), {
    entries: [
      { kind: "cubin", target: "sm_90a", compression: "none", size: 8 },
      { kind: "lto-ir", target: "sm_86", compression: "zstd", size: 3 },
      { kind: "unknown", target: "sm_86", compression: "none", size: 8 },
      { kind: "ptx", target: "sm_86", compression: "lz4", size: TEXT.length + 1 },
    ],
  });
  assert.equal([...readAllPtx(image)], []);
});

test("the options for ptxas are passed on", () => {
  const image = imageOf(fatbin({ content: TEXT, options: "--compile-only " }));
  assert.equal([describeImage(image).module.options, readPtx(image).toString()], ["--compile-only", TEXT]);
});

test("a cubin names its kernels, and not its device functions", () => {
  for (const compression of Object.keys(COMPRESSORS)) {
    const entry = (target, ...kernels) => ({ kind: "cubin", target, compression, content: cubin(kernels, ["helper"]) });
    assert.equal(readCubinKernels(imageOf(fatbin(entry("sm_90", "new"), entry("sm_80", "a", "b")))), ["a", "b"]);
  }
  assert.equal(readCubinKernels(imageOf(fatbin(TEXT))), []);
  const broken = imageOf(fatbin({ kind: "cubin", content: cubin(["a"]).subarray(0, 100) }));
  assert.match(problemOf(() => readCubinKernels(broken)).message, "in the cubin of entry 1: truncated");
});

for (const compression of ["lz4", "zstd"]) {
  test(`${compression}: sizes that lie are refused, with their place`, () => {
    const sound = fatbin({ content: TEXT, compression });
    const compressedSize = sound.readUInt32LE(AT.compressedSize);
    const lies = [
      ["damaged-fatbin", AT.unpackedSize, 8, TEXT.length],
      ["damaged-fatbin", AT.unpackedSize, 8, TEXT.length + 2],
      ["damaged-fatbin", AT.compressedSize, 4, compressedSize - 1],
      ["damaged-fatbin", AT.compressedSize, 4, compressedSize + 8],
      ["damaged-fatbin", AT.compressedSize, 4, 0],
      ["limit-exceeded", AT.unpackedSize, 8, 500 * 2 ** 20 + 1],
      ["limit-exceeded", AT.unpackedSize, 8, (1n << 64n) - 1n],
      ["unsupported-compression", AT.flags, 8, 0x1011],
    ];
    for (const [code, ...patch] of lies) {
      const image = imageOf(archive([["a.fatbin", patched(sound, ...patch)]]));
      const problem = problemOf(() => readPtx(image));
      assert.equal([problem.code, problem.file, problem.member, problem.fatbin], [code, image.file, "a.fatbin", 1]);
    }
  });
}

test("a Zstandard frame's own size cannot get round the limit", () => {
  const sound = fatbin({ content: TEXT, compression: "zstd" });
  const image = imageOf(patched(sound, PAYLOAD + 4, 5, 0x7000_0000_a0n));
  assert.is(problemOf(() => readPtx(image)).code, "damaged-fatbin");
});

test("a file whose Zstandard matches may reach back further than the decoder can is refused, and not garbled", () => {
  const text = Buffer.concat([Buffer.from(TEXT), Buffer.alloc(33 << 20, " ")]);
  const frame = COMPRESSORS.zstd(text);
  assert.ok(readPtx(imageOf(frame)).equals(text));
  const windowOf64MiB = (26 - 10) << 3;
  assert.is(problemOf(() => readPtx(imageOf(patched(frame, 5, 1, windowOf64MiB)))).code, "limit-exceeded");
});

test("describing decompresses nothing", () => {
  const image = imageOf(patched(fatbin({ content: TEXT, compression: "zstd" }), PAYLOAD, 4, 0));
  assert.match(describeImage(image).module.key, /^[\da-f]{64}$/);
  assert.match(problemOf(() => readPtx(image)).message, "Zstandard data of entry 1");
});

test("a file that shrank after the scan is reported", () => {
  const image = imageOf(fatbin(TEXT));
  truncateSync(image.file, 50);
  assert.is(problemOf(() => readPtx(image)).message, "changed while it was being read");
});

test("property: every PTX entry comes back as it went in", () => {
  const entry = fc.record({
    kind: fc.constantFrom("ptx", "cubin"),
    content: fc.tuple(fc.string(), fc.constantFrom(1, 50, 20000)).map(([text, times]) => text.repeat(times)),
    target: fc.tuple(fc.nat(130), fc.constantFrom("", "a", "f")).map(([number, suffix]) => `sm_${number}${suffix}`),
    compression: fc.constantFrom(...Object.keys(COMPRESSORS)),
    options: fc.string(),
  });
  const property = fc.property(fc.array(entry), (entries) => {
    const locator = JSON.parse(JSON.stringify(imageOf(fatbin(...entries))));
    assert.equal(
      [...readAllPtx(locator)].map(({ target, text }) => [target, text.toString()]),
      entries.filter(({ kind }) => kind === "ptx").map(({ target, content }) => [target, content]),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.run();
