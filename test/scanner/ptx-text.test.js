import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { describeImage, readPtx } from "../../dist/fatbin/index.js";
import { scanFile } from "../../dist/scanner/index.js";
import { concat, patched } from "../support/bytes.js";
import { COMPRESSORS, ptx } from "../support/fatbins.js";
import { elf } from "../support/host-files.js";
import { scratchFile } from "../support/scratch.js";

const TEXT = `//\n// Généré ✓ .target sm_10 }\n//\n\n/* a .version 1.0\n.target sm_11 */\n${ptx()}`;
const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const zstd = (text) => COMPRESSORS.zstd(Buffer.from(text));
const scan = (bytes) => scanFile(scratchFile(bytes));
const scanData = (...parts) => scan(elf({ sections: [[".rodata", concat(...parts)]] }));
const textsOf = ({ images }) => images.map((image) => readPtx(image).toString());

test("a file gives the same text and key however it was saved", () => {
  const crlf = TEXT.replaceAll("\n", "\r\n");
  const utf16 = (text) => Buffer.from(text, "utf16le");
  const saved = [TEXT, crlf, `\ufeff${crlf}`, `${TEXT}\0\0\0`, gzipSync(TEXT), gzipSync(`${crlf}\0`)];
  saved.push(zstd(crlf), concat(zstd(TEXT.slice(0, 99)), zstd(TEXT.slice(99))));
  saved.push(utf16(`\ufeff${crlf}`), utf16(`\ufeff${TEXT}\0`).swap16(), concat(utf16(`\ufeff${TEXT}`), [0]));
  for (const bytes of saved) {
    const result = scan(bytes);
    assert.equal([result.problems, textsOf(result)], [[], [TEXT]]);
    const size = Buffer.byteLength(TEXT);
    assert.equal(describeImage(result.images[0]).module, { key: sha256(TEXT), target: "sm_86", size, options: "" });
  }
});

test("UTF-16 with no byte-order mark is refused with a remedy, and not passed over", () => {
  const utf16 = () => Buffer.from(TEXT, "utf16le");
  for (const bytes of [utf16(), utf16().swap16(), gzipSync(utf16())]) {
    const [image] = scan(bytes).images;
    const isRefusal = ({ problem }) => problem.code === "damaged-file" && /save it as UTF-8/.test(problem.remedy);
    assert.throws(() => describeImage(image), isRefusal);
  }
});

test("bytes that are not UTF-8 keep the key that the shim computes from them", () => {
  const latin1 = Buffer.from(`// Généré\n${ptx()}`, "latin1");
  assert.is(describeImage(scan(latin1).images[0]).module.key, sha256(latin1));
});

test("a long licence may come first", () => {
  for (const licence of ["// terms\n".repeat(20000), `/*${" terms\n".repeat(20000)}*/`, `${"/".repeat(4092)}\n`]) {
    assert.is(scan(licence + ptx()).kind, "ptx");
    assert.is(scan(gzipSync(licence + ptx())).kind, "gzipped-ptx");
  }
});

test("a file that only mentions PTX is not PTX", () => {
  const texts = [`# Example\n\n${ptx()}`, `// .version 8.0\nint a;`, `const char *s = R"(\n${ptx()})";`];
  for (const text of [...texts, `/*\n${ptx()}*/`, `.version "01.01"\n.text`, gzipSync("text"), zstd("text")]) {
    assert.is(scan(text).kind, "other");
  }
});

test("Zstandard data that is cut short is refused", () => {
  const whole = zstd(ptx() + Array.from({ length: 9000 }, (_, index) => `// ${sha256(`${index}`)}\n`).join(""));
  const [image] = scan(whole.subarray(0, -9)).images;
  assert.throws(() => readPtx(image), /truncated or corrupt/);
});

test("text after a NUL is refused, not dropped", () => {
  const [image] = scan(`${ptx()}\0\0.entry lost() {}`).images;
  assert.throws(() => readPtx(image), /goes on after a NUL/);
});

test("a string in a binary is found with its comments, whatever lies around it", () => {
  assert.equal(textsOf(scanData("name\0", TEXT, "\0", ptx(["b"]), "\0")), [TEXT, ptx(["b"])]);
  assert.equal(textsOf(scanData("not terminated", TEXT, ptx(["b"]), "nor these\0")), [TEXT, ptx(["b"])]);
  assert.equal(textsOf(scanData("\0", ptx([]), ptx(["b"]), TEXT, "\0")), [ptx(["b"]), TEXT]);
  const withData = `${ptx()}.global .u32 a[2] = {1, 2};\n.file 1 "}.cu"\n.section .debug_str { }\n// end\n`;
  assert.equal(textsOf(scanData([0x80, 0xff], withData, "\0")), [withData]);
});

test("a generator's fragments are not modules", () => {
  const { images, problems } = scanData(".version %d.%d\n.target %s\n\0", ptx([]), "\0.version 8.0\0.entry ");
  assert.equal([images, problems], [[], []]);
});

test("gzip streams in a binary are found if they hold PTX", () => {
  const large = ptx(Array.from({ length: 4000 }, (_, i) => `k${sha256(String(i))}`));
  const named = concat(patched(gzipSync(TEXT).subarray(0, 10), 3, 1, 8), "a.ptx\0", gzipSync(TEXT).subarray(10));
  const result = scanData([0x1f, 0x8b, 8, 0], gzipSync("a font"), named, gzipSync(large), "more");
  assert.equal([result.problems, textsOf(result)], [[], [TEXT, large]]);
});

test("damaged gzipped PTX is reported", () => {
  const stream = gzipSync(ptx(Array.from({ length: 100 }, (_, i) => `k${sha256(String(i))}`)));
  assert.match(scan(concat(elf(), stream.subarray(0, -500))).problems[0].message, "gzipped PTX is truncated");
  const [image] = scan(patched(stream, stream.length - 8, 4, 0)).images;
  assert.throws(() => readPtx(image), /incorrect data check/);
});

test("property: any comments, line ends and padding leave the module as it was", () => {
  const comment = fc.string({ unit: "grapheme" }).map((text) => `//${text}\n`);
  const property = fc.property(fc.array(comment), fc.boolean(), fc.nat(9), fc.boolean(), (lines, crlf, nuls, loose) => {
    const text = lines.join("") + ptx();
    const saved = (crlf ? text.replaceAll("\n", "\r\n") : text) + "\0".repeat(nuls);
    const result = loose ? scan(saved) : scanData("\0", saved, "\0");
    assert.equal([textsOf(result), describeImage(result.images[0]).module.key], [[text], sha256(text)]);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test.run();
