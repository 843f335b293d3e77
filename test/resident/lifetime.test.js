// One compiler serves a program, and neither the program's end nor its own does any harm.
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { SHIM } from "../shim/support.js";
import { until, workersOf } from "../support/processes.js";
import { scratchTree } from "../support/scratch.js";
import {
  allEnd,
  compilersOf,
  fileOf,
  numbered,
  precompilerThat,
  processesOf,
  start,
  withJit,
  withLlvmHook,
} from "./support.js";

const FILE = fileOf(numbered(3));

test("three processes serve every module and kernel, and end with the program", async () => {
  const child = start([FILE, "k1", "pause", "k2", `load=${fileOf(numbered(1, 10))}`, "k1", "pause"], withJit());
  await child.paused();
  const first = processesOf(child.pid);
  child.resume();
  await child.paused();
  assert.equal([first.length, processesOf(child.pid)], [3, first]);
  child.resume();
  assert.is(await child.output, "k1 1\nk2 2\nk1 11\n");
  await allEnd(first);
});

for (const [who, steps] of Object.entries({ "a program": [], "a container's first process": ["adopt-orphans"] })) {
  test(`${who} notices nothing, the compiler inherits nothing, and a handled Ctrl-C stops neither`, async () => {
    const notes = scratchTree();
    const ZLUDA_PRECOMPILER = precompilerThat(
      `(env; ls -l /proc/$$/fd; grep Sig[BI] /proc/self/status) >${notes}/seen; until [ -e ${notes}/go ]; do sleep 0.01; done`,
    );
    const env = withJit({ ZLUDA_PRECOMPILER, LD_AUDIT: join(dirname(SHIM), "zluda_ld"), NODE_OPTIONS: "--absent" });
    const child = start(
      ["-", ...steps, `load=${FILE}`, "report", "pause", "report", "close-input", "k1", "report"],
      env,
    );
    await until(() => existsSync(join(notes, "seen")));
    process.kill(-child.pid, "SIGINT");
    writeFileSync(join(notes, "go"), "");
    await child.paused();
    const killed = processesOf(child.pid);
    process.kill(killed[0], "SIGKILL");
    await allEnd(killed);
    child.resume();
    const report = "SIGCHLD 0, SIGINT 1, children 0, inheritable descriptors 0\n";
    assert.is(await child.output, `${report}${report}k1 1\n${report}`);
    const seen = readFileSync(join(notes, "seen"), "utf8");
    assert.not.match(seen, /^LD_AUDIT|pipe:| ([3-9]|\d\d) -> socket:/m);
    assert.match(seen, /SigBlk:\s0+\nSigIgn:\s0+\n/);
  });
}

test("a compiler that does not listen still ends with a program that is killed", async () => {
  const note = join(scratchTree(), "pid");
  const ZLUDA_PRECOMPILER = precompilerThat(`echo $$ >${note}.new; mv ${note}.new ${note}; exec sleep 100`);
  const child = start([FILE], withJit({ ZLUDA_PRECOMPILER }));
  await until(() => existsSync(note));
  child.kill("SIGKILL");
  await allEnd([Number(readFileSync(note, "utf8"))]);
});

test("a forked child that outlives the program does not keep the compiler", async () => {
  const child = start([FILE, "k1", "fork", "pause"], withJit());
  await child.paused();
  const processes = processesOf(child.pid);
  child.resume();
  await once(child, "exit");
  await allEnd(processes);
  process.kill(-child.pid, "SIGKILL");
});

test("an idle compiler ends, and the next miss starts another", async () => {
  const child = start([FILE, "k1", "pause", "k2"], withJit({ ZLUDA_JIT_IDLE: "0.5" }));
  await child.paused();
  await allEnd(processesOf(child.pid));
  child.resume();
  assert.is(await child.output, "k1 1\nk2 2\n");
});

test("a compiler that is killed in the middle of a kernel is replaced", async () => {
  const mark = join(scratchTree(), "mark");
  const child = start([FILE, "k1", "k2"], withLlvmHook(`[ -e ${mark} ] || { touch ${mark}; sleep 100; }`));
  await until(() => existsSync(mark));
  const [compiler] = compilersOf(child.pid);
  const workers = workersOf(compiler);
  process.kill(compiler, "SIGKILL");
  assert.is(await child.output, "k1 1\nk2 2\n");
  await allEnd(workers);
  assert.is((await child.errors).split("\n").length, 2);
});

test("a program that closes every descriptor, and opens others in their place, keeps those", async () => {
  const child = start([FILE, "k1", "replace-sockets", "k2", "check-replacements"], withJit());
  assert.is(await child.output, "k1 1\nk2 2\nuntouched 2\n");
});

test("threads that miss at once are served at once", async () => {
  // Neither kernel gets through LLVM until both have reached it.
  const arrived = scratchTree();
  const barrier = `touch ${arrived}/$PPID; timeout 60 sh -c 'until [ $(ls ${arrived} | wc -l) -ge 2 ]; do sleep 0.01; done'`;
  const canMeet = availableParallelism() > 1;
  const child = start([FILE, "together=k1,k2,k1,k2,k1"], canMeet ? withLlvmHook(`${barrier} || exit 1`) : withJit());
  assert.equal((await child.output).trim().split("\n").sort(), ["k1 1", "k1 1", "k1 1", "k2 2", "k2 2"]);
});

test.run();
