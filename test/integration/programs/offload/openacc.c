/* OpenACC's three levels of parallelism, offloaded. It prints the same when it runs on the host, but for its last line.
 */
#include <complex.h>
#include <math.h>
#include <openacc.h>
#include <stdio.h>

enum { ROWS = 12, COLUMNS = 70 };

int main(void) {
  static float table[ROWS][COLUMNS];
  int total = 0, on_device = 0, bins[4] = {0};
  double complex turn = 0;
#pragma acc data copyout(table)
  {
#pragma acc parallel loop gang worker num_gangs(2) num_workers(4) vector_length(32) reduction(+ : total) copy(bins)
    for (int row = 0; row < ROWS; row++) {
      int sum = 0;
#pragma acc loop vector reduction(+ : sum)
      for (int column = 0; column < COLUMNS; column++) {
        table[row][column] = sqrtf((float)(row * column));
        sum += row ^ column;
#pragma acc atomic
        bins[row * column % 4]++;
      }
      total += sum;
    }
    /* No atomic is this wide, so GCC takes a lock. */
#pragma acc parallel loop gang worker vector num_gangs(2) num_workers(2) reduction(+ : turn) async(1)
    for (int i = 0; i < 300; i++) turn += i + I * (i % 7);
#pragma acc wait(1)
#pragma acc serial copyout(on_device)
    on_device = acc_on_device(acc_device_not_host);
  }
  printf("%d %.4f %d %d %.0f %.0f\n", total, table[7][33], bins[0], bins[3], creal(turn), cimag(turn));
  printf("on the %s\n", on_device ? "device" : "host");
  return 0;
}
