// Many programs at once, and kills at any moment.
import { setTimeout } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { showStore } from "../../dist/cli/index.js";
import { output } from "../shim/support.js";
import { allEnd, cachedKernels, fileOf, numbered, processesOf, PROGRAM, start, storeOf, withJit } from "./support.js";

const NAMES = Array.from({ length: 30 }, (_, index) => `k${index + 1}`);
const expected = (names, offset) => names.map((name) => `${name} ${offset + Number(name.slice(1))}\n`).join("");

function assertUndamaged(env) {
  for (const { condition, targets } of showStore([], { out: storeOf(env) }).stores[0].modules) {
    assert.is.not(condition, "damaged");
    for (const { damagedParts } of targets) assert.is(damagedParts, 0);
  }
}

function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

test("fifty programs that miss at once, in a cache that they overfill, all get right results", async () => {
  const env = withJit({ ZLUDA_CACHE_LIMIT: "300K" });
  const shared = fileOf(numbered(30));
  const runs = Array.from({ length: 50 }, async (_, index) => {
    const names = [NAMES[index % 30], "k1"];
    const child = start([shared, ...names, `load=${fileOf(numbered(1, 100 * index))}`, "k1"], env);
    assert.is(await child.output, expected(names, 0) + expected(["k1"], 100 * index));
    assert.not.match(await child.errors, "not be cached");
  });
  await Promise.all(runs);
  assertUndamaged(env);
});

test("killing the compiler or a worker at any moment changes no result", async () => {
  const env = withJit();
  for (let round = 0; round < 12; round++) {
    const child = start([fileOf(numbered(30, 100 * round)), ...NAMES], env);
    await setTimeout(60 * round);
    const processes = processesOf(child.pid);
    processes.slice(round % 3, (round % 3) + 1).forEach(kill);
    assert.is(await child.output, expected(NAMES, 100 * round));
    await allEnd(processes);
  }
  assertUndamaged(env);
  assert.equal(cachedKernels(env), Array(12).fill(30));
});

test("killing the program at any moment leaves no process, and a cache that the next run completes", async () => {
  const [env, file] = [withJit(), fileOf(numbered(30))];
  for (let round = 0; round < 12; round++) {
    const child = start([file, ...NAMES], env);
    await setTimeout(60 * round);
    const processes = processesOf(child.pid);
    child.kill("SIGKILL");
    await child.output;
    await allEnd([...processes, ...processesOf(child.pid)]);
    assertUndamaged(env);
  }
  assert.is(output([PROGRAM, file, ...NAMES], env), expected(NAMES, 0));
});

test.run();
