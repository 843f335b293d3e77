// Values worked out from AMD's manuals, for what a C compiler cannot be asked to select.
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { assemble, launch, waveSize } from "./support.js";

const test = suite("simulator: instructions");
const POISON = 0xdbdbdbdb;
const f32 = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
const f64 = (value) => [...new Uint32Array(Float64Array.of(value).buffer)];
const odd = (lane) => lane % 2 === 1;

const [UP, DOWN, TO_ZERO] = [1, 2, 3];
const rounding = (single, double) => `s_round_mode ${single + 4 * double};`;
const FLUSH_SINGLE = "s_denorm_mode 12;";
const FLUSH_DOUBLE = "s_denorm_mode 3;";
const NOT_IEEE = "s_setreg_imm32_b32 hwreg(1, 9, 1), 0;";
const EVEN_LANES = "s_mov_b32 exec_lo, 0x55555555;";
const scalar = (text) => `${text}; v_mov_b32 v8, s8; s_cselect_b32 s9, 1, 0; v_mov_b32 v9, s9`;
const scalarPair = (text) => `${text}; v_mov_b32 v8, s8; v_mov_b32 v9, s9`;
const mask = (text) => `${text}; s_mov_b32 exec_lo, -1; v_mov_b32 v8, s8`;

// [instructions, inputs in v1 and up, results in v8 and up]. v0 is the lane, and a result may depend on it.
const EVERYWHERE = [
  // Modes: one pair of fields for f32, and one for f64 and f16.
  [scalar("s_getreg_b32 s8, hwreg(1, 0, 8)"), [], [0xf0]],
  [`${rounding(UP, 0)} v_add_f32 v8, 1.0, v1`, [f32(2 ** -30)], [0x3f800001]],
  [`${rounding(0, UP)} v_add_f32 v8, 1.0, v1`, [f32(2 ** -30)], [0x3f800000]],
  [`${rounding(DOWN, 0)} v_sub_f32 v8, v1, v1`, [f32(3)], [0x80000000]],
  [`${rounding(TO_ZERO, 0)} v_mul_f32 v8, v1, v1`, [f32(1e30)], [0x7f7fffff]],
  [`${rounding(0, DOWN)} v_add_f64 v[8:9], -1.0, -v[1:2]`, f64(2 ** -80), [1, 0xbff00000]],
  [`${rounding(UP, UP)} v_cvt_f32_u32 v8, v1; v_rndne_f32 v9, v2`, [2 ** 24 + 1, f32(2.5)], [f32(2 ** 24 + 2), f32(2)]],
  [`${rounding(0, UP)} v_pk_add_f16 v8, v1, v2`, [0xfbff3c00, 0xfbff0001], [0xfbff3c01]],
  [`${FLUSH_SINGLE} v_mul_f32 v8, v1, v2; v_mul_f32 v9, -0.5, v3`, [1, f32(2 ** 100), 0x800000], [0, 0x80000000]],
  [`${FLUSH_DOUBLE} v_mul_f32 v8, 0.5, v1; v_pk_mul_f16 v9, v2, v3`, [0x800000, 0x04000001, 0x38007000], [0x400000, 0]],
  [`${FLUSH_SINGLE} v_mov_b32 v8, v1; v_cmp_class_f32 s8, v1, 0x80; v_mov_b32 v9, s8`, [1], [1, -1]],
  ["s_setreg_imm32_b32 hwreg(1, 23, 1), 1; v_pk_add_f16 v8, v1, v1", [0x7c007bff], [0x7c007bff]],

  // Approximations.
  [
    "v_rcp_f32 v8, v1; v_rcp_f32 v9, v2; v_rsq_f32 v10, v3",
    [1, f32(2 ** 127), 0x80000000],
    [0x7f800000, 0, 0xff800000],
  ],
  ["v_sqrt_f32 v8, v1; v_log_f32 v9, v2; v_exp_f32 v10, v3", [f32(-1), 1, f32(-127)], [0xffc00000, 0xff800000, 0]],
  ["v_sin_f32 v8, v1; v_cos_f32 v9, v2; v_cos_f32 v10, v3", [f32(0.75), f32(1e20), f32(0.25)], [f32(-1), f32(1), 0]],
  ["v_sin_f32 v8, v1; v_sin_f32 v9, v2; v_sin_f32 v10, v3", [0x80000000, 0x7f800000, 1], [0x80000000, 0xffc00000, 6]],
  ["v_fract_f32 v8, v1; v_fract_f32 v9, v2", [f32(-1.25), f32(-1e-20)], [f32(0.75), 0x3f7fffff]],
  [
    "v_trig_preop_f64 v[8:9], 1.0, 0; v_trig_preop_f64 v[10:11], 1.0, 1",
    [],
    [0x6dc9c882, 0x3fe45f30, 0x9d5f47d4, 0x3c94a7f0],
  ],

  // Modifiers and constants.
  [
    "v_add_f32 v8, v1, v1 clamp; v_add_f32 v9, v2, v2 clamp; v_mul_f32 v10, -|v1|, v1",
    [f32(3), 0x7fc00000],
    [f32(1), 0, f32(-9)],
  ],
  [
    "v_add_nc_u32 v8, v1, 9 clamp; v_sub_nc_i32 v9, v2, 1 clamp; v_sub_nc_u32 v10, 1, v1 clamp",
    [-2, 1 << 31],
    [-1, 1 << 31, 0],
  ],
  ["v_pk_mad_i16 v8, v1, v1, v1 clamp; v_pk_add_u16 v9, v1, -2", [0x7000fffd], [0x7fff0006, 0x6ffffffb]],
  [
    "v_pk_add_f16 v8, v1, 1.0; v_pk_add_f16 v9, v1, 1.0 op_sel_hi:[1,0] neg_hi:[1,0]",
    [0x42004000],
    [0x42004200, 0xc0004200],
  ],
  ["v_mov_b32 v8, v1; v_pk_add_u16 v8, v8, v8 op_sel:[1,1] op_sel_hi:[0,0]", [0x00010002], [0x00040002]],
  [
    "v_add_f64 v[8:9], 0x40140000, 0; v_mul_f64 v[10:11], 0.15915494309189532, 1.0",
    [],
    [...f64(5), 0x6dc9c882, 0x3fc45f30],
  ],
  ["v_lshrrev_b64 v[8:9], 4, 0x80000000; v_ashrrev_i64 v[10:11], 4, 0x80000000", [], [0x08000000, 0, 0xf8000000, -1]],
  [scalarPair("s_mov_b64 s[8:9], 0x80000000"), [], [0x80000000, 0]],
  [scalarPair("s_mov_b64 s[8:9], -3"), [], [-3, -1]],
  ["v_cndmask_b32 v8, v1, -|v1|, exec_lo; v_cndmask_b32 v9, 1.0, v1, null", [f32(2)], [f32(-2), f32(1)]],

  // Conversions.
  ["v_cvt_i32_f32 v8, v1; v_cvt_u32_f32 v9, v2; v_cvt_i32_f32 v10, v3", [f32(3e9), f32(-5), -1], [0x7fffffff, 0, 0]],
  ["v_cvt_pkrtz_f16_f32 v8, v1, v2", [f32(1.0009), f32(-1e9)], [0xfbff3c00]],
  ["v_cvt_pknorm_i16_f32 v8, -2.0, 0.5; v_cvt_pk_u16_u32 v9, v1, 7", [70000], [0x40008001, 0x0007ffff]],
  ["v_fma_mix_f32 v8, v1, v1, -v2 op_sel:[1,0,0] op_sel_hi:[1,1,0]", [0x42004000, f32(0.5)], [f32(5.5)]],
  ["v_fma_mixhi_f16 v8, v1, 1.0, v2", [f32(1 + 2 ** -11), f32(2 ** -40)], [0x3c01dbdb]],

  // Bits and bytes.
  [
    "v_perm_b32 v8, v1, v2, v3; v_perm_b32 v9, v1, v2, v4",
    [0x88776655, 0x44339211, 0x07040100, 0x0d0c0908],
    [0x88559211, 0xff0000ff],
  ],
  ["v_alignbit_b32 v8, v1, v2, 32; v_alignbyte_b32 v9, v1, v2, 7", [0x88776655, 0x44332211], [0x44332211, 0x77665544]],
  ["v_bfe_i32 v8, v1, 28, 8; v_bfe_u32 v9, v1, 4, 32; v_bfm_b32 v10, 3, 36", [0x90000000], [-7, 0, 0x70]],
  [
    "v_sad_u8 v8, v1, v2, 1; v_msad_u8 v9, v1, v2, 1; v_lerp_u8 v10, v1, v2, 1",
    [0x10203041, 0x20001030],
    [98, 66, 0x18102039],
  ],
  ["v_mbcnt_lo_u32_b32 v8, v1, 5; v_mbcnt_hi_u32_b32 v9, v1, 5", [0xaaaaaaaa], [(lane) => 5 + (lane >> 1), 5]],
  ["v_dot4_u32_u8 v8, v1, v1, v2 clamp; v_dot8_u32_u4 v9, v1, v1, 1", [0xff010203, -9], [-1, 465]],
  ["v_dot2_f32_f16 v8, v1, v2, 0.5 neg_hi:[1,0,0]", [0x42004000, 0x45004400], [f32(-6.5)]],
  ["v_dot2_f32_f16 v8, v1, v1, v2", [0, 1], [0]],

  // Scalars, with SCC.
  [scalar("s_add_i32 s8, 0x7fffffff, 1"), [], [1 << 31, 1]],
  [scalar("s_sub_u32 s8, 1, 2; s_subb_u32 s8, 0, 0"), [], [-1, 1]],
  [scalar("s_lshl2_add_u32 s8, 0x40000000, 3"), [], [3, 1]],
  [scalar("s_lshl_b32 s8, 0x80000000, 33"), [], [0, 0]],
  [scalar("s_movk_i32 s8, 0xfffe; s_mulk_i32 s8, 3; s_addk_i32 s8, 0x8000"), [], [-32774, 0]],
  [scalar("s_absdiff_i32 s8, 0x80000000, 1"), [], [0x7fffffff, 1]],
  [scalar("s_mov_b32 s8, 0xa50; s_bfe_i32 s8, s8, 0x80004"), [], [-91, 1]],
  [scalar("s_wqm_b32 s8, 0x1020"), [], [0xf0f0, 1]],
  [scalar("s_mov_b32 s8, 0; s_bitset1_b32 s8, 35; s_bitcmp0_b32 s8, 3"), [], [8, 0]],
  [scalarPair("s_bitreplicate_b64_b32 s[8:9], 0x80000005"), [], [0x33, 0xc0000000]],
  [scalarPair("s_mov_b32 exec_lo, 12; s_andn2_saveexec_b32 s8, 10; s_or_saveexec_b32 s9, -1"), [], [12, 2]],
  [scalar("s_mov_b32 s12, 7; s_mov_b32 m0, 2; s_movrels_b32 s8, s10"), [], [7]],

  // Lanes.
  [mask(`${EVEN_LANES} v_cmp_lt_u32 s8, v0, 8`), [], [0x55]],
  [mask(`${EVEN_LANES} v_add_co_u32 v9, s8, v0, -4`), [], [0x55555550, (lane) => (odd(lane) ? POISON : lane - 4)]],
  [mask("v_cmpx_gt_u32 3, v0; s_mov_b32 s8, exec_lo"), [], [7]],
  [
    mask("s_mov_b32 exec_lo, 0x60; v_readfirstlane_b32 s8, v0; v_writelane_b32 v9, s8, 34"),
    [],
    [5, (lane) => (lane === 2 ? 5 : POISON)],
  ],
  ["v_mov_b32 v8, v0; v_add_nc_u32 v8, v8, v8 row_shr:1", [], [(lane) => (lane % 16 ? 2 * lane - 1 : lane)]],
  ["v_mov_b32 v8, v0 row_shl:2 bound_ctrl:1", [], [(lane) => (lane % 16 < 14 ? lane + 2 : 0)]],
  ["v_mov_b32 v8, v0 row_ror:1 row_mask:2 bank_mask:1", [], [(lane) => [31, 16, 17, 18][lane - 16] ?? POISON]],
  [
    "v_mov_b32 v8, v0 row_half_mirror; v_mov_b32 v9, v0 row_share:3",
    [],
    [(lane) => lane ^ 7, (lane) => (lane & 16) + 3],
  ],
  [
    `${EVEN_LANES} v_mov_b32 v8, v0 row_xmask:1; v_mov_b32 v9, v0 quad_perm:[1,0,3,2] fi:1`,
    [],
    [POISON, (lane) => (odd(lane) ? POISON : lane + 1)],
  ],
  [
    `${EVEN_LANES} v_mov_b32 v8, v0 dpp8:[6,0,1,0,2,0,3,0]`,
    [],
    [(lane) => (odd(lane) ? POISON : lane & 2 ? 0 : (lane & 24) + (lane & 4 ? 2 : 6))],
  ],
  ["s_mov_b32 s8, 0x89abcdef; v_permlanex16_b32 v8, v0, s8, 0x01234567", [], [(lane) => 31 - lane]],
  [
    `${EVEN_LANES} v_permlane16_b32 v8, v0, -1, -1; v_permlane16_b32 v9, v0, -1, -1 op_sel:[0,1]`,
    [],
    [POISON, (lane) => (odd(lane) ? POISON : 0)],
  ],
  [
    "v_lshlrev_b32 v1, 2, v0; ds_bpermute_b32 v8, v1, v0 offset:12; ds_permute_b32 v9, v1, v0 offset:12",
    [],
    [(lane) => (lane + 3) % 32, (lane) => (lane + 29) % 32],
  ],
  [`${EVEN_LANES} ds_bpermute_b32 v8, v1, v0`, [12], [(lane) => (odd(lane) ? POISON : 0)]],
  [
    "ds_swizzle_b32 v8, v0 offset:0x401f; ds_swizzle_b32 v9, v0 offset:0x801b; ds_swizzle_b32 v10, v0 offset:0xc020",
    [],
    [(lane) => lane ^ 16, (lane) => lane ^ 3, (lane) => (lane + 1) % 32],
  ],
  ["v_mov_b32 v8, 1; v_mov_b32 v9, 2; v_swap_b32 v8, v9", [], [2, 1]],

  // LDS.
  [
    "ds_write2st64_b32 v1, v2, v3 offset0:1 offset1:2; ds_read2_b32 v[8:9], v1 offset0:128 offset1:64",
    [4, 5, 6],
    [6, 5],
  ],
  [
    "ds_write_b16_d16_hi v1, v2; ds_read_i8_d16_hi v8, v1; ds_read_i16 v9, v1",
    [6, 0x92810000],
    [0xff81dbdb, 0xffff9281],
  ],
  ["ds_write_b32 v1, v1; ds_append v8 offset:8; ds_consume v9 offset:8", [8], [8, 40]],
];

