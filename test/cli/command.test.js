// What a person or a script sees of zluda_precompile: its output, its exit status, and its choice of target.
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { shimPath } from "../../dist/pipeline/native.js";
import { fatbin, ptx } from "../support/fatbins.js";
import { archive, cubin, elf, pe } from "../support/host-files.js";
import { OBEYING_PERMISSIONS, ptxFiles, ptxModule, run, runJson } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";

const machineCode = (...kernels) => fatbin({ content: cubin(kernels), kind: "cubin", target: "sm_86" });

/** Closed to unknown fields, so that the schema cannot fall behind the report. */
function reportValidator() {
  const text = readFileSync(new URL("../../docs/report.schema.json", import.meta.url), "utf8");
  const close = (_, value) => (value.type === "object" ? { ...value, additionalProperties: false } : value);
  return new Ajv({ strictTypes: false }).compile(JSON.parse(text, close));
}

function troubledApplication() {
  const code = Buffer.concat([fatbin(ptxModule(["fine", "odd"], { bad: ["odd"] })), machineCode("only_sass")]);
  return scratchTree({
    "app.exe": pe({ sections: [[".nv_fatb", code]], imports: ["nvcuda.dll", "cublas64_12.dll", "curand64_10.dll"] }),
    "lib.a": archive([["short.o", elf({ sections: [[".nv_fatbin", fatbin(ptx()).subarray(0, 90)]] })]]),
  });
}

test("with no GPU it compiles for gfx1100 and says so", async () => {
  const { status, stdout, stderr } = await run([scratchTree(ptxFiles(2))]);
  assert.is(status, 0);
  assert.match(stderr, /no AMD GPU found, so the target is gfx1100.*\nCompiling 2 kernels\n/);
  assert.match(stdout, /Ready: 2 kernels for gfx1100 \(2 compiled, 0 cached\)[^]*Every kernel that was found is ready/);
});

test("finding nothing is a success, said plainly, that leaves no store", async () => {
  const app = scratchTree({ "notes.txt": "text" });
  const { status, stdout } = await run([app]);
  assert.equal([status, readdirSync(app)], [0, ["notes.txt"]]);
  assert.match(stdout, "no CUDA device code");
});

