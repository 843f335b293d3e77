// The pool's handle on one worker. It starts the process when needed, and again after each death.
import { type ChildProcess, fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { removeScratch } from "../../amdgpu-backend/llvm/scratch.js";
import { InputError } from "../../scanner/problem.js";
import type { Diagnostic } from "../../support/diagnostic.js";
import { REPORT_IT } from "../../support/diagnostic.js";
import { BackendError } from "../../support/errors.js";
import { type Reply } from "./protocol.js";

interface Death {
  readonly kind: "death";
  readonly cause: string;
  readonly stderr: string;
  readonly timedOut: boolean;
}

const FROM_OUTSIDE = ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"];
/** LLVM makes and frees millions of objects. It is faster with more of them at hand, in huge pages that malloc keeps. */
const MALLOC_TUNING = Object.entries({
  tcache_count: 4000,
  top_pad: 16 << 20,
  mmap_threshold: 32 << 20,
  trim_threshold: 256 << 20,
  hugetlb: 1,
}).map(([name, value]) => `glibc.malloc.${name}=${value}`);
const STDERR_LIMIT = 16 * 1024;
const LONGEST_TIMER_SECONDS = 2 ** 31 / 1000 - 1;
const START_SECONDS = 600;

export class WorkerProcess<Request extends object, Answer> {
  private child?: ChildProcess;
  private closed: Promise<void> = Promise.resolve();
  private stderr = "";
  private timedOut = false;
  private stopped = false;
  private greeting?: Promise<Reply<Answer> | Death>;
  private settle?: (event: Reply<Answer> | Death) => void;

  constructor(
    private readonly program: URL,
    private readonly v8Flags: readonly string[],
    private readonly args: readonly string[],
  ) {}

  /** Starts the process now, so that it is ready when it is needed. */
  async wake(): Promise<void> {
    // A `run` awaits the same promise, and throws what it does.
    await this.greeted().catch(() => undefined);
  }

  /** Ends the process for good. A `run` in progress rejects. */
  async stop(): Promise<void> {
    this.stopped = true;
    this.child?.kill("SIGKILL");
    await this.closed;
  }

  /** The answer, or why there is none. Throws `InputError` and `BackendError`. */
  async run(request: Request, seconds: number): Promise<Answer | Diagnostic> {
    let event = await this.exchange(request, seconds);
    if (wasKilled(event)) event = await this.exchange(request, seconds);
    switch (event.kind) {
      case "answer":
        return event.answer;
      case "death":
        return diagnose(event);
      case "bad-input":
        throw new InputError(event.problem);
      case "broken":
        throw new BackendError(event.message);
      case "ready":
        throw new BackendError("a worker answered out of turn");
    }
  }

  private greeted(): Promise<Reply<Answer> | Death> {
    return (this.greeting ??= this.after(() => this.start(), START_SECONDS));
  }

  private async exchange(request: Request, seconds: number): Promise<Reply<Answer> | Death> {
    const greeting = await this.greeted();
    if (greeting.kind === "death" && !wasKilled(greeting)) {
      const detail = /^\w*Error.*/m.exec(greeting.stderr)?.[0] ?? greeting.stderr.trim();
      throw new BackendError(`cannot start a worker (${greeting.cause}) ${detail}`.trim());
    }
    if (greeting.kind !== "ready") return greeting;
    // If the worker has just died, the send fails and its death is the answer.
    return this.after(() => this.child?.send(request, () => undefined), seconds);
  }

  /** Does something to the worker, and waits for its reply or its death. */
  private async after(act: () => void, seconds: number): Promise<Reply<Answer> | Death> {
    this.throwIfStopped();
    const expire = (): void => {
      this.timedOut = true;
      this.child?.kill("SIGKILL");
    };
    const timer = setTimeout(expire, Math.min(seconds, LONGEST_TIMER_SECONDS) * 1000);
    const event = await new Promise<Reply<Answer> | Death>((resolve) => {
      this.settle = resolve;
      act();
    }).finally(() => clearTimeout(timer));
    this.throwIfStopped();
    return event;
  }

  private start(): void {
    const tag = randomBytes(6).toString("hex");
    const child = fork(this.program, [tag, ...this.args, String(process.pid)], {
      execArgv: [...this.v8Flags],
      env: {
        ...process.env,
        // Reading certificates would triple Node's start-up time, and a worker uses no network.
        NODE_EXTRA_CA_CERTS: undefined,
        GLIBC_TUNABLES: [...MALLOC_TUNING, process.env.GLIBC_TUNABLES].filter(Boolean).join(":"),
      },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.child = child;
    this.stderr = "";
    this.timedOut = false;
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_LIMIT);
    });
    child.on("message", (reply: Reply<Answer>) => {
      if (!this.timedOut) this.settle?.(reply);
    });
    child.on("error", (error) => (this.stderr += error.message));
    this.closed = new Promise((resolve) => {
      child.on("close", (status, signal) => {
        this.child = this.greeting = undefined;
        removeScratch(tag);
        const cause = signal ?? `status ${status ?? 0}`;
        this.settle?.({ kind: "death", cause, stderr: this.stderr, timedOut: this.timedOut });
        resolve();
      });
    });
  }

  private throwIfStopped(): void {
    if (this.stopped) throw new BackendError("the worker was stopped");
  }
}

function wasKilled(event: Reply<unknown> | Death): boolean {
  return event.kind === "death" && !event.timedOut && FROM_OUTSIDE.includes(event.cause);
}

function diagnose(death: Death): Diagnostic {
  if (death.timedOut) {
    return { code: "compiler-timeout", message: "compiling took too long", remedy: "allow more with --timeout" };
  }
  if (wasKilled(death)) {
    const remedy = "if memory ran out, run again with fewer --jobs";
    return { code: "compiler-crash", message: `the compiler was killed by ${death.cause}`, remedy };
  }
  // Addresses differ from run to run, and the message is stored.
  const said = /^(?:LLVM|FATAL) ERROR: (.*)/m.exec(death.stderr)?.[1]?.replace(/0x[0-9a-f]{6,}/g, "_");
  const message = `the compiler ended with ${death.cause}${said ? `: ${said.slice(0, 300)}` : ""}`;
  return { code: "compiler-crash", message, remedy: REPORT_IT };
}
