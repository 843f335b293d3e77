#include "decode/spellings.h"

#include "support/support.h"

#include <stdio.h>

/* Replaces the first occurrence of `from`. A final "$" matches the end. Every rule applies, in order. */
static const struct {
  const char *from, *to;
} RULES[] = {
    /* Before RDNA 3: memory. */
    {"_dwordx16$", "_b512"},
    {"_dwordx8$", "_b256"},
    {"_dwordx4$", "_b128"},
    {"_dwordx3$", "_b96"},
    {"_dwordx2$", "_b64"},
    {"_dword$", "_b32"},
    {"_dword_addtid$", "_addtid_b32"},
    {"_ubyte$", "_u8"},
    {"_sbyte$", "_i8"},
    {"_ushort$", "_u16"},
    {"_sshort$", "_i16"},
    {"_byte$", "_b8"},
    {"_short$", "_b16"},
    {"_ubyte_d16$", "_d16_u8"},
    {"_sbyte_d16$", "_d16_i8"},
    {"_short_d16$", "_d16_b16"},
    {"_ubyte_d16_hi$", "_d16_hi_u8"},
    {"_sbyte_d16_hi$", "_d16_hi_i8"},
    {"_short_d16_hi$", "_d16_hi_b16"},
    {"_byte_d16_hi$", "_d16_hi_b8"},
    {"2st64_", "_2addr_stride64_"},
    {"ds_read2_", "ds_read_2addr_"},
    {"ds_write2_", "ds_write_2addr_"},
    {"ds_wrxchg2_", "ds_wrxchg_2addr_"},
    {"ds_read_", "ds_load_"},
    {"ds_write_", "ds_store_"},
    {"ds_wrxchg_", "ds_storexchg_"},

    /* LDS puts "d16" last, and the other spaces put it first. */
    {"_u8_d16$", "_d16_u8"},
    {"_i8_d16$", "_d16_i8"},
    {"_u16_d16$", "_d16_b16"},
    {"_u8_d16_hi$", "_d16_hi_u8"},
    {"_i8_d16_hi$", "_d16_hi_i8"},
    {"_u16_d16_hi$", "_d16_hi_b16"},
    {"_b8_d16_hi$", "_d16_hi_b8"},
    {"_b16_d16_hi$", "_d16_hi_b16"},

    /* GFX9. */
    {"v_add_u32$", "v_add_nc_u32"},
    {"v_add_i32$", "v_add_nc_i32"},
    {"v_sub_u32$", "v_sub_nc_u32"},
    {"v_sub_i32$", "v_sub_nc_i32"},
    {"v_subrev_u32$", "v_subrev_nc_u32"},
    {"v_addc_co_", "v_add_co_ci_"},
    {"v_subb_co_", "v_sub_co_ci_"},
    {"v_subbrev_co_", "v_subrev_co_ci_"},
    {"v_accvgpr_read_", "v_mov_"},
    {"v_accvgpr_write_", "v_mov_"},
    {"v_accvgpr_mov_", "v_mov_"},
    {"_legacy_f16$", "_f16"},
    {"_legacy_u16$", "_u16"},
    {"_legacy_i16$", "_i16"},

    /* Before RDNA 3: arithmetic. */
    {"_andn1_", "_and_not0_"},
    {"_andn2_", "_and_not1_"},
    {"_orn1_", "_or_not0_"},
    {"_orn2_", "_or_not1_"},
    {"s_ff1_", "s_ctz_"},
    {"s_flbit_i32_b", "s_clz_i32_u"},
    {"s_flbit_", "s_cls_"},
    {"v_ffbh_u32$", "v_clz_i32_u32"},
    {"v_ffbh_i32$", "v_cls_i32"},
    {"v_ffbl_b32$", "v_ctz_i32_b32"},
    {"v_cvt_flr_", "v_cvt_floor_"},
    {"v_cvt_rpi_", "v_cvt_nearest_"},
    {"v_cvt_pknorm_", "v_cvt_pk_norm_"},
    {"v_cvt_pkrtz_", "v_cvt_pk_rtz_"},
    {"v_dot2c_", "v_dot2acc_"},
    {"_legacy_f32$", "_dx9_zero_f32"},
    {"_tru_", "_t_"},

    /* RDNA 4. Its _num forms behave as the older ones do outside IEEE mode, which it lacks. */
    {"_num_", "_"},
    {"s_add_co_ci_", "s_addc_"},
    {"s_sub_co_ci_", "s_subb_"},
    {"s_add_co_", "s_add_"},
    {"s_sub_co_", "s_sub_"},
    {"s_addk_co_", "s_addk_"},
    {"v_mad_co_", "v_mad_"},

    {"v_dual_", "v_"},
};

void respell(const char *mnemonic, char *name, size_t size) {
  char text[96], changed[sizeof text];
  (void)snprintf(text, sizeof text, "%s$", mnemonic);
  for (size_t i = 0; i < COUNT(RULES); i++) {
    const char *match = strstr(text, RULES[i].from);
    if (!match) continue;
    const char *rest = match + strlen(RULES[i].from);
    (void)snprintf(changed, sizeof changed, "%.*s%s%s", (int)(match - text), text, RULES[i].to, *rest ? rest : "$");
    memcpy(text, changed, sizeof text);
  }
  (void)snprintf(name, size, "%.*s", (int)strcspn(text, "$"), text);
}
