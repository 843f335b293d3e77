// What cannot run is no success, and what is missing is named.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, pruneStore, removeStore, scan } from "../../dist/cli/index.js";
import { concat } from "../support/bytes.js";
import { COMPRESSORS, fatbin, ptx } from "../support/fatbins.js";
import { archive, cubin, elf, pe } from "../support/host-files.js";
import { run, runJson, sha256 } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { tool } from "../support/tools.js";
import { codesOf, compile, OPTIONS } from "./support.js";

const library = (...entries) => elf({ sections: [[".nv_fatbin", fatbin(...entries)]] });
const [WITH_PTX, MACHINE_CODE] = [library(ptx()), library({ kind: "cubin", content: cubin(["gemm"]) })];
const checked = (files, options) => check([scratchTree(files)], { ...OPTIONS, ...options });

test("an application with only machine code fails, in the summary, the report and the status", async () => {
  const app = scratchTree({ "libapp.so": MACHINE_CODE });
  for (const flags of [[], ["--check", "--quiet"]]) {
    const { status, stderr, report } = await runJson([app, ...flags]);
    assert.equal([status, report.ok, codesOf(report)], [1, false, ["no-ptx"]]);
    assert.match(stderr, /remedy: use a build with PTX[^]*\nIt cannot run/);
  }
});

test("machine code in any form counts, unless the application has PTX of its own or accepts that", async () => {
  const cases = [
    [{ "k.cubin": cubin(["k"]) }, true],
    [{ program: elf({ sections: [[".rodata", cubin(["k"])]] }) }, true],
    [{ program: library({ kind: "lto-ir", content: "scrambled" }) }, true],
    [{ program: MACHINE_CODE, "libcurand.so.10": WITH_PTX, "libcublas.so.12": WITH_PTX }, true],
    [{ program: MACHINE_CODE, "libother.so": WITH_PTX }, false],
    [{ program: elf(), "libcublas.so.12": MACHINE_CODE }, false],
    [{ program: library({ kind: "cubin", content: cubin([]) }) }, false],
  ];
  for (const [files, fails] of cases)
    assert.is(codesOf(await checked(files)).includes("no-ptx"), fails, Object.keys(files).join());
  assert.ok((await checked({ program: MACHINE_CODE }, { acceptFailures: scratchFile("gemm no-ptx") })).ok);
  assert.not.ok((await checked({ program: MACHINE_CODE }, { acceptFailures: scratchFile("*") })).ok);
});

test("a package that is known to lack PTX names a build that has it, whatever lies beside it", async () => {
  const { problems } = await checked({ "libtorch_cuda.so": MACHINE_CODE, "libother.so": WITH_PTX });
  assert.match(problems[0].remedy, "conda-forge pytorch-gpu");
});

test("a profile that matches nothing fails", async () => {
  const profile = scratchFile(`profile version=1\nkernel module=${sha256("")} name=other\n`);
  const { status, stdout } = await run([scratchTree({ "libapp.so": WITH_PTX }), "--check", "--profile", profile]);
  assert.is(status, 1);
  assert.match(stdout, /Nothing is ready: the profile names no kernel of these files; record a run/);
  assert.equal(codesOf(await checked({ "libapp.so": WITH_PTX }, { used: true })), ["unmatched-profile"]);
});

const ZIP = `import sys, zipfile
zipfile.ZIP64_LIMIT = int(sys.argv[1])
with zipfile.ZipFile(sys.argv[2], "w", zipfile.ZIP_DEFLATED) as zip:
    for name in sys.argv[3:]: zip.write(name)`;

function zip(files, zip64From = 2 ** 31) {
  const path = scratchFile("");
  execFileSync(tool("python3"), ["-c", ZIP, zip64From, path, ...Object.keys(files)], { cwd: scratchTree(files) });
  return readFileSync(path);
}

const tar = (files, format = "gnu") =>
  execFileSync("tar", ["-c", `--format=${format}`, ...Object.keys(files)], {
    cwd: scratchTree(files),
    maxBuffer: Infinity,
  });

const MEMBER = `${"long/".repeat(30)}libk.so`;

function packages(content) {
  const files = { "a-script": "#!/bin/sh\n", "data.bin": Buffer.alloc(300_001), [MEMBER]: content };
  const [zipped, tarred] = [zip(files), tar({ empty: "", ...files })];
  return {
    wheel: zipped,
    zip64: zip(files, 0),
    onefile: concat(elf(), zipped),
    onefile64: concat(elf(), zip(files, 0)),
    tar: tarred,
    pax: gzipSync(tar(files, "pax")),
    conda: zip({ "pkg.tar.zst": COMPRESSORS.zstd(tarred) }),
    deb: archive([
      ["debian-binary", "2.0\n"],
      ["data.tar.gz", gzipSync(tarred)],
    ]),
    wheelhouse: tar({ "a.whl": zipped }),
  };
}

