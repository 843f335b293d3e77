import { expand, forms, kernel } from "../kernels.js";

/** Each leaves in %d0 the address of 32 bytes that belong to the thread, in its space. */
const PLACES = {
  global: "add.u64 %d0, %out, 0",
  shared: ".shared .align 16 .b8 rows[2048]; mov.u64 %d0, rows; mad.wide.u32 %d0, %t, 32, %d0",
  local: ".local .align 16 .b8 rows[64]; mov.u64 %d0, rows; and.b32 %r0, %t, 1; mad.wide.u32 %d0, %r0, 32, %d0",
};
const ACCESSES = [
  "ld.SPACE.<s8|u8|s16|u16> =b32, [%d0+6]",
  "ld.SPACE.<s8|s32|u32> =b64, [%d0+12]",
  "ld.SPACE.v2.s8 {=b16, =b16}, [%d0+2]",
  "ld.SPACE.v4.u16 {=b32, _, =b32, =b32}, [%d0+8]",
  "st.SPACE.u8 [%d0+1], $b64; st.SPACE.v2.b16 [%d0+4], {$b32, $b32}; ld.SPACE.v2.b64 {=b64, =b64}, [%d0]",
];

function accessesIn(space, through) {
  const generic = through === "generic" ? `; cvta.${space}.u64 %d0, %d0` : "";
  const fill = `${PLACES[space]}; st.${space}.v2.b64 [%d0], {$b64:random, $b64:random}${generic}`;
  const lines = expand(...ACCESSES).map((line) => line.replaceAll(".SPACE", generic ? "" : `.${space}`));
  // The global case works in the first slots, and there must be an even number in all to align them.
  const row = "mov.b64 =b64, 0; mov.b64 =b64, 0";
  return forms(`${space} memory by ${through} addresses`, [row, fill, ...lines]);
}

const ORDERED_LOADS = "<ld.global.nc|ld.cg|ld.global.cv|ld.volatile|ld.relaxed.cta|ld.acquire.gpu.global|ld.global.cs>";
const ORDERED_STORES = "<st.cg|st.global.wt|st.volatile|st.relaxed.sys|st.release.gpu.global>";

export default [
  ...Object.keys(PLACES).flatMap((space) => [accessesIn(space, "its own"), accessesIn(space, "generic")]),
  kernel("cache operators and orderings", {
    inputs: ["b64", "b64"],
    outputs: ["b64", "b64"],
    body: expand(
      `${ORDERED_LOADS}.v2.b64 {%d0, %d1}, [%in]; mad.lo.u64 %d2, %d2, 3, %d0; add.u64 %d2, %d2, %d1;`,
      `${ORDERED_LOADS}.s16 %d0, [%in+2]; mad.lo.u64 %d2, %d2, 5, %d0;`,
      `${ORDERED_STORES}.v2.b64 [%out], {%d2, %d1}; <1>.b8 [%out+9], %d2; ld.volatile.b64 %d1, [%out+8]; add.u64 %d2, %d2, %d1;`,
    ).reduce((text, line) => `${text}\n${line}`, "mov.b64 %d2, 0;"),
  }),
  kernel("variables and pointers to them", {
    declarations: `
      .global .align 4 .u16 grid[3][4] = {{1, 2}, {5, 6, 7, 8}};
      .const .f64 halves[] = {0.5, -1.5, 0d4004000000000000};
      .global .u64 links[3] = {generic(grid)+10, generic(halves), grid};
      .global .align 8 .u8 packed[9] = {7, ${[0, 1, 2, 3, 4, 5, 6, 7].map((byte) => `0xFF${"00".repeat(byte)}(generic(grid)+2)`)}};
      .global .v2 .u32 pairs[2] = {{1, 2}, {3, 0xFF00(0x1234)}};`,
    outputs: Array(7).fill("b64"),
    body: `
      .const .u32 inner[2] = {41, 42};
      rem.u32 %r0, %t, 12; mov.u64 %d0, grid; mad.wide.u32 %d0, %r0, 2, %d0; ld.global.u16 %d1, [%d0]; st.b64 [%out], %d1;
      ld.global.u64 %d0, [links]; ld.u16 %d1, [%d0]; st.b64 [%out+8], %d1;
      ld.global.u64 %d0, [links+8]; ld.b64 %d1, [%d0+16]; st.b64 [%out+16], %d1;
      ld.global.u64 %d0, [links+16]; ld.global.u16 %d1, [%d0+8]; st.b64 [%out+24], %d1;
      ld.global.u64 %d0, [packed]; ld.global.u8 %d1, [packed+8]; shr.u64 %d0, %d0, 8; shl.b64 %d1, %d1, 56;
      or.b64 %d0, %d0, %d1; ld.u16 %d1, [%d0]; st.b64 [%out+32], %d1;
      ld.global.b64 %d1, [pairs+8]; st.b64 [%out+40], %d1;
      cvta.const.u64 %d0, inner; ld.u32 %d1, [%d0+4]; st.b64 [%out+48], %d1;`,
  }),
  forms("array elements, numbered variables and sums", [
    ".local .u16 row[8]; .local .b32 word<3>; and.b32 %r0, $b32, 3; st.local.u16 row[%r0+2], $b16; st.local.b32 [word2], %t;" +
      "mov.u64 %d0, row[%r0]; ld.local.u16 =b16, [%d0+4]; ld.local.b32 %r1, [word2]; add.u32 =b32, %r1+5, 1;" +
      "st.local.u16 row[7], 9; ld.local.u16 =b16, [row+14]",
  ]),
  kernel("dynamic shared memory beside static", {
    declarations: ".extern .shared .align 8 .b8 pool[];",
    shared: 520,
    outputs: ["b64", "b64", "b32"],
    body: `
      .shared .b8 odd[67];
      ld.global.b64 %d0, [%in]; mov.u32 %r0, odd; add.u32 %r0, %r0, %t; st.shared.b8 [%r0], %t;
      mov.u32 %r1, pool; mad.lo.u32 %r2, %t, 8, %r1; st.shared.b64 [%r2+8], %d0;
      bar.sync 0;
      xor.b32 %r2, %t, 63; mad.lo.u32 %r2, %r2, 8, %r1; ld.shared.b64 %d1, [%r2+8]; ld.shared.u8 %d2, [%r0];
      mov.u32 %r3, %dynamic_smem_size;
      st.global.b64 [%out], %d1; st.global.b64 [%out+8], %d2; st.global.b32 [%out+16], %r3;`,
  }),
  kernel("the first byte of shared memory has a generic address", {
    outputs: ["b32", "b32"],
    body: `
      .shared .b32 first;
      cvta.shared.u64 %d0, first; st.b32 [%d0], 77; bar.sync 0; ld.shared.b32 %r0, [first]; st.global.b32 [%out], %r0;
      setp.ne.u64 %p0, %d0, 0; isspacep.shared %p1, %d0; and.pred %p0, %p0, %p1; selp.b32 %r0, 1, 0, %p0;
      st.global.b32 [%out+8], %r0;`,
  }),
  kernel("a kernel's parameters by address", {
    outputs: ["b64"],
    body: `mov.u64 %d0, inputs; ld.param.u64 %d1, [%d0]; cvta.param.u64 %d0, inputs; ld.u64 %d2, [%d0];
      sub.u64 %d1, %in, %d1; sub.u64 %d2, %in, %d2; add.u64 %d1, %d1, %d2; st.global.b64 [%out], %d1;`,
  }),
];
