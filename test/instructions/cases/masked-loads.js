// Loads of each width that some lanes skip, into registers that keep another value there.
import { expand, forms } from "../kernels.js";

/** The ways to write the mask. `{}` stands for the load into `r`, whose source is the thread's first input. */
const MASKS = {
  guard: "@$pred {}",
  branch: "{ @$pred bra JOIN; {} JOIN: }",
  otherwise: "{ @$pred bra ELSE; {} bra JOIN; ELSE: not.TYPE r, r; JOIN: }",
};
const LOADS = {
  b16: expand("ld<.global|>.<u8|s8|u16|s16> r, [%in];", "ld.global.<u8|s8> t, [%in]; mov.b16 r, t;"),
  b32: expand("ld.global.<u8|s8|u16|s16|f32> r, [%in];", "ld.global.v2.b32 {t, r}, [%in];"),
  b64: expand("ld.global.<s8|u32|s32|f64> r, [%in];"),
};
const USES = {
  b16: "cvt.u32.u16 =b32, r; cvt.s32.s16 =b32, r; cvt.f32.f16 =f32, r",
  b32: "shr.s32 =b32, r, 3; mul.rn.f32 =f32, r, 0f40400000",
  b64: "shr.s64 =b64, r, 3",
};

export default Object.entries(MASKS).flatMap(([name, mask]) =>
  Object.entries(LOADS).map(([type, loads]) => {
    const start = `.reg .${type} r, t; mov.${type} r, $${type}; not.${type} t, r;`;
    const masked = (load) => mask.replace("{}", load).replace("TYPE", type);
    const lines = loads.map((load) => `${start} ${masked(load)} ${USES[type]}`);
    return forms(`${name} into ${type}`, lines);
  }),
);
