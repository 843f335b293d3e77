// Replaces this process with a program, which Node 20 cannot do itself. A parent that stayed would have to relay
// signals, and would deliver a terminal's Ctrl-C twice.
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import koffi from "koffi";

const F_SETFD = 2;
const SIG_DFL = 0;

/** Returns only if the program could not be started, with the errno. `args` are the last of this process's own. */
export function exec(args: readonly string[], environment: Record<string, string>): number {
  const libc = koffi.load("libc.so.6");
  const fcntl = libc.func("int fcntl(int descriptor, int command, int argument)");
  const signal = libc.func("intptr_t signal(int number, intptr_t handler)");
  const execvp = libc.func("int execvp(void *file, void **argv)");

  // Node has marked the standard streams to be closed, and ignores these two signals.
  for (const descriptor of [0, 1, 2]) fcntl(descriptor, F_SETFD, 0);
  for (const number of [constants.signals.SIGPIPE, constants.signals.SIGXFSZ]) signal(number, SIG_DFL);
  Object.assign(process.env, environment);
  const argv = originalBytes(args);
  execvp(argv[0], [...argv, null]);
  return koffi.errno();
}

/** Node decodes arguments as UTF-8, which a file's name need not be. Each result ends in NUL. */
function originalBytes(args: readonly string[]): Buffer[] {
  const all = readFileSync("/proc/self/cmdline", "latin1").split("\0").slice(0, -1);
  return all.slice(-args.length).map((word) => Buffer.from(`${word}\0`, "latin1"));
}
