// A long wait shows on a terminal, and leaves nothing behind.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { output, run } from "../shim/support.js";
import { tool } from "../support/tools.js";
import { fileOf, numbered, PROGRAM, withLlvmHook } from "./support.js";

const MANGLED = "_ZN2at6native6kernelIfEEvPT_";
const FILE = fileOf(numbered(2).replace("k2", MANGLED));
const slowly = () => withLlvmHook("! grep -q 'store i32 2' || sleep 1.5");
const ON_TERMINAL = [tool("python3"), "-c", "import pty, sys; pty.spawn(sys.argv[1:])"];
// eslint-disable-next-line no-control-regex -- These are the terminal's escape sequences.
const DRAWN = /\x1b7\x1b\[\?7l\x1b\[K(.*?)\x1b\[\?7h\x1b8/g;

test("a terminal shows the kernel and how many are done, and then is wiped", () => {
  const seen = output([...ON_TERMINAL, PROGRAM, FILE, "k1", MANGLED], { ...slowly(), TERM: "xterm" });
  assert.match([...seen.matchAll(DRAWN)].at(-1)[1], /^zluda: 1 kernel done, [1-9]\d* s; compiling kernel$/);
  assert.ok(seen.endsWith(`\x1b8\x1b[K${MANGLED} 2\r\n`));
});

test("a pipe, and a terminal that has no escape sequences, get one line", () => {
  assert.is(run([PROGRAM, FILE, MANGLED], slowly()).messages.length, 1);
  assert.not.match(output([...ON_TERMINAL, PROGRAM, FILE, MANGLED], { ...slowly(), TERM: "dumb" }), "\x1b");
});

test.run();
