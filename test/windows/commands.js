// `zluda` and `cuda_check` as npm installs them on Windows, from an archive that was packed on Linux.
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { archiveOf, NPM_FLAGS } from "../launcher/archive.js";
import { tool } from "../support/tools.js";
import { ANSWERS, application } from "./application.js";
import { NODE } from "./node.js";
import { TOOL } from "./programs.js";
import { folder, output, windowsPath, wine } from "./wine.js";

/** npm is JavaScript, so Linux's copy serves. */
const NPM = [NODE, windowsPath(realpathSync(tool("npm")))];
const NO_WINDOWS_BUILD = ["build/bin", "dist/cli", "dist/pipeline/native.js", "dist/support"];

/** npm leaves its script by a jump to no label, after which Windows's cmd finishes the line and Wine's does not. */
function suitToWine(script) {
  writeFileSync(script, readFileSync(script, "utf8").replace(/^endLocal & goto #_undefined_# .*?%COMSPEC% & /m, ""));
}

/** Returns a function that runs a command line in cmd, with the installed commands on the PATH. */
function install(archive, ...flags) {
  const home = folder("my tools");
  const prefix = windowsPath(home);
  output([...NPM, "install", "--global", "--prefix", prefix, ...NPM_FLAGS, ...flags, windowsPath(archive)]);
  for (const name of ["zluda", "cuda_check"]) suitToWine(join(home, `${name}.cmd`));
  const WINEPATH = `${prefix};${windowsPath(dirname(NODE))}`;
  return (words, options) => wine(["cmd", "/c", ...words], { WINEPATH }, options);
}

const ARCHIVE = archiveOf([...NO_WINDOWS_BUILD, "build/windows"]);

for (const flags of [[], ["--ignore-scripts"]]) {
  test(`after ${["npm install", ...flags].join(" ")}, the commands run`, () => {
    const run = install(ARCHIVE, ...flags);
    const simulated = ["zluda", "--simulate", "gfx1100", "--"];
    assert.equal(run([...simulated, "imports.exe"], { cwd: application() }), {
      status: 0,
      stdout: ANSWERS.imports,
      stderr: "",
    });
    assert.is(run(["zluda", TOOL, "echo", "two words", "--help"]).stdout, "two words\n--help\n");
    assert.is(run(["zluda", TOOL, "exit", "42"]).status, 42);
    assert.match(run(["cuda_check", "--nvcuda"]).stdout, /^nvcuda +: ERROR: cannot load AMD's HIP runtime/);
  });
}

test("in a package with no build for Windows, they say what to install", () => {
  const { status, stderr } = install(archiveOf(NO_WINDOWS_BUILD))(["zluda", TOOL]);
  assert.match(stderr, /^zluda: .*zluda\.exe is missing\. Install .*"npm pack"/);
  assert.is(status, 2);
});
