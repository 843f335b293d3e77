// A worker's life: load LLVM, then answer the pool's requests one at a time.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import koffi from "koffi";
import { type Diagnostic, PtxError } from "../../ptx-frontend/diagnostic.js";
import { InputError } from "../../scanner/index.js";
import type { LoweredBatch } from "../interface.js";
import type { Target } from "../targets.js";
import { readCodeObject } from "./code-object.js";
import { CodeGenerator } from "./codegen.js";
import { link } from "./link.js";
import { type Attempt, BackendError, type CompiledBatch, type Reply, REPORT_IT, type Request } from "./protocol.js";

/** `lower` gives one batch for each of the request's targets. */
export function serve(lower: (request: Request) => readonly LoweredBatch[]): void {
  const [libLlvm = "", lld = "", tag = "", parent = ""] = process.argv.slice(2);
  // Foreign calls run on koffi's own stack, and LLVM recurses deeply in long kernels.
  koffi.config({ sync_stack_size: 16 * 1024 * 1024 });
  dieWithParent(Number(parent));
  const send = (reply: Reply): void => void process.send?.(reply);

  let generator: CodeGenerator;
  try {
    generator = new CodeGenerator(libLlvm);
  } catch (error) {
    send({ kind: "broken", message: `cannot load ${libLlvm}: ${(error as Error).message}` });
    return;
  }

  function compile(request: Request, target: Target, lowered: LoweredBatch): CompiledBatch {
    if (lowered.kernels.length === 0) return { kernels: [], failures: lowered.failures };
    const ir = generator.withDataLayout(lowered.ir, target);
    keepIr(request, target, ir);
    const object = link(lld, generator.compile(ir, target), tag);
    const { resources, environment } = readCodeObject(object);
    const kernels = lowered.kernels.map((kernel) => {
      const used = resources.get(kernel.name);
      if (!used) throw new Error("the code object lacks the kernel");
      return { ...kernel, ...used };
    });
    return { object, environment, kernels, failures: lowered.failures };
  }

  function attempt(request: Request): Attempt[] {
    const batches = orDiagnostic(() => lower(request));
    return request.targets.map((target, index) =>
      "code" in batches ? batches : orDiagnostic(() => compile(request, target, batches[index] as LoweredBatch)),
    );
  }

  process.on("message", (request: Request) => {
    try {
      send({ kind: "attempts", attempts: attempt(request) });
    } catch (error) {
      if (error instanceof InputError) send({ kind: "bad-input", problem: error.problem });
      else send({ kind: "broken", message: (error as Error).message });
    }
    // Nothing young is alive now, so this costs a fiftieth of a collection in the middle of a kernel.
    globalThis.gc?.({ type: "minor" });
  });
  send({ kind: "ready" });
}

/** Turns what may be one kernel's fault into a diagnostic. */
function orDiagnostic<T>(work: () => T): T | Diagnostic {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError || error instanceof BackendError) throw error;
    if (error instanceof PtxError) return error.diagnostic;
    return { code: "internal-error", message: String(error), remedy: REPORT_IT };
  }
}

function keepIr({ irDirectory, module, kernels }: Request, target: Target, ir: string): void {
  if (irDirectory === undefined) return;
  const batch = createHash("sha256").update(kernels.join("\n")).digest("hex");
  try {
    mkdirSync(irDirectory, { recursive: true });
    writeFileSync(join(irDirectory, `${module.key.slice(0, 12)}-${batch.slice(0, 8)}-${target.name}.ll`), ir);
  } catch (error) {
    throw new BackendError(`cannot write IR to ${irDirectory}: ${(error as Error).message}`);
  }
}

/** A worker that is inside LLVM cannot notice that its channel has closed, so Linux is asked to kill it. */
function dieWithParent(parent: number): void {
  if (process.platform !== "linux") return;
  const PR_SET_PDEATHSIG = 1;
  const SIGKILL = 9;
  koffi.load(null).func("int prctl(int, ...)")(PR_SET_PDEATHSIG, "unsigned long", SIGKILL);
  if (process.ppid !== parent) process.exit(1);
}
