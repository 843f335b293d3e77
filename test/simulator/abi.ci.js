// The simulator's own declarations of HIP, against HIP 6's real headers.
import fs from "node:fs";
import path from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { hipHeaders } from "../../dist/scripts/setup/headers.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { llvmTool } from "../support/tools.js";
import { execute, LIBRARY, ROOT } from "./support.js";

const test = suite("simulator: HIP's ABI");
const read = (name) => fs.readFileSync(path.join(ROOT, "simulator/hip", name), "utf8");
const all = (text, pattern) => [...text.matchAll(pattern)];

/** Every constant, size and offset that types.h declares. */
function facts() {
  const types = read("types.h");
  const constants = all(types, /(?:#define |X\()(hip\w+|HIP_LAUNCH\w+)|(\w+) = \d/g).map(([, a, b]) => a ?? b);
  const layouts = all(types, /typedef struct {([^}]*)} (\w+);/g).flatMap(([, body, name]) => [
    `sizeof(${name})`,
    ...all(body, /(\w+)(?:\[\d+\])?[,;]/g)
      .filter(([, field]) => !field.startsWith("unset"))
      .flatMap(([, field]) => [`offsetof(${name}, ${field})`, `sizeof ((${name} *)0)->${field}`]),
  ]);
  return [...constants, ...layouts];
}

function evaluate(includes) {
  const prints = facts().map((fact) => `printf("${fact} = %lld\\n", (long long)(${fact}));`);
  const source = `#include "hip/functions.h"\n#include <stdio.h>\nint main(void) {\n${prints.join("\n")}\n}`;
  const output = scratchFile("");
  const flags = ["-D__HIP_PLATFORM_AMD__", ...includes.map((directory) => `-I${directory}`)];
  execute(llvmTool("clang"), [...flags, "-x", "c", "-", "-o", output], source);
  return execute(output, []).toString().split("\n");
}

test("functions, constants and layouts are HIP's", () => {
  // With HIP's header in place of types.h, a prototype that differs from HIP's does not compile.
  const substitute = scratchTree({
    "hip/types.h": "#include <hip/hip_runtime_api.h>",
    "hip/functions.h": read("functions.h"),
    "hip/graph_functions.h": read("graph_functions.h"),
  });
  const ours = evaluate([path.join(ROOT, "simulator")]);
  assert.ok(ours.length > 300);
  assert.equal(ours, evaluate([substitute, hipHeaders(6)]));
});

test("the library exports what it declares, which is all that the shim calls", () => {
  const symbols = execute(llvmTool("llvm-objdump"), ["--dynamic-syms", LIBRARY]).toString();
  const exported = all(symbols, /DF \.text.* (\w+)$/gm).map(([, name]) => name);
  const declared = all(read("functions.h") + read("graph_functions.h"), /\b((?:hip|zluda)\w+)\(/g).map(
    ([, name]) => name,
  );
  assert.equal(exported.sort(), declared.sort());

  const table = ["functions.h", "graph_functions.h"]
    .map((name) => fs.readFileSync(path.join(ROOT, "runtime-shim/hip", name), "utf8"))
    .join("");
  const missing = all(table, /X\((hip\w+),/g).filter(([, name]) => !exported.includes(name));
  assert.equal(missing, []);
});

test.run();
