// How often a loop waits for memory. test/instructions/cases/loading-loops.js has what such loops compute.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule, count } from "../support/compiled.js";

const LOAD = "ld.global.u16 half, [from];";
const SUM = `${LOAD} cvt.f32.f16 x, half; add.f32 sum, sum, x;`;
const WORK = "fma.rn.f32 sum, sum, sum, sum;".repeat(6);
const KERNELS = {
  sums: SUM + WORK,
  copies: `setp.ge.u32 p, to, limit; @p bra NEXT; ${LOAD} st.shared.u16 [to], half; NEXT: ${WORK}`,
  rolled: `.pragma "nounroll"; ${SUM} ${WORK}`,
  tiny: SUM,
};

const kernel = ([name, body]) => `.entry ${name}(.param .u64 data, .param .u32 end, .param .u32 length) {
  .reg .pred p; .reg .b16 half; .reg .b32 to, last, limit; .reg .f32 x, sum; .reg .b64 from; .shared .b16 tile[8192];
  ld.param.u64 from, [data]; ld.param.u32 last, [end]; ld.param.u32 limit, [length];
  mov.u32 to, %tid.x; shl.b32 to, to, 1; mad.wide.u32 from, to, 1, from;
  LOOP: ${body} add.u64 from, from, 64; add.u32 to, to, 64; setp.lt.u32 p, to, last; @p bra LOOP;
  st.global.f32 [from], sum; }`;

const TARGETS = ["gfx1100", "gfx942"];
const { code } = await compileModule(Object.entries(KERNELS).map(kernel).join("\n"), TARGETS);

for (const target of TARGETS) {
  test(`${target}: four iterations start their loads before any waits`, () => {
    for (const name of ["sums", "copies"]) {
      const stretches = code(target, name).split("vmcnt");
      assert.equal(stretches.map((each) => count(each, /global_load/g)).filter(Boolean), [4], name);
    }
  });
}

test("a loop that forbids unrolling keeps its one load, and so does one that the flags would double", () => {
  for (const name of ["rolled", "tiny"]) assert.is(count(code("gfx1100", name), /global_load/g), 1, name);
});

test.run();
