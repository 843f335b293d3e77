// Compiles PTX as a user does, for tests that look at the result without running it.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { filesIn, runJson } from "./precompiler.js";
import { scratchTree } from "./scratch.js";
import { llvmTool } from "./tools.js";

export const count = (text, pattern) => text.match(pattern)?.length ?? 0;

/**
 * Compiles a module. `code(target, kernel)` gives that kernel's instructions, one a line, and `notes(target)` the
 * metadata of the objects.
 */
export async function compileModule(text, targets = ["gfx1100"], flags = []) {
  const folder = scratchTree({ "module.ptx": `.version 8.7\n.target sm_90\n.address_size 64\n${text}` });
  const { report, status } = await runJson([folder, "--target", targets.join(), ...flags]);
  const read = (program, flag, target) => {
    const objects = filesIn(join(folder, ".zluda"), ".hsaco").filter((path) => path.includes(`/${target}/`));
    return execFileSync(llvmTool(program), [flag, ...objects], { encoding: "utf8", maxBuffer: Infinity });
  };
  const listings = {};
  const code = (target, kernel) => {
    const listing = (listings[target] ??= read("llvm-objdump", "-d", target));
    const body = listing.split(`<${kernel}>:\n`)[1].split("\n\n")[0];
    return body
      .replace(/\s*\/\/.*/g, "")
      .replace(/^\t/gm, "")
      .replace(/^(s_delay_alu|s_code_end|s_nop).*\n?/gm, "");
  };
  return { report, status, code, notes: (target) => read("llvm-readelf", "--notes", target) };
}
