// Our linker beside lld, on kernels with calls, recursion, constant tables and the environment.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KERNEL_SYMBOL } from "../../dist/amdgpu-backend/interface.js";
import { CodeGenerator } from "../../dist/amdgpu-backend/llvm/codegen.js";
import { link } from "../../dist/amdgpu-backend/llvm/link.js";
import { readRelocatable } from "../../dist/amdgpu-backend/llvm/relocatable.js";
import { lowerBatch } from "../../dist/amdgpu-backend/lower-batch.js";
import { findTarget } from "../../dist/amdgpu-backend/targets.js";
import { parseModule } from "../../dist/ptx-frontend/index.js";
import { scratchFile } from "../support/scratch.js";
import { findLibLlvm, llvmTool } from "../support/tools.js";

const generator = new CodeGenerator(findLibLlvm());
const module = parseModule(readFileSync(new URL("../shim/programs/stack.ptx", import.meta.url)));
const NAMES = module.kernels.map(({ name }) => name);

const tool = (name, ...args) => execFileSync(llvmTool(name), args, { encoding: "utf8", stdio: "pipe" });

function sectionsOf(path) {
  const rows = tool("llvm-readelf", "-SW", path).matchAll(/\] (\.\S+) +\S+ +(\w{16}) (\w+) (\w+)/g);
  const bytes = readFileSync(path);
  const section = ([, name, address, ...range]) => {
    const [offset, size] = range.map((digits) => parseInt(digits, 16));
    return [name, { address, content: bytes.toString("hex", offset, offset + size) }];
  };
  return Object.fromEntries(Array.from(rows, section));
}

for (const target of ["gfx1100", "gfx942"].map(findTarget)) {
  const [{ modules }] = lowerBatch(module, NAMES, [target]);
  const objects = modules.map(({ ir }) => generator.compile(generator.withDataLayout(ir, target), target));
  const inputs = modules.map(({ kernel: { name }, environment }, index) => {
    return { name, environment, object: readRelocatable(objects[index]) };
  });

  test(`${target.name}: given the same addresses, lld writes the same code, descriptors and metadata`, () => {
    for (const [index, input] of inputs.entries()) {
      const ours = scratchFile(link([{ ...input, name: KERNEL_SYMBOL }]));
      const sections = sectionsOf(ours);
      const table = /(\w+) R zluda.environment/.exec(tool("llvm-nm", ours))?.[1] ?? "0";
      const at = (name) => `${name} 0x${sections[name].address} : { *(${name}) }`;
      const script = scratchFile(
        `SECTIONS { ${at(".rodata")} HIDDEN(zluda.environment = . + 0x${table} - ABSOLUTE(.)); ${at(".text")} }`,
      );
      const theirs = scratchFile("");
      tool("ld.lld", "-shared", "-T", script, scratchFile(objects[index]), "-o", theirs);
      for (const name of [".text", ".rodata", ".note"]) {
        const { content } = sectionsOf(theirs)[name];
        assert.is(sections[name].content.slice(0, content.length), content, `${name} of ${input.name}`);
      }
    }
  });

  test(`${target.name}: LLVM's tools find every kernel under its own name, and nothing to warn of`, () => {
    const path = scratchFile(link(inputs));
    const all = execFileSync("sh", [
      "-c",
      `"$0" --all --hash-symbols "$1" 2>&1`,
      llvmTool("llvm-readelf"),
      path,
    ]).toString();
    assert.not.match(all, /warning|error|zluda\.kernel/);
    assert.equal(
      all.match(/(?<=\.symbol: +)\S+/g),
      NAMES.map((name) => `${name}.kd`),
    );
    const hashed = tool("llvm-readelf", "--hash-symbols", path);
    for (const name of NAMES) assert.match(hashed, new RegExp(`FUNC +GLOBAL +PROTECTED +\\d+ ${name}\\n`));
  });
}

test.run();
