// Which local variables stay out of scratch memory. test/instructions/cases/frames.js has what they then compute.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule } from "../support/compiled.js";

const FRAME = ".local .align 8 .b8 frame[16];";
const KERNELS = {
  indexed: [false, FRAME],
  compared: [false, `${FRAME} mov.u64 at, frame; setp.eq.u64 p, at, out; @p mov.b32 x, 7;`],
  large: [true, ".local .align 8 .b8 frame[68];"],
  generic: [true, `${FRAME} cvta.local.u64 at, frame; st.global.b64 [out+8], at;`],
  bytes: [true, `${FRAME} mov.u64 at, frame; mad.wide.u32 at, y, 1, at; st.local.b8 [at], x;`],
};

const kernel = ([name, [, start]]) => `.entry ${name}(.param .u64 address) {
  .reg .pred p; .reg .b32 x, y; .reg .b64 out, at; ld.param.u64 out, [address]; ld.global.v2.b32 {x, y}, [out]; ${start}
  mov.u64 at, frame; mad.wide.u32 at, x, 4, at; st.local.b32 [at], y;
  mov.u64 at, frame; mad.wide.u32 at, y, 4, at; ld.local.b32 x, [at]; st.global.b32 [out], x; }`;

const { code } = await compileModule(Object.entries(KERNELS).map(kernel).join("\n"), ["gfx1100"]);

for (const [name, [needsScratch]] of Object.entries(KERNELS)) {
  test(`${name}: ${needsScratch ? "in scratch" : "in registers"}`, () => {
    assert.match(code("gfx1100", name), /global_store_b32/);
    assert.is(/scratch_load/.test(code("gfx1100", name)), needsScratch);
  });
}

test.run();