const BEFORE_RDNA4 = [
  [scalar("s_getreg_b32 s8, hwreg(1)"), [], [0x3f0]],
  [
    "v_max_f32 v8, v1, v3; v_max_f32 v9, v2, v3; v_min_f32 v10, 0, v4",
    [0x7f800001, -1, 5, 1 << 31],
    [0x7fc00001, 5, 1 << 31],
  ],
  [`${NOT_IEEE} v_max_f32 v8, v1, v2; v_med3_f32 v9, v1, 1.0, 2.0`, [0x7f800001, 5], [5, f32(1)]],
  [`v_add_f32 v8, v1, v1 mul:4; ${NOT_IEEE} ${FLUSH_SINGLE} v_add_f32 v9, v1, v1 div:2`, [f32(3)], [f32(6), f32(3)]],
  ["s_setreg_imm32_b32 hwreg(1, 8, 1), 0; v_add_f32 v8, v1, v1 clamp", [0x7fc00000], [0x7fc00000]],
  [scalar("s_mov_b32 s8, 0x8000; s_cmpk_eq_u32 s8, 0x8000"), [], [0x8000, 1]],
];

const SINCE_RDNA3 = [
  [
    "v_add_f16 v8.h, v1.l, v1.h; v_add_nc_u16 v9.l, v1.h, 1; v_cvt_f32_f16 v10, v1.h",
    [0x42004000],
    [0x4500dbdb, 0xdbdb4201, f32(3)],
  ],
  [
    "v_mov_b32 v8, v1; v_fmac_f16 v8.h, v1.l, v1.l; v_pack_b32_f16 v9, -v1.h, 1.0",
    [0x42004000],
    [0x47004000, 0x3c00c200],
  ],
  ["v_mov_b32 v8, 1; v_mov_b32 v9, 2; v_dual_mov_b32 v8, 7 :: v_dual_add_nc_u32 v9, v9, v1", [3], [7, 5]],
  ["v_mov_b32 v8, 1; v_mov_b32 v9, 2; v_dual_mov_b32 v8, v9 :: v_dual_mov_b32 v9, v8", [], [2, 1]],
  ["v_dot4_i32_iu8 v8, v1, v1, 0 neg_lo:[1,0,0]; v_dot8_i32_iu4 v9, v1, v1, 0 neg_lo:[1,1,0]", [0xff02], [4 - 255, 6]],
  [
    "v_dot2_f32_bf16 v8, v1, 2.0, 1.0; v_dot2_f16_f16 v9.h, v2, 2.0, v2.l",
    [0x40404000, 0x42004000],
    [f32(11), 0x4a00dbdb],
  ],
  ["v_dot2_bf16_bf16 v8.l, v1, v1, v1.h; v_minmax_i32 v9, 5, 7, 6", [0x40404000], [0xdbdb4180, 6]],
  [
    "ds_store_b32 v1, v2; ds_cmpstore_rtn_b32 v9, v1, v3, v2; ds_load_b32 v8, v1",
    [0, 5, 9],
    [9, (lane) => (lane ? 9 : 5)],
  ],
];

