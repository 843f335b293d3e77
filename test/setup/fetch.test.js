// Fetching conda packages, from a server of the tests' own. bare-machine.ci.js fetches the real ones.
import { once } from "node:events";
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import * as zstd from "@bokuweb/zstd-wasm";
import { zipSync } from "fflate";
import { Header } from "tar";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ToolchainError } from "../../dist/support/toolchain.js";
import { ptxFiles, run, sha256 } from "../support/precompiler.js";
import { rejection, until } from "../support/processes.js";
import { scratchTree } from "../support/scratch.js";

await zstd.init();

/** What the server does for each file name: bytes to send, or a function of the response. */
const served = new Map();
const requests = [];
const server = createServer((request, response) => {
  requests.push(request);
  const answer = served.get(request.url.split("/").at(-1)) ?? served.get("*");
  if (typeof answer === "function") answer(response);
  else response.writeHead(answer ? 200 : 404).end(answer);
});
await once(server.listen(0, "127.0.0.1").unref(), "listening");
const HOST = `127.0.0.1:${server.address().port}`;
Object.assign(process.env, {
  CONDA_CHANNEL_ALIAS: `http://${HOST}/mirror/`,
  no_proxy: "127.0.0.1",
  NO_PROXY: "127.0.0.1",
});
// The settings of proxies are read as this loads.
const { installBundle } = await import("../../dist/pipeline/fetch/install.js");

