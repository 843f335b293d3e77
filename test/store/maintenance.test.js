import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompile, pruneStore, removeStore, showStore } from "../../dist/cli/index.js";
import { filesIn, makeStale, OBEYING_PERMISSIONS, ptxFiles, run, sha256, snapshot } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { findLibLlvm } from "../support/tools.js";

const files = ptxFiles(3);
const keys = Object.values(files).map(sha256);
const original = scratchTree(files);
await precompile([original], { targets: ["gfx1030", "gfx1100"] });

function application() {
  const app = scratchTree();
  cpSync(original, app, { recursive: true });
  return [app, join(app, ".zluda")];
}

const bytesIn = (store) =>
  filesIn(store).reduce((sum, path) => sum + (statSync(path).isFile() ? statSync(path).size : 0), 0);

test("a store shows its size and what state its kernels are in", async () => {
  const [app, store] = application();
  makeStale(join(store, keys[0]));
  writeFileSync(filesIn(join(store, keys[1], "gfx1100"), ".hsaco")[0], "junk");
  const [{ bytes, modules }] = showStore([app]).stores;
  assert.is(bytes, bytesIn(store));
  assert.equal(modules.flatMap(({ kernels }) => kernels).sort(), ["kernel0", "kernel1", "kernel2"]);
  const { stdout } = await run([store, "--show-store"]);
  assert.match(stdout, /KiB in 3 modules\n.*gfx1030: 3 kernels \(1 stale\).*\n.*gfx1100: 2 kernels .* 1 damaged part/);
});

test("pruning removes what no file needs, and keeps what the named file's neighbours do", async () => {
  const [app, store] = application();
  makeStale(store);
  rmSync(join(app, "0.ptx"));
  const before = bytesIn(store);
  const { removed } = await pruneStore([join(app, "1.ptx")]);
  assert.equal(removed, [{ store, modules: 1, bytes: before - bytesIn(store) }]);
  assert.equal([readdirSync(store), filesIn(store, ".hsaco").length], [keys.slice(1).sort(), 4]);
  await pruneStore([app], { targets: ["gfx1100"] });
  assert.equal(readdirSync(join(store, keys[1])), ["device.data", "gfx1100", "manifest"]);
});

test("nothing is pruned while a file cannot be read", async () => {
  const [app, store] = application();
  const before = snapshot(store);
  chmodSync(join(app, "0.ptx"), 0);
  const { status, stdout } = await run([app, "--prune"], { through: OBEYING_PERMISSIONS });
  assert.equal([status, snapshot(store)], [1, before]);
  assert.match(stdout, "Nothing was removed");
});

test("removing a store removes nothing else, even if the wrong directory is named", async () => {
  const [app, store] = application();
  const before = snapshot(app);
  removeStore([], { out: app });
  assert.equal(snapshot(app), before);
  assert.match((await run([app, "--remove-store"])).stdout, "Removed 3 modules");
  assert.equal([existsSync(store), readdirSync(app)], [false, Object.keys(files)]);
});

test("pruning keeps a link for as long as the application holds all of its inputs", async () => {
  const app = scratchTree(files);
  await precompile([app], { targets: ["gfx1100"], link: true });
  assert.is((await pruneStore([app])).removed[0].modules, 0);
  rmSync(join(app, "0.ptx"));
  assert.is((await pruneStore([app])).removed[0].modules, 1);
});

test("a user's own files in a store are never removed, whatever their names", async () => {
  const [app, store] = application();
  const own = [sha256("blob"), `${sha256("folder")}/notes`, `${keys[0]}/notes.data`, `${keys[0]}/gfx1100/notes`];
  mkdirSync(join(store, sha256("folder")));
  for (const name of own) writeFileSync(join(store, name), "mine");
  makeStale(join(store, keys[0]));
  await precompile([app], { targets: ["gfx1100"] });
  assert.is(removeStore([app]).removed[0].modules, 3);
  assert.ok(own.every((name) => existsSync(join(store, name))));

  const blobs = scratchTree({ [keys[0]]: files["0.ptx"] });
  assert.match((await run([app, "--out", blobs, "--target", "gfx1100"])).stderr, "is in the way");
  assert.ok(statSync(join(blobs, keys[0])).isFile());
});

test("in the cache, an application removes only what is its own alone", async () => {
  const [first, second, third] = Object.values(files);
  const [a, b] = [
    scratchTree({ "a.ptx": first, "both.ptx": second }),
    scratchTree({ "both.ptx": second, "b.ptx": third }),
  ];
  const env = { XDG_CACHE_HOME: scratchTree(), ZLUDA_LLVM: findLibLlvm() };
  const leftAfter = async (...args) => {
    const { status } = await run([...args, "--cache"], { env });
    return [status, keys.map((key) => existsSync(join(env.XDG_CACHE_HOME, "zluda_precompile/store", key)))];
  };
  await leftAfter(a, b, "--target", "gfx1100");
  assert.equal(await leftAfter(join(a, "absent"), "--remove-store"), [2, [true, true, true]]);
  assert.equal(await leftAfter(a, "--prune"), [0, [true, true, true]]);
  rmSync(join(b, "b.ptx"));
  assert.equal(await leftAfter(b, "--prune"), [0, [true, true, false]]);
  assert.equal(await leftAfter(a, "--remove-store"), [0, [false, true, false]]);
  assert.equal(await leftAfter(b, "--remove-store"), [0, [false, false, false]]);
});

test("a strict verdict holds for its own run, whatever was stored before, and for no other", async () => {
  const app = scratchTree({ "m.ptx": `${files["0.ptx"]}\n.entry bad() { mov.b32 nothing, 0; }` });
  for (const strict of [true, false, true, false]) {
    assert.is((await precompile([app], { targets: ["gfx1100"], strict })).totals.failed, strict ? 2 : 1);
  }
});

test("over its limit, the cache loses what was least recently used, but never what this run needs", async () => {
  const home = scratchTree();
  const cache = join(home, "zluda_precompile/store");
  cpSync(join(original, ".zluda"), cache, { recursive: true });
  [1000, 3000, 2000].forEach((used, index) => utimesSync(join(cache, keys[index], "manifest"), used, 500));
  const libLlvm = findLibLlvm();
  const runWithLimit = (limit) =>
    run([join(original, "0.ptx"), "--cache"], {
      env: { XDG_CACHE_HOME: home, ZLUDA_CACHE_LIMIT: limit, ZLUDA_LLVM: libLlvm },
    });

  await runWithLimit("1M");
  assert.is(readdirSync(cache).length, 3);
  await runWithLimit(String(bytesIn(cache) - 1));
  assert.equal(readdirSync(cache), keys.slice(0, 2).sort());
  assert.match((await runWithLimit("1K")).stderr, "over ZLUDA_CACHE_LIMIT");
  assert.equal(readdirSync(cache), [keys[0]]);
});

test.run();