const SCALAR_FLOATS = [
  [scalar("s_mov_b32 s8, 2.0; s_fmac_f32 s8, 4.0, 0x40400000; s_cmp_nlt_f32 s8, 1.0"), [], [f32(14), 1]],
  [scalarPair("s_cvt_hi_f32_f16 s8, 0x42004000; s_cvt_f16_f32 s9, s8"), [], [f32(3), 0x4200]],
];

const wideMask = (text) => `${text}; s_mov_b64 exec, -1; v_mov_b32 v8, s8; v_mov_b32 v9, s9`;
const UPPER_LANES = "s_mov_b32 exec_lo, 0;";

const GFX9 = [
  // Masks have 64 bits.
  [wideMask(`${EVEN_LANES} v_cmp_lt_u32 s[8:9], v0, 36`), [], [0x55555555, 15]],
  [wideMask("s_mov_b32 s8, 40; v_cmp_eq_u32 s[8:9], s8, v0"), [], [0, 256]],
  [wideMask("v_cmpx_lt_u32 s[8:9], 61, v0; v_mov_b32 v10, 1"), [], [0, 0xc0000000, (lane) => (lane > 61 ? 1 : POISON)]],
  [
    "v_add_co_u32 v8, vcc, 0xffffffd8, v0; v_addc_co_u32 v9, vcc, 5, v1, vcc; v_subbrev_co_u32 v10, vcc, 1, v1, vcc",
    [7],
    [(lane) => lane - 40, (lane) => (lane < 40 ? 12 : 13), 6],
  ],
  ["v_cmp_eq_u32 vcc, 63, v0; s_cbranch_vccz 1; v_mov_b32 v8, 1", [], [1]],
  [`${UPPER_LANES} s_cbranch_execz 1; v_mov_b32 v8, 1`, [], [(lane) => (lane < 32 ? POISON : 1)]],
  [
    "v_mbcnt_lo_u32_b32 v8, v1, 0; v_mbcnt_hi_u32_b32 v9, v1, 5",
    [0xaaaaaaaa],
    [(lane) => Math.min(lane, 32) >> 1, (lane) => 5 + (Math.max(lane - 32, 0) >> 1)],
  ],

  // Lanes.
  [
    wideMask(`${UPPER_LANES} v_readfirstlane_b32 s8, v0; v_readlane_b32 s9, v0, 45; v_writelane_b32 v10, s8, 34`),
    [],
    [32, 45, (lane) => (lane === 34 ? 32 : POISON)],
  ],
  [
    "v_lshlrev_b32 v1, 2, v0; ds_bpermute_b32 v8, v1, v0 offset:12; ds_permute_b32 v9, v1, v0 offset:12",
    [],
    [(lane) => (lane + 3) % 64, (lane) => (lane + 61) % 64],
  ],
  [`${UPPER_LANES} ds_bpermute_b32 v8, v1, v0`, [12], [(lane) => (lane < 32 ? POISON : 0)]],
  [
    "ds_swizzle_b32 v8, v0 offset:0x401f; ds_swizzle_b32 v9, v0 offset:0x00a0",
    [],
    [(lane) => lane ^ 16, (lane) => (lane & 32) + 5],
  ],
  [
    "v_mov_b32 v8, v0 wave_shr:1; v_mov_b32 v9, v0 wave_rol:1; v_mov_b32 v10, v0 row_ror:8 row_mask:8",
    [],
    [(lane) => (lane ? lane - 1 : POISON), (lane) => (lane + 1) % 64, (lane) => (lane < 48 ? POISON : lane ^ 8)],
  ],
  [
    "v_mov_b32 v8, v0 row_bcast:15 row_mask:0xa; v_mov_b32 v9, v0 row_bcast:31 row_mask:0xc",
    [],
    [(lane) => (lane & 16 ? (lane & 32) + 15 : POISON), (lane) => (lane < 32 ? POISON : 31)],
  ],
  ["ds_write_b32 v1, v1; ds_append v8 offset:8; ds_consume v9 offset:8", [8], [8, 72]],

  // Which instructions keep the other half of a register.
  [
    "v_add_f16 v8, v1, v1; v_fma_legacy_f16 v9, v1, v1, v1; v_fma_f16 v10, v1, v1, v1; v_add_i16 v11, v1, v1 op_sel:[1,0,1]",
    [0x42004000],
    [0x4400, 0x4600, 0xdbdb4600, 0x8200dbdb],
  ],

  [
    "v_add_u32 v8, v1, 9 clamp; v_sub_i32 v9, v2, 1 clamp; v_subrev_u16 v10, 1, v1",
    [-2, 1 << 31],
    [-1, 1 << 31, 0xfffd],
  ],
  ["s_set_gpr_idx_on 2, gpr_idx(SRC0,DST); v_mov_b32 v7, v1; s_set_gpr_idx_off; v_mov_b32 v8, v1", [5, 6, 7], [5, 7]],
];

