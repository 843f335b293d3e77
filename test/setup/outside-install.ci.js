// Installs the package as a user would, away from the checkout, and does the main job. It needs the npm registry and
// takes minutes, so .ci/run runs it and `npm test` does not.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { LIBRARIES } from "../../dist/pipeline/libraries.js";
import { PACKAGE, ROOT } from "../../dist/scripts/setup/commands.js";
import { fatbin, ptx } from "../support/fatbins.js";
import { elf } from "../support/host-files.js";
import { scratchTree } from "../support/scratch.js";

const { name, bin } = PACKAGE;
const NOT_SOURCE = new Set([".git", "node_modules", "dist", "build"]);
const inherited = Object.entries(process.env).filter(([key]) => !/^(?:npm_(?!config_)|INIT_CWD)/.test(key));
// Each installation builds the C code, and runs little of it.
const env = { ...Object.fromEntries(inherited), CFLAGS: "-O0 -g0" };

function run(cwd, command, ...args) {
  return execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}

/** What a clone would hold, with the changes that are not committed yet. */
function freshCheckout() {
  const checkout = scratchTree();
  cpSync(ROOT, checkout, { recursive: true, filter: (path) => !NOT_SOURCE.has(relative(ROOT, path)) });
  return checkout;
}

/** The README's example, with nothing but the installed package, and no compiling at run time. */
function runExample(project, installed, command) {
  cpSync(join(installed, "build/example"), join(project, "example"), { recursive: true });
  run(project, command(name), "example", "--target", "gfx1100");
  const simulated = ["env", "ZLUDA_JIT=0", command("zluda"), "--simulate", "gfx1100", "--"];
  assert.match(run(project, ...simulated, "example/primes", "example/primes.ptx"), "counts 9592 primes below 100000");
}

function installAndUse(source, checkout, { global = false } = {}) {
  const entries = ["lz4", "zstd"].map((compression) => fatbin({ content: ptx([compression]), compression }));
  const project = scratchTree({
    "package.json": "{}",
    "my app/libapp.so": elf({ sections: [[".nv_fatbin", Buffer.concat(entries)]] }),
  });
  run(
    project,
    "npm",
    "install",
    "--no-audit",
    "--no-fund",
    ...(global ? ["--global", "--prefix", project] : []),
    source,
  );
  rmSync(checkout, { recursive: true });

  const command = (each) => join(project, global ? "bin" : "node_modules/.bin", each);
  const precompile = () => JSON.parse(run(project, command(name), "my app", "-t", "gfx1100", "--json")).totals;
  const [first, second] = [precompile(), precompile()];
  assert.equal([first.compiled, first.failed, second.compiled, second.cached], [2, 0, 0, 2]);

  const store = join(project, "my app/.zluda");
  const objects = readdirSync(store, { recursive: true }).filter((file) => file.endsWith(".hsaco"));
  const EM_AMDGPU = 224;
  assert.equal(
    objects.map((file) => readFileSync(join(store, file)).readUInt16LE(18)),
    [EM_AMDGPU, EM_AMDGPU],
  );

  runExample(project, join(project, global ? "lib" : "", "node_modules", name), command);
  for (const each of Object.keys(bin)) assert.match(run(project, command(each), "--help"), each);
  const script = `console.log(typeof (await import("${name}")).precompile)`;
  assert.is(
    run(join(project, global ? "lib" : ""), process.execPath, "--input-type=module", "-e", script),
    "function\n",
  );
}

test("from npm pack", () => {
  const [checkout, destination] = [freshCheckout(), scratchTree()];
  run(checkout, "npm", "pack", "--pack-destination", destination);
  const archive = join(destination, readdirSync(destination)[0]);
  const packed = run(destination, "tar", "-tzf", archive);
  const forWindows = ["zluda.exe", "zluda_redirect.dll", "cuda_check.exe", "zluda_precompile.exe", "check/.zluda/"];
  for (const file of [...forWindows, "nvcuda.dll", ...LIBRARIES.map(({ windows }) => windows), "LICENSE-Detours.md"]) {
    assert.match(packed, `package/build/windows/${file}`);
  }
  assert.not.match(packed, /package\/(?:dist\/(?:scripts|bench)|build\/objects)\//);
  installAndUse(archive, checkout);
});

for (const global of [false, true]) {
  test(`from a local git URL${global ? ", globally" : ""}`, () => {
    const checkout = freshCheckout();
    const git = (...args) => run(checkout, "git", "-c", "user.name=test", "-c", "user.email=test@invalid", ...args);
    git("init");
    git("add", "--all");
    git("-c", "commit.gpgsign=false", "commit", "--message=Test");
    installAndUse(`git+file://${checkout}`, checkout, { global });
  });
}

test.run();
