import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { describeImage, readAllPtx, readCubinKernels, readPtx } from "../../dist/fatbin/index.js";
import { InputError, scanFile } from "../../dist/scanner/index.js";
import { concat } from "../support/bytes.js";
import { fatbin, ptx } from "../support/fatbins.js";
import { archive, coff, cubin, elf, pe } from "../support/host-files.js";
import { fuzz } from "../support/mutate.js";
import { scratchFile } from "../support/scratch.js";

const FATBINS = ["none", "lz4", "zstd"].flatMap((compression) => [
  fatbin({ content: ptx(), compression, options: "-O1" }),
  fatbin({ content: cubin(["a"]), compression, kind: "cubin" }),
]);
const sections = [
  [".nv_fatbin", FATBINS[2]],
  [".rodata", concat(`// a\n${ptx()}\0`, gzipSync(ptx()))],
];
const HOSTS = [
  elf({ sections, needed: ["libcuda.so.1"], soname: "a" }),
  elf({ sections, bits: 32, order: "big", extended: true }),
  pe({ sections, imports: ["nvcuda.dll"], delayImports: ["nvml.dll"], name: "a.dll" }),
  pe({ sections, bits: 32 }),
  coff({ sections }),
  coff({ sections, big: true }),
  archive([["a member with a long name.o", FATBINS[0]]]),
  archive([["a.o", FATBINS[0]]], "bsd"),
  gzipSync(ptx()),
  Buffer.from(`\ufeff${ptx()}`, "utf16le"),
];

/** Anything thrown, other than a problem with the input, fails the test. */
function readEverything(path, size) {
  const { images, problems } = scanFile(path);
  const faults = [...problems];
  for (const image of images) {
    assert.ok(image.offset >= 0 && image.offset + image.size <= size);
    for (const read of [describeImage, readPtx, readCubinKernels, (each) => [...readAllPtx(each)]]) {
      try {
        read(image);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        faults.push(error.problem);
      }
    }
  }
  for (const { file, message, remedy } of faults) assert.ok(file === path && /^[ -~]+$/.test(message) && remedy);
  return faults.length === 0 ? "accepted" : "refused";
}

for (const [name, seeds] of Object.entries({ "host files": HOSTS, fatbins: FATBINS })) {
  test(`mutated ${name} give a result or a clear problem`, () => {
    const path = scratchFile("");
    const outcomes = new Set();
    fuzz({ seeds, rounds: 1500 }, (mutant) => {
      writeFileSync(path, mutant);
      outcomes.add(readEverything(path, mutant.length));
    });
    assert.equal([...outcomes].sort(), ["accepted", "refused"]);
  });
}

test.run();
