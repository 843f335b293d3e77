// The second entry of each kernel, which the shim chooses on Windows. test/windows runs kernels through it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { TARGETS } from "../../dist/amdgpu-backend/targets.js";
import { precompile } from "../../dist/cli/index.js";
import { filesIn, ptxModule } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { llvmTool } from "../support/tools.js";

const STUB_BYTES = 256;
const ENTRY_FIELD = 16;
const targets = [...new Map(TARGETS.map(({ rdna, name }) => [rdna, name])).values()];
const folder = scratchTree({ "module.ptx": ptxModule(["first", "second"]) });
await precompile([folder], { targets });

for (const target of targets) {
  test(`${target}: each descriptor's entry follows a stub that invalidates the scalar cache and branches there`, () => {
    const file = (suffix) => filesIn(folder, suffix).find((path) => path.includes(`/${target}/`));
    const object = readFileSync(file(".hsaco"));
    const descriptors = /descriptors=(\S+)/
      .exec(readFileSync(file(".index"), "latin1"))[1]
      .split(",")
      .map(Number);
    assert.is(descriptors.length, 2);
    for (const descriptor of descriptors) {
      // A descriptor's address is its offset, since the first segment starts the file.
      const entry = descriptor + Number(object.readBigInt64LE(descriptor + ENTRY_FIELD));
      const range = [`--start-address=${entry - STUB_BYTES}`, `--stop-address=${entry - STUB_BYTES + 16}`];
      const listing = execFileSync(llvmTool("llvm-objdump"), ["-d", ...range, file(".hsaco")], { encoding: "utf8" });
      assert.match(listing, /s_dcache_inv.*\n\s*s_wait\w+ (lgkmcnt\(0\)|0x0).*\n\s*s_branch 60 .*<(first|second)>/);
    }
  });
}

test.run();
