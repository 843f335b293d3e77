// zluda.exe's own behaviour: what passes through it, its options, and its mistakes.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readProfiles } from "../../dist/pipeline/profile.js";
import { zluda } from "../launcher/support.js";
import { ANSWERS, application, DECOY } from "./application.js";
import { SIMULATED, TOOL, ZLUDA } from "./programs.js";
import { folder, output, SYSTEM32, windowsPath, wine } from "./wine.js";

const PARENT = join(application(), "parent.exe");
const launcher = `"${windowsPath(ZLUDA)}"`;

test("arguments and standard input reach the program as they are", () => {
  const words = ["two words", 'say "hi"', "", "back\\", 'a\\\\"b c\\', "日本語 é 😀", "--help", "--", "*", "%PATH%"];
  assert.is(output([ZLUDA, "--", TOOL, "echo", ...words]), `${words.join("\n")}\n`);
  assert.is(output([ZLUDA, TOOL, "cat"], {}, { input: "fed\n" }), "fed\n");
});

test("a program that splits its own command line gets the very text", () => {
  const line = `${TOOL} line  a"b c"d   /x:'y z' "unclosed`;
  assert.is(output([PARENT, "plain", `${launcher} "--without" a"l"l -- ${line}`]), `${line}\nstatus 0\n`);
});

test("all 32 bits of the exit code come back", () => {
  assert.is(wine([ZLUDA, "--", TOOL, "exit", "42"]).status, 42);
  assert.is(output([PARENT, "plain", `${launcher} -- ${TOOL} exit 0xc0001234`]), "status 0xc0001234\n");
});

test("the program ends when the launcher is killed, but what it leaves running goes on", () => {
  assert.is(output([PARENT, "kills", `${launcher} -- ${TOOL} linger 60000`]), "status 0x9\n");
  assert.is(wine([TOOL, "outwait"]).status, 0);
  const cwd = folder();
  writeFileSync(
    join(cwd, "run.bat"),
    `@${launcher} ${windowsPath(PARENT)} leaves "${TOOL} linger 1000"\r\n@${TOOL} linger 1500\r\n@${TOOL} outwait\r\n`,
  );
  assert.is(output(["cmd", "/c", "run.bat"], {}, { cwd }), "lingered\nlingered\n");
});

test("it has the Linux launcher's options", () => {
  assert.is(output([ZLUDA, "--help"]), zluda(["--help"]).stdout);
});

test("each mistake gets one line and a status", () => {
  const cwd = folder();
  writeFileSync(join(cwd, "notes.txt"), "not a program, nor a profile");
  for (const [args, status, pattern, env] of [
    [[], 2, /name the program/],
    [["--fast", TOOL], 2, /unknown option '--fast'/],
    [["--simulate"], 2, /needs a value/],
    [["--simulate", "gfx1100,gfx110", TOOL], 2, /cannot simulate "gfx110": choose one of .*gfx1100/],
    [["--simulate", "gfx1100", TOOL], 2, /needs LLVM 22; set ZLUDA_LLVM/, { XDG_CACHE_HOME: windowsPath(cwd) }],
    [["--without", "cublah", TOOL], 2, /"cublah" is not one of .*cublas/],
    [["--nvidia-trace", "--zluda-trace", TOOL], 2, /cannot be used with/],
    [["--nvidia-trace", TOOL], 2, /cannot find NVIDIA's nvcuda.dll/],
    [["--record", "notes.txt", TOOL], 2, /notes.txt: this is not a profile/],
    [["--record", "no\\such\\folder", TOOL], 2, /cannot record to no\\such\\folder: Path not found/],
    [["--", "no such é"], 127, /cannot run "no such é"/],
  ]) {
    const result = wine([ZLUDA, ...args], env, { cwd });
    assert.match(result.stderr, /^zluda: .*\n$/);
    assert.match(result.stderr, pattern);
    assert.is(result.status, status);
  }
  assert.is(readFileSync(join(cwd, "notes.txt"), "utf8"), "not a program, nor a profile");
});

test("--record adds to a profile, even one saved by Notepad", () => {
  const cwd = application();
  writeFileSync(join(cwd, "my é.profile"), "\ufeff# mine\r\nprofile version=1");
  for (const program of ["imports.exe", "delays.exe"])
    output([ZLUDA, "--record", "my é.profile", ...SIMULATED.slice(1), program], {}, { cwd });
  assert.equal(
    [...readProfiles({ profiles: [join(cwd, "my é.profile")] }).values()],
    [new Set(["add"]), new Set(["add"])],
  );
});

function traceOf(args) {
  const [cwd, logs] = [application(), folder("logs é")];
  const { stdout } = wine([ZLUDA, ...args], { ZLUDA_LOG_DIR: windowsPath(join(logs, "new/deeper")) }, { cwd });
  const [run] = readdirSync(join(logs, "new/deeper"));
  return { stdout, run, log: readFileSync(join(logs, "new/deeper", run, "log.txt"), "utf8") };
}

test("--zluda-trace logs the calls", () => {
  const { stdout, run, log } = traceOf(["--zluda-trace", ...SIMULATED.slice(1), "loads.exe", "W", "C:\\x\\nvcuda.dll"]);
  assert.equal([stdout, run], [ANSWERS.loads, "loads.exe"]);
  assert.match(log, /^cuMemAlloc_v2\(dptr: 0x\w+, bytesize: 4\) -> CUDA_SUCCESS$/m);
});

test("--nvidia-trace logs the calls of the driver in System32", () => {
  cpSync(DECOY, join(SYSTEM32, "nvcuda.dll"));
  try {
    const { stdout, log } = traceOf(["--nvidia-trace", "loads.exe", "W", "C:\\Windows\\System32\\nvcuda.dll"]);
    assert.equal([stdout, log], ["decoy\ncuInit gives 777\n", "cuInit(Flags: 0) -> 777\n"]);
  } finally {
    rmSync(join(SYSTEM32, "nvcuda.dll"));
  }
});
