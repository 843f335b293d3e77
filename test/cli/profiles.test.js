import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, precompile } from "../../dist/cli/index.js";
import { readProfiles } from "../../dist/pipeline/profile.js";
import { concat } from "../support/bytes.js";
import { fatbin } from "../support/fatbins.js";
import { ptxModule, runJson, sha256 } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";

const PTX = ptxModule(["a", "b", "c", "odd"], { bad: ["odd"] });
const KEY = sha256(PTX);
const profile = (...names) =>
  `profile version=1\n${names.map((name) => `kernel module=${KEY} name=${name}\n`).join("")}`;

test("only the profiles' kernels are compiled and checked, and a full run adds the rest", async () => {
  const app = scratchTree({ "app.ptx": PTX, "other.ptx": ptxModule(["a"]) });
  const profiles = [scratchFile(profile("a")), scratchFile(profile("a", "c", "gone"))];
  const { status, stderr, report } = await runJson([app, ...profiles.flatMap((path) => ["--profile", path])]);
  assert.equal([status, report.totals.kernels, report.kernels.map(({ name }) => name)], [0, 5, ["a", "c"]]);
  assert.match(stderr, "none of these files holds 1 kernel of the profile");

  const options = { targets: report.targets };
  assert.ok((await check([app], { ...options, profiles })).ok);
  assert.not.ok((await check([app], { ...options, profiles: [scratchFile(profile("b"))] })).ok);
  const { compiled, cached, failed } = (await precompile([app], options)).totals;
  assert.equal([compiled, cached, failed], [2, 2, 1]);
});

test("a C++ kernel is compiled in every module of the file that it was recorded from", async () => {
  const [recorded, sibling, stranger] = [1, 2, 3].map((length) => ptxModule(["_Z1tIiEvv", "plain"], { length }));
  const app = scratchTree({ app: concat(fatbin(recorded), fatbin(sibling)), other: fatbin(stranger) });
  const profiles = [scratchFile(profile("_Z1tIiEvv", "plain").replaceAll(KEY, sha256(recorded)))];
  const { kernels } = await check([app], { targets: ["gfx1100"], profiles });
  const expected = [`${sha256(recorded)} _Z1tIiEvv`, `${sha256(recorded)} plain`, `${sha256(sibling)} _Z1tIiEvv`];
  assert.equal(kernels.map(({ module, name }) => `${module} ${name}`).sort(), expected.sort());
});

test("after a rebuild a kernel is found by its name, though nvcc names its file's scope anew", async () => {
  const scoped = (hash, id) => `_ZN2at${43 + id.length}_GLOBAL__N__${hash}_10_fill_op_cu_${hash}${id}4fillEPf`;
  const rebuilt = ptxModule(["a", "b", scoped("89abcdef", "_71"), "_ZN2at4fillEPf"]);
  const profiles = [scratchFile(profile("b", scoped("01234567", "_5120"), "gone"))];
  const { stderr, report } = await runJson([scratchTree({ "app.ptx": rebuilt }), "--profile", ...profiles]);
  assert.equal(
    report.kernels.map(({ name }) => name),
    ["b", scoped("89abcdef", "_71")],
  );
  assert.match(stderr, "holds 1 kernel of the profile");
});

test("profiles may be joined, commented, extended, and saved by any editor", () => {
  const text = `# mine\n\n${profile("a")}later field=1\n\ufeff${profile("b", "a")}`.replaceAll("\n", " \r\n");
  const utf16 = () => Buffer.from(`\ufeff${text}`, "utf16le");
  for (const bytes of [text, text.replaceAll("\n", ""), utf16(), utf16().swap16()]) {
    assert.equal([...readProfiles({ profiles: [scratchFile(bytes)] }).get(KEY)], ["a", "b"]);
  }
});

test("a bad profile is refused, with its line", () => {
  const cases = [
    ["", /is empty/],
    [PTX, /:1: this is not a profile/],
    ["profile version=2\n", /:1: only version 1/],
    [`${profile("a")}kernel name=b\n`, /:3: expected/],
    [profile("a").trim() + profile("b"), /:2: two lines have run together/],
  ];
  for (const [text, message] of cases) assert.throws(() => readProfiles({ profiles: [scratchFile(text)] }), message);
  assert.throws(() => readProfiles({ profiles: [join(scratchTree(), "absent")] }), /cannot read the profile/);
});

test.run();
