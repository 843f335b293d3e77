// A copy of the compiler gets a family of instructions, in two new files that declare no properties.
import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { runCases } from "../instructions/harness.js";
import { kernel } from "../instructions/kernels.js";
import { either, until } from "../instructions/waiting.js";
import { scratchTree } from "../support/scratch.js";

const FORMS = `import { form } from "../forms.js";
export default {
  lane: form("lane", "b32", "=b32"),
  others: form("others", "b32", "=b32"),
  peek: form("peek", "space=shared b32", "=b32, []"),
  poke: form("poke", "space=shared b32", "[], b32"),
  halve: form("halve", "b32", "=b32, b32"),
};`;

const RULES = `import novel from "../../../ptx-frontend/instructions/novel.js";
import { constant, f32, i32 } from "../../llvm/ir/values.js";
import { lowering } from "../rules.js";
import { activeLanes, laneId } from "../warp/lanes.js";
export default lowering(novel, {
  lane: ({ ir }) => laneId(ir),
  others: ({ ir }) => activeLanes(ir),
  peek: (context) => context.ir.load(i32, context.pointer(0), { volatile: true }),
  poke: (context) => context.ir.store(context.b, context.pointer(0), { volatile: true }),
  halve: ({ ir, a }) => ir.binary("fmul", ir.bitcast(a, f32), constant(f32, 0x3f000000)),
});`;

function extendedCompiler() {
  const root = scratchTree();
  for (const name of ["dist", "package.json"]) cpSync(join(ROOT, name), join(root, name), { recursive: true });
  for (const name of ["node_modules", "runtime-shim"]) symlinkSync(join(ROOT, name), join(root, name));
  writeFileSync(join(root, "dist/ptx-frontend/instructions/novel.js"), FORMS);
  writeFileSync(join(root, "dist/amdgpu-backend/lowering/instructions/novel.js"), RULES);
  execFileSync(process.execPath, [join(root, "dist/scripts/bundle.js")]);
  return join(root, "dist/cli/zluda_precompile.js");
}

/** Each thread's result is its %r0. */
function expecting(name, body, resultOf) {
  const options = { declarations: ".shared .b32 flag;", inputs: [(_, thread) => thread], outputs: ["b32"] };
  const made = kernel(name, { ...options, body: `${body} st.global.b32 [%out], %r0;` });
  const results = new BigUint64Array(made.threads).map((_, thread) => BigInt(resultOf(thread)));
  return { ...made, expected: Buffer.from(results.buffer) };
}

const SWAP = "shfl.sync.bfly.b32 %r0, %t, 1, 31, -1;";
const CASES = [
  expecting(
    "its result may differ between lanes",
    either("lane.b32 %r1; and.b32 %r1, %r1, 1; setp.eq.u32 %p6, %r1, 0;", SWAP, `${SWAP} add.u32 %r0, %r0, 100;`),
    (thread) => (thread ^ 1) + 100 * (thread & 1),
  ),
  expecting(
    "lanes may wait with it, and release each other",
    `st.shared.b32 [flag], 0; bar.sync 0;
     ${either("setp.ne.u32 %p6, %t, 0;", until("peek.shared.b32 %r0, [flag]; setp.ne.u32 %p7, %r0, 0;"))}
     mov.b32 %r0, 7; poke.shared.b32 [flag], %r0;`,
    () => 7,
  ),
  expecting(
    "it may be a collective, which lanes reach after a lock",
    `st.shared.b32 [flag], 0; bar.sync 0; ${until("atom.shared.exch.b32 %r1, [flag], 1; setp.eq.u32 %p7, %r1, 0;")}
     atom.shared.exch.b32 %r1, [flag], 0; others.b32 %r0;`,
    () => 0xffffffff,
  ),
  expecting(
    "it may mind subnormals",
    `ld.global.b32 %r1, [%in]; add.ftz.f32 %f0, %r1, %r1; shl.b32 %r1, %r1, 1; halve.b32 %r0, %r1;`,
    (thread) => thread,
  ),
];

const faultsOf = runCases("", CASES, { cli: extendedCompiler() });
for (const each of CASES) test(each.name, () => assert.equal(faultsOf(each), []));

test.run();
