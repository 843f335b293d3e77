#include "images/texel.h"

#include <math.h>
#include <string.h>

#define NORMALISED(name, encoding, shift)                                                                              \
  {CU_AD_FORMAT_##name##X1, {encoding, shift, 1}}, {CU_AD_FORMAT_##name##X2, {encoding, shift, 2}}, {                  \
    CU_AD_FORMAT_##name##X4, {encoding, shift, 4}                                                                      \
  }

static const struct {
  CUarray_format name;
  Format format;
} formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, {ENCODING_UNSIGNED, 0, 0}},
    {CU_AD_FORMAT_UNSIGNED_INT16, {ENCODING_UNSIGNED, 1, 0}},
    {CU_AD_FORMAT_UNSIGNED_INT32, {ENCODING_UNSIGNED, 2, 0}},
    {CU_AD_FORMAT_SIGNED_INT8, {ENCODING_SIGNED, 0, 0}},
    {CU_AD_FORMAT_SIGNED_INT16, {ENCODING_SIGNED, 1, 0}},
    {CU_AD_FORMAT_SIGNED_INT32, {ENCODING_SIGNED, 2, 0}},
    {CU_AD_FORMAT_HALF, {ENCODING_FLOAT, 1, 0}},
    {CU_AD_FORMAT_FLOAT, {ENCODING_FLOAT, 2, 0}},
    NORMALISED(UNORM_INT8, ENCODING_UNORM, 0),
    NORMALISED(UNORM_INT16, ENCODING_UNORM, 1),
    NORMALISED(SNORM_INT8, ENCODING_SNORM, 0),
    NORMALISED(SNORM_INT16, ENCODING_SNORM, 1),
};

CUresult format_find(CUarray_format name, unsigned channels, Format *format) {
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    if (formats[i].name != name) continue;
    *format = formats[i].format;
    REQUIRE(format->channels ? channels == format->channels : channels == 1 || channels == 2 || channels == 4);
    return CUDA_SUCCESS;
  }
  const char *known = constant_name("CUarray_format", name);
  REQUIRE(known);
  log_line("%s is not supported", known);
  return CUDA_ERROR_NOT_SUPPORTED;
}

size_t texel_bytes(CUarray_format name, unsigned channels) {
  Format format;
  return format_find(name, channels, &format) == CUDA_SUCCESS ? channels << format.shift : 0;
}

Format format_as_sampled(Format format, unsigned flags) {
  bool is_narrow_integer = format.encoding <= ENCODING_SIGNED && format.shift < 2;
  if (is_narrow_integer && !(flags & CU_TRSF_READ_AS_INTEGER)) {
    format.encoding = format.encoding == ENCODING_SIGNED ? ENCODING_SNORM : ENCODING_UNORM;
  }
  if (flags & CU_TRSF_SRGB && format.encoding == ENCODING_UNORM && format.shift == 0) format.encoding = ENCODING_SRGB;
  return format;
}

static float saturate(float value) { return value > 0 ? fminf(value, 1) : 0; }

/* Converts to a normalised integer: truncates to four more bits than it needs, then rounds those off with ties down. */
static uint32_t to_fraction(float value, int bits) {
  uint32_t fixed = (uint32_t)ldexpf(saturate(value), bits + 4);
  return (fixed - (fixed >> bits) + 7) >> 4;
}

static uint32_t to_srgb(float value) {
  double linear = saturate(value);
  return (uint32_t)lround(255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

/* Converts an f32 to an f16, rounding toward zero. */
static uint32_t to_half(uint32_t bits) {
  uint32_t sign = bits >> 16 & 0x8000, fraction = bits & 0x7fffff;
  int exponent = (int)(bits >> 23 & 0xff) - 127;
  if (exponent == 128) return sign | 0x7c00 | fraction >> 13 | (fraction ? 0x200 : 0);
  if (exponent > 15) return sign | 0x7bff;
  if (exponent >= -14) return sign | (uint32_t)(exponent + 15) << 10 | fraction >> 13;
  return exponent < -24 ? sign : sign | (fraction | 0x800000) >> (-1 - exponent);
}

static uint32_t encode_channel(Format format, float value, bool is_alpha) {
  int width = 8 << format.shift;
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  switch (format.encoding) {
  case ENCODING_FLOAT: return width == 16 ? to_half(bits) : bits;
  case ENCODING_SRGB: return is_alpha ? to_fraction(value, width) : to_srgb(value);
  case ENCODING_UNORM: return to_fraction(value, width);
  case ENCODING_SNORM: return value < 0 ? -to_fraction(-value, width - 1) : to_fraction(value, width - 1);
  default: return bits;
  }
}

void texel_encode(Format format, unsigned channels, const float colour[4], unsigned char texel[16]) {
  for (unsigned i = 0; i < channels; i++) {
    uint32_t bits = encode_channel(format, colour[i], i > 0 && i == channels - 1);
    memcpy(texel + (i << format.shift), &bits, (size_t)1 << format.shift);
  }
}
