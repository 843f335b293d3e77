#include "libraries/hipfft/fourier.h"

#include <math.h>

/* exp(sign * 2 pi i * numerator / denominator), exact at every quarter turn. */
static Number root_of_unity(int sign, int64_t numerator, int64_t denominator) {
  Number quarter = (double)sign * I;
  if (4 * numerator % denominator == 0) return (Number[]){1, quarter, -1, -quarter}[4 * numerator / denominator];
  return cexp(I * (sign * 2 * M_PI * (double)numerator / (double)denominator));
}

/* The iterative radix-2 Cooley-Tukey transform, for a length that is a power of two. */
static void radix2_fft(Number *x, int64_t length, int sign) {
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
      Number twiddle = root_of_unity(sign, k, 2 * half);
      for (int64_t i = k; i < length; i += 2 * half) {
        Number odd = x[i + half] * twiddle;
        x[i + half] = x[i] - odd;
        x[i] += odd;
      }
    }
  }
}

/* Bluestein's algorithm, for any length: the transform is a convolution with a chirp, padded to a power of two. */
static void bluestein_fft(Number *x, int64_t length, int64_t padded, int sign) {
  Number *chirp = allocate(length * sizeof *chirp), *kernel = allocate(padded * sizeof *kernel);
  for (int64_t i = 0; i < length; i++) {
    chirp[i] = root_of_unity(sign, i * i % (2 * length), 2 * length);
    x[i] *= chirp[i];
    kernel[i] = kernel[(padded - i) % padded] = conj(chirp[i]);
  }
  radix2_fft(x, padded, -1);
  radix2_fft(kernel, padded, -1);
  for (int64_t i = 0; i < padded; i++) x[i] *= kernel[i] / (double)padded;
  radix2_fft(x, padded, 1);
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
    radix2_fft(x, length, sign);
  else
    bluestein_fft(x, length, padded, sign);
  for (int64_t i = 0; i < length; i++) data[i * step] = x[i];
  free(x);
}
