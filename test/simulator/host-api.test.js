import { suite } from "uvu";
import * as assert from "uvu/assert";
import { compile, execute, program, start } from "./support.js";

const test = suite("simulator: HIP's API");

for (const scenario of execute(program("host_api"), []).toString().trim().split("\n")) {
  test(scenario.replaceAll("_", " "), () => {
    const args = [compile("host_api", "gfx1100"), scenario];
    const { signal, status, stdout, stderr } = start(program("host_api"), args, { target: "gfx1100,gfx1010" });
    if (scenario.startsWith("fatal")) {
      assert.is(signal, "SIGABRT");
      assert.match(stderr, /kernel append at .* (outside every allocation|does not allow it)/);
    } else {
      assert.equal([status, stdout.toString()], [0, `${scenario}\n`], stderr);
    }
  });
}

test.run();
