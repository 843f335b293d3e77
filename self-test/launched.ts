// Runs a program through `zluda`, as a user would, and survives its crash or its hang.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const SECONDS_FOR_A_LINE = 60;
const MESSAGES_KEPT = 5;

export interface Launcher {
  readonly zluda: string;
  readonly env: NodeJS.ProcessEnv;
}

/** Passes on each line of its output. Gives what went wrong, with its last messages, or nothing if it succeeded. */
export async function runLaunched(
  { zluda, env }: Launcher,
  command: readonly string[],
  onLine: (line: string) => void,
): Promise<string[]> {
  const child = spawn(zluda, ["--", ...command], { env, stdio: ["ignore", "pipe", "pipe"] });
  const timer = setTimeout(() => child.kill("SIGKILL"), 1000 * SECONDS_FOR_A_LINE);
  let messages: string[] = [];
  createInterface(child.stderr).on("line", (line) => (messages = [...messages, line].slice(-MESSAGES_KEPT)));
  createInterface(child.stdout).on("line", (line) => {
    timer.refresh();
    onLine(line);
  });
  const [status, signal] = (await once(child, "close")) as [number | null, string | null];
  clearTimeout(timer);
  if (status === 0) return [];
  const ending = signal ? `crashed with ${signal}` : `ended with status ${String(status)}`;
  return [child.killed ? `no answer in ${SECONDS_FOR_A_LINE} s` : ending, ...messages];
}
