// The resident compiler: answers one program's misses until that program ends or has been quiet for a while.
import { readFileSync } from "node:fs";
import type { Writable } from "node:stream";
import { InputError } from "../../scanner/problem.js";
import type { ModuleFiles } from "../../store/manifest.js";
import { PtxError } from "../../support/diagnostic.js";
import { UsageError } from "../../support/errors.js";
import { ResidentCompiler } from "./compiler.js";
import { encodeMessage, type Message, readMessages } from "./messages.js";

const DEFAULT_IDLE_SECONDS = 60;
const CHECK_MS = 250;

/** Rejects if the environment is broken, as where LLVM is missing. `program` is the ID of the process that asks. */
export async function serve(input: AsyncIterable<Buffer>, output: Writable, program?: string): Promise<void> {
  const idleMs = 1000 * idleSeconds();
  const compiler = new ResidentCompiler((note) => output.write(encodeMessage(0, ["note", note])));
  const rights = rightsOf(program);
  let pending = 0;
  let lastBusy = performance.now();
  let timer: NodeJS.Timeout | undefined;

  async function respond({ id, fields }: Message): Promise<void> {
    pending++;
    output.write(encodeMessage(id, await answer(compiler, fields)));
    pending--;
    lastBusy = performance.now();
  }

  await new Promise<void>((end, fail) => {
    timer = setInterval(() => {
      const isIdle = pending === 0 && !compiler.isReadingAhead && performance.now() - lastBusy > idleMs;
      // A program that has given up its rights must not keep them through us.
      if (isIdle || rightsOf(program) !== rights) end();
    }, CHECK_MS);
    const listen = async (): Promise<void> => {
      for await (const message of readMessages(input)) respond(message).catch(fail);
    };
    output.on("error", () => end());
    listen().then(end, fail);
  }).finally(() => {
    clearInterval(timer);
    return compiler.stop();
  });
}

/** Every request begins with its kind, the module's key, and the module's fatbins or nothing. */
async function answer(compiler: ResidentCompiler, fields: Message["fields"]): Promise<(string | Uint8Array)[]> {
  const [kind = "", key = "", , ...words] = fields.map((field, index) => (index === 2 ? "" : field.toString()));
  try {
    const module = compiler.findModule(key, fields[2]);
    if (!module) return ["unknown-module"];
    if (kind === "manifest") return filesAnswer(await compiler.manifest(module, words[0] === "strict"));
    if (kind !== "kernel") throw new UsageError(`a request for "${kind}" is not known; update zluda_precompile`);
    const [target = "", name = "", ...ahead] = words;
    return filesAnswer(await compiler.kernel(module, target, name, ahead));
  } catch (error) {
    if (error instanceof InputError) return ["error", error.problem.message];
    if (error instanceof PtxError || error instanceof UsageError) return ["error", error.message];
    throw error;
  }
}

function filesAnswer(files: ModuleFiles): (string | Uint8Array)[] {
  return ["files", ...[...files].flat()];
}

function idleSeconds(): number {
  const text = process.env.ZLUDA_JIT_IDLE || String(DEFAULT_IDLE_SECONDS);
  if (!(Number(text) >= 0)) throw new UsageError(`ZLUDA_JIT_IDLE is "${text}". Give a number of seconds.`);
  return Number(text);
}

/** Its user and group IDs, where the system shows them. */
function rightsOf(program: string | undefined): string | undefined {
  try {
    return program && /^Uid:.*\nGid:.*/m.exec(readFileSync(`/proc/${program}/status`, "utf8"))?.[0];
  } catch {
    return undefined;
  }
}
