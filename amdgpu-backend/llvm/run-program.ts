// Runs a program from a worker. Node's spawn forks, which makes all of LLVM's memory copy-on-write, so that each page
// faults when it is next written. On Linux, posix_spawn avoids that.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { getSystemErrorName } from "node:util";
import koffi from "koffi";

export interface ProgramExit {
  readonly error?: Error | undefined;
  readonly status: number | null;
  readonly signal: string | null;
  readonly stderr: string;
}

/** `scratch` is a directory where the program's standard error may be kept. */
type RunProgram = (program: string, args: readonly string[], scratch: string) => ProgramExit;

const STDERR = 2;
const O_WRONLY_CREAT = 0o101;
/** More than any C library's posix_spawn_file_actions_t. */
const FILE_ACTIONS_BYTES = 256;

const throughNode: RunProgram = (program, args) => spawnSync(program, args, { encoding: "utf8", windowsHide: true });

function throughPosixSpawn(): RunProgram {
  const libc = koffi.load(null);
  const initialize = libc.func("int posix_spawn_file_actions_init(void *)");
  const addOpen = libc.func("int posix_spawn_file_actions_addopen(void *, int, const char *, int, int)");
  const destroy = libc.func("int posix_spawn_file_actions_destroy(void *)");
  const spawn = libc.func("int posix_spawnp(_Out_ int *, const char *, void *, void *, const char **, const char **)");
  const wait = libc.func("int waitpid(int, _Out_ int *, int)");
  const environment = [...Object.entries(process.env).map((pair) => pair.join("=")), null];

  return (program, args, scratch) => {
    const [actions, log] = [Buffer.alloc(FILE_ACTIONS_BYTES), join(scratch, "stderr")];
    const [child, state]: [[number], [number]] = [[0], [0]];
    initialize(actions);
    addOpen(actions, STDERR, log, O_WRONLY_CREAT, 0o600);
    const failure = spawn(child, program, actions, null, [program, ...args, null], environment) as number;
    destroy(actions);
    if (failure !== 0)
      return { error: new Error(getSystemErrorName(-failure)), status: null, signal: null, stderr: "" };
    while (wait(child[0], state, 0) < 0 && koffi.errno() === constants.errno.EINTR);
    const signal = Object.entries(constants.signals).find(([, number]) => number === (state[0] & 0x7f))?.[0] ?? null;
    return { status: signal ? null : state[0] >> 8, signal, stderr: readFileSync(log, "utf8") };
  };
}

let chosen: RunProgram | undefined;

/** Chooses at the first call, since koffi cannot be configured once it has loaded a library. */
export const runProgram: RunProgram = (...args) =>
  (chosen ??= process.platform === "linux" ? throughPosixSpawn() : throughNode)(...args);
