import { execFileSync } from "node:child_process";
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scanFile } from "../../dist/scanner/index.js";
import { WINDOW_BYTES } from "../../dist/scanner/byte-range.js";
import { concat, padded, patched } from "../support/bytes.js";
import { AT, fatbin, ptx } from "../support/fatbins.js";
import { archive, coff, elf, pe } from "../support/host-files.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { llvmTool } from "../support/tools.js";

const [A, B, C] = ["a", "b", "c"].map((name) => fatbin(ptx([name])));

const HOSTS = {
  ELF64: ["elf", (sections) => elf({ sections })],
  ELF32: ["elf", (sections) => elf({ sections, bits: 32 })],
  "big-endian ELF": ["elf", (sections) => elf({ sections, order: "big" })],
  "ELF with extended numbering": ["elf", (sections) => elf({ sections, extended: true })],
  "PE32+": ["pe", (sections) => pe({ sections, overlay: "a signature" })],
  PE32: ["pe", (sections) => pe({ sections, bits: 32 })],
  COFF: ["coff", (sections) => coff({ sections })],
  "big COFF": ["coff", (sections) => coff({ sections, big: true })],
};

/** The scan, with the bytes that each image's locator points at. */
function scan(bytes) {
  const result = scanFile(scratchFile(bytes));
  return { ...result, found: result.images.map(({ offset, size }) => bytes.subarray(offset, offset + size)) };
}

const placesOf = (problems) =>
  problems.map(({ code, member, fatbin }) => [code, member, fatbin].filter(Boolean).join());

for (const [name, [kind, build]] of Object.entries(HOSTS)) {
  test(`${name}: fatbins are found in their section and outside it`, () => {
    const result = scan(
      build([
        [".rodata", concat("odd", A, "data")],
        [".nv_fatbin", concat(B, Buffer.alloc(8), C)],
      ]),
    );
    assert.equal([result.kind, result.problems, result.found], [kind, [], [A, B, C]]);
  });

  test(`${name}: a broken header is damage in the section, and chance outside it`, () => {
    const broken = concat(A.subarray(0, 8), "some other data, after all");
    const result = scan(
      build([
        [".rodata", broken],
        [".nv_fatbin", concat(A, broken, C)],
      ]),
    );
    assert.equal(placesOf(result.problems), ["damaged-fatbin,2"]);
    assert.equal(
      result.images.map((image) => image.index),
      [1, 3],
    );
  });

  test(`${name}: truncation gives one message, and keeps what survived`, () => {
    const whole = build([[".nv_fatbin", concat(A, B)]]);
    const result = scan(whole.subarray(0, whole.indexOf(B) + B.length - 12));
    assert.equal([placesOf(result.problems), result.found], [["damaged-file"], [A]]);
    assert.match(result.problems[0].message, "truncated");
  });
}

test("an unmistakable fatbin with a lying size is reported outside the section too", () => {
  const { problems, found } = scan(elf({ sections: [[".ldata", concat(patched(A, AT.size, 8, 1n << 62n), B)]] }));
  assert.equal([placesOf(problems), found], [["damaged-fatbin,1"], [B]]);
});

test("a PE whose headers are cut off, or lie beyond its end, is reported", () => {
  const whole = pe({ sections: [[".nv_fatb", A]] });
  for (const length of [64, 70, 200])
    assert.equal(placesOf(scan(whole.subarray(0, length)).problems), ["damaged-file"]);
  const { problems, found } = scan(patched(whole, 60, 4, 0xffffffff));
  assert.equal([placesOf(problems), found], [["damaged-file"], [A]]);
});

test("each way of damaging a loose fatbin is named, and the next one is still found", () => {
  const damage = {
    "claims 4294967312 bytes": patched(A, AT.size, 8, 1n << 32n),
    "entry 1 claims a header of only 0 bytes": patched(A, AT.headerSize, 4, 0),
    "entry 1 claims 18446744073709551679 bytes": patched(A, AT.payloadSize, 8, (1n << 64n) - 1n),
    "ends inside the header of entry 2": patched(A, AT.size, 8, A.length - 8),
    "version 2": patched(A, 4, 2, 2),
    "no fatbin begins": concat(fatbin(), patched(A, 0, 1, 0x51)),
  };
  for (const [message, bytes] of Object.entries(damage)) {
    const { kind, problems, found } = scan(concat(bytes, B));
    assert.equal([kind, problems.length, found.at(-1)], ["fatbin", 1, B]);
    assert.match(problems[0].message, message);
  }
  assert.match(scan(A.subarray(0, 9)).problems[0].message, "truncated");
});

test("only CUDA's libraries are listed as imports", () => {
  const cuda = ["libcuda.so.1", "libcudart-9335f6a2.so.12", "libcudnn_ops.so.9", "libnppicc.so.12"];
  for (const options of [{}, { bits: 32, order: "big" }, { sectionTable: false }]) {
    const needed = ["libc.so.6", ...cuda, "libcurl.so.4", "libcuda_helper.so"];
    const { imports, soname, found } = scan(elf({ ...options, needed, soname: "libx.so.1", sections: [[".data", A]] }));
    assert.equal([imports, soname, found], [cuda, "libx.so.1", [A]]);
  }
  for (const bits of [32, 64]) {
    const dll = pe({ bits, name: "x.dll", imports: ["USER32.dll", "cublasLt64_12.dll"], delayImports: ["NVCUDA.DLL"] });
    assert.equal([scan(dll).imports, scan(dll).soname], [["cublasLt64_12.dll", "NVCUDA.DLL"], "x.dll"]);
  }
});

