// "Ready" means that it will load: the precompiler and the shim decide alike. Programs run here, on the simulator.
import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, cpSync, existsSync, mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, pruneStore } from "../../dist/cli/index.js";
import { build, output, SIMULATED } from "../shim/support.js";
import { concat, packAs } from "../support/bytes.js";
import { elf } from "../support/host-files.js";
import { theirDirectory } from "../support/other-user.js";
import { filesIn, ptxModule, sha256 } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { codesOf, compile, loads, OPTIONS } from "./support.js";

const IS_ROOT = process.getuid() === 0;
const testAsRoot = IS_ROOT ? test : test.skip;
const PTX = ptxModule(["k"]);
const original = scratchTree({ "m.ptx": PTX });
await compile(original);

function application() {
  const app = IS_ROOT ? theirDirectory() : scratchTree();
  cpSync(original, app, { recursive: true });
  rmSync(join(SIMULATED.XDG_CACHE_HOME, "zluda_precompile"), { recursive: true, force: true });
  const store = join(app, ".zluda");
  return { app, module: join(app, "m.ptx"), store, entries: [store, ...filesIn(store)] };
}

/** On most systems the account `daemon` has a group of its own. The stranger has no account. */
const [DAEMON, STRANGER] = [IS_ROOT && Number(execFileSync("id", ["-u", "daemon"])), 54321];

/** Both verdicts for one user, who may read every file, as the checkout may be private. */
async function verdicts({ app, module }, user) {
  if (user === process.getuid()) return [(await check([app], OPTIONS)).ok, loads(module)];
  const rights = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"];
  const doesLoad = loads(module, ["setpriv", `--reuid=${user}`, `--regid=${user}`, "--clear-groups", ...rights]);
  const { geteuid } = process;
  process.geteuid = () => user;
  return [(await check([app], OPTIONS).finally(() => (process.geteuid = geteuid))).ok, doesLoad];
}

test("property: whoever owns or can write each part of a store, --check passes just if the kernel loads", async () => {
  const [user, group] = IS_ROOT
    ? [fc.constantFrom(0, DAEMON, STRANGER), fc.constantFrom(0, DAEMON, STRANGER)]
    : [fc.constant(process.getuid()), fc.constant(process.getgid())];
  const change = fc.record({
    entry: fc.nat(6),
    owner: user,
    group,
    mode: fc.constantFrom(0o755, 0o775, 0o2775, 0o757),
  });
  const seen = new Set();
  const property = fc.asyncProperty(user, change, async (runner, { entry, owner, group, mode }) => {
    const copy = application();
    chownSync(copy.entries[entry], owner, group);
    chmodSync(copy.entries[entry], mode);
    const [isReady, doesLoad] = await verdicts(copy, runner);
    assert.is(isReady, doesLoad);
    seen.add(isReady);
  });
  const ofOwnGroup = [DAEMON, STRANGER].map((id) => [id, { entry: 0, owner: id, group: id, mode: 0o775 }]);
  await fc.assert(property, { seed: 1, numRuns: 24, examples: IS_ROOT ? ofOwnGroup : [] });
  assert.is(seen.size, 2);
});

test("a run replaces a file that others can write, and uses the cache in place of such a directory", async () => {
  for (const suffix of [".hsaco", "device.data", "gfx1100"]) {
    const { app, module, store, entries } = application();
    const spoilt = entries.find((path) => path.endsWith(suffix));
    chmodSync(spoilt, 0o777);
    const { ok, stores } = await compile(app);
    assert.equal([ok, loads(module), stores.includes(store)], [true, true, suffix !== "gfx1100"]);
  }
});

testAsRoot("root keeps another user's store up to date for them, and has its own code in the cache", async () => {
  const copy = application();
  for (const path of copy.entries) chownSync(path, STRANGER, STRANGER);
  rmSync(copy.entries.find((path) => path.endsWith(".hsaco")));
  const { ok, totals } = await compile(copy.app);
  assert.equal([ok, totals.compiled, loads(copy.module)], [true, 1, true]);
  rmSync(join(SIMULATED.XDG_CACHE_HOME, "zluda_precompile"), { recursive: true });
  assert.equal(await verdicts(copy, STRANGER), [true, true]);
});

test("a named store that others can write is closed to them while it is empty, and is otherwise a failure", async () => {
  const out = scratchTree();
  chmodSync(out, 0o2777);
  assert.equal([(await compile(original, { out })).ok, statSync(out).mode & 0o7777], [true, 0o2755]);
  chmodSync(out, 0o777);
  for (const judge of [compile, check])
    assert.equal(codesOf(await judge([original], { ...OPTIONS, out })), ["untrusted-store"]);
  assert.is(statSync(out).mode & 0o777, 0o777);
});

