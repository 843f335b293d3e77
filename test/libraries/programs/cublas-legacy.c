/* The API from before cublas_v2.h: one routine for each way of passing scalars, letters and results. */
#include "arrays.h"

#include "libraries/cublas/generated/api.inc"

struct cuComplex {
  float x, y;
};
struct cuDoubleComplex {
  double x, y;
};

enum { M = 5, N = 4, K = 2, LD = 6, SIZE = 48 };

static Array a, b, c;

static void begin(Type type) {
  static bool has_begun;
  if (!has_begun) start(), OK(cublasInit());
  has_begun = true;
  /* With no zeros, any triangle of it can be inverted. */
  double values[MAX_PARTS];
  for (int i = 0; i < 2 * SIZE; i++) values[i] = next_value() + 0.5;
  a = array_of(type, SIZE, values), b = seeded(type, SIZE), c = seeded(type, SIZE);
}

/* `c` is the result. */
#define EXACT(call) (call, printf("%s", #call), show(cublasGetError(), c))
#define ROUNDED(call) (call, printf("%s", #call), show_rounded(cublasGetError(), c, 4))
#define NUMBER(call) printf("%s ~ %.4f\n", #call, (double)(call))

static void results(void) {
  begin(F32);
  NUMBER(cublasSdot(N, a.at, 2, b.at, -1));
  NUMBER(cublasSasum(N, a.at, 3));
  NUMBER(cublasSnrm2(N, a.at, 1));
  NUMBER(cublasIsamax(SIZE, a.at, 1));
  NUMBER(cublasIsamin(SIZE, b.at, 1));
  NUMBER(cublasSdot(0, a.at, 1, b.at, 1));
  begin(C32);
  NUMBER(cublasCdotu(N, a.at, 1, b.at, 1).x);
  NUMBER(cublasCdotc(N, a.at, 1, b.at, 1).y);
  NUMBER(cublasScnrm2(N, a.at, 1));
  begin(C64);
  NUMBER(cublasZdotc(N, a.at, 1, b.at, 1).y);
  NUMBER(cublasDzasum(N, a.at, 1));
}

static void scalars(void) {
  begin(F64);
  EXACT(cublasDaxpy(N, 2, a.at, -2, c.at, 3));
  EXACT(cublasDrot(N, c.at, 1, element(c, LD), 1, 2, -3));
  EXACT(cublasDger(M, N, -1, a.at, 1, b.at, 2, c.at, LD));
  begin(C32);
  EXACT(cublasCscal(N, ((cuComplex){2, -1}), c.at, 2));
  EXACT(cublasCsscal(N, 3, c.at, 1));
  begin(C64);
  EXACT(cublasZaxpy(N, ((cuDoubleComplex){-1, 2}), a.at, 1, c.at, 1));
}

static void letters(void) {
  begin(F32);
  EXACT(cublasSgemm('t', 'N', M, N, K, 2, a.at, LD, b.at, LD, -1, c.at, LD));
  EXACT(cublasSgemv('n', M, N, 2, a.at, LD, b.at, 1, -1, c.at, 2));
  EXACT(cublasSgbmv('T', M, N, 1, K, 2, a.at, LD, b.at, 1, -1, c.at, 1));
  EXACT(cublasSsymm('r', 'u', M, N, 2, a.at, LD, b.at, LD, -1, c.at, LD));
  EXACT(cublasStrmm('L', 'l', 'T', 'u', M, N, 2, a.at, LD, c.at, LD));
  begin(F64);
  ROUNDED(cublasDtrsm('R', 'U', 'N', 'n', M, N, 2, a.at, LD, c.at, LD));
  begin(C32);
  EXACT(cublasCherk('L', 'c', N, K, 2, a.at, LD, -1, c.at, LD));
}

static void errors(void) {
  begin(F32);
  EXACT(cublasSgemm('N', 'N', M, N, K, 2, a.at, 1, b.at, LD, -1, c.at, LD));
  STATUS(cublasGetError());
  EXACT(cublasSgemm('?', 'N', M, N, K, 2, a.at, LD, b.at, LD, -1, c.at, LD));
  EXACT(cublasSsymm('?', 'U', M, N, 2, a.at, LD, b.at, LD, -1, c.at, LD));
  /* Does a later success hide it? */
  cublasSgemv('N', -1, N, 2, a.at, LD, b.at, 1, -1, c.at, 1);
  EXACT(cublasSscal(N, 2, c.at, 1));
}

static void memory(void) {
  start();
  void *address = NULL;
  float host[2] = {1, 2};
  STATUS(cublasInit());
  STATUS(cublasInit());
  STATUS(cublasAlloc(0, sizeof *host, &address));
  STATUS(cublasAlloc(2, sizeof *host, &address));
  STATUS(cublasSetVector(2, sizeof *host, host, 1, address, 1));
  STATUS(cublasSetKernelStream(new_stream()));
  NUMBER(cublasSasum(2, address, 1));
  STATUS(cublasFree(address));
  STATUS(cublasFree(NULL));
  STATUS(cublasShutdown());
  STATUS(cublasShutdown());
}

static void without_init(void) {
  start();
  c = filled(F32, N, 3);
  EXACT(cublasSscal(N, 2, c.at, 1));
}

MAIN(SECTION(results), SECTION(scalars), SECTION(letters), SECTION(errors), SECTION(memory), SECTION(without_init))