test("each fault gets one message, and the summary says what will not run", async () => {
  const { status, stdout, stderr } = await run([".", "-t", "gfx1100,gfx1201"], { cwd: troubledApplication() });
  assert.is(status, 1);
  assert.is(stderr.match(/error\[/g).length, 2);
  assert.match(stderr, /lib\.a\(short\.o\)\[fatbin 1\]: error\[damaged-fatbin\]: .*\n {2}remedy: /);
  assert.match(
    stderr,
    /app\.exe\[fatbin 1\]:\d+:3: error.*frobnicate.*\n {2}kernel: odd \(gfx1100, gfx1201\)\n {2}remedy: /,
  );
  assert.not.match(stderr, /^\s+at /m);
  assert.match(stdout, /Ready: 2 kernels.*\nFailed: 2 kernels\n +2 .*frobnicate/);
  assert.match(stdout, /Without PTX: 1 fatbin, leaving 1 kernel unavailable\n.*only_sass/);
  assert.match(
    stdout,
    /cublas64_12\.dll: the shim replaces it.*\n {2}curand64_10\.dll: not scanned.*\n {2}nvcuda\.dll: the driver/,
  );
});

test("NVIDIA's copies of the libraries that the shim replaces are named, with the flag that skips them", async () => {
  const library = (...code) => elf({ sections: [[".nv_fatbin", Buffer.concat(code)]] });
  const app = scratchTree({
    "libcublas.so.12.9.1.4": library(fatbin(ptxModule(["gemm"])), machineCode("only_sass")),
    "CUDNN_OPS64_9.DLL": pe(),
    "libcublas.so.10": library(fatbin(ptxModule(["older"]))),
    "libcufft.so.11": readFileSync(join(dirname(shimPath()), "libcufft.so.11")),
  });
  const { stdout } = await run([".", "-t", "gfx1100"], { cwd: app });
  assert.match(
    stdout,
    /Ready: 2 kernels[^]*shim replaces these.*--skip-replaced.*\n.*CUDNN_OPS64_9.DLL\n.*libcublas.so.12.9/,
  );
  assert.match(stdout, /zluda --without cudnn9,cublas12 -- PROGRAM\n.*\nEvery kernel that was found is ready/);

  const { report } = await runJson([".", "--list", "--skip-replaced"], { cwd: app });
  assert.ok(reportValidator()(report));
  assert.equal(
    report.modules.flatMap(({ kernels }) => kernels),
    ["older"],
  );
  assert.equal(
    report.replaced.map(({ library, skipped }) => [library, skipped]),
    [
      ["cudnn9", true],
      ["cublas12", true],
    ],
  );
});

test("a kernel that cannot be made right is refused by name, on a cached run too", async () => {
  const app = scratchTree({
    "lock.ptx": `.version 8.0\n.target sm_86\n.address_size 64\n.global .b32 word;
      .func take(.reg .b32 n) { .reg .b32 r; .reg .pred p; setp.ne.u32 p, n, 0; sub.u32 r, n, 1; @p call take, (r);
        LOCK: atom.global.exch.b32 r, [word], 1; setp.ne.u32 p, r, 0; @p bra LOCK; st.volatile.global.b32 [word], 0; }
      .entry locks() { call take, (2); }`,
  });
  for (let run = 0; run < 2; run++) {
    const { status, report, stderr } = await runJson([app]);
    assert.equal([status, report.totals.failed, report.warnings], [1, 1, []]);
    assert.match(stderr, /lock\.ptx:5:\d+: error\[lanes-must-wait\]: .*'take'.*recursive\n {2}kernel: locks/);
    assert.ok(reportValidator()(report));
  }
});

test("every report follows the documented schema", async () => {
  const [validate, app] = [reportValidator(), troubledApplication()];
  for (const flags of [["--list"], ["--check"], ["--hook"], ["--shard", "1/1"], ["--check"]]) {
    assert.ok(validate((await runJson([app, ...flags])).report), JSON.stringify(validate.errors));
  }
  assert.not.ok(validate({ schemaVersion: 1, ok: true }));
});

test("wrong usage and a broken environment exit with 2 and name the cause", async () => {
  const app = scratchTree(ptxFiles(1));
  const cases = [
    [[], "name a file or directory"],
    [[join(app, "absent")], "no such file"],
    [[app, "--frobnicate"], "unknown option"],
    [[app, "-t", "sm_86"], /unknown target "sm_86".*gfx1201/],
    [[app, "-j", "0"], "jobs must be 1 or more"],
    [[app, "--shard", "0/4"], "shards count from 1"],
    [[app, "--prune", "--check"], "--check cannot be used with --prune"],
    [[app, "--out", join(app, "0.ptx")], "not a directory"],
    [[app], "ZLUDA_LLVM", { ZLUDA_LLVM: join(app, "absent") }],
    [[app], "ZLUDA_CACHE_LIMIT", { ZLUDA_CACHE_LIMIT: "lots" }],
  ];
  for (const [args, cause, env] of cases) {
    const { status, stdout, stderr } = await run(args, { env });
    assert.equal([status, stdout], [2, ""], args.join(" "));
    assert.match(stderr, cause);
    assert.not.match(stderr, /^\s+at /m);
  }
});

test("an unreadable file is reported, and the rest is stored", async () => {
  const app = scratchTree(ptxFiles(2));
  chmodSync(join(app, "0.ptx"), 0);
  const { status, report } = await runJson([app], { through: OBEYING_PERMISSIONS });
  assert.equal([status, report.problems[0].code, report.totals.compiled], [1, "unreadable-file", 1]);
});

test("text from a binary never reaches the terminal raw", async () => {
  const hostile = "\x1b]0;owned\x07\nforged\u009b\u202e";
  const member = elf({ sections: [[".nv_fatbin", machineCode(hostile)]] });
  const app = scratchTree({ [`${hostile}.a`]: archive([["\x1b[2J.o", member]]) });
  for (const flags of [[], ["--list"], ["--json"]]) {
    const { stdout, stderr } = await run([app, ...flags]);
    assert.match(stdout, "owned");
    assert.not.match(stdout + stderr, /[^\n -~]|^forged/m);
  }
});

test("--list compiles nothing, and --extract writes every PTX entry under a name of its own", async () => {
  const [old, recent] = [ptx(["a"], "sm_52"), ptx(["a", "b"], "sm_80")];
  const code = fatbin({ content: old, compression: "lz4" }, { content: recent, compression: "zstd" });
  const app = scratchTree({
    "x/gpu.dll": pe({ sections: [[".nv_fatb", code]] }),
    "y/gpu.dll": archive([["../../escape.o", elf({ sections: [[".nv_fatbin", fatbin(old)]] })]]),
  });
  assert.match(
    (await run([app, "--list"])).stdout,
    /gpu\.dll\[fatbin 1\]: 2 kernels, .* sm_80 PTX \(ptx sm_52 sm_80\)/,
  );

  const [out, victim] = [scratchTree(), scratchFile("precious")];
  symlinkSync(victim, join(out, "gpu.dll.1.sm_80.ptx"));
  assert.is((await run([app, "--extract", out])).status, 0);
  assert.equal(Object.fromEntries(readdirSync(out).map((name) => [name, readFileSync(join(out, name), "utf8")])), {
    "gpu.dll.1.sm_52.ptx": old,
    "gpu.dll.1.sm_80.ptx": recent,
    "gpu.dll.1.sm_52.2.ptx": old,
  });
  assert.is(readFileSync(victim, "utf8"), "precious");
  assert.not.ok(existsSync(join(app, ".zluda")));
});

test("PTX whose lines end in CR alone compiles, and one with rubbish before its header is reported", async () => {
  const text = `// a comment\n${ptxModule(["k"])}`;
  const folder = scratchTree({
    "old.ptx": text.replaceAll("\n", "\r"),
    "pasted.ptx": `\x1b[0m${text}`,
    "points.ptx": "4 4",
  });
  const { report, status } = await runJson([folder]);
  assert.equal([status, report.totals.compiled], [1, 1]);
  assert.equal(
    report.problems.map(({ file, code }) => [file.slice(folder.length + 1), code]),
    [["pasted.ptx", "damaged-file"]],
  );
});

test.run();
