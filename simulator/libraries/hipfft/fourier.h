#pragma once

#include "libraries/common/numbers.h"

/* The discrete Fourier transform, in place and unscaled, of `length` numbers that lie `step` apart. `sign` is that of
 * the exponent. */
void fourier(Number *data, int64_t length, int64_t step, int sign);
