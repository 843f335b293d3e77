/* Every type is computed in double precision and rounded once, when it is stored. */
#pragma once

#include "libraries/common/services.h"
#include "support/support.h"

#include <complex.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))

#define REQUIRE(condition, error)                                                                                      \
  do {                                                                                                                 \
    if (!(condition)) return (error);                                                                                  \
  } while (0)

typedef double complex Number;
typedef enum { NO_ELEMENT, F16, BF16, F32, F64, C32, C64, I8, I32, I64 } Element;

size_t size_of(Element element);
Number decode(Element element, const void *bytes);
void encode(Element element, void *bytes, Number value);

/* C's complex product would give NaN for a real infinity, by multiplying it with a zero imaginary part. */
INLINE Number times(Number a, Number b) { return cimag(a) == 0 && cimag(b) == 0 ? creal(a) * creal(b) : a * b; }
INLINE Number over(Number a, Number b) { return cimag(a) == 0 && cimag(b) == 0 ? creal(a) / creal(b) : a / b; }

/* These two are for a device's memory. */
Number load_number(Element element, const void *address, int64_t index);
void store_number(Element element, void *address, int64_t index, Number value);

/* An alpha or beta. One on the host is read at the call, and one on the device when the work runs. */
typedef struct {
  Element element;
  const void *device_address;
  Number value;
} Scalar;

Scalar scalar_at(Element element, const void *address, bool is_on_device);
Number value_of(Scalar scalar);
