// What the shim does with an older compiler's code.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { CLI, editRecords, filesIn, makeStale, ptxModule, sha256 } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { build, follow, precompiled, run } from "./support.js";

const PROGRAM = build("misses.c");
const [RIGHT, WRONG] = [1, 2].map((length) => ptxModule(["a", "b"], { length }));
const [current, wrong] = [await precompiled({ "app.ptx": RIGHT }), await precompiled({ "app.ptx": WRONG })];
const [FROM_CURRENT, FROM_STALE] = ["a 7\nb 7\n", "a 14\nb 14\n"];

/** Its store has another module's code, so the output shows which ran. */
function staleApplication() {
  const directory = scratchTree({ "app.ptx": RIGHT });
  cpSync(join(wrong, ".zluda", sha256(WRONG)), join(directory, ".zluda", sha256(RIGHT)), { recursive: true });
  makeStale(join(directory, ".zluda"));
  return directory;
}

function currentStore(edit) {
  const store = scratchTree();
  cpSync(join(current, ".zluda"), store, { recursive: true });
  editRecords(filesIn(store, ".index")[0], edit);
  return store;
}

const runIn = (directory, env) => run([PROGRAM, join(directory, "app.ptx"), "a", "b"], env);
const said = ({ stdout, messages }) => [stdout, messages.length];

test("with no compiler it runs, and one line gives the command that renews it", () => {
  const directory = staleApplication();
  const result = runIn(directory);
  assert.equal(said(result), [FROM_STALE, 1]);
  assert.match(result.messages[0], /app\.ptx was precompiled by an older compiler.*; run: zluda_precompile /);
  follow(result.messages[0]);
  assert.equal(said(runIn(directory)), [FROM_CURRENT, 0]);
});

test("it loses to current code in a store that is searched later", () => {
  assert.equal(said(runIn(staleApplication(), { ZLUDA_STORE: join(current, ".zluda") })), [FROM_CURRENT, 0]);
});

test("it is a miss where there is a compiler, in the cache too, and only once", () => {
  const directory = staleApplication();
  const env = { ZLUDA_JIT: "", ZLUDA_PRECOMPILER: CLI, XDG_CACHE_HOME: scratchTree() };
  cpSync(join(directory, ".zluda"), join(env.XDG_CACHE_HOME, "zluda_precompile/store"), { recursive: true });
  const first = runIn(directory, env);
  assert.equal(said(first), [FROM_CURRENT, 1]);
  assert.match(first.messages[0], /compiling kernels .* because .* older compiler/);
  assert.equal(said(runIn(directory, env)), [FROM_CURRENT, 0]);
});

test("it runs if the compiler cannot", () => {
  const { stdout, messages } = runIn(staleApplication(), { ZLUDA_JIT: "", ZLUDA_PRECOMPILER: "/bin/false" });
  assert.is(stdout, FROM_STALE);
  assert.match(messages.at(-1), /^zluda: \S+ was precompiled by an older compiler/);
});

test("it stands in for a damaged object or a crash, but not for a refusal", () => {
  const failing = (code) =>
    currentStore((text) => text.replace(/^kernel name=(\w+) .*/gm, `failure kernel=$1 code=${code} message=no`));
  const damaged = currentStore((text) => text);
  const [object] = filesIn(damaged, ".hsaco");
  writeFileSync(object, readFileSync(object).subarray(1));
  const outputs = [damaged, failing("compiler-crash"), failing("lanes-must-wait")].map(
    (ZLUDA_STORE) => runIn(staleApplication(), { ZLUDA_STORE }).stdout,
  );
  assert.equal(outputs, [FROM_STALE, FROM_STALE, "cuModuleGetFunction: 218\n"]);
});

test("another build of this release is stale, and a later release is not", () => {
  const outputWith = (pattern, replacement) =>
    runIn(staleApplication(), { ZLUDA_STORE: currentStore((text) => text.replace(pattern, replacement)) }).stdout;
  assert.is(outputWith(/(compiler=[\d.]+\+)\w+/, "$1abcdef"), FROM_STALE);
  assert.is(outputWith(/compiler=\S+/, "compiler=10.0.0+abcdef"), FROM_CURRENT);
});

test.run();