function linked(files, links) {
  const root = scratchTree(files);
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    symlinkSync(target, join(root, name));
  }
  return (name) => join(root, name);
}

test("a PATH that is a link has its store where the link leads", async () => {
  const at = linked({ "opt/m.ptx": PTX }, { "bin/first": "second", "bin/second": "../opt/m.ptx" });
  assert.equal((await compile(at("bin/first"))).stores, [at("opt/.zluda")]);
  assert.ok(loads(at("bin/first")));
});

test("an environment of links is not ready until they are followed", async () => {
  const files = { "packages/a/m.ptx": PTX, "packages/b/lib/m.ptx": PTX, "packages/c/notes": "", "env/own.ptx": PTX };
  const links = { "env/a": "../packages/a/m.ptx", "env/b": "../packages/b", "env/c": "../packages/c" };
  const at = linked(files, { ...links, "env/alias": "own.ptx", "env/up": "..", "env/dangling": "nowhere" });
  const { problems } = await compile(at("env"));
  assert.equal(
    problems.map(({ code, file }) => [code, file]),
    ["env/a", "env/b"].map((link) => ["unfollowed-link", at(link)]),
  );
  assert.not.ok(existsSync(at("packages/a/.zluda")));
  assert.ok((await check([at("env")], { ...OPTIONS, followLinks: false })).ok);
  assert.not.ok((await pruneStore([at("env")], { out: scratchTree() })).ok);
  rmSync(at("env/up"));
  assert.ok((await compile(at("env"), { followLinks: true })).ok);
  assert.ok(["env/a", "env/b/lib/m.ptx", "env/alias"].every((name) => loads(at(name))));
});

test("property: a string in a binary loads, however it is laid out and whatever lies around it", async () => {
  const blank = fc.constantFrom("", "", "\n", "\n    ", "\t", "\r\n", "\ufeff", "//\n// Generated\n//\n\n", "/* a */ ");
  const other = fc.constantFrom(
    "",
    "\0",
    "\0\n",
    "\0 ",
    "text",
    "see http://a.b\n",
    "/*",
    ";",
    ",\0",
    '"',
    ".",
    "\n\0",
    " \0",
  );
  const length = fc.option(fc.record({ order: fc.constantFrom("little", "big"), bytes: fc.constantFrom(2, 4, 8) }));
  const ending = fc.constantFrom("", "\n  ", "// end\n", ".global .u32 last[1] = {1}\n;\n", '.file 1 "a//b.cu"\n');
  const layouts = fc.sample(fc.record({ before: other, length, blank, ending, after: other }), {
    seed: 1,
    numRuns: 200,
  });
  // With a NUL on each side, only its length tells that the last line end is not the string's.
  layouts.push({ before: "", length: { order: "little", bytes: 4 }, blank: "", ending: "", after: "\n\0" });
  // Each has a variable of its own, so that no other's module can stand in for it.
  const texts = layouts.map(({ blank, ending, before, length, after }, index) => {
    // The one layout that nothing can tell from a string with one more line end.
    const isAmbiguous = after === "\n\0" && !length && before.endsWith("\0");
    return (
      blank +
      ptxModule([]).replace("step = 7", `step = ${index}`) +
      ".entry k() { ret; }\n" +
      (isAmbiguous ? " " : "") +
      ending
    );
  });
  const data = layouts.map(({ before, length, after }, index) => {
    const size = length ? packAs(length.order, [[length.bytes, Buffer.byteLength(texts[index])]]) : "";
    return concat([1], before, size, texts[index], after, [1]);
  });
  const app = scratchTree({ program: elf({ sections: [[".rodata", concat(...data)]] }) });
  const { ok, totals } = await compile(app);
  assert.equal([ok, totals.kernels], [true, texts.length]);
  const files = texts.map((text) => scratchFile(text));
  assert.equal(output([build("load_each.c"), ...files], { ZLUDA_STORE: join(app, ".zluda") }), "");
});

test("a string between NULs keeps the key of the same text in a file", async () => {
  const text = `//\n// Generated\n//\n${PTX}\n`;
  const app = scratchTree({ program: elf({ sections: [[".rodata", `\0${text}\0`]] }) });
  assert.equal((await check([app], OPTIONS)).kernels[0].module, sha256(text));
});

test.run();
