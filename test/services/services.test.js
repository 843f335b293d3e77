// The programs here print in the simulator what they printed on an NVIDIA GPU. To record a scene there:
//   python3 test/services/PROGRAM.py SCENE >test/services/recorded/PROGRAM.SCENE.txt 2>&1
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompiled, ROOT, run, SHIM } from "../shim/support.js";
import { tool } from "../support/tools.js";

const here = (path) => join(ROOT, "test/services", path);
const PYTHON = tool("python3");
const capture = (command, ...args) => execFileSync(command, args, { encoding: "utf8" });

const modules = ["calls", "images", "image_api"].map((name) => [
  `${name}.ptx`,
  capture(PYTHON, here(`${name}.py`), "--ptx"),
]);
const store = join(await precompiled(Object.fromEntries(modules)), ".zluda");

// Python can load a sanitized shim only if the sanitizer's runtime comes first.
const sanitizer = /\S*\/libasan\S*/.exec(capture("ldd", SHIM))?.[0];
const env = { ZLUDA_STORE: store, ...(sanitizer && { LD_PRELOAD: sanitizer, ASAN_OPTIONS: "detect_leaks=0" }) };

/** Both streams, in the order written. */
function play(program, scene) {
  const command = ["sh", "-c", 'exec "$@" 2>&1', "sh", PYTHON, here(`${program}.py`), scene];
  const { stdout, status } = run(command, env, { maxBuffer: Infinity });
  assert.is(status, 0, stdout.slice(-2000));
  return stdout;
}

for (const file of readdirSync(here("recorded"))) {
  const [program, scene] = file.split(".");
  if (scene === "gradients") continue;
  test(`${program}: ${scene}`, () =>
    assert.fixture(play(program, scene), readFileSync(here(`recorded/${file}`), "utf8")));
}

test("images: gradients choose nearly the level that NVIDIA's hardware does", () => {
  const rows = (text) =>
    text
      .trim()
      .split("\n")
      .map((line) => line.split(": "));
  const found = new Map(rows(play("images", "gradients")));
  for (const [name, recorded] of rows(readFileSync(here("recorded/images.gradients.txt"), "utf8"))) {
    const tolerance = /^cube|anisotropy 4/.test(name) ? 0.25 : 3 / 256;
    const ours = found.get(name).split(" ");
    const strays = recorded
      .split(" ")
      .flatMap((each, at) => (Math.abs(each - ours[at]) <= tolerance ? [] : [[each, ours[at]]]));
    assert.equal(strays, [], name);
  }
});

test("the usual 2D lookups, which are inline, agree with the sampler", () => {
  assert.is(play("images", "short_cuts"), "compared 2016\n");
  assert.is(play("images", "infinities"), "1.5 inf nan -inf\n");
});

test("printf follows C where NVIDIA's prints stray memory, and passes no format on", () => {
  assert.equal(play("calls", "undefined_formats").split("\n"), [
    "44 7 => 2",
    ...new Array(3).fill(`${2 ** 40 + 5} 7 => 2`),
    "[3.14     ] 9 => 4",
    "[a] 9 => 3",
    "1234567 7 => 2",
    "%d %s => 0",
    `${[...new Array(32).keys()].join(" ")} %d %d end => 32`,
    " 7 => 2",
    "%1$s %m +7  | => 1",
    "",
  ]);
});

test("printf's buffer is reused, and an overflow drops whole records and says so", () => {
  const launches = play("calls", "flood")
    .split(/^sent \d+ through 524288\n/m)
    .slice(0, -1);
  const records = launches.map((text) => new Set(text.match(/^\d+ [a-p]!\.{985}$/gm)).size);
  assert.equal(records, [320, 320, 512, 320]);
  assert.equal(
    launches.map((text) => /^zluda: .* dropped: .*CU_LIMIT_PRINTF_FIFO_SIZE/m.test(text)),
    [false, false, true, false],
  );
});

test("a block whose size overflows with its header is refused", () => {
  assert.is(play("calls", "largest_block"), "0\n");
});

test("freeing memory from outside the heap is an illegal address, as on NVIDIA's driver", () => {
  assert.is(play("calls", "foreign_free"), "700\n");
});

test("what the sampler cannot do is refused by name", () => {
  const names = [
    "CU_AD_FORMAT_BC1_UNORM",
    "an array that is sparse.*",
    "a texture with a resource view",
    "CU_TRSF_SEAMLESS_CUBEMAP",
  ];
  const lines = names.map((name) => `zluda: ${name} is not supported\n801\n`);
  assert.match(play("image_api", "unsupported"), new RegExp(`^${lines.join("")}$`));
});

test.run();
