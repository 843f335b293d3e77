#include "libraries/hipfft/fourier.h"

#include <math.h>

/* Exact at every quarter turn. */
static Number root(int sign, int64_t numerator, int64_t denominator) {
  Number quarter = (double)sign * I;
  if (4 * numerator % denominator == 0) return (Number[]){1, quarter, -1, -quarter}[4 * numerator / denominator];
  return cexp(I * (sign * 2 * M_PI * (double)numerator / (double)denominator));
}

/* For a length that is a power of two. */
static void by_halves(Number *x, int64_t length, int sign) {
  for (int64_t i = 1, reversed = 0; i < length; i++) {
    int64_t bit = length / 2;
    for (; reversed & bit; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (i >= reversed) continue;
    Number moved = x[i];
    x[i] = x[reversed];
    x[reversed] = moved;
  }
  for (int64_t half = 1; half < length; half *= 2) {
    for (int64_t k = 0; k < half; k++) {
      Number twiddle = root(sign, k, 2 * half);
      for (int64_t i = k; i < length; i += 2 * half) {
        Number odd = x[i + half] * twiddle;
        x[i + half] = x[i] - odd;
        x[i] += odd;
      }
    }
  }
}

/* Bluestein's way for any length: the transform is a convolution with a chirp, which may be padded. */
static void by_chirp(Number *x, int64_t length, int64_t padded, int sign) {
  Number *chirp = allocate(length * sizeof *chirp), *kernel = allocate(padded * sizeof *kernel);
  for (int64_t i = 0; i < length; i++) {
    chirp[i] = root(sign, i * i % (2 * length), 2 * length);
    x[i] *= chirp[i];
    kernel[i] = kernel[(padded - i) % padded] = conj(chirp[i]);
  }
  by_halves(x, padded, -1);
  by_halves(kernel, padded, -1);
  for (int64_t i = 0; i < padded; i++) x[i] *= kernel[i] / (double)padded;
  by_halves(x, padded, 1);
  for (int64_t i = 0; i < length; i++) x[i] *= chirp[i];
  free(chirp);
  free(kernel);
}

void fourier(Number *data, int64_t length, int64_t step, int sign) {
  bool is_power_of_two = (length & (length - 1)) == 0;
  int64_t padded = 1;
  while (padded < (is_power_of_two ? length : 2 * length)) padded *= 2;
  Number *x = allocate(padded * sizeof *x);
  for (int64_t i = 0; i < length; i++) x[i] = data[i * step];
  if (is_power_of_two)
    by_halves(x, length, sign);
  else
    by_chirp(x, length, padded, sign);
  for (int64_t i = 0; i < length; i++) data[i * step] = x[i];
  free(x);
}
