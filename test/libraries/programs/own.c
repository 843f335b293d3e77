/* What only our libraries do, so that there is no recording of it. */
#include "arrays.h"

#include "libraries/cublas/generated/api.inc"

int cublasZgemm3m(cublasHandle_t handle);
void cublasSrotg(float *a, float *b, float *c, float *s);

static cublasHandle_t h;
static const float two = 2;

static void version(void) {
  int value = 0;
  OK(cublasGetProperty(MAJOR_VERSION, &value));
  printf("%d\n", value);
}

static void scale(void) {
  start();
  OK(cublasCreate_v2(&h));
  Array x = filled(F32, 2, 3);
  RESULT(cublasSscal_v2(h, 2, &two, x.at, 1), x);
  OK(cublasDestroy_v2(h));
}

static void refusals(void) {
  start();
  OK(cublasCreate_v2(&h));
  for (int i = 0; i < 2; i++) STATUS(cublasZgemm3m(h));
  STATUS(cublasSscal_v2_64(h, 1LL << 32, &two, NULL, 1));
  OK(cublasDestroy_v2(h));
}

static void refusal_without_status(void) {
  float a = 3, b = 4, c = 0, s = 0;
  printf("before\n");
  cublasSrotg(&a, &b, &c, &s);
  printf("%g\n", c);
}

/* The simulator stops if a handle of rocBLAS is used on a device that is not its own. */
static void two_devices(void) {
  cublasHandle_t handles[2];
  CUcontext contexts[2];
  Array arrays[2];
  MUST(cuInit(0));
  for (int i = 0; i < 2; i++) {
    MUST(cuDevicePrimaryCtxRetain(&contexts[i], i));
    MUST(cuCtxSetCurrent(contexts[i]));
    OK(cublasCreate_v2(&handles[i]));
    arrays[i] = filled(F32, 1, i + 1);
  }
  for (int i = 0; i < 2; i++) OK(cublasSscal_v2(handles[i], 1, &two, arrays[i].at, 1));
  OK(cublasSetStream_v2(handles[0], new_stream()));
  STATUS(cublasSscal_v2(handles[0], 1, &two, arrays[0].at, 1));
  for (int i = 0; i < 2; i++) {
    MUST(cuCtxSetCurrent(contexts[i]));
    RESULT(cublasDestroy_v2(handles[i]), arrays[i]);
  }
}

static void after_a_reset(void) {
  start();
  OK(cublasCreate_v2(&h));
  MUST(cuDevicePrimaryCtxReset_v2(0));
  cublasHandle_t second = NULL;
  STATUS(cublasCreate_v2(&second));
  Array x = filled(F32, 1, 3);
  RESULT(cublasSscal_v2(second, 1, &two, x.at, 1), x);
  OK(cublasDestroy_v2(second));
  OK(cublasDestroy_v2(h));
}

static void destroy_late(void) { STATUS(cublasDestroy_v2(h)); }

static void at_exit(void) {
  atexit(destroy_late);
  OK(cublasCreate_v2(&h));
}

MAIN(SECTION(version), SECTION(scale), SECTION(refusals), SECTION(two_devices), SECTION(after_a_reset),
     SECTION(at_exit), SECTION(refusal_without_status))
