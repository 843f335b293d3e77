// The pool's handle on one worker. It starts the process when needed, and again after each death.
import { type ChildProcess, fork } from "node:child_process";
import { constants, setPriority } from "node:os";
import { InputError } from "../../scanner/problem.js";
import type { Diagnostic } from "../../support/diagnostic.js";
import { BackendError } from "../../support/errors.js";
import { type Death, explainDeath, wasKilledFromOutside } from "./death.js";
import type { Reply } from "./protocol.js";

export interface WorkerCommand {
  /** A script that calls `serve`. */
  readonly program: URL;
  readonly args: () => readonly string[];
  /** Options for Node itself. */
  readonly execArgv: readonly string[];
  readonly env: () => NodeJS.ProcessEnv;
  readonly isBackground?: boolean;
}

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

  constructor(private readonly command: WorkerCommand) {}

  /** Starts the process now, so that it is ready when it is needed. */
  prestart(): void {
    // If starting fails, the first `run` reports it.
    this.greeted().catch(() => undefined);
  }

  /** Ends the process for good. A `run` in progress rejects. */
  async stop(): Promise<void> {
    this.stopped = true;
    this.child?.kill("SIGKILL");
    await this.closed;
  }

  /**
   * The answer, or why there is none.
   * A worker that is killed gets a second try. Throws `InputError` and `BackendError`.
   */
  async run(request: Request, seconds: number): Promise<Answer | Diagnostic> {
    let event = await this.exchange(request, seconds);
    if (event.kind === "death" && wasKilledFromOutside(event)) event = await this.exchange(request, seconds);
    switch (event.kind) {
      case "answer":
        return event.answer;
      case "death":
        return explainDeath(event);
      case "bad-input":
        throw new InputError(event.problem);
      case "broken":
        throw new BackendError(event.message);
      case "ready":
        throw new BackendError("a worker answered out of turn");
    }
  }

  /** Starts the process unless it is running, and gives its first message. */
  private greeted(): Promise<Reply<Answer> | Death> {
    return (this.greeting ??= this.after(() => this.start(), START_SECONDS));
  }

  private async exchange(request: Request, seconds: number): Promise<Reply<Answer> | Death> {
    const greeting = await this.greeted();
    if (greeting.kind === "death" && !wasKilledFromOutside(greeting)) {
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
    const { program, args, execArgv, env, isBackground } = this.command;
    const child = fork(program, [...args(), String(process.pid)], {
      execArgv: [...execArgv],
      env: env(),
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.child = child;
    if (isBackground && child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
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
