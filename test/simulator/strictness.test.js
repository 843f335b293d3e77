// Each mistake that the simulator makes fatal, beside the corrected kernel, which must run.
import fs from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { TARGETS } from "../../dist/amdgpu-backend/targets.js";
import { scratchFile } from "../support/scratch.js";
import { assemble, attempt, launch } from "./support.js";

const test = suite("simulator: strictness");
const POISON = 0xdbdbdbdb;

function assertFatal(result, message) {
  assert.is(result.signal, "SIGABRT", result.stderr);
  assert.match(result.stderr, message);
}

const START = {
  gfx90a: "s_load_dwordx2 s[2:3], s[0:1], 0; v_mov_b32 v1, 0; s_waitcnt lgkmcnt(0);",
  gfx942: "s_load_dwordx2 s[2:3], s[0:1], 0; v_mov_b32 v1, 0; s_waitcnt lgkmcnt(0);",
  gfx1030: "s_load_dwordx2 s[2:3], s[0:1]; v_mov_b32 v1, 0; s_waitcnt lgkmcnt(0);",
  gfx1100: "s_load_b64 s[2:3], s[0:1]; v_mov_b32 v1, 0; s_waitcnt lgkmcnt(0);",
  gfx1201: "s_load_b64 s[2:3], s[0:1], 0; v_mov_b32 v1, 0; s_wait_kmcnt 0;",
};
const SCRATCH = { scratch: 16, directives: ".amdhsa_enable_private_segment 1" };
const TWO_LOADS = "global_load_b32 v2, v1, s[2:3]; global_load_b32 v3, v1, s[2:3];";
const flatAt = (aperture) => `s_mov_b64 s[4:5], src_${aperture}_base; v_mov_b32 v2, s5;`;

