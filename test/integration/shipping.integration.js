import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { NATIVE } from "../shim/support.js";
import { PROGRAM } from "../store/launch.js";
import { NOBODY, reachableCopyOf, theirDirectory } from "../support/other-user.js";
import { ptxFiles } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { findLibLlvm, tool } from "../support/tools.js";
import { shell } from "./support.js";

const testAsRoot = process.getuid() === 0 ? test : test.skip;

testAsRoot("packed with tar and unpacked elsewhere by another user, it runs with no Node and no compiler", () => {
  const source = scratchTree({ "myapp/share/kernels.ptx": ptxFiles(3)["2.ptx"] });
  cpSync(PROGRAM, join(source, "myapp/lib/launch"));
  shell(["sh", "-c", "umask 077; zluda_precompile myapp --target gfx1100,gfx1201"], { cwd: source });
  shell(["zluda_precompile", "myapp/lib", "--copy-shim"], { cwd: source });
  const [download, home] = [theirDirectory(), theirDirectory()];
  shell(["tar", "-cf", join(download, "myapp.tar"), "myapp"], { cwd: source });
  rmSync(source, { recursive: true });
  shell(["tar", "-xf", join(download, "myapp.tar")], { cwd: home, ...NOBODY });

  // The simulator and its LLVM stand in for the GPU and HIP, and may lie where only root can read.
  const simulator = join(download, "libamdhip64.so.6");
  cpSync(join(NATIVE, "simulator/libamdhip64.so.6"), simulator);
  const llvm = reachableCopyOf(findLibLlvm(), download);
  const env = [
    "PATH=/nonexistent",
    `LD_LIBRARY_PATH=${home}/myapp/lib`,
    `ZLUDA_HIP_LIB=${simulator}`,
    "ZLUDA_SIMULATE=gfx1100",
    `ZLUDA_LLVM=${llvm}`,
  ];
  const command = [tool("env"), "-i", ...env, "myapp/lib/launch", "myapp/share/kernels.ptx", "kernel2"];
  assert.is(shell(command, { cwd: home, ...NOBODY }), "21\n");
});

test.run();
