// A new user follows the README, with an empty home and no program but Node, npm and sh. It downloads LLVM.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, readlinkSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import glob from "fast-glob";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { condaPrefix } from "../../dist/scripts/setup/conda-programs.js";
import { findProgram } from "../../dist/support/toolchain.js";
import { ptxFiles, sha256 } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";

const NETWORK_SETTINGS = /proxy$|^NODE_EXTRA_CA_CERTS$|^CONDA_CHANNEL_ALIAS$|^npm_config_(?:registry|cafile)$/i;
const ANSWER = "[ZLUDA] counts 9592 primes below 100000";
const EXAMPLE = '"$(npm root --global)/zluda_precompile/build/example"';

const [home, programs, downloads] = [scratchTree(), scratchTree(), scratchTree()];
const LIBRARY = join(home, ".local/share/zluda_precompile/llvm-22/lib/libLLVM.so.22.1");
symlinkSync(process.execPath, join(programs, "node"));
for (const name of ["npm", "sh"]) symlinkSync(findProgram(name), join(programs, name));
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK_SETTINGS.test(name))),
  npm_config_userconfig: join(homedir(), ".npmrc"),
  npm_config_prefix: join(home, ".local"),
  HOME: home,
  PATH: `${join(home, ".local/bin")}:${programs}`,
  // The machine's own LLVM, if it has one, is hidden.
  ZLUDA_LLVM_PREFIXES: scratchTree(),
  ZLUDA_JIT: "0",
};

const shell = (script, more) =>
  spawnSync("sh", ["-ec", script], { cwd: downloads, env: { ...env, ...more }, encoding: "utf8" });

function succeed(script, more) {
  const { status, stdout, stderr } = shell(script, more);
  assert.is(status, 0, stdout + stderr);
  return stdout;
}

/** The names that `cc -l` and some calls of dlopen look for. */
const linksIn = (root) =>
  glob
    .sync("build/{shim,trace}/*.so", { cwd: root })
    .sort()
    .map((link) => `${link} ${readlinkSync(join(root, link))}`);

const [, commands] = /```sh\n(npm install --global \.\/[^]*?)```/.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
const [install, ...rest] = commands.split("\n");

test("the package installs, and says how to get LLVM", () => {
  // The checkout is built, and outside-install.ci.js tries the scripts that build it.
  execFileSync("npm", ["pack", "--ignore-scripts", "--pack-destination", downloads], { cwd: ROOT, stdio: "pipe" });
  succeed(install);
  const installed = join(home, ".local/lib/node_modules/zluda_precompile");
  assert.equal(linksIn(installed), linksIn(ROOT));
  for (const command of [`zluda_precompile ${EXAMPLE} -t gfx1100`, `zluda --simulate gfx1100 -- ${EXAMPLE}/primes`]) {
    const { status, stderr } = shell(command);
    assert.is(status, 2);
    assert.match(stderr, "zluda_precompile --fetch-llvm");
  }
});

test("it fetches LLVM, precompiles the example and runs it", () => {
  assert.match(succeed(rest.join("\n")), ANSWER);
  assert.is(JSON.parse(succeed("zluda_precompile --fetch-llvm --json")).path, LIBRARY);
  assert.match(succeed("zluda --simulate gfx1100 -- cuda_check"), /^nvcuda +: OK/);
});

test("LLVM outlives the cache, and is not fetched twice", () => {
  rmSync(join(home, ".cache"), { recursive: true, force: true });
  assert.match(succeed("zluda_precompile --fetch-llvm", { CONDA_CHANNEL_ALIAS: "none" }), "Already installed");
  assert.match(succeed(`cd ${EXAMPLE}; zluda --simulate gfx1100 -- ./primes primes.ptx`), ANSWER);
});

test("a damaged LLVM is fetched again, even under ulimit -v", () => {
  const whole = sha256(readFileSync(LIBRARY));
  truncateSync(LIBRARY, 1000);
  succeed("ulimit -v 4000000; zluda_precompile --fetch-llvm");
  assert.is(sha256(readFileSync(LIBRARY)), whole);
});

test("LLVM takes only the C library from the machine", () => {
  const needed = [...execFileSync("ldd", [LIBRARY], { encoding: "utf8" }).matchAll(/(\S+) => (\S+)/g)];
  const fromMachine = needed.filter(([, , path]) => !path.startsWith(home)).map(([, name]) => name.split(".")[0]);
  assert.equal(fromMachine.sort(), ["libc", "libdl", "libm", "libpthread", "librt"]);
});

// Only the builds from Node's own site start with a libstdc++ this old, and conda's never load the machine's.
const old = { LD_LIBRARY_PATH: join(condaPrefix("libstdcxx-8", ["libstdcxx-ng=8.5.0"]), "lib") };
const loadsOld = shell(`node -p 'fs.readFileSync("/proc/self/maps", "utf8")'`, old).stdout.includes("libstdcxx-8");
(loadsOld ? test : test.skip)("it compiles where Node has loaded RHEL 8's libstdc++", () => {
  const report = succeed(`zluda_precompile ${scratchTree(ptxFiles(1))} --target gfx1100 --json`, old);
  assert.is(JSON.parse(report).totals.compiled, 1);
});

test.run();
