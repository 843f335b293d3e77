// Set-up on machines of the tests' making: the PATH holds only stand-ins, so nothing real is installed.
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { scratchTree } from "../support/scratch.js";

const PREFIX = "my cache/zluda_precompile/llvm-22";
const SET_UP = `
  import { setUp } from "./dist/scripts/setup/commands.js";
  import { installTools, TO_COMPILE } from "./dist/scripts/setup/tools.js";
  import { findLibLlvm } from "./dist/support/toolchain.js";
  await setUp(() => installTools(TO_COMPILE));
  console.log(JSON.stringify(findLibLlvm()));`;

const logCall = 'echo "${0##*/} $*" >> "$HOME/calls"';
/** A package manager that "installs" by copying the machine's `package` folder. */
const installer = (to) => `${logCall}; /bin/mkdir -p "$HOME/${to}"; /bin/cp -r "$HOME"/package/* "$HOME/${to}"`;
const llvmIn = (prefix, version = "22.1.0") => ({
  [`${prefix}/lib/libLLVM.so.${version.slice(0, 4)}`]: "",
});

function setUpOn(scripts, variables = () => ({})) {
  const files = { "bin/sudo": 'shift; exec "$@"', ...llvmIn("package"), ...scripts };
  const home = scratchTree(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, `#!/bin/sh\n${text}`])),
  );
  for (const name of Object.keys(files)) chmodSync(join(home, name), 0o755);
  const env = {
    HOME: home,
    PATH: join(home, "bin"),
    XDG_CACHE_HOME: join(home, "my cache"),
    ZLUDA_LLVM_PREFIXES: join(home, "usr"),
    // Fetching fails at once, which leaves the work to the package managers.
    CONDA_CHANNEL_ALIAS: "none",
    ...variables(home),
  };
  const run = spawnSync(process.execPath, ["--input-type=module", "-e", SET_UP], { cwd: ROOT, env, encoding: "utf8" });
  const tidy = (text) => text.replaceAll(home, "~");
  const calls = existsSync(join(home, "calls")) ? readFileSync(join(home, "calls"), "utf8").trim().split("\n") : [];
  return {
    status: run.status,
    said: tidy(run.stderr),
    found: JSON.parse(tidy(run.stdout) || "null"),
    calls: calls.map(tidy),
  };
}

const toolchainIn = (prefix) => `~/${prefix}/lib/libLLVM.so.22.1`;

test("an installed LLVM 22 is used in silence", () => {
  const result = setUpOn({ ...llvmIn("usr"), "bin/micromamba": installer(PREFIX) });
  assert.equal(result, { status: 0, said: "", found: toolchainIn("usr"), calls: [] });
});

test("a fetched LLVM goes before the one that came with a checkout's tools", () => {
  const fetched = ".local/share/zluda_precompile/llvm-22";
  assert.equal(setUpOn({ ...llvmIn(PREFIX), ...llvmIn(fetched) }).found, toolchainIn(fetched));
  assert.equal(setUpOn(llvmIn(PREFIX)).found, toolchainIn(PREFIX));
});

test("another version does not count, and conda installs ours where fetching fails", () => {
  const managers = { "bin/conda": installer(PREFIX), "bin/apt-get": installer("usr") };
  const { found, calls, said } = setUpOn({ ...llvmIn("usr", "21.1.8"), ...managers });
  assert.equal(calls, [`conda create -y -p ~/${PREFIX} --override-channels -c conda-forge libllvm22`]);
  assert.equal(found, toolchainIn(PREFIX));
  assert.match(said, /running .* --fetch-llvm\n[^]*running ~\/bin\/conda create/);
});

test("a prefix that exists is added to, not replaced", () => {
  const { calls } = setUpOn({ [`${PREFIX}/conda-meta/history`]: "", "bin/micromamba": installer(PREFIX) });
  assert.match(calls[0], /^micromamba install /);
});

test("apt takes over where conda fails", () => {
  const { found, calls } = setUpOn({ "bin/mamba": "exit 1", "bin/apt-get": installer("usr") });
  assert.equal(calls, ["apt-get update", "apt-get install -y --no-install-recommends libllvm22"]);
  assert.equal(found, toolchainIn("usr"));
});

test("offline, or with no package manager, the message gives the commands", () => {
  for (const managers of [{}, { "bin/micromamba": "exit 1", "bin/apt-get": "exit 100" }]) {
    const { status, said } = setUpOn(managers);
    assert.is(status, 2);
    assert.match(said, `\n  micromamba create -y -p '~/${PREFIX}' --override-channels -c conda-forge libllvm22`);
    assert.match(said, "\n  sudo apt-get install -y --no-install-recommends libllvm22");
    assert.not.match(said, /^\s+at /m);
  }
});

test("ZLUDA_LLVM wins, and a wrong one is named and not installed over", () => {
  const machine = { ...llvmIn("usr"), "bin/micromamba": installer(PREFIX) };
  const chosen = setUpOn(machine, (home) => ({
    ZLUDA_LLVM: join(home, "package/lib/libLLVM.so.22.1"),
  }));
  assert.equal(chosen.found, toolchainIn("package"));
  const { status, said, calls } = setUpOn(machine, (home) => ({ ZLUDA_LLVM: join(home, "typo") }));
  assert.equal([status, calls], [2, []]);
  assert.match(said, "ZLUDA_LLVM is ~/typo, which is not a file");
});

test.run();
