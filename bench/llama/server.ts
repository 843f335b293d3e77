// Drives llama-server, the one program of llama.cpp that gives every logit of every token that it generates.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchTree } from "../../scripts/scratch.js";
import type { Command } from "../../scripts/setup/commands.js";
import { VOCABULARY } from "./model.js";

/** A generated token, and the logits of the whole vocabulary that it was chosen from. */
export interface GeneratedToken {
  readonly token: number;
  readonly logits: readonly number[];
}

export type Generate = (prompt: readonly number[], count: number) => Promise<[GeneratedToken, ...GeneratedToken[]]>;

export interface ServerRun<T> {
  readonly result: T;
  readonly log: string;
}

interface Completion {
  readonly completion_probabilities: readonly {
    readonly id: number;
    readonly top_logprobs: { readonly id: number; readonly logprob: number | null }[];
  }[];
}

const POLL_MS = 20;
const LOG_LINES_SHOWN = 40;

/**
 * Starts the server, and gives `use` a way to generate.
 * Returns what `use` does, as `result`, and the server's `log`.
 */
export async function withServer<T>(
  [command = "", ...args]: Command,
  env: NodeJS.ProcessEnv,
  use: (generate: Generate) => Promise<T>,
): Promise<ServerRun<T>> {
  const socketPath = join(scratchTree(), "server.sock");
  const server = spawn(command, [...args, "--host", socketPath, "--parallel", "1", "--threads", "1"], {
    env: { ...process.env, GGML_NO_BACKTRACE: "1", ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  server.stderr.setEncoding("utf8").on("data", (text: string) => (log += text));
  const closed = once(server, "close");
  const isRunning = (): boolean => server.exitCode === null && server.signalCode === null;
  const isReady = (): Promise<unknown> => call(socketPath, "/health").catch(() => false);

  const attempt = async (): Promise<{ result: T }> => {
    while (isRunning() && !(await isReady())) await sleep(POLL_MS);
    return { result: await use((prompt, count) => generate(socketPath, prompt, count)) };
  };
  const failure = (why: string): Error => new Error([why, ...log.split("\n").slice(-LOG_LINES_SHOWN)].join("\n"));

  const outcome = await attempt().catch((error: unknown) => error as Error);
  server.kill();
  await closed;
  const { exitCode, signalCode } = server;
  if (exitCode !== 0) throw failure(`llama-server ended with ${signalCode ?? `status ${String(exitCode)}`}`);
  if (!("result" in outcome)) throw failure(outcome.message);
  return { ...outcome, log };
}

/** Takes the likeliest token at each step. The server gives log-probabilities, which are the logits less a constant. */
async function generate(socketPath: string, prompt: readonly number[], count: number): ReturnType<Generate> {
  const settings = { n_predict: count, n_probs: VOCABULARY, temperature: 0, ignore_eos: true };
  const answer = (await call(socketPath, "/completion", { prompt, ...settings })) as Completion;
  const [first, ...rest] = answer.completion_probabilities.map(({ id, top_logprobs }) => ({
    token: id,
    logits: top_logprobs.sort((a, b) => a.id - b.id).map(({ logprob }) => logprob ?? NaN),
  }));
  if (!first) throw new Error("llama-server generated no token");
  return [first, ...rest];
}

async function call(socketPath: string, path: string, body?: object): Promise<unknown> {
  const sent = request({ socketPath, path, method: body ? "POST" : "GET", agent: false }).end(JSON.stringify(body));
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  const answer = (await json(response)) as { readonly error?: { readonly message: string } };
  if (answer.error) throw new Error(answer.error.message);
  return answer;
}
