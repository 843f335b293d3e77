// Compiling at run time works for a server that has dropped root, and under a cluster's limits.
import { spawnSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../shim/support.js";
import { NOBODY, reachableCopyOf, theirDirectory } from "../support/other-user.js";
import { CLI } from "../support/precompiler.js";
import { findLibLlvm } from "../support/tools.js";
import { fileOf, numbered, precompilerThat, PROGRAM, storeOf, withJit } from "./support.js";

const othersCanRunIt = process.getuid() === 0 && spawnSync(process.execPath, [CLI, "--version"], NOBODY).status === 0;

(othersCanRunIt ? test : test.skip)(
  "a program that drops root compiles as its new user, before a miss or after",
  () => {
    const files = theirDirectory();
    const [first, second] = [0, 10].map((offset) => {
      writeFileSync(join(files, `${offset}.ptx`), numbered(1, offset), { mode: 0o644 });
      return join(files, `${offset}.ptx`);
    });
    const env = withJit({ XDG_CACHE_HOME: theirDirectory(), ZLUDA_LLVM: reachableCopyOf(findLibLlvm(), files) });
    const become = `become=${NOBODY.uid}`;
    assert.is(run([PROGRAM, "-", become, `load=${first}`, "k1"], env).stdout, "k1 1\n");
    assert.is(statSync(storeOf(env)).uid, NOBODY.uid);

    // The cache is then root's, and the compiler that root started must not write there for the new user.
    const asRoot = { ...env, XDG_CACHE_HOME: withJit().XDG_CACHE_HOME };
    const { stdout, messages } = run([PROGRAM, first, "k1", become, `load=${second}`, "k1"], asRoot);
    assert.is(stdout, "k1 1\nk1 11\n");
    assert.match(messages.at(-1), /will not be cached/);
  },
);

test("a miss is compiled under a limit of 8 GiB on addresses", () => {
  const env = withJit({ ZLUDA_PRECOMPILER: precompilerThat("ulimit -v 8388608") });
  assert.is(run([PROGRAM, fileOf(numbered(2)), "k2"], env).stdout, "k2 2\n");
});

test.run();