test("an archive that holds kernels must be unpacked, and one that holds none is no matter", async () => {
  const holding = packages(
    elf({
      sections: [
        [".rodata", Buffer.alloc(5 << 20)],
        [".nv_fatbin", fatbin({ content: ptx(), compression: "lz4" })],
      ],
    }),
  );
  const { problems } = await checked(holding);
  assert.equal(
    problems.map(({ code, member, remedy }) => [code, member, /unpack/.test(remedy)]),
    Object.keys(holding).map(() => ["packed-kernels", MEMBER, true]),
  );
  assert.ok((await checked(packages(elf()))).ok);
  assert.equal(codesOf(await checked({ wheel: zip({ [MEMBER]: WITH_PTX }), [MEMBER]: WITH_PTX })), []);
});

test("an archive that cannot be searched fails if it is named, or if nothing else has kernels", async () => {
  const closed = {
    "a.tar.xz": Buffer.from("fd377a585a00", "hex"),
    "a.run": "#!/bin/sh\n\0",
    cut: zip({ k: WITH_PTX }).subarray(0, 99),
    cutTar: tar({ data: Buffer.alloc(9000), k: WITH_PTX }).subarray(0, 2000),
    garbled: zip({ k: WITH_PTX }).fill(0xff, 31, 60),
  };
  assert.equal(codesOf(await checked(closed)), Array(5).fill("unsearched-archive"));
  const app = scratchTree({ ...closed, "libapp.so": WITH_PTX });
  assert.equal(codesOf(await check([app], OPTIONS)), []);
  assert.equal(codesOf(await check([join(app, "a.tar.xz"), app], OPTIONS)), ["unsearched-archive"]);
});

test("the imported functions that are not implemented are named", async () => {
  const driver = ["cuInit", "cuGLInit", "cuMemcpy_ptds", "cuGraphicsMapResources_ptsz"];
  const blas = ["cublasSdot", "cublasSrotg", "cublasZgemm3m"];
  const linux = (options) =>
    elf({ needed: ["libcuda.so.1", "libcublas.so.12"], imports: [...driver, ...blas, "cube"], ...options });
  const windows = (bits) =>
    pe({ bits, imports: [["nvcuda.dll", ...driver]], delayImports: [["cublas64_12.dll", ...blas]] });
  for (const program of [linux(), linux({ sectionTable: false }), windows(64), windows(32)]) {
    const { libraries } = await scan([scratchFile(program)]);
    assert.equal(
      libraries.map(({ missingFunctions }) => missingFunctions),
      [
        ["cublasSrotg", "cublasZgemm3m"],
        ["cuGLInit", "cuGraphicsMapResources_ptsz"],
      ],
    );
  }
  const { stdout } = await run([scratchFile(linux())]);
  assert.match(stdout, /not implemented: cublasSrotg, cublasZgemm3m\n[^]*a function that is not implemented\.\n$/);
});

test("a program for OptiX is called that, and not damaged", async () => {
  const text = ptx(["__raygen__k"]).replace("ret;", ".reg .b32 x; call (x), _optix_get_launch_index_x, ();");
  const [{ code, message, remedy }] = (await compile(scratchTree({ "m.ptx": text }))).failures;
  assert.is(code, "unsupported-optix");
  assert.match(message, "OptiX");
  assert.not.match(remedy, "damaged");
});

test("names that are not UTF-8 are scanned like any other, and hinder nothing in a store", async () => {
  const app = scratchTree();
  const at = (name) => concat(app, Buffer.from(`/${name}`, "latin1"));
  mkdirSync(at("caf\xe9"));
  writeFileSync(at("caf\xe9/lib\xff\n.so"), WITH_PTX);
  writeFileSync(at("stray\xc3"), "");
  assert.is((await compile(app)).totals.compiled, 1);
  for (const folder of ["", sha256(ptx()), `${sha256(ptx())}/gfx1100`])
    writeFileSync(at(`.zluda/${folder}/\xfe.index`), "");
  assert.ok((await check([app], OPTIONS)).ok);
  const { ok, removed } = await pruneStore([app]);
  assert.equal([ok, removed[0].modules], [true, 0]);
  assert.is(removeStore([app]).removed[0].modules, 1);
  // A pattern makes that directory the store's.
  assert.ok((await compile(join(app, "*/*.so"))).ok);
  assert.ok(readFileSync(at(`caf\xe9/.zluda/${sha256(ptx())}/manifest`)).includes("name=kernel"));
});

test.run();
