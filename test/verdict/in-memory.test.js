// PTX that reaches the driver from the heap is found in the stores above the program's libraries.
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, output, run, SHIM } from "../shim/support.js";
import { ptxModule } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { compile, LOADER } from "./support.js";

const HOST = build("plugin_host.c", { flags: ["-ldl"] });

/** Each has PTX of its own. */
function unpacker(name, files = {}) {
  const directory = join(scratchTree(files), "lib");
  mkdirSync(directory);
  const ptx = JSON.stringify(ptxModule(["k", name]));
  return build("unpacker.c", { directory, flags: ["-shared", "-fPIC", `-DPTX=${ptx}`, SHIM] });
}

test("a library's copy of its PTX is found beside or above it, even if it is opened late or through a link", async () => {
  const [first, second] = [unpacker("first"), unpacker("second")];
  const link = join(scratchTree(), "link.so");
  symlinkSync(second, link);
  assert.match(run([HOST, first]).stderr, "a module in memory is not precompiled");
  assert.ok((await compile([first, dirname(dirname(second))])).ok);
  assert.is(output([HOST, first, link]), "7\n7\n");

  chmodSync(join(dirname(first), ".zluda"), 0o777);
  const { status, stderr } = run([HOST, first]);
  assert.is(status, 1);
  assert.match(stderr, "another user could have written");
});

test("a file that the program reads is found if one of its libraries lies in the precompiled folder", async () => {
  const library = unpacker("third", { "share/k.ptx": ptxModule(["k"]) });
  const app = dirname(dirname(library));
  await compile(app);
  const command = [LOADER, "data", join(app, "share/k.ptx"), "k"];
  assert.is(output(command, { LD_PRELOAD: library, ASAN_OPTIONS: "verify_asan_link_order=0" }), "k: 7\n");
  // The working directory is no place to take code from.
  assert.match(run(command, {}, { cwd: app }).stdout, "CUDA_ERROR_NO_BINARY_FOR_GPU");
});

test.run();