const CDNA = [
  ["v_accvgpr_write_b32 a1, v0; v_accvgpr_mov_b32 a7, a1; v_accvgpr_read_b32 v8, a7", [], [(lane) => lane]],
  [
    "v_pk_fma_f32 v[8:9], v[2:3], 2.0, v[2:3] op_sel:[1,0,0] op_sel_hi:[1,0,1] neg_hi:[0,0,1]",
    [0, f32(3), f32(5)],
    [f32(13), f32(5)],
  ],
  ["v_pk_mov_b32 v[8:9], v[2:3], v[4:5] op_sel:[1,0]; v_pk_mov_b32 v[10:11], 0, 0", [1, 2, 3, 4, 5], [3, 4, 0, 0]],
  ["v_dot2_f32_f16 v8, v1, v2, 0", [0x3c000200, 0x40007000], [f32(2)]],
  ["v_mov_b32 v8, v0 row_newbcast:3", [], [(lane) => (lane & 48) + 3]],
];

const LOAD_HALF = "ds_write_b16 v1, v2; ds_read_u16_d16_hi v8, v1";
const WITH_ECC = [LOAD_HALF, [6, 0x9281], [0x92810000]];

const CASES = {
  gfx900: [
    [LOAD_HALF, [6, 0x9281], [0x9281dbdb]],
    // The product is rounded before the sum, and a denormal half counts as zero.
    ["v_mad_mix_f32 v8, v1, v1, v2", [f32(1 + 2 ** -12), f32(-1)], [f32(2 ** -11)]],
    ["v_mad_mix_f32 v8, v1, v2, v1 op_sel:[0,0,1] op_sel_hi:[1,0,1]", [0x40000200, f32(2 ** 15)], [f32(2)]],
    ["v_mad_mixhi_f16 v8, v1, v2, v2 op_sel_hi:[1,0,0]", [0x4000, f32(1.5)], [0x4480dbdb]],
  ],
  gfx908: [
    WITH_ECC,
    ["v_accvgpr_write_b32 a63, v0; v_accvgpr_read_b32 v8, a63; v_mov_b32 v9, v63", [], [(lane) => lane, POISON]],
    ["v_lshlrev_b64 v[9:10], 4, v[1:2]", [1 << 28, 1], [POISON, 0, 17]],
  ],
  gfx950: [
    [
      "v_bitop3_b32 v8, v1, v2, v3 bitop3:0x1e; v_bitop3_b16 v9, v1, v2, v3 bitop3:0xca",
      [0xf0, 0xcc, 0xaa],
      [0x1e, 0xdbdb00ca],
    ],
    ["v_cvt_pk_bf16_f32 v8, v1, v2; v_cvt_f32_bf16 v9, v2", [0x3f808000, 0x3f818000], [0x3f823f80, 0x80000000]],
    ["v_cvt_pk_f16_f32 v8, v1, v2", [f32(1 + 3 * 2 ** -11), f32(-1e6)], [0xfc003c02]],
    ["v_ashr_pk_i8_i32 v8, v1, v2, 2; v_ashr_pk_u8_i32 v9, v1, v2, 2", [-12, 800], [0xdbdb7ffd, 0xdbdbc800]],
    ["v_minimum3_f32 v8, v1, v2, v1", [f32(1), 0x7fc00001], [0x7fc00001]],
  ],
  gfx906: [...GFX9, WITH_ECC, ["v_dot2_f32_f16 v8, v1, v2, 0", [0x3c000200, 0x40007000], [f32(2.25)]]],
  gfx942: [
    ...GFX9,
    ...CDNA,
    WITH_ECC,
    [
      "v_lshl_add_u64 v[8:9], v[2:3], 4, -1; v_lshl_add_u64 v[10:11], v[2:3], 5, 0",
      [0, 1 << 28, 1],
      [-1, 16, POISON, POISON],
    ],
    ["v_mov_b64 v[8:9], 0x80000000; v_mov_b64 v[10:11], 1.0", [], [0x80000000, 0, ...f64(1)]],
  ],
  gfx1030: [
    // v_cmpx_gt_u32_e64 3, v0, with a destination field of zero as LLVM 15 wrote it.
    [mask(".long 0xd4d40000, 0x00020083; s_mov_b32 s8, exec_lo"), [], [7]],
    ...EVERYWHERE,
    ...BEFORE_RDNA4,
    ["v_add_f16 v8, v1, v1; v_add_nc_u16 v9, v1, v1 op_sel:[1,0,1]", [0x42004000], [0xdbdb4400, 0x8200dbdb]],
    [
      "v_add_nc_u32_sdwa v8, sext(v1), v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_3 src1_sel:BYTE_0",
      [0xf0000001],
      [0xfffff100],
    ],
    ["v_add_f16_sdwa v8, -v1, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1", [0x42004000], [0xbc000000]],
    ["v_mov_b32_sdwa v8, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1", [0x1234], [0xdb12dbdb]],
    ["v_mov_b32 v8, 1; v_dot4c_i32_i8 v8, v1, v1; v_dot2_i32_i16 v9, v2, v2, 0", [0xff02, 0xfffd0002], [6, 13]],
    ["ds_write_b32 v1, v2; ds_cmpst_b32 v1, v2, v3; ds_read_b32 v8, v1", [0, 5, 9], [9]],
  ],
  gfx1100: [...EVERYWHERE, ...BEFORE_RDNA4, ...SINCE_RDNA3],
  gfx1151: SCALAR_FLOATS,
  gfx1201: [
    ...EVERYWHERE,
    ...SINCE_RDNA3,
    ...SCALAR_FLOATS,
    [
      "v_max_num_f32 v8, v1, v2; v_maximum_f32 v9, v2, v1; v_add_f32 v10, 1.0, 2.0 mul:2",
      [0x7f800001, 5],
      [5, 0x7fc00001, f32(6)],
    ],
    [scalarPair("v_s_rcp_f32 s8, 4.0; v_s_sqrt_f16 s9, 4.0"), [], [f32(0.25), 0x4000]],
    [scalarPair("s_mul_u64 s[8:9], 0x80000001, -2"), [], [-2, -2]],
    ["v_cvt_f32_fp8 v8, v1 byte_sel:1; v_cvt_pk_f32_bf8 v[9:10], v1", [0x7e01], [f32(448), f32(2 ** -16), 0x7fc00000]],
    ["v_cvt_pk_fp8_f32 v8, v1, v2 op_sel:[0,0,1]", [f32(17), f32(-470)], [0xff58dbdb]],
    ["v_xor_b32 v1, 5, v0; v_permlanex16_var_b32 v8, v0, v1", [], [(lane) => lane ^ 21]],
  ],
};