// Our builders could share a mistake with our readers; LLVM's output cannot.
test("objects and libraries that LLVM made are read alike", () => {
  const array = (bytes) => `[${bytes.length}] = {${[...bytes].join()}};`;
  const source = `__attribute__((section(".nv_fatbin"))) const unsigned char a${array(concat(A, "junk"))}`;
  const cwd = scratchTree({ "a.c": source });
  for (const target of ["i686-linux", "powerpc64-linux", "x86_64-windows", "i686-windows", "x86_64-linux"]) {
    execFileSync(llvmTool("clang"), [`--target=${target}`, "-c", "a.c"], { cwd });
    const { problems, found } = scan(readFileSync(join(cwd, "a.o")));
    assert.equal([placesOf(problems), found], [["damaged-fatbin,2"], [A]], target);
  }
  execFileSync(llvmTool("ld.lld"), ["-shared", "a.o", "-soname=libcublas.so.12", "-o", "b.so"], { cwd });
  execFileSync(llvmTool("ld.lld"), ["-shared", "a.o", "b.so", "-soname=liba.so", "-o", "a.so"], { cwd });
  const { imports, soname } = scanFile(join(cwd, "a.so"));
  assert.equal([imports, soname], [["libcublas.so.12"], "liba.so"]);
});

for (const dialect of ["gnu", "bsd", "microsoft"]) {
  test(`a ${dialect} archive's members are searched and named`, () => {
    const members = [
      ["a.o", elf({ sections: [[".nv_fatbin", A]] })],
      ["odd.txt", "odd"],
      ["../a long and wandering name.obj", coff({ sections: [[".nv_fatbin", B]] })],
      ["inner.a", archive([["c.fatbin", C]])],
    ];
    const { kind, images, found, problems } = scan(archive(members, dialect));
    assert.equal([kind, problems, found], ["archive", [], [A, B, C]]);
    assert.equal(
      images.map(({ index, member }) => `${index} ${member}`),
      ["1 a.o", "2 ../a long and wandering name.obj", "3 inner.a(c.fatbin)"],
    );
  });
}

test("a damaged member or a cut archive costs only what is lost", () => {
  const whole = archive([
    ["a", A.subarray(0, 50)],
    ["b", B],
    ["c", C],
  ]);
  const { problems, found } = scan(whole.subarray(0, -10));
  assert.equal([placesOf(problems), found], [["damaged-fatbin,a,1", "damaged-file"], [B]]);
});

test("archives nest eight deep and no further", () => {
  const nest = (depth) => (depth === 0 ? A : archive([["n", nest(depth - 1)]]));
  assert.equal(scan(nest(8)).found, [A]);
  assert.equal([scan(nest(9)).found, scan(nest(9)).problems.map(({ code }) => code)], [[], ["limit-exceeded"]]);
});

test("other files are neither searched nor complained of", () => {
  for (const content of ["", "M", padded("MZ is how this text begins", 200, " "), concat("weights", A)]) {
    const { kind, images, problems } = scan(Buffer.from(content));
    assert.equal([kind, images, problems], ["other", [], []]);
  }
});

test("a magic that straddles two windows is found once", () => {
  for (let before = -2; before < 12; before++) {
    const head = padded(elf(), WINDOW_BYTES - before, 0xcc);
    assert.equal(scan(concat(head, A, B)).found, [A, B]);
  }
});

test("a fatbin beyond 4 GiB is found without reading the file into memory", () => {
  const hole = 5 * 2 ** 30;
  const member = (name, size) => `${name.padEnd(48)}${String(size).padEnd(10)}\`\n`;
  const path = scratchFile(`!<arch>\n${member("hole/", hole)}`);
  const file = openSync(path, "r+");
  const tail = concat(member("a/", A.length), A);
  writeSync(file, tail, 0, tail.length, 68 + hole);
  closeSync(file);
  assert.equal(scanFile(path).images, [
    { kind: "fatbin", file: path, member: "a", index: 1, offset: 128 + hole, size: A.length },
  ]);
});

test("property: fatbins are found exactly, in any host and among any bytes", () => {
  const noise = fc.array(fc.oneof(fc.uint8Array(), fc.constant(A.subarray(0, 4)))).map((parts) => concat(...parts));
  const piece = fc.tuple(noise, fc.constantFrom(A, B, C));
  const host = fc.constantFrom(...Object.values(HOSTS));
  const property = fc.property(host, fc.array(piece), fc.boolean(), ([, build], pieces, archived) => {
    const file = build([[".data", concat(...pieces.flat())]]);
    const { found, problems } = scan(archived ? archive([["x.o", file]]) : file);
    assert.equal([problems, found], [[], pieces.map(([, image]) => image)]);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test.run();
