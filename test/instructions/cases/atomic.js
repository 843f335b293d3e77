import { expand, forms, kernel } from "../kernels.js";

const PLACES = {
  global: ["add.u64 %d0, %out, 0", ".global"],
  shared: [".shared .b64 cells[64]; mov.u64 %d0, cells; mad.wide.u32 %d0, %t, 8, %d0", ".shared"],
  "generic global": ["add.u64 %d0, %out, 0", ""],
  "generic shared": [".shared .b64 cells[64]; cvta.shared.u64 %d0, cells; mad.wide.u32 %d0, %t, 8, %d0", ""],
};
const OPERATIONS = expand(
  "<and|or|xor|exch>.<b32|b64>",
  "<min|max>.<s32|u32|s64|u64>",
  "add.<u32|u64|f32|f64>",
  "<inc|dec>.u32",
  "add.noftz.<f16|f16x2|bf16|bf16x2>",
);
const bits = (type) => `b${type.endsWith("x2") ? 32 : type.replace(/\D/g, "")}`;
/** Near the subnormals, where global and shared memory differ. */
const sources = {
  tiny: (random) => random.bits(25) | (random.bits(1) << 31n),
  small: (random) => (random.bits(5) << 23n) | random.bits(random.pick([1, 23])),
  opposite: (random) => (1n << 31n) | random.bits(2),
};

function inPlace(name, [address, space]) {
  const line = (operation, type, source = "") =>
    `st${space}.${bits(type)} [%d0], $${type}${source}; atom${space}.${operation} =${type}, [%d0], $${type}${source}; ld.volatile${space}.${bits(type)} =${type}, [%d0]`;
  const swaps = expand(
    `and.b32 %r0, $b32, 1; st${space}.b64 [%d0], 0; { .reg .<b16|b32|b64> v; cvt.u<1>.u32 v, %r0; atom${space}.cas.<1> =<1>, [%d0], v, $<1>; } ld.volatile${space}.b64 =b64, [%d0]`,
  ).map((text) => text.replace("cvt.ub", "cvt.u"));
  const lines = OPERATIONS.map((operation) => line(operation, operation.split(".").at(-1)));
  return forms(
    `atom on ${name} memory`,
    [`mov.b64 =b64, 0; ${address}`, ...lines, line("add.f32", "f32", ":tiny"), ...swaps],
    { sources },
  );
}

export default [
  ...Object.entries(PLACES).map(([name, place]) => inPlace(name, place)),
  ...Object.entries({ keeps: "add.f32", flushes: "add.ftz.f32" }).map(([mode, add]) =>
    forms(
      `float sums near the subnormals, in a kernel that ${mode} them`,
      [
        "mov.b64 =b64, 0",
        ...expand(
          `${add} %f0, $f32:small, 0f00000000; xor.b32 %f1, %f0, $b32:opposite; st.global.f32 [%out], <%f1|$f32:tiny>;
           atom<|.sys>.global.add.f32 =f32, [%out], <%f0|$f32:tiny>; ld.volatile.global.f32 =f32, [%out]`,
        ),
      ],
      { sources },
    ),
  ),
  forms("vectors", [
    "mov.b64 =b64, 0",
    "st.global.v2.b32 [%out], {$f32, $f32}; atom.global.add.v2.f32 {=f32, =f32}, [%out], {$f32, $f32}; ld.volatile.v2.b32 {=f32, =f32}, [%out]",
    ...expand(
      "st.global.b32 [%out], $<f16|bf16>x2; red.global.<add|min|max>.noftz.v2.<1> [%out], {$<1>, $<1>}; ld.volatile.b32 =<1>x2, [%out]",
      "st.global.b32 [%out], $<f16|bf16>x2; red.global.<min|max>.noftz.v2.<1>x2 [%out], {$<1>x2, 0}; ld.volatile.b32 =<1>x2, [%out]",
    ).map((line) => line.replace(", 0}", ", %t}")),
    "st.global.b64 [%out], 0",
  ]),
  kernel("contention", {
    block: [128, 1, 1],
    inputs: ["u32"],
    outputs: ["b64", "b64", "b64"],
    declarations: ".global .align 8 .b32 totals[4];",
    body: `
      .shared .align 8 .b32 cells[2];
      st.shared.b64 [cells], 0; bar.sync 0;
      ld.global.b32 %r0, [%in]; and.b32 %r1, %r0, 255; cvt.rn.f32.u32 %f0, %r1;
      red.global.add.u32 [totals], %r0; red.release.gpu.global.xor.b32 [totals+4], %r0;
      red.global.add.f32 [totals+8], %f0; atom.acq_rel.sys.global.inc.u32 _, [totals+12], 50;
      red.shared.max.s32 [cells], %r0; red.shared.add.f32 [cells+4], %f0;
      membar.gl; bar.sync 0;
      ld.volatile.global.b64 %d0, [totals]; ld.volatile.global.b64 %d1, [totals+8]; ld.shared.b64 %d2, [cells];
      st.global.b64 [%out], %d0; st.global.b64 [%out+8], %d1; st.global.b64 [%out+16], %d2;`,
  }),
];
