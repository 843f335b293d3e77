// `zluda_precompile --serve [PID]`, which the shim starts at a program's first miss.
import { serve } from "../pipeline/resident/serve.js";

// The system sends this when the program ends. With a handler, a file that is being written is finished first.
process.on("SIGTERM", () => process.exit());

try {
  await serve(process.stdin, process.stdout, process.argv[3]);
  process.exit();
} catch (error) {
  process.stderr.write(`${(error as Error).message}\n`, () => process.exit(2));
}