/** [what, message, kernel with {wrong|right} in it, declarations and launch options] */
const MISTAKES = {
  gfx1100: [
    ["an unknown mnemonic", /unknown mnemonic v_cubeid_f32/, "{v_cubeid_f32|v_fma_f32} v2, v1, v1, v1"],
    ["bytes that are no instruction", /no gfx1100 instruction/, "{.long 0xffffffff|s_nop 0}"],
    ["an unknown modifier", /unknown modifier gds/, "ds_store_b32 v1, v1 {gds|}", { lds: 4 }],
    ["an unknown hardware register", /register 2 is not/, "s_getreg_b32 s4, hwreg({2|1})"],
    ["a trap", /raised trap 2/, "{s_trap 2|}"],
    ["an early use of a load", /v3 is used before/, `${TWO_LOADS} s_waitcnt vmcnt(1); v_not_b32 v4, {v3|v2}`],
    ["overwriting a load's result", /v2 is used before/, `${TWO_LOADS} {|s_waitcnt vmcnt(0);} v_mov_b32 v2, 0`],
    [
      "a wait on the wrong counter",
      /v2 is used before/,
      "ds_load_b32 v2, v1; s_waitcnt {vmcnt|lgkmcnt}(0); v_not_b32 v2, v2",
      { lds: 4 },
    ],
    [
      "counting on scalar loads' order",
      /s4 is used before/,
      "s_load_b32 s4, s[2:3]; s_load_b32 s5, s[2:3]; s_waitcnt lgkmcnt({1|0}); s_not_b32 s6, s4",
    ],
    [
      "half a wait for a flat load of LDS",
      /v3 is used before/,
      `${flatAt("shared")} flat_load_b32 v3, v[1:2]; s_waitcnt vmcnt(0) {|lgkmcnt(0)}; v_not_b32 v3, v3`,
      { lds: 4 },
    ],
    [
      "a load past the end",
      /load at 0x\w+ is outside every allocation/,
      "global_load_b32 v2, v1, s[2:3] offset:{4000|3996}",
    ],
    [
      "a store over the end",
      /8-byte store at 0x\w+ is outside/,
      "global_store_b64 v1, v[2:3], s[2:3] offset:{3996|3992}",
    ],
    ["a store before the start", /store at 0x\w+ is outside/, "global_store_b8 v1, v1, s[2:3] offset:{-1|0}"],
    ["one stray lane", /is outside/, "v_lshlrev_b32 v1, 7, v0; global_load_b32 v2, v1, s[2:3] offset:{32|28}"],
    ["a scalar load past the end", /is outside/, "s_load_b32 s4, s[2:3], {4000|3996}"],
    ["a store to the arguments", /does not allow it/, "global_store_b32 v1, v1, {s[0:1]|s[2:3]}"],
    ["a misaligned atomic", /atomic is not aligned/, "global_atomic_add_u32 v1, v1, s[2:3] offset:{2|4}"],
    [
      "a float atomic on host memory",
      /silently drop/,
      "global_atomic_add_{f32|u32} v1, v1, s[2:3]",
      { memory: "host" },
    ],
    [
      "going beyond the LDS",
      /offset 72 is beyond the kernel's 72 bytes of LDS/,
      "ds_store_b32 v1, v1 offset:{72|68}",
      { lds: 64, launch: { lds: 8 } },
    ],
    [
      "going beyond the LDS by a flat address",
      /bytes of LDS/,
      `${flatAt("shared")} flat_store_b32 v[1:2], v1 offset:{4|0}`,
      { lds: 4 },
    ],
    [
      "going beyond the scratch",
      /beyond the kernel's 16 bytes of scratch/,
      "scratch_store_b32 off, v1, off offset:{16|12}",
      SCRATCH,
    ],
    [
      "adding the stack limit to the fixed scratch",
      /1024 bytes of scratch/,
      "scratch_store_b32 off, v1, off offset:{1024|1020}",
      { ...SCRATCH, directives: `${SCRATCH.directives}; .amdhsa_uses_dynamic_stack 1` },
    ],
    [
      "an atomic on scratch",
      /no atomics on scratch/,
      `${flatAt("private")} flat_{atomic_swap|store}_b32 v[1:2], v1`,
      SCRATCH,
    ],
    ["going beyond the VGPRs", /v8 is beyond the kernel's 8 VGPRs/, "v_mov_b32 {v8|v7}, 0", { vgprs: 8 }],
    ["indexing beyond the VGPRs", /m0 indexes beyond/, "s_mov_b32 m0, {7|6}; v_movrels_b32 v2, v1", { vgprs: 8 }],
    [
      "using VGPRs that were given back",
      /kernel's 0 VGPRs/,
      "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); {v_mov_b32 v0, 0|}",
    ],
    ["a jump into data", /which is not code/, "{s_setpc_b64 s[2:3]|}"],
  ],
  gfx90a: [
    ["a float atomic on host memory", /silently drop/, "global_atomic_add{_f32|} v1, v1, s[2:3]", { memory: "host" }],
    [
      "scratch that was not set up",
      /FLAT_SCRATCH has not been set/,
      "{scratch_store_dword v1, v1, off|}",
      { scratch: 16 },
    ],
  ],
  gfx942: [
    [
      "a wait that forgets that stores count too",
      /v2 is used before/,
      "global_load_dword v2, v1, s[2:3]; global_store_dword v1, v1, s[2:3]; s_waitcnt vmcnt({2|1}); v_not_b32 v2, v2",
    ],
    [
      "an early use of a load into an AGPR",
      /a3 is used before/,
      "global_load_dword a3, v1, s[2:3]; v_accvgpr_read_b32 v2, {a3|a2}",
      { agprs: 8 },
    ],
    [
      "a stray lane in the upper half",
      /is outside/,
      "v_lshlrev_b32 v1, 5, v0; global_load_dword v2, v1, s[2:3] offset:{1984|1980}",
      { launch: { block: 64 } },
    ],
    [
      "a float atomic on host memory at system scope",
      /silently drop/,
      "global_atomic_add_f64 v1, v[2:3], s[2:3] {sc1|}",
      { memory: "host" },
    ],
    ["going beyond the AGPRs", /a8 is beyond the kernel's 8 AGPRs/, "v_accvgpr_write_b32 {a8|a7}, 0", { agprs: 8 }],
    ["a VGPR where the AGPRs lie", /v8 is beyond the kernel's 8 VGPRs/, "v_mov_b32 {v8|v7}, 0", { vgprs: 8, agprs: 8 }],
    [
      "indexing beyond the VGPRs",
      /m0 indexes beyond/,
      "s_set_gpr_idx_on {7|6}, gpr_idx(SRC0); v_mov_b32 v2, v1",
      { vgprs: 8 },
    ],
    ["RDNA's hardware register", /register 23 is not/, "s_getreg_b32 s4, hwreg({23|4})"],
  ],
  gfx1030: [
    [
      "an early use of a load",
      /v2 is used before/,
      "global_load_dword v2, v1, s[2:3]; s_waitcnt vmcnt({16|0}); v_not_b32 v2, v2",
    ],
    [
      "scratch that was not set up",
      /FLAT_SCRATCH has not been set/,
      "{scratch_store_dword v1, v1, off|}",
      { scratch: 16 },
    ],
  ],
  gfx1201: [
    ["an early use of a load", /v2 is used before/, `${TWO_LOADS} s_wait_{dscnt|loadcnt} 0; v_not_b32 v2, v2`],
    [
      "an early use of a scalar load",
      /s4 is used before/,
      "s_load_b32 s4, s[2:3], 0; s_wait_{dscnt|kmcnt} 0; s_not_b32 s4, s4",
    ],
    [
      "a barrier that is never signalled",
      /deadlock/,
      "{|s_barrier_signal -1;} s_barrier_wait -1",
      { launch: { block: 64 } },
    ],
  ],
};

for (const [target, mistakes] of Object.entries(MISTAKES)) {
  const kernels = mistakes.flatMap(([, , text, declared], i) =>
    ["wrong", "right"].map((name, choice) => [
      `${name}${i}`,
      { ...declared, body: START[target] + text.replace(/{(.*?)\|(.*?)}/, `$${choice + 1}`) },
    ]),
  );
  let object;
  mistakes.forEach(([what, message, , declared = {}], i) => {
    test(`${target}: ${what} is fatal, and names the kernel and address`, () => {
      object ??= assemble(target, Object.fromEntries(kernels));
      const options = { target, input: new Uint32Array(1000), memory: declared.memory, ...declared.launch };
      const result = attempt(object, [`right${i}`, `wrong${i}`], options);
      assertFatal(result, message);
      assert.match(result.stderr, new RegExp(`kernel wrong${i} at 0x[0-9a-f]+ \\(`));
    });
  });
}

test("a code object for another target is fatal", () => {
  const object = assemble("gfx1101", { empty: "" });
  assertFatal(attempt(object, "empty"), /kernel empty: the code object is for gfx1101, and the device is gfx1100/);
  assert.is(attempt(object, "empty", { target: "gfx1101" }).status, 0);
});

test("a code object must allow the device's xnack and sramecc", () => {
  const run = (features) => attempt(assemble(`gfx90a${features}`, { empty: "" }), "empty", { target: "gfx90a" });
  assertFatal(run(":xnack+"), /for gfx90a:xnack\+, and the device is gfx90a:sramecc\+:xnack-/);
  assertFatal(run(":sramecc-"), /for gfx90a:sramecc-/);
  assert.is(run(":sramecc+:xnack-").status, 0);
});

test("every chip runs code built for it", () => {
  for (const { name: target } of TARGETS)
    assert.is(attempt(assemble(target, { empty: "" }), "empty", { target }).status, 0);
});

test("a block or LDS larger than the kernel allows is fatal", () => {
  const object = assemble("gfx1100", { small: { body: "", threads: 64, lds: 1024 } });
  assertFatal(attempt(object, "small", { block: 65 }), /kernel small: a block of 65 threads/);
  assertFatal(attempt(object, "small", { lds: 64513 }), /kernel small: 1024 static and 64513 dynamic bytes/);
  assert.is(attempt(object, "small", { block: 64, lds: 64512 }).status, 0);
});

test("unset registers, LDS, scratch and unlisted arguments hold poison", () => {
  const body = `${START.gfx1100} s_load_b32 s4, s[0:1], 8; ds_load_b32 v4, v1; scratch_load_b32 v5, off, off
    s_waitcnt 0; v_mov_b32 v6, s4; v_mov_b32 v7, s40; global_store_b128 v1, v[4:7], s[2:3]
    global_store_b32 v1, v20, s[2:3] offset:16`;
  const output = launch(assemble("gfx1100", { peek: { body, lds: 4, ...SCRATCH } }), "peek");
  assert.equal([...output.subarray(0, 6)], [POISON, POISON, POISON, POISON, POISON, 0]);
});

test("a damaged code object is refused with the reason", () => {
  const image = fs.readFileSync(assemble("gfx1100", { empty: "" }));
  const damage = (offset, byte) => scratchFile(Buffer.from(image).fill(byte, offset, offset + 1));
  for (const [object, reason] of [
    [damage(0, 0), /not an ELF file/],
    [damage(16, 1), /not been linked/],
    [damage(image.indexOf(".symbol"), 0x21), /metadata is damaged/],
    [damage(image.indexOf("empty.kd"), 0x21), /no descriptor/],
  ]) {
    const { stderr } = attempt(object, "empty");
    assert.match(stderr, reason);
    assert.match(stderr, /hipErrorInvalidImage/);
  }
});

test("a wrong setting is named", () => {
  const object = assemble("gfx1100", { empty: "" });
  assert.match(
    attempt(object, "empty", { target: "gfx1100,gfx9" }).stderr,
    /"gfx9", which is not simulated[^]*NoDevice/,
  );
  assertFatal(attempt(object, "empty", { env: { ZLUDA_LLVM: `${object}.so` } }), /that ZLUDA_LLVM names/);
});

test.run();
