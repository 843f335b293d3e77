// `cuda_check --self-test`, on a few of its checks.
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readCases } from "../../dist/self-test/cases.js";
import { withoutFolders } from "../../dist/self-test/report.js";
import { FAMILIES, loadCases } from "../instructions/harness.js";
import { NATIVE, ROOT } from "../shim/support.js";
import { CUDA_CHECK } from "../support/commands.js";
import { scratchTree } from "../support/scratch.js";
import { zluda } from "./support.js";

const CASES = readCases(join(NATIVE, "self-test"), "");
const FAMILY_SIZES = await Promise.all(FAMILIES.map(async (family) => (await loadCases(family)).length));

function selfTest(only, { env, launcher = ["--simulate", "gfx1030"] } = {}) {
  const cwd = scratchTree();
  const result = zluda([...launcher, "--", CUDA_CHECK, "--self-test", "--only", only], { cwd, env });
  const reports = readdirSync(cwd).map((file) => readFileSync(join(cwd, file), "utf8"));
  return { ...result, cwd, reports };
}

/** A copy of the build whose self-test has these files in place of its own. */
function buildWith(files) {
  const root = scratchTree();
  const ZLUDA_NATIVE_DIR = join(root, "build");
  mkdirSync(ZLUDA_NATIVE_DIR);
  symlinkSync(join(ROOT, "dist"), join(root, "dist"));
  for (const name of ["bin", "shim", "simulator"]) symlinkSync(join(NATIVE, name), join(ZLUDA_NATIVE_DIR, name));
  cpSync(join(NATIVE, "self-test"), join(ZLUDA_NATIVE_DIR, "self-test"), { recursive: true });
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(ZLUDA_NATIVE_DIR, "self-test", name), content);
  return { ZLUDA_NATIVE_DIR };
}

test("it has every case of the instructions' tests", () => {
  assert.is(
    CASES.length,
    FAMILY_SIZES.reduce((a, b) => a + b),
  );
});

test("it writes one report, which is what the user saw, and says where", () => {
  const { stdout, status, cwd, reports } = selfTest("variables");
  assert.equal([status, reports.length], [0, 1], stdout);
  assert.match(reports[0], /^GPU: .*gfx1030, in the simulator\nHIP: 6\.\d+\.\d+$/m);
  assert.match(reports[0], /^Recorded cases to run: [1-9][^]*^Probes to run: [1-9].*\n\d+ passed, 0 failed\n$/m);
  assert.ok(stdout.startsWith(reports[0]));
  assert.match(stdout, join(cwd, readdirSync(cwd)[0]));
});

test("it reports a wrong answer, a crash, a refusal and a probe's line, and goes on after each", () => {
  const [good] = CASES.filter(({ name }) => name === "bits: logic");
  const flipped = Buffer.from(good.expected, "base64");
  flipped[8] ^= 1;
  const cases = [
    { ...good, name: "contexts wrong", expected: flipped.toString("base64") },
    { ...good, name: "contexts crash", ptx: good.ptx.replace("ret;", "st.global.b32 [%out+0x70000000], 0; ret;") },
    { ...good, name: "contexts refused", ptx: good.ptx.replace("ret;", "no_such_instruction;") },
    { ...good, name: "contexts good" },
  ];
  const everyday = readFileSync(join(NATIVE, "self-test/everyday.txt"), "utf8").replace("device = 0", "device = 7");
  const env = buildWith({ "cases.json.gz": gzipSync(JSON.stringify(cases)), "everyday.txt": everyday });
  const { status, reports } = selfTest("contexts", { env });
  const [report] = reports;
  assert.match(report, /^DIFFERS contexts wrong\n .*: 1 wrong; thread 0 got 0x81, want 0x80/m);
  assert.match(report, /^DIFFERS contexts crash\n +crashed with SIGABRT\n .*kernel test/m);
  assert.match(report, /^DIFFERS contexts refused\n +ended with status 1\n[^]*cuModule\w+ failed/m);
  assert.match(report, "DIFFERS everyday: contexts\n  got  device = 0\n  want device = 7\n");
  assert.match(report, /^[1-9]\d* passed, 4 failed\n$/m);
  assert.not.match(report, /\s\/\w+\//);
  assert.is(status, 1);
});

test("where the driver does not start, the report says why", () => {
  const { status, reports } = selfTest("contexts", { launcher: [], env: { ZLUDA_HIP_LIB: "/home/ann/libhip.so" } });
  assert.match(reports[0], /DIFFERS starting the driver\n[^]*cannot load ZLUDA_HIP_LIB: libhip\.so/);
  assert.not.match(reports[0], /\bann\b/);
  assert.is(status, 1);
});

test("a message keeps no folder's name", () => {
  for (const [line, kept] of [
    ["cannot load /home/Ann Smith/rocm/lib/libhip.so: no such file", "cannot load libhip.so: no such file"],
    ["run: zluda_precompile 'C:\\Users\\Ann\\a.ptx'", "run: zluda_precompile 'a.ptx'"],
    [`in ${homedir()}`, "in /home"],
    ["ld.global.b32 %r1, [%in+8]; // a/b/c", "ld.global.b32 %r1, [%in+8]; // a/b/c"],
  ])
    assert.is(withoutFolders(line), kept);
});

test("wrong usage is explained, and leaves no report", () => {
  const none = selfTest("no such check");
  assert.equal(
    [none.status, none.stderr, none.reports],
    [2, 'cuda_check: no check has "no such check" in its name\n', []],
  );
  for (const [args, message] of [
    [["--only", "x"], "needs --self-test"],
    [["--self-test", "--nvcuda"], "cannot be used with"],
  ])
    assert.match(zluda(args, { command: CUDA_CHECK }).stderr, message);
});

test.run();
