// How the shim finds code, and what it says when it cannot.
import { chmodSync, chownSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fatbin } from "../support/fatbins.js";
import { editRecords, filesIn, ptxModule, sha256 } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { build, follow, output, precompiled, run } from "./support.js";

const PTX = ptxModule(["first", "second", "broken"], { bad: ["broken"] });
const variant = (length, target = "sm_86") => ptxModule(["first"], { length }).replace("sm_86", target);
const FATBINS = {
  lz4: fatbin({ content: variant(2), compression: "lz4" }),
  zstd: fatbin({ content: "\x7fELF", kind: "cubin" }, { content: variant(3), compression: "zstd" }),
  older: fatbin(variant(1, "sm_52"), variant(1, "sm_90"), variant(4, "sm_80")),
  newer: fatbin(variant(1, "sm_100"), variant(1, "sm_90a"), variant(5, "sm_90")),
};
const original = await precompiled({ "module.ptx": PTX, "unreadable.ptx": `${PTX}\n}`, ...FATBINS });
const loader = build("load.c");
const GOOD = "first: 7\n";

/** A copy of the precompiled directory, in a path that a shell would split. */
function application() {
  const directory = join(scratchTree(), "it's here");
  cpSync(original, directory, { recursive: true });
  const file = (suffix) => filesIn(join(directory, ".zluda", sha256(PTX)), suffix)[0];
  return { directory, module: join(directory, "module.ptx"), store: join(directory, ".zluda"), file };
}

/** Checks for one line, and returns it. */
function refusal(args, expected, pattern, env) {
  const { stdout, messages } = run([loader, ...args], env);
  assert.is(stdout.split("\n")[0], expected);
  assert.is(messages.length, 1, messages.join("\n"));
  assert.match(messages[0], pattern);
  return messages[0];
}

test("finds a store beside the file or above it, above the program, in ZLUDA_STORE and in the cache", () => {
  const { directory, module, store } = application();
  mkdirSync(join(directory, "a/b"), { recursive: true });
  cpSync(module, join(directory, "a/b/moved.ptx"));
  cpSync(loader, join(directory, "a/load"));
  const cache = scratchTree();
  cpSync(store, join(cache, "zluda_precompile/store"), { recursive: true });
  assert.is(output([loader, "file", join(directory, "a/b/moved.ptx"), "first"]), GOOD);
  assert.is(output([join(directory, "a/load"), "data", module, "first"]), GOOD);
  assert.is(output([loader, "data", module, "first"], { ZLUDA_STORE: "/no/such::.zluda" }, { cwd: directory }), GOOD);
  assert.is(output([loader, "data", module, "first"], { XDG_CACHE_HOME: cache }), GOOD);
});

test("a byte-order mark and CRLF do not change the key", () => {
  const saved = join(scratchTree({ "saved.ptx": `\ufeff${PTX.replaceAll("\n", "\r\n")}` }), "saved.ptx");
  assert.is(output([loader, "data", saved, "first"], { ZLUDA_STORE: join(original, ".zluda") }), GOOD);
});

test("chooses the same entry of a fatbin as the precompiler", () => {
  const load = (name, how) =>
    output([loader, how, join(original, name), "first"], { ZLUDA_STORE: join(original, ".zluda") });
  const answers = [load("lz4", "wrapper"), load("zstd", "data"), load("older", "file"), load("newer", "wrapper")];
  assert.equal(
    answers,
    [14, 21, 28, 35].map((value) => `first: ${value}\n`),
  );
});

test("a miss names the command that mends it", () => {
  const { module, store } = application();
  rmSync(store, { recursive: true });
  follow(refusal(["file", module], "module: CUDA_ERROR_NO_BINARY_FOR_GPU", /module\.ptx is not precompiled/));
  assert.is(output([loader, "file", module, "first"]), GOOD);
  assert.match(run([loader, "data", module]).stdout, /\nlog: .* is not precompiled/);
});

test("so does a store for another GPU", () => {
  const { module } = application();
  const env = { ZLUDA_SIMULATE: "gfx1030" };
  follow(
    refusal(["file", module], "module: CUDA_ERROR_NO_BINARY_FOR_GPU", /for gfx1100, but this GPU is gfx1030/, env),
  );
  assert.is(output([loader, "file", module, "first"], env), GOOD);
});

test("a kernel that did not compile gives its error, and spares its neighbours", () => {
  const module = join(original, "module.ptx");
  refusal(
    ["file", module, "broken"],
    "broken: CUDA_ERROR_INVALID_PTX",
    /kernel broken .* line \d+:\d+: .*frobnicate.*zluda_precompile/,
  );
  assert.match(output([loader, "file", module, "broken", "second"]), "second: 7");
  refusal(
    ["file", join(original, "unreadable.ptx")],
    "module: CUDA_ERROR_INVALID_PTX",
    /unreadable\.ptx did not compile/,
  );
});

