// The main loop of a worker process, which answers the pool's requests one at a time.
import koffi from "koffi";
import { InputError } from "../../scanner/problem.js";
import { toDiagnostic } from "../../support/diagnostic.js";
import { BackendError } from "../../support/errors.js";
import type { Reply } from "./protocol.js";

/** Each kind of worker has its own type of request. */
type RequestHandler = (request: never) => unknown;

/** `prepare` gets the worker's arguments, and returns its handler. An error in the handler becomes a diagnostic. */
export function serve(prepare: (args: readonly string[]) => RequestHandler): void {
  // Foreign calls run on koffi's own stack, and LLVM recurses deeply in long kernels.
  koffi.config({ sync_stack_size: 16 * 1024 * 1024 });
  dieWithParent(Number(process.argv.at(-1)));
  const send = (reply: Reply<unknown>): void => void process.send?.(reply);

  let answer: RequestHandler;
  try {
    answer = prepare(process.argv.slice(2, -1));
  } catch (error) {
    send({ kind: "broken", message: (error as Error).message });
    return;
  }
  process.on("message", (request) => {
    try {
      send({ kind: "answer", answer: answer(request as never) });
    } catch (error) {
      if (error instanceof InputError) send({ kind: "bad-input", problem: error.problem });
      else if (error instanceof BackendError) send({ kind: "broken", message: error.message });
      else send({ kind: "answer", answer: toDiagnostic(error) });
    }
    // Between requests the young generation is all garbage, so collecting costs a fiftieth of what it does in a kernel.
    globalThis.gc?.({ type: "minor" });
  });
  send({ kind: "ready" });
}

/** A worker that is busy cannot notice that its channel has closed, so Linux is asked to kill it. */
function dieWithParent(parent: number): void {
  if (process.platform !== "linux") return;
  const PR_SET_PDEATHSIG = 1;
  const SIGKILL = 9;
  koffi.load(null).func("int prctl(int, ...)")(PR_SET_PDEATHSIG, "unsigned long", SIGKILL);
  if (process.ppid !== parent) process.exit(1);
}
