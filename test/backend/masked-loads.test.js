// How often a row of masked loads waits for memory. test/instructions/cases/masked-loads.js has what they compute.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule, count } from "../support/compiled.js";

const ROW = [0, 1, 2, 3, 4, 5, 6, 7];
const MASKS = {
  guard: (load) => `@p ${load}`,
  branch: (load) => `{ @!p bra JOIN; ${load} JOIN: }`,
};
/** The type of the register, that of the load, and the first use. */
const ELEMENTS = {
  half: ["b16", "b16", "cvt.f32.f16 x, R;"],
  byte: ["b16", "s8", "cvt.rn.f32.s16 x, R;"],
  float: ["b32", "b32", "mul.rn.f32 x, R, 0f40400000;"],
};

function kernel(name, mask, [held, loaded, use]) {
  const load = (index) => `setp.lt.u32 p, t, n; add.u32 t, t, 128; mov.${held} r${index}, 0;
    ${mask(`ld.global.${loaded} r${index}, [a+${256 * index}];`)}`;
  const store = (index) => `${use.replace("R", `r${index}`)} st.global.f32 [a+${256 * index}], x;`;
  return `.entry ${name}(.param .u64 data, .param .u32 length) {
    .reg .pred p; .reg .b32 t, n, x; .reg .${held} r<8>; .reg .b64 a;
    ld.param.u64 a, [data]; ld.param.u32 n, [length]; mov.u32 t, %tid.x; mad.wide.u32 a, t, 4, a;
    ${ROW.map(load).join("\n")} ${ROW.map(store).join("\n")} }`;
}

const KERNELS = Object.keys(MASKS).flatMap((mask) => Object.keys(ELEMENTS).map((element) => [mask, element]));
const TARGETS = ["gfx942", "gfx1030", "gfx1100", "gfx1201"];
const { code } = await compileModule(
  KERNELS.map(([mask, element]) => kernel(`${mask}_${element}`, MASKS[mask], ELEMENTS[element])).join("\n"),
  TARGETS,
);

for (const target of TARGETS) {
  test(`${target}: all the loads start before any waits`, () => {
    for (const name of KERNELS.map((each) => each.join("_"))) {
      const [beforeWait] = code(target, name).split(/vmcnt|s_wait_loadcnt/);
      assert.is(count(beforeWait, /global_load/g), ROW.length, name);
    }
  });
}

test("the address of a masked load reads no register beside its addend, which may await another load", async () => {
  const body = (mask) => `(.param .u64 data, .param .u32 length) {
    .reg .pred p; .reg .b32 t, n, x; .reg .b64 a, b;
    ld.param.u64 a, [data]; ld.param.u32 n, [length]; mov.u32 t, %tid.x; mov.b32 x, 0; setp.lt.u32 p, t, n;
    ${mask("mad.lo.s32 x, t, n, t; mul.wide.s32 b, x, 4; add.s64 b, b, a; ld.global.b32 x, [b];")} st.global.b32 [a], x; }`;
  const compiled = await compileModule(`.entry masked ${body(MASKS.branch)} .entry plain ${body(String)}`);
  assert.not.match(compiled.code("gfx1100", "masked"), /v_mad_u64_u32/);
  assert.match(compiled.code("gfx1100", "plain"), /v_mad_u64_u32/);
});

test.run();
