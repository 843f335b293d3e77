// Drives llama-server, the one program of llama.cpp that gives every logit of every token that it generates.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchTree } from "../../test/support/scratch.js";
import { VOCABULARY } from "./model.js";

const POLL_MS = 20;
const LOG_LINES_SHOWN = 40;

/** Starts the server, and gives `use` a way to generate. Returns what `use` does, as `result`, and the server's `log`. */
export async function withServer([command, ...args], env, use) {
  const socketPath = join(scratchTree(), "server.sock");
  const server = spawn(command, [...args, "--host", socketPath, "--parallel", "1", "--threads", "1"], {
    env: { ...process.env, GGML_NO_BACKTRACE: "1", ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  server.stderr.setEncoding("utf8").on("data", (text) => (log += text));
  const closed = once(server, "close");
  const isRunning = () => server.exitCode === null && server.signalCode === null;
  const isReady = () => call(socketPath, "/health").catch(() => false);

  let result, failure;
  try {
    while (isRunning() && !(await isReady())) await sleep(POLL_MS);
    result = await use((prompt, count) => generate(socketPath, prompt, count));
  } catch (error) {
    failure = error.message;
  }
  server.kill();
  const [status, signal] = await closed;
  if (status !== 0) failure = `llama-server ended with ${signal ?? `status ${status}`}`;
  if (failure) throw new Error([failure, ...log.split("\n").slice(-LOG_LINES_SHOWN)].join("\n"));
  return { result, log };
}

/** Greedily. The server gives each step's logits less a constant, as logarithms of probabilities. */
async function generate(socketPath, prompt, count) {
  const settings = { n_predict: count, n_probs: VOCABULARY, temperature: 0, ignore_eos: true };
  const answer = await call(socketPath, "/completion", { prompt, ...settings });
  return answer.completion_probabilities.map(({ id, top_logprobs }) => ({
    token: id,
    logits: top_logprobs.sort((a, b) => a.id - b.id).map(({ logprob }) => logprob ?? NaN),
  }));
}

async function call(socketPath, path, body) {
  const sent = request({ socketPath, path, method: body ? "POST" : "GET", agent: false }).end(JSON.stringify(body));
  const [response] = await once(sent, "response");
  const answer = await json(response);
  if (answer.error) throw new Error(answer.error.message);
  return answer;
}
