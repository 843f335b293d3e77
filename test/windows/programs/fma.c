/* Prints a digest of fmal's results on doubles in each direction of rounding, where the sum nearly cancels. */
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static double next(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return 1 + (double)(state >> 12) * 0x1p-52;
}

int main(void) {
  static const int directions[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD};
  long double (*volatile fused)(long double, long double, long double) = fmal;
  uint64_t digest = 0;
  for (int i = 0; i < 30000; i++) {
    volatile double a = next(), b = next(), c = -a * b * (1 + ldexp(next(), -(i % 61)));
    fesetround(directions[i % 3]);
    long double result = fused(a, b, c);
    fesetround(FE_TONEAREST);
    uint64_t mantissa = 0;
    memcpy(&mantissa, &result, sizeof mantissa);
    digest = digest * 31 + mantissa;
  }
  printf("%llx\n", (unsigned long long)digest);
}