/** Serves a package. Each entry is a file's text, or `{ to }` for a link. */
function publish(name, entries) {
  const blocks = Object.entries(entries).flatMap(([path, entry]) => {
    const body = Buffer.from(entry.to ? "" : entry);
    const kind = typeof entry === "string" ? { type: "File" } : { type: "SymbolicLink", linkpath: entry.to };
    const header = Buffer.alloc(512);
    new Header({ path, mode: 0o644, size: body.length, ...kind }).encode(header);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  const tar = Buffer.concat([...blocks, Buffer.alloc(1024)]);
  const bytes = Buffer.from(zipSync({ [`pkg-${name}.tar.zst`]: zstd.compress(tar, 3) }));
  served.set(`${name}.conda`, bytes);
  return { path: `linux-64/${name}.conda`, size: bytes.length, sha256: sha256(bytes) };
}

const bundleOf = (...packages) => ({ packages, wanted: /lib/ });
const BUNDLE = bundleOf(
  publish("a", { "lib/a.1": "first", "lib/a": { to: "a.1" }, "share/manual": "unwanted" }),
  publish("b", { "lib/b": "second" }),
);
const newPlace = () => join(scratchTree(), "my data/llvm");
const read = (...path) => readFileSync(join(...path), "utf8");
const siblings = (place) => readdirSync(join(place, ".."));

test.before.each(() => {
  requests.length = 0;
  served.delete("*");
});
test.after(() => server.closeAllConnections());

test("the wanted files are installed from the mirror, once", async () => {
  const place = newPlace();
  assert.equal([await installBundle(BUNDLE, place), await installBundle(BUNDLE, place)], [true, false]);
  assert.equal(
    [read(place, "lib/a"), read(place, "lib/b"), existsSync(join(place, "share"))],
    ["first", "second", false],
  );
  assert.equal(
    requests.map(({ url }) => url),
    ["/mirror/conda-forge/linux-64/a.conda", "/mirror/conda-forge/linux-64/b.conda"],
  );
  assert.equal(siblings(place), ["llvm"]);
});

test("runs at once leave one whole installation", async () => {
  const place = newPlace();
  await Promise.all([1, 2, 3].map(() => installBundle(BUNDLE, place)));
  assert.equal([read(place, "lib/b"), siblings(place)], ["second", ["llvm"]]);
});

test("a damaged or outdated installation is replaced, also behind a link", async () => {
  const [place, disk] = [join(scratchTree(), "link"), scratchTree()];
  symlinkSync(disk, place);
  await installBundle(BUNDLE, place);
  for (const damage of [(path) => writeFileSync(path, "cut"), rmSync]) {
    damage(join(place, "lib/b"));
    assert.equal([await installBundle(BUNDLE, place), read(disk, "lib/b")], [true, "second"]);
  }
  await installBundle(bundleOf(publish("later", { "lib/c": "third" })), place);
  assert.equal([readdirSync(join(disk, "lib")), lstatSync(place).isSymbolicLink()], [["c"], true]);
});

test("a folder with the user's own files is not replaced", async () => {
  const extended = newPlace();
  await installBundle(bundleOf(BUNDLE.packages[0]), extended);
  writeFileSync(join(extended, "lib/mine"), "kept");
  for (const place of [extended, scratchTree({ "lib/mine": "kept" })]) {
    const error = await rejection(installBundle(BUNDLE, place));
    assert.equal([error.message.includes("holds lib/mine"), read(place, "lib/mine")], [true, "kept"]);
  }
});

test("a bad download is named, and leaves the old installation as it was", async () => {
  const place = newPlace();
  await installBundle(BUNDLE, place);
  const pinned = publish("bad", { "lib/b": "other" });
  const good = served.get("bad.conda");
  const breakOff = (response) =>
    response.writeHead(200, { "content-length": good.length }).write(good.subarray(0, 9), () => response.destroy());
  for (const [answer, cause] of [
    [undefined, /answered 404/],
    [good.map((byte, at) => (at === 60 ? ~byte : byte)), /checksum/],
    [Buffer.concat([good, good]), /more than the \d+ bytes/],
    [breakOff, /aborted|checksum/],
  ]) {
    served.set("bad.conda", answer);
    const error = await rejection(installBundle(bundleOf(BUNDLE.packages[0], pinned), place));
    assert.instance(error, ToolchainError);
    assert.match(error.message, `cannot download linux-64/bad.conda from ${HOST}: `);
    assert.match(error.message, cause);
    assert.equal([read(place, "lib/b"), siblings(place)], ["second", ["llvm"]]);
  }
});

test("a redirection is followed", async () => {
  const pinned = { ...BUNDLE.packages[1], path: "linux-64/moved.conda" };
  served.set("moved.conda", (response) => response.writeHead(302, { location: "/elsewhere/b.conda" }).end());
  const place = newPlace();
  await installBundle(bundleOf(pinned), place);
  assert.is(read(place, "lib/b"), "second");
});

test("nothing is unpacked outside the folder", async () => {
  const outside = scratchTree();
  for (const entries of [{ "../../lib-out": "x" }, { lib: { to: outside }, "lib/out": "x" }]) {
    const place = newPlace();
    assert.instance(await rejection(installBundle(bundleOf(publish("stray", entries)), place)), ToolchainError);
    assert.equal([readdirSync(outside), siblings(place)], [[], []]);
  }
});

const fetchLlvm = (env, ...args) => run(["--fetch-llvm", ...args], { env: { XDG_DATA_HOME: scratchTree(), ...env } });

test("--fetch-llvm gives a mirror its password, and does not print it", async () => {
  const hangUp = (response) => response.destroy();
  for (const answer of [undefined, hangUp]) {
    served.set("*", answer);
    const { status, stderr } = await fetchLlvm({ CONDA_CHANNEL_ALIAS: `http://me:secret@${HOST}/t/token` });
    assert.equal([status, requests.at(-1).headers.authorization], [2, `Basic ${btoa("me:secret")}`]);
    assert.match(stderr, /cannot download linux-64\/libllvm22.*\n.*https_proxy.*CONDA_CHANNEL_ALIAS/);
    assert.not.match(stderr, /secret|token/);
  }
});

test("--fetch-llvm goes through the user's proxy", async () => {
  const proxy = { https_proxy: `http://${HOST}`, HTTPS_PROXY: `http://${HOST}`, no_proxy: "", NO_PROXY: "" };
  await fetchLlvm(proxy);
  // A proxy is asked for the whole address.
  assert.match(requests[0].url, `http://${HOST}/mirror/conda-forge/linux-64/libllvm22`);
});

test("--fetch-llvm leaves nothing when it is interrupted", async () => {
  served.set("*", (response) => response.writeHead(200).write("slow"));
  const XDG_DATA_HOME = scratchTree();
  const running = fetchLlvm({ XDG_DATA_HOME });
  await until(() => requests.length > 0);
  running.child.kill("SIGINT");
  assert.is((await running).signal, "SIGINT");
  assert.equal(readdirSync(join(XDG_DATA_HOME, "zluda_precompile")), []);
});

test("--fetch-llvm refuses what it cannot do before it downloads", async () => {
  for (const [env, args, cause] of [
    [{}, ["folder"], "takes no PATH"],
    [{ CONDA_CHANNEL_ALIAS: "mirror" }, [], "CONDA_CHANNEL_ALIAS is not an http or https address"],
    [{ XDG_DATA_HOME: scratchTree({ zluda_precompile: "a file" }) }, [], "cannot install in "],
  ]) {
    const { status, stderr } = await fetchLlvm(env, ...args);
    assert.equal([status, requests.length], [2, 0]);
    assert.match(stderr, cause);
  }
});

test("with no LLVM, compiling names the command", async () => {
  const env = {
    ZLUDA_LLVM: "",
    ZLUDA_LLVM_PREFIXES: "/absent",
    XDG_CACHE_HOME: scratchTree(),
    XDG_DATA_HOME: "/absent",
  };
  const { status, stderr } = await run([scratchTree(ptxFiles(1)), "--target", "gfx1100"], { env });
  assert.is(status, 2);
  assert.match(stderr, /cannot find LLVM 22.*\n {2}zluda_precompile --fetch-llvm\n/);
});

test.run();
