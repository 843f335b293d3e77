import { spawnSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../../dist/scripts/setup/commands.js";

test("npm start with no PATH runs the example in the simulator", () => {
  const { status, stdout, stderr } = spawnSync("npm", ["start"], { cwd: ROOT, encoding: "utf8" });
  assert.is(status, 0, stderr);
  assert.match(stdout, "[ZLUDA] counts 9592 primes below 100000");
});

test.run();