function kernelOf([text, inputs], target) {
  const wait = target === "gfx1201" ? "s_wait_idle" : "s_waitcnt 0";
  const body = `s_load_dwordx2 s[2:3], s[0:1], 0; ${inputs.map((value, i) => `v_mov_b32 v${i + 1}, ${value}`).join(";")}
    s_mov_b32 m0, 0; ${text}
    ${waveSize(target) === 64 ? "s_mov_b64 exec" : "s_mov_b32 exec_lo"}, -1; v_lshlrev_b32 v0, 4, v0; ${wait}; global_store_dwordx4 v0, v[8:11], s[2:3]`;
  return { body, lds: 1024, agprs: target === "gfx942" ? 8 : 0, directives: ".amdhsa_float_denorm_mode_32 3" };
}

for (const [target, cases] of Object.entries(CASES)) {
  const block = waveSize(target);
  let outputs;
  cases.forEach(([text, , results], n) => {
    test(`${target}: ${text}`, () => {
      const kernels = Object.fromEntries(cases.map((each, i) => [`case${i}`, kernelOf(each, target)]));
      outputs ??= launch(assemble(target, kernels), Object.keys(kernels), { target, block });
      for (let lane = 0; lane < block; lane++) {
        const expected = results.map((result) => (typeof result === "function" ? result(lane) : result));
        const hex = (values) => [...values].map((value) => (value >>> 0).toString(16)).join(" ");
        assert.is(hex(outputs[n].subarray(4 * lane, 4 * lane + results.length)), hex(expected), `lane ${lane}`);
      }
    });
  });
}

test.run();
