// The simulator completes each access at once, so the waits are checked in the machine code, with the invalidations and
// cache bits. What each must be is in LLVM's AMDGPU guide, under the memory models of GFX6 to GFX12.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule } from "../support/compiled.js";

const BEFORE = "st.global.b32 [a+64], t;";
const AFTER = "ld.global.b32 r, [a+128];";
const KERNELS = {
  plain: AFTER,
  barrier: `${BEFORE} st.shared.b32 [cell], t; bar.sync 0; ${AFTER}`,
  counted: `${BEFORE} bar.sync 1, 64; ${AFTER}`,
  membar: `${BEFORE} membar.gl; ${AFTER}`,
  cg: "ld.global.cg.b32 r, [a];",
  relaxed: "ld.relaxed.gpu.global.b32 r, [a];",
  cv: "ld.global.cv.b32 r, [a];",
  volatile: "ld.volatile.global.b32 r, [a];",
  acquire: `ld.acquire.gpu.global.b32 t, [a]; ${AFTER} add.u32 r, r, t;`,
  release: `${BEFORE} st.release.gpu.global.b32 [a+32], t;`,
  wide: "ld.relaxed.gpu.global.v2.u64 {x, y}, [a]; st.relaxed.gpu.global.v2.u64 [a+16], {y, x};",
  spin: "AGAIN: ld.global.cg.b32 r, [a]; setp.eq.u32 p, r, 0; @p bra AGAIN;",
  flag: "st.global.cg.b32 [a], t;",
  uniform: `ld.param.u64 x, [data]; cvta.to.global.u64 x, x; ld.global.b32 r, [x+4];
    st.release.gpu.global.b32 [a+32], t; ld.acquire.gpu.global.b32 t, [a]; ld.global.b32 t, [x+12]; add.u32 r, r, t;`,
  trap: "setp.eq.u32 p, t, 5; @p trap;",
};
const kernel = ([name, body]) => `.entry ${name}(.param .u64 data) {
  .reg .b64 a, x, y; .reg .b32 t, r; .reg .pred p; .shared .b32 cell;
  ld.param.u64 a, [data]; mov.u32 t, %tid.x; mad.wide.u32 a, t, 256, a; ${body} st.global.b32 [a+192], r; }`;

const OLDER = {
  stored: "s_waitcnt_vscnt null, 0x0",
  block: "buffer_gl0_inv",
  device: "buffer_gl1_inv\nbuffer_gl0_inv",
};
/** A block is on one compute unit, whose accesses keep their order and share a cache. */
const GFX9 = { stored: "s_waitcnt vmcnt\\(0\\)", storedForBlock: "", block: "" };
const EXPECTED = {
  gfx906: { ...GFX9, device: "buffer_wbinvl1_vol", deviceLoad: "glc", systemLoad: "glc" },
  gfx90a: { ...GFX9, device: "buffer_wbinvl1_vol", deviceLoad: "glc", systemLoad: "glc" },
  gfx942: {
    ...GFX9,
    stored: `buffer_wbl2 sc1\n${GFX9.stored}`,
    device: "buffer_inv sc1",
    deviceLoad: "sc1",
    systemLoad: "sc0 sc1",
  },
  gfx1030: { ...OLDER, deviceLoad: "glc dlc", systemLoad: "glc dlc" },
  gfx1100: { ...OLDER, deviceLoad: "glc", systemLoad: "glc" },
  gfx1201: {
    stored: "s_wait_storecnt",
    block: "global_inv scope:SCOPE_SE",
    device: "global_inv scope:SCOPE_DEV",
    deviceLoad: "scope:SCOPE_DEV",
    systemLoad: "scope:SCOPE_SYS",
  },
};

const { code, notes } = await compileModule(Object.entries(KERNELS).map(kernel).join("\n"), Object.keys(EXPECTED));

for (const [target, expected] of Object.entries(EXPECTED)) {
  const { stored, storedForBlock = stored, block, device, deviceLoad, systemLoad } = expected;
  const inOrder = (name, ...steps) => assert.match(code(target, name), new RegExp(steps.join("[^]*")));

  test(`${target}: barriers wait for stores, then invalidate the block's cache`, () => {
    inOrder("barrier", "global_store", storedForBlock, "s_barrier", block, "global_load");
    inOrder("barrier", "ds_(store|write)", "(lgkmcnt|dscnt)", "s_barrier");
    inOrder("counted", "global_store", storedForBlock, "ds_cmpst", "s_sleep", block, "global_load");
  });

  test(`${target}: fences, acquires and releases reach the device's cache`, () => {
    inOrder("membar", "global_store", stored, device, "global_load");
    inOrder("acquire", `global_load.* ${deviceLoad}`, device, "global_load");
    inOrder("release", "global_store.*offset:64", stored, "global_store.*offset:32");
  });

  test(`${target}: a scalar load ends before a release, and none follows an acquire`, () => {
    inOrder("uniform", "s_load\\w+ .*0x4\n", "(lgkmcnt\\(0\\)|kmcnt 0x0)", "global_store.*offset:32");
    inOrder("uniform", device, "global_load.*offset:12");
  });

  test(`${target}: coherent loads bypass the near caches, and plain ones do not`, () => {
    for (const name of ["cg", "relaxed"]) inOrder(name, `global_load.* ${deviceLoad}`);
    for (const name of ["cv", "volatile"]) inOrder(name, `global_load.* ${systemLoad}`);
    assert.not.match(code(target, "plain"), /glc|dlc|sc[01]|scope:/);
    inOrder("spin", "global_load", "s_c?branch\\w* 65\\d{3}");
  });

  test(`${target}: a coherent vector access is one instruction`, () => {
    assert.is(code(target, "wide").match(/global_load/g).length, 1);
    inOrder("wide", `global_load_(b128|dwordx4).* ${systemLoad}`, "global_store_(b128|dwordx4)");
  });

  test(`${target}: nothing needs a trap handler, a hostcall buffer or a newer HIP`, () => {
    assert.not.match(code(target, "trap"), /s_trap/);
    assert.not.match(notes(target), /hostcall|heap|dynamic_lds_size/);
    assert.match(notes(target), /amdhsa.version:\s+- 1\s+- 2\n/);
  });
}

test("gfx942: a store that others spin on leaves the cache of its own die", () => {
  assert.match(code("gfx942", "flag"), /global_store.* sc1/);
});

test.run();