test("machine code alone is refused with advice", () => {
  const files = { cubin: "\x7fELF\x02\x01\x01", fatbin: fatbin({ content: "\x7fELF", kind: "cubin" }) };
  const directory = scratchTree({ ...files, cut: FATBINS.lz4.subarray(0, 100) });
  for (const name of Object.keys(files)) {
    refusal(
      ["file", join(directory, name)],
      "module: CUDA_ERROR_NO_BINARY_FOR_GPU",
      /NVIDIA machine code.*build with PTX/,
    );
  }
  refusal(["file", join(directory, "cut")], "module: CUDA_ERROR_INVALID_IMAGE", /whole fatbin/);
});

const DAMAGE = {
  altered: (bytes) => bytes.fill(bytes[0] ^ 1, 0, 1),
  truncated: (bytes) => bytes.subarray(0, bytes.length >> 1),
};
for (const [suffix, failing] of Object.entries({
  ".hsaco": "first",
  ".index": "first",
  ".data": "module",
  manifest: "module",
})) {
  test(`notices a damaged ${suffix}, which the command that it names mends`, () => {
    const { module, file } = application();
    const bytes = readFileSync(file(suffix));
    const lines = Object.values(DAMAGE).map((damage) => {
      writeFileSync(file(suffix), damage(Buffer.from(bytes)));
      return refusal(["file", module, "first"], `${failing}: CUDA_ERROR_INVALID_IMAGE`, `${file(suffix)} is damaged`);
    });
    follow(lines[0]);
    assert.is(output([loader, "file", module, "first"]), GOOD);
  });
}

test("reads a code object only when a kernel of it is asked for, and takes a whole copy from any store", () => {
  const { module, file } = application();
  rmSync(file(".hsaco"));
  assert.equal(run([loader, "file", module]).output, [null, "", ""]);
  assert.equal(run([loader, "file", module, "first"], { ZLUDA_STORE: join(original, ".zluda") }).output, [
    null,
    GOOD,
    "",
  ]);
});

test("kernels in different code objects, and the host, see one copy of a variable", async () => {
  // So long that it gets a code object of its own.
  const padding = "mov.u32 r, 0;\n".repeat(9000);
  const directory = await precompiled({
    "counter.ptx": `.version 8.0\n.target sm_86\n.address_size 64\n.global .u32 counter = 40;
      .entry bump() { .reg .u32 r; ${padding} red.global.add.u32 [counter], 2; }
      .entry peek(.param .u64 out) {
        .reg .u32 r; .reg .u64 a; ld.param.u64 a, [out]; ld.global.u32 r, [counter]; st.u32 [a], r; }`,
  });
  assert.is(filesIn(directory, ".hsaco").length, 2);
  assert.is(output([build("counter.c"), join(directory, "counter.ptx")]), "42 42\n102 102\n");
});

test("skips unknown records and fields, but refuses a newer format or a larger environment", () => {
  const { module, file } = application();
  for (const suffix of ["manifest", ".index"]) {
    editRecords(file(suffix), (text) => `${text.replaceAll("kernel ", "kernel later=%20%41 ")}novelty a=1\nbare\n`);
  }
  assert.is(output([loader, "file", module, "first"]), GOOD);
  editRecords(file(".index"), (text) => text.replace(/(environment=\d+):\d+/, "$1:512"));
  refusal(["file", module, "first"], "first: CUDA_ERROR_NO_BINARY_FOR_GPU", /newer format/);
  editRecords(file("manifest"), (text) => text.replace("format version=1", "format version=3"));
  refusal(["file", module], "module: CUDA_ERROR_NO_BINARY_FOR_GPU", /newer format.*update/);
});

test("refuses a manifest whose variable lies outside its segment", () => {
  const { module, file } = application();
  editRecords(file("manifest"), (text) => text.replace(/^(variable .*offset=)0/m, "$14096"));
  refusal(["file", module], "module: CUDA_ERROR_INVALID_IMAGE", /manifest is damaged/);
});

test("one store's kernels join another's", () => {
  const { module, file } = application();
  editRecords(file(".index"), (text) => text.replace(/^kernel name=second .*\n/m, ""));
  refusal(
    ["file", module, "second"],
    "second: CUDA_ERROR_NO_BINARY_FOR_GPU",
    /kernel second of .* is not precompiled for gfx1100/,
  );
  assert.is(output([loader, "file", module, "second"], { ZLUDA_STORE: join(original, ".zluda") }), "second: 7\n");
});

test("ignores what another user could have written", () => {
  const spoilers = [(path) => chmodSync(path, 0o777)];
  if (process.getuid() === 0) spoilers.push((path) => chownSync(path, 54321, 54321));
  const places = [({ store }) => store, ({ file }) => dirname(file(".hsaco")), ({ file }) => file(".hsaco")];
  for (const spoil of spoilers) {
    for (const place of places) {
      const copy = application();
      spoil(place(copy));
      const { stdout, messages } = run([loader, "file", copy.module, "first"]);
      assert.match(stdout, "CUDA_ERROR_NO_BINARY_FOR_GPU");
      assert.match(messages[0], `ignoring ${place(copy)}, which another user could have written`);
      follow(messages[0]);
      assert.is(output([loader, "file", copy.module, "first"]), GOOD);
    }
  }
});

test.run();
