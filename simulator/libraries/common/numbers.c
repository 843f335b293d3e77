#include "libraries/common/numbers.h"

#include "vector/floats.h"

typedef union {
  uint16_t bits;
  float singles[2];
  double doubles[2];
  int8_t i8;
  int32_t i32;
  int64_t i64;
} Stored;

size_t size_of(Element element) {
  static const size_t sizes[] = {[F16] = 2,  [BF16] = 2, [F32] = 4, [F64] = 8, [C32] = 8,
                                 [C64] = 16, [I8] = 1,   [I32] = 4, [I64] = 8};
  return sizes[element];
}

/* The imaginary part of a real type stays zero. */
Number decode(Element element, const void *bytes) {
  Stored stored = {.doubles = {0, 0}};
  memcpy(&stored, bytes, size_of(element));
  switch (element) {
  case F16: return widen_half(stored.bits);
  case BF16: return widen_bfloat(stored.bits);
  case F32:
  case C32: return __builtin_complex((double)stored.singles[0], (double)stored.singles[1]);
  case I8: return stored.i8;
  case I32: return stored.i32;
  case I64: return (double)stored.i64;
  default: return __builtin_complex(stored.doubles[0], stored.doubles[1]);
  }
}

void encode(Element element, void *bytes, Number value) {
  Stored stored = {.doubles = {creal(value), cimag(value)}};
  if (element == F16 || element == BF16) stored.bits = encode_float(creal(value), element == F16 ? HALF : BFLOAT);
  if (element == F32 || element == C32) stored = (Stored){.singles = {(float)creal(value), (float)cimag(value)}};
  if (element >= I8) stored.i64 = (int64_t)creal(value);
  memcpy(bytes, &stored, size_of(element));
}

Number load_number(Element element, const void *address, int64_t index) {
  Stored stored;
  services()->read(&stored, (const char *)address + index * (int64_t)size_of(element), size_of(element));
  return decode(element, &stored);
}

void store_number(Element element, void *address, int64_t index, Number value) {
  Stored stored;
  encode(element, &stored, value);
  services()->write((char *)address + index * (int64_t)size_of(element), &stored, size_of(element));
}

Scalar scalar_at(Element element, const void *address, bool is_on_device) {
  return is_on_device ? (Scalar){element, address, 0} : (Scalar){element, NULL, decode(element, address)};
}

Number value_of(Scalar scalar) {
  return scalar.device_address ? load_number(scalar.element, scalar.device_address, 0) : scalar.value;
}
