/* OpenMP's constructs, offloaded. It prints the same when it runs on the host, but for its last line. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 200 };

#pragma omp declare target
static int offset = 5;
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
#pragma omp end declare target

static void reductions(void) {
  double x[COUNT], norm = 0;
  int most = 0;
#pragma omp target teams distribute parallel for simd num_teams(3) thread_limit(4) map(from : x) reduction(+ : norm)   \
    reduction(max : most)
  for (int i = 0; i < COUNT; i++) {
    x[i] = sqrt(i) + exp(-i / 50.0);
    norm += x[i] * x[i];
    if (i * 37 % 101 + offset > most) most = i * 37 % 101 + offset;
  }
  printf("reductions: %.6f %.6f %d\n", x[77], norm, most);
}

static void sharing(void) {
  int on_host = 1, locked = 0, counted = 0, rows[16], tasks[4];
#pragma omp target map(tofrom : on_host, locked, counted) map(from : rows, tasks)
  {
    on_host = omp_is_initial_device();
#pragma omp parallel num_threads(4)
    {
#pragma omp for schedule(dynamic, 3)
      for (int i = 0; i < 16; i++) rows[i] = i * i;
#pragma omp critical
      locked += rows[15 - omp_get_thread_num()];
#pragma omp atomic
      counted += omp_get_num_threads();
#pragma omp barrier
#pragma omp single
      for (int i = 0; i < 4; i++) {
#pragma omp task firstprivate(i)
        tasks[i] = fibonacci(5 + i);
      }
    }
    int *heap = malloc(sizeof *heap);
    *heap = locked + counted;
    printf("from the region: %d\n", *heap);
    free(heap);
  }
  printf("sharing: %d %d %d %d\n", locked, counted, tasks[0], tasks[3]);
  printf("on the %s\n", on_host ? "host" : "device");
}

int main(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
  reductions();
  sharing();
  return 0;
}
