/* Bit scans as AMD defines them: -1 where there is no such bit. */
#pragma once

#include "support/support.h"

INLINE uint32_t trailing_zeros(uint64_t value) { return value ? (uint32_t)__builtin_ctzll(value) : UINT32_MAX; }

INLINE uint32_t leading_zeros(uint64_t value, unsigned bits) {
  return value ? (uint32_t)__builtin_clzll(value) - (64 - bits) : UINT32_MAX;
}

INLINE uint32_t leading_sign_bits(int64_t value, unsigned bits) {
  return leading_zeros((uint64_t)(value < 0 ? ~value : value), bits);
}

INLINE uint32_t reverse_bits(uint32_t value) {
  value = (value >> 1 & 0x55555555) | (value & 0x55555555) << 1;
  value = (value >> 2 & 0x33333333) | (value & 0x33333333) << 2;
  value = (value >> 4 & 0x0f0f0f0f) | (value & 0x0f0f0f0f) << 4;
  return __builtin_bswap32(value);
}
