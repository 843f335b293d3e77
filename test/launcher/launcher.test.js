// zluda's options, the variables that it sets, and its mistakes.
import { execFileSync } from "node:child_process";
import { chownSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { NATIVE, ROOT } from "../shim/support.js";
import { ZLUDA } from "../support/commands.js";
import { CLI } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { tool } from "../support/tools.js";
import { zluda } from "./support.js";

const variable = (name, flags, options) => zluda([...flags, "--", tool("printenv"), name], options).stdout.trimEnd();

test("passes on arguments, streams and the exit status", () => {
  const script = 'printf "[%s]" "$@"; cat; echo problem >&2; exit 42';
  const { stdout, stderr, status } = zluda(["--", "sh", "-c", script, "sh", "a b", "", "--help", "--", "é*"], {
    input: "in",
  });
  assert.equal([stdout, stderr, status], ["[a b][][--help][--][é*]in", "problem\n", 42]);
  assert.is(zluda(["echo", "--simulate", "x"]).stdout, "--simulate x\n");
});

test("adds to the loader's variables, names the precompiler, and changes nothing else", () => {
  const env = { LD_LIBRARY_PATH: "/mine", ZLUDA_LOG_DIR: "/logs" };
  const lines = zluda(["--", "env", "-0"], { env }).stdout.split("\0").filter(Boolean);
  const changed = lines.filter(
    (line) => line !== `${line.split("=")[0]}=${{ ...process.env, ...env }[line.split("=")[0]]}`,
  );
  assert.equal(changed.map((line) => line.split("=")[0]).sort(), [
    "GLIBC_TUNABLES",
    "LD_AUDIT",
    "LD_LIBRARY_PATH",
    "NUMBA_CACHE_DIR",
    "ZLUDA_LIBRARIES",
    "ZLUDA_NODE",
    "ZLUDA_PRECOMPILER",
  ]);
  assert.ok(changed.includes(`LD_LIBRARY_PATH=${join(NATIVE, "shim")}:/mine`));
  assert.ok(changed.includes(`ZLUDA_PRECOMPILER=${CLI}`));
  for (const name of ["ZLUDA_PRECOMPILER", "NUMBA_CACHE_DIR"]) {
    assert.is(variable(name, [], { env: { [name]: "mine" } }), "mine");
  }
});

test("a launcher inside another replaces the outer one's entries, and keeps a long list whole", () => {
  const mine = `${"/a/long/list:".repeat(1000)}:/end`;
  const env = { LD_LIBRARY_PATH: mine, GLIBC_TUNABLES: "glibc.malloc.check=0" };
  assert.is(variable("LD_LIBRARY_PATH", [ZLUDA], { env }), `${join(NATIVE, "shim")}:${mine}`);
  assert.is(variable("GLIBC_TUNABLES", [ZLUDA], { env }), "glibc.rtld.optional_static_tls=16384:glibc.malloc.check=0");
  assert.is(variable("LD_AUDIT", [ZLUDA, "--zluda-trace"]), join(NATIVE, "trace/zluda_ld"));
});

test("ZLUDA_NATIVE_DIR may be relative", () => {
  const options = { cwd: NATIVE, env: { ZLUDA_NATIVE_DIR: "./" } };
  assert.is(variable("LD_AUDIT", [], options), join(NATIVE, "shim/zluda_ld"));
});

// Only root can give a file away.
(process.getuid() === 0 ? test : test.skip)("a copy of the launcher names no precompiler of a stranger's", () => {
  const root = scratchTree({ "dist/cli/zluda_precompile.js": "" });
  const [command, script] = [join(root, "copy/bin/zluda"), join(root, "dist/cli/zluda_precompile.js")];
  cpSync(ZLUDA, command);
  const named = () => variable("ZLUDA_PRECOMPILER", [], { command, env: { ZLUDA_NATIVE_DIR: NATIVE } });
  chownSync(script, 4321, 4321);
  assert.is(named(), "");
  chownSync(command, 4321, 4321);
  assert.is(named(), script);
});

test("--simulate finds the LLVM that the precompiler finds", () => {
  const toolchain = join(ROOT, "dist/support/toolchain.js");
  const ask = ["--input-type=module", "-e", `console.log((await import("${toolchain}")).findLibLlvm())`];
  const cached = scratchTree({ "zluda_precompile/llvm-22/lib/libLLVM.so.22.1": "" });
  const listed = scratchTree({ "lib64/libLLVM-22.so": "", "bin/clang": "" });
  const home = scratchTree({ ".local/share/zluda_precompile/llvm-22/lib/libLLVM.so.22.1": "" });
  const onlyOurs = { XDG_CACHE_HOME: cached, ZLUDA_LLVM_PREFIXES: scratchTree() };
  for (const more of [
    {},
    { ...onlyOurs, XDG_DATA_HOME: scratchTree() },
    { ...onlyOurs, XDG_DATA_HOME: join(home, ".local/share") },
    { ...onlyOurs, XDG_DATA_HOME: "relative", HOME: home },
    { XDG_CACHE_HOME: cached, ZLUDA_LLVM_PREFIXES: `.:/absent:${listed}` },
    { XDG_CACHE_HOME: cached, PATH: `bin:${listed}/bin/` },
  ]) {
    const env = { ...process.env, ZLUDA_LLVM: "", ...more };
    const options = { env, cwd: scratchTree({ "lib/libLLVM-22.so": "" }), encoding: "utf8" };
    const expected = execFileSync(process.execPath, ask, options).trimEnd();
    assert.is(variable("ZLUDA_LLVM", ["--simulate", "gfx1100,gfx1030"], options), expected);
  }
});

test("--record starts a profile, or adds to one however it was saved", () => {
  const cwd = scratchTree();
  assert.is(variable("ZLUDA_RECORD", ["--record", "new"], { cwd }), join(cwd, "new"));
  assert.is(readFileSync(join(cwd, "new"), "utf8"), "profile version=1\n");
  for (const text of ["profile version=1", "\ufeff# mine\r\n\r\n profile\tby=me version=1 \r"]) {
    const profile = scratchFile(text);
    for (let run = 0; run < 2; run++) assert.is(zluda(["--record", profile, "true"]).status, 0);
    assert.is(readFileSync(profile, "utf8"), `${text}\n`);
  }
});

test("--record writes to a pipe", () => {
  const script = `"$0" --record /dev/fd/3 sh -c 'echo more >>"$ZLUDA_RECORD"' 3>&1 | cat`;
  assert.is(execFileSync("sh", ["-c", script, ZLUDA], { encoding: "utf8" }), "profile version=1\nmore\n");
});

test("--record leaves any other file as it is", () => {
  const utf16 = Buffer.from("\ufeffprofile version=1\n", "utf16le");
  for (const content of ["notes", "\n", "profile version=10\n", "profile\nversion=1\n", utf16]) {
    const file = scratchFile(content);
    const { status, stderr } = zluda(["--record", file, "true"]);
    assert.equal([status, readFileSync(file)], [2, Buffer.from(content)]);
    assert.is(stderr, `zluda: cannot record to ${file}: this is not a profile of version 1, in UTF-8\n`);
  }
});

test("a program that cannot be run gets a shell's status", () => {
  const missing = zluda(["--", "no-such-program"]);
  assert.equal(
    [missing.status, missing.stderr],
    [127, 'zluda: cannot run "no-such-program": no such file or directory\n'],
  );
  assert.is(zluda(["--", join(scratchTree({ plain: "" }), "plain")]).status, 126);
});

test("wrong usage and a missing build are explained", () => {
  const awkward = join(scratchTree({ "a:b/shim/libcuda.so.1": "", "a:b/shim/zluda_ld": "" }), "a:b");
  const brokenHip = { HIP_PATH: scratchTree({ "lib/libamdhip64.so.6": "not a library" }) };
  const noLlvm = {
    ZLUDA_LLVM: "",
    ZLUDA_LLVM_PREFIXES: "/absent",
    XDG_CACHE_HOME: "/absent",
    XDG_DATA_HOME: "/absent",
  };
  for (const [args, pattern, env] of [
    [[], /name the program to run; try: zluda --help/],
    [["--zluda-trace", "--"], /name the program/],
    [["--frobnicate", "--", "true"], /unknown option '--frobnicate'/],
    [["--zluda-trace=no", "true"], /unknown option/],
    [["--simulate"], /'--simulate' needs a value/],
    [["--simulate", "gfx1100,gfx110", "true"], /cannot simulate "gfx110".*gfx1100/],
    [["--simulate", "gfx1100,", "true"], /cannot simulate ""/],
    [["--simulate", "gfx1100", "true"], /needs LLVM 22.*zluda_precompile --fetch-llvm/, noLlvm],
    [["--real-hip", "true"], /needs --simulate/],
    [["--simulate", "gfx1100", "--real-hip", "true"], /cannot load AMD's HIP.*install.*hip-runtime-amd/, brokenHip],
    [["--zluda-trace", "--nvidia-trace", "true"], /cannot be used with/],
    [["--record", "/no/such/folder", "true"], /cannot record to .*: no such file or directory/],
    [["--record", "/", "true"], /cannot record to \/: is a directory/],
    [["true"], /shim\/libcuda\.so\.1 is missing.*C compiler.*npm run build/, { ZLUDA_NATIVE_DIR: scratchTree() }],
    [["true"], /the loader cannot search/, { ZLUDA_NATIVE_DIR: awkward }],
  ]) {
    const { status, stderr } = zluda(args, { env });
    assert.match(stderr, /^zluda: .*\n$/);
    assert.match(stderr, pattern);
    assert.is(status, 2);
  }
});

test("--help has the options that the manual has", () => {
  const manual = readFileSync(join(ROOT, "docs/running.md"), "utf8");
  assert.equal(zluda(["--help"]).stdout.match(/(?<=^ {2})--[\w-]+/gm), manual.match(/(?<=^\| `)--[\w-]+/gm));
});

test.run();
