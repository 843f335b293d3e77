import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompile, pruneStore, scan } from "../../dist/cli/index.js";
import { concat } from "../support/bytes.js";
import { fatbin } from "../support/fatbins.js";
import { archive, cubin, elf, pe } from "../support/host-files.js";
import { sha256 } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";

const module = (text) => `.version 8.0\n.target sm_86\n.address_size 64\n${text}`;
const calling = (linkage, kernel, callee) => `${linkage} .entry ${kernel}() { call ${callee}; ret; }\n`;
const TEMPLATE = ".weak .entry template() { ret; }\n";
const CALLER = module(`.extern .func far();\n${calling(".visible", "caller", "far")}${TEMPLATE}`);
const CALLEE = module(`.visible .func far() { ret; }\n${TEMPLATE}`);
const linkKey = (...texts) => sha256(`link\n${texts.map(sha256).sort().join("\n")}\n`);
const strings = (...list) => list.map((text) => `${text}\0`).join("");
const machineCode = (...kernels) => ({ kind: "cubin", target: "sm_86", content: cubin(kernels) });

function sectionsOf(parts, ids, results = []) {
  return [
    ["__nv_relfatbin", concat(...parts.map((part) => fatbin(...[part].flat())))],
    ["__nv_module_id", strings(...ids)],
    [".nv_fatbin", concat(...results.map((result) => fatbin(result)))],
  ];
}

const program = (...args) => elf({ sections: sectionsOf(...args) });
const compile = (app, options) => precompile([app], { targets: ["gfx1100"], ...options });
const linksOf = ({ files }) => files.flatMap(({ images }) => images.flatMap(({ link }) => link ?? []));

test("a device link is stored once under its key, whatever the order, and the totals count each part's kernels", async () => {
  const ids = ["a", "b", "def b", "def a"];
  const app = scratchTree({
    one: program([CALLER, CALLEE], ids, [machineCode("caller", "template", "withoutPtx")]),
    "other.dll": pe({ sections: sectionsOf([CALLEE, CALLER], ids) }),
  });
  const report = await compile(app);
  assert.equal(readdirSync(join(app, ".zluda")), [linkKey(CALLER, CALLEE)]);
  const found = { files: 2, fatbins: 5, fatbinsWithoutPtx: 1, modules: 4, kernels: 6 };
  assert.equal(report.totals, { ...found, compiled: 6, cached: 0, failed: 0 });
  assert.equal(report.files[0].images[2].unavailableKernels, ["withoutPtx"]);

  const listed = await scan([app]);
  assert.equal([listed.totals, listed.modules, listed.files], [found, report.modules, report.files]);
  assert.is((await pruneStore([app])).removed[0].modules, 0);
  assert.equal((await compile(app)).totals, { ...found, compiled: 0, cached: 6, failed: 0 });
});

test("a fault is placed in its own part, and fails only the kernels that reach it", async () => {
  const callee = module(".extern .func nowhere();\n.visible .func far()\n{\n  call nowhere;\n  ret;\n}\n");
  const app = scratchTree({ app: program([CALLER, callee], ["a", "b", "def a", "def b"]) });
  for (const { failures, totals } of [await compile(app), await compile(app)]) {
    const places = failures.map(({ kernel, code, fatbin, line }) => [kernel, code, fatbin, line]);
    assert.equal(places, [["caller", "undefined-symbol", 2, 7]]);
    assert.is(totals.compiled + totals.cached, 1);
  }
});

test("a link that fails counts every kernel as failed", async () => {
  const app = scratchTree({
    app: program([CALLER, CALLEE, `${CALLEE}\n`], ["a", "b", "c", "def a", "def b", "def c"]),
  });
  const { totals, failures } = await compile(app);
  assert.equal([totals.kernels, totals.failed, failures[0].code], [4, 4, "duplicate-name"]);
});

test("several device links in one file stay apart", async () => {
  const texts = ["a", "b", "c", "d"].map((name) => module(`.visible .entry ${name}() { ret; }\n`));
  const [first, second] = [linkKey(texts[0], texts[1]), linkKey(texts[2], texts[3])];
  const inTurn = program(texts, ["a", "b", "def b", "def a", "__NV_MODULE_ID", "c", "d", "def c", "def d"]);
  const adjacent = program(
    texts.map((text, at) => [text, machineCode("abcd"[at])]),
    ["a", "b", "c", "d", "def a", "def b", "def c", "def d"],
    [machineCode("a", "b"), machineCode("c", "d")],
  );
  for (const app of [inTurn, adjacent]) {
    assert.equal(linksOf(await scan([scratchTree({ app })])), [first, first, second, second]);
  }
});

test("a part without PTX is left out, and a lone part keeps its own key", async () => {
  const app = program([CALLEE, machineCode("tuned")], ["a", "b", "def a", "def b"]);
  assert.equal(linksOf(await scan([scratchTree({ app })])), [sha256(CALLEE)]);
});

test("an archive is linked as its device link says, or else as a whole and with a note", async () => {
  const unused = module(TEMPLATE);
  const members = Object.entries({ a: CALLER, b: CALLEE, c: unused }).map(([id, text]) => [id, program([text], [id])]);
  const linksAndNotes = async (library) => {
    const notes = [];
    const onProgress = ({ message }) => message && notes.push(message);
    return [linksOf(await scan([scratchTree({ library })], { onProgress })), notes.join()];
  };
  const [whole, note] = await linksAndNotes(archive(members));
  assert.equal(whole, Array(3).fill(linkKey(CALLER, CALLEE, unused)));
  assert.match(note, "not linked yet");
  const pair = linkKey(CALLER, CALLEE);
  const linked = archive([...members, ["link.o", program([], ["def a", "def b"])]]);
  assert.equal(await linksAndNotes(linked), [[pair, pair, sha256(unused)], ""]);
});

test("loose files are linked only on request", async () => {
  const app = scratchTree({ "caller.ptx": CALLER, "callee.fatbin": fatbin(CALLEE) });
  assert.is((await compile(app)).totals.failed, 1);
  assert.is((await compile(app, { link: true })).totals.compiled, 3);
  const manifest = readFileSync(join(app, ".zluda", linkKey(CALLER, CALLEE), "manifest"), "utf8");
  assert.match(manifest, `part key=${sha256(CALLER)} kernels=caller,template\n`);
});

test.run();
