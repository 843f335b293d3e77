#include "arrays.h"

#include "libraries/cublas/generated/api.inc"

#include <pthread.h>

enum {
  N = CUBLAS_OP_N,
  T = CUBLAS_OP_T,
  M = 5,
  COLUMNS = 3,
  K = 4,
  LDA = 8,
  LDB = 12,
  LDC = 7,
  STRIDE = 64,
  BATCH = 3
};

static cublasHandle_t h;
static const float one = 1, two = 2, zero = 0;

static void create(void) {
  start();
  OK(cublasCreate_v2(&h));
}

/* In reverse order, so that they are not what a stride would give. */
static void *pointers_into(Array array) {
  void *pointers[BATCH];
  for (int i = 0; i < BATCH; i++) pointers[i] = element(array, (BATCH - 1 - i) * STRIDE);
  return on_device(pointers, sizeof pointers);
}

static void about(void) {
  for (int status = 0; status <= 17; status++) {
    printf("%d %s: %s\n", status, cublasGetStatusName(status), cublasGetStatusString(status));
  }
  int value = 0;
  STATUS(cublasGetVersion_v2(NULL, &value));
  STATUS(cublasGetProperty(MAJOR_VERSION, &value));
  STATUS(cublasGetProperty(3, &value));
}

static void settings(void) {
  create();
  CUstream stream = new_stream(), got = stream;
  int mode = -1;
  STATUS(cublasGetStream_v2(h, &got));
  VALUE(got == NULL);
  CUstream streams[] = {stream, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, NULL};
  for (int i = 0; i < COUNT(streams); i++) {
    OK(cublasSetStream_v2(h, streams[i]));
    OK(cublasGetStream_v2(h, &got));
    VALUE(got == streams[i]);
  }
  VALUE((cublasGetPointerMode_v2(h, &mode), mode));
  VALUE((cublasGetMathMode(h, &mode), mode));
  VALUE((cublasGetAtomicsMode(h, &mode), mode));
  for (int i = 0; i < 3; i++) {
    STATUS(cublasSetPointerMode_v2(h, i));
    VALUE((cublasGetPointerMode_v2(h, &mode), mode));
    STATUS(cublasSetAtomicsMode(h, i));
    VALUE((cublasGetAtomicsMode(h, &mode), mode));
  }
  const int math_modes[] = {0, 1, 2, 3, 4, 5, 16, 17, 19, 32, 99};
  for (int i = 0; i < COUNT(math_modes); i++) {
    int status = cublasSetMathMode(h, math_modes[i]);
    OK(cublasGetMathMode(h, &mode));
    printf("math mode %d -> %d, then %d\n", math_modes[i], status, mode);
  }
  char *workspace = (char *)zeroed(1 << 20);
  STATUS(cublasSetWorkspace_v2(h, workspace, 1 << 20));
  STATUS(cublasSetWorkspace_v2(h, workspace + 4, 1 << 19));
  STATUS(cublasSetWorkspace_v2(h, NULL, 0));
  STATUS(cublasSetStream_v2(NULL, NULL));
  STATUS(cublasGetPointerMode_v2(NULL, &mode));
  STATUS(cublasSetMathMode(NULL, 0));
  STATUS(cublasDestroy_v2(NULL));
  STATUS(cublasDestroy_v2(h));
}

static void without_a_context(void) {
  STATUS(cublasCreate_v2(&h));
  STATUS(cuCtxGetCurrent(&context));
  VALUE(context != NULL);
  Array x = seeded(F32, 4);
  RESULT(cublasSscal_v2(h, 4, &two, x.at, 1), x);
  STATUS(cublasDestroy_v2(h));
}

#define TYPED_GEMMS(type, plain, prefix)                                                                               \
  for (int op = 0; op < 9; op++) {                                                                                     \
    Scalar scalars[] = {scalar(type, 2, 1), scalar(type, -1, 2)};                                                      \
    const void *alpha = &scalars[0], *beta = &scalars[1];                                                              \
    Array a = seeded(type, BATCH * STRIDE), b = seeded(type, BATCH * STRIDE), c = seeded(type, BATCH * STRIDE);        \
    printf(#plain " %d %d", op / 3, op % 3);                                                                           \
    show(plain(h, op / 3, op % 3, M, COLUMNS, K, alpha, a.at, LDA, b.at, LDB, beta, c.at, LDC), c);                    \
    printf("  batched");                                                                                               \
    show(prefix##Batched(h, op / 3, op % 3, M, COLUMNS, K, alpha, pointers_into(a), LDA, pointers_into(b), LDB, beta,  \
                         pointers_into(c), LDC, BATCH),                                                                \
         c);                                                                                                           \
    printf("  strided");                                                                                               \
    show(prefix##StridedBatched(h, op / 3, op % 3, M, COLUMNS, K, alpha, a.at, LDA, op ? STRIDE - 8 : 0, b.at, LDB,    \
                                STRIDE, beta, c.at, LDC, STRIDE - 4, BATCH),                                           \
         c);                                                                                                           \
  }

static void gemm(void) {
  create();
  TYPED_GEMMS(F16, cublasHgemm, cublasHgemm)
  TYPED_GEMMS(F32, cublasSgemm_v2, cublasSgemm)
  TYPED_GEMMS(F64, cublasDgemm_v2, cublasDgemm)
  TYPED_GEMMS(C32, cublasCgemm_v2, cublasCgemm)
  TYPED_GEMMS(C64, cublasZgemm_v2, cublasZgemm)
}

/* What a zero multiplies is not read. */
static void gemm_edges(void) {
  create();
  Array a = seeded(F32, STRIDE), c = filled(F32, 15, NAN), nans = filled(F32, STRIDE, NAN);
  RESULT(cublasSgemm_v2(h, N, N, 5, 3, 4, &one, a.at, 5, a.at, 4, &zero, c.at, 5), c);
  RESULT(cublasSgemm_v2(h, N, N, 5, 3, 4, &zero, nans.at, 5, nans.at, 4, &two, c.at, 5), c);
  RESULT(cublasSgemm_v2(h, N, N, 5, 3, 0, &one, a.at, 5, a.at, 1, &two, c.at, 5), c);
  RESULT(cublasSgemm_v2(h, N, N, 0, 3, 4, &one, NULL, 1, NULL, 4, &two, NULL, 1), c);
  RESULT(cublasSgemm_v2_64(h, T, N, 5, 3, 4, &one, a.at, 6, a.at, 4, &one, c.at, 5), c);
  RESULT(cublasSgemmStridedBatched(h, N, N, 5, 3, 4, &one, a.at, 5, 0, a.at, 4, 0, &one, c.at, 5, 0, 0), c);
  Array halves = seeded(F16, STRIDE);
  RESULT(cublasSgemmEx(h, N, T, 5, 3, 4, &two, halves.at, F16, 5, halves.at, F16, 4, &one, c.at, F32, 5), c);
}

static Type scale_type(int compute, Type output) {
  if (output == C32 || output == C64) return output;
  if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC || compute == F16) return F16;
  return output == F64 || output == I32 ? output : F32;
}

static void mixed_gemm(Type input, Type output, int compute, int op_a, int op_b) {
  Scalar alpha = scalar(scale_type(compute, output), 2, 1), beta = scalar(scale_type(compute, output), -1, 0);
  Array a = seeded(input, BATCH * STRIDE), b = seeded(input, BATCH * STRIDE), c = seeded(output, BATCH * STRIDE);
  printf("%d into %d by %d, %d %d", input, output, compute, op_a, op_b);
  int status = cublasGemmEx(h, op_a, op_b, 8, 4, K, &alpha, a.at, input, LDA, b.at, input, LDB, &beta, c.at, output, 12,
                            compute, CUBLAS_GEMM_DEFAULT);
  show(status, c);
  if (status != 0) return;
  printf("  batched");
  show(cublasGemmBatchedEx(h, op_a, op_b, 8, 4, K, &alpha, pointers_into(a), input, LDA, pointers_into(b), input, LDB,
                           &beta, pointers_into(c), output, 12, BATCH, compute, CUBLAS_GEMM_DEFAULT_TENSOR_OP),
       c);
  printf("  strided");
  show(cublasGemmStridedBatchedEx(h, op_a, op_b, 8, 4, K, &alpha, a.at, input, LDA, 0, b.at, input, LDB, STRIDE, &beta,
                                  c.at, output, 12, STRIDE - 16, BATCH, compute, CUBLAS_GEMM_DEFAULT),
       c);
}

static const Type pairs[][2] = {{F16, F16}, {F16, F32}, {BF16, BF16}, {BF16, F32}, {F32, F32}, {F64, F64},
                                {C32, C32}, {C64, C64}, {I8, I32},    {F32, F16},  {F32, F64}};

static void gemm_ex(void) {
  const int computes[] = {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77};
  create();
  for (int i = 0; i < COUNT(pairs); i++) {
    for (int j = 0; j < COUNT(computes); j++) {
      mixed_gemm(pairs[i][0], pairs[i][1], computes[j], pairs[i][0] == I8 ? T : j % 2, pairs[i][0] == I8 ? N : i % 2);
    }
  }
}

static void gemm_ex_with_data_types(void) {
  const int computes[] = {F16, F32, F64, C32, C64, I32, BF16, 99};
  create();
  for (int i = 0; i < COUNT(pairs); i++) {
    for (int j = 0; j < COUNT(computes); j++) mixed_gemm(pairs[i][0], pairs[i][1], computes[j], T, N);
  }
}

#define VECTORS(type, Real, prefix)                                                                                    \
  for (int i = 0; i < COUNT(steps); i++) {                                                                             \
    int incx = steps[i][0], incy = steps[i][1];                                                                        \
    Real alpha = 2, beta = -1, result = 7;                                                                             \
    Array x = seeded(type, 32), y = seeded(type, 32), a = seeded(type, STRIDE);                                        \
    printf(#Real " steps %d %d\n  axpy", incx, incy);                                                                  \
    show(prefix##axpy_v2(h, 6, &alpha, x.at, incx, y.at, incy), y);                                                    \
    printf("  scal");                                                                                                  \
    show(prefix##scal_v2(h, 6, &alpha, x.at, incx), x);                                                                \
    int status = prefix##dot_v2(h, 6, x.at, incx, y.at, incy, &result);                                                \
    printf("  dot -> %d %g\n", status, result);                                                                        \
    status = prefix##nrm2_v2(h, 6, x.at, incx, &result);                                                               \
    printf("  nrm2 -> %d %.4g\n", status, result);                                                                     \
    for (int op = 0; incx && op < 3; op++) {                                                                           \
      printf("  gemv %d", op);                                                                                         \
      show(prefix##gemv_v2(h, op, M, COLUMNS, &alpha, a.at, LDA, x.at, incx, &beta, y.at, incy), y);                   \
    }                                                                                                                  \
  }

static void vectors(void) {
  const int steps[][2] = {{1, 1}, {2, 3}, {-1, 2}, {3, -2}, {0, 1}};
  create();
  VECTORS(F32, float, cublasS)
  VECTORS(F64, double, cublasD)
  Array x = seeded(F32, 8), nans = filled(F32, 8, NAN);
  float result = 7;
  VALUE((cublasSdot_v2(h, 0, x.at, 1, x.at, 1, &result), result));
  result = 7;
  VALUE((cublasSnrm2_v2(h, -1, x.at, 1, &result), result));
  RESULT(cublasSaxpy_v2(h, -1, &two, x.at, 1, x.at, 1), x);
  RESULT(cublasSaxpy_v2(h, 8, &zero, nans.at, 1, x.at, 1), x);
  RESULT(cublasSscal_v2(h, 8, &zero, nans.at, 1), nans);
  RESULT(cublasSgemv_v2(h, N, 2, 0, &one, x.at, 2, x.at, 1, &two, x.at, 1), x);
}

/* Ones and twos on the diagonals keep the quotients exact. */
static Array triangles(Type type) {
  double values[BATCH * STRIDE];
  for (int i = 0; i < COUNT(values); i++) values[i] = i % STRIDE % (LDA + 1) ? next_value() : 1 + i % 2;
  return array_of(type, COUNT(values), values);
}

#define SOLVES(type, Real, prefix)                                                                                     \
  for (int i = 0; i < 24; i++) {                                                                                       \
    int side = i % 2, fill = i / 2 % 2, diagonal = i / 4 % 2, op = i / 8;                                              \
    Real alpha = 2;                                                                                                    \
    Array a = triangles(type), b = seeded(type, BATCH * STRIDE), batch = seeded(type, BATCH * STRIDE);                 \
    printf(#prefix "trsm %d %d %d %d", side, fill, op, diagonal);                                                      \
    show(prefix##trsm_v2(h, side, fill, op, diagonal, M, COLUMNS, &alpha, a.at, LDA, b.at, LDC), b);                   \
    printf("  batched");                                                                                               \
    show(prefix##trsmBatched(h, side, fill, op, diagonal, M, COLUMNS, &alpha, pointers_into(a), LDA,                   \
                             pointers_into(batch), LDC, BATCH),                                                        \
         batch);                                                                                                       \
  }

static void trsm(void) {
  create();
  SOLVES(F32, float, cublasS)
  SOLVES(F64, double, cublasD)
}

static void device_scalars(void) {
  create();
  OK(cublasSetPointerMode_v2(h, CUBLAS_POINTER_MODE_DEVICE));
  Array scalars = array_of(F32, 2, (double[]){2, -1}), a = triangles(F32), c = seeded(F32, STRIDE);
  const float *alpha = element(scalars, 0), *beta = element(scalars, 1);
  RESULT(cublasSgemm_v2(h, N, T, M, COLUMNS, K, alpha, a.at, LDA, a.at, LDB, beta, c.at, LDC), c);
  RESULT(cublasGemmEx(h, T, N, M, 3, K, alpha, a.at, F32, LDA, a.at, F32, LDB, beta, c.at, F32, LDC, 68, -1), c);
  RESULT(cublasSgemv_v2(h, T, M, COLUMNS, alpha, a.at, LDA, a.at, 2, beta, c.at, 1), c);
  RESULT(cublasStrsm_v2(h, 0, 0, N, 0, 3, 3, alpha, a.at, LDA, c.at, LDC), c);
  RESULT(cublasSdot_v2(h, 9, a.at, 1, a.at, 2, scalars.at), scalars);
  RESULT(cublasSaxpy_v2(h, 9, alpha, a.at, 1, c.at, 1), c);
  RESULT(cublasSscal_v2(h, 9, beta, c.at, 2), c);
  STATUS(cublasSnrm2_v2(h, 4, filled(F32, 4, 2).at, 1, scalars.at));
  double norm[MAX_PARTS];
  read_back(scalars, norm);
  printf("%.4g\n", norm[0]);
  RESULT(cublasSdot_v2(h, 0, a.at, 1, a.at, 1, scalars.at), scalars);
}

static void *scale_in_thread(void *x) {
  MUST(cuCtxSetCurrent(context));
  OK(cublasSscal_v2(h, 16, &two, x, 1));
  MUST(cuStreamSynchronize(CU_STREAM_PER_THREAD));
  return NULL;
}

static void streams(void) {
  create();
  CUstream stream = new_stream();
  Array a = seeded(F32, 16), c = seeded(F32, 16);
  OK(cublasSetStream_v2(h, stream));
  /* A scalar on the host is read at the call, and the work comes between the stream's others. */
  float alpha = 3, result = 0;
  MUST(cuMemsetD32Async((CUdeviceptr)a.at, 0x3f800000, 8, stream));
  OK(cublasSgemm_v2(h, N, N, 4, 4, 4, &alpha, a.at, 4, a.at, 4, &one, c.at, 4));
  alpha = 0;
  MUST(cuMemsetD32Async((CUdeviceptr)c.at, 0, 2, stream));
  VALUE((cublasSdot_v2(h, 16, c.at, 1, c.at, 1, &result), result));

  begin_capture(stream);
  STATUS(cublasSgemm_v2(h, N, T, 4, 4, 4, &two, a.at, 4, a.at, 4, &one, c.at, 4));
  STATUS(cublasSaxpy_v2(h, 16, &one, a.at, 1, c.at, 1));
  replay_capture(stream, c);

  OK(cublasSetStream_v2(h, CU_STREAM_PER_THREAD));
  pthread_t thread;
  pthread_create(&thread, NULL, scale_in_thread, c.at);
  pthread_join(thread, NULL);
  RESULT(cublasSscal_v2(h, 16, &two, c.at, 1), c);
}

static void transfers(void) {
  create();
  float host[24];
  for (int i = 0; i < COUNT(host); i++) host[i] = (float)i;
  Array x = filled(F32, 24, 0);
  CUstream stream = new_stream();
  RESULT(cublasSetVector(24, 4, host, 1, x.at, 1), x);
  RESULT(cublasSetVector(5, 4, host, 3, x.at, 2), x);
  RESULT(cublasSetMatrix(2, 3, 4, host + 1, 5, x.at, 7), x);
  RESULT(cublasSetMatrixAsync(3, 2, 4, host + 9, 3, x.at, 4, stream), x);
  STATUS(cublasGetVector(4, 4, x.at, 2, host, 3));
  STATUS(cublasGetMatrix(2, 2, 4, x.at, 5, host + 12, 3));
  for (int i = 0; i < COUNT(host); i++) printf("%g%c", host[i], i < 23 ? ' ' : '\n');
  STATUS(cublasSetVector(0, 4, host, 1, x.at, 1));
  STATUS(cublasSetVector(4, 0, host, 1, x.at, 1));
  STATUS(cublasSetVector(4, 4, host, 0, x.at, 1));
  STATUS(cublasGetMatrix(-1, 2, 4, x.at, 5, host, 3));
}

static void mistakes(void) {
  create();
  void *a = seeded(F32, STRIDE).at, *c = seeded(F32, STRIDE).at;
  float result = 0;
  STATUS(cublasSgemm_v2(NULL, N, N, 4, 3, 2, &one, a, 4, a, 2, &one, c, 4));
  STATUS(cublasSgemm_v2(h, 7, N, 4, 3, 2, &one, a, 4, a, 4, &one, c, 4));
  STATUS(cublasSgemm_v2(h, N, 3, 4, 3, 2, &one, a, 4, a, 4, &one, c, 4));
  STATUS(cublasSgemm_v2(h, N, N, -1, 3, 2, &one, a, 4, a, 2, &one, c, 4));
  STATUS(cublasSgemm_v2(h, N, N, 4, -1, 2, &one, a, 4, a, 2, &one, c, 4));
  STATUS(cublasSgemm_v2(h, N, N, 4, 3, -1, &one, a, 4, a, 2, &one, c, 4));
  STATUS(cublasSgemm_v2(h, N, N, 4, 3, 2, &one, a, 3, a, 2, &one, c, 4));
  STATUS(cublasSgemm_v2(h, T, N, 4, 3, 2, &one, a, 1, a, 2, &one, c, 4));
  STATUS(cublasSgemm_v2(h, N, T, 4, 3, 2, &one, a, 4, a, 2, &one, c, 4));
  STATUS(cublasSgemm_v2(h, N, N, 4, 3, 2, &one, a, 4, a, 2, &one, c, 3));
  STATUS(cublasSgemm_v2(h, N, N, 0, 3, 2, &one, a, 0, a, 2, &one, c, 1));
  STATUS(cublasSgemm_v2(h, N, N, 4, 3, 0, &one, a, 4, a, 0, &one, c, 4));
  STATUS(cublasSgemmStridedBatched(h, N, N, 4, 3, 2, &one, a, 4, 0, a, 2, 0, &one, c, 4, 12, -1));
  STATUS(cublasSgemmBatched(h, N, N, 4, 3, 2, &one, a, 4, a, 2, &one, c, 4, -1));
  STATUS(cublasGemmEx(h, N, N, 4, 3, 2, &one, a, F32, 3, a, F32, 2, &one, c, F32, 4, 68, -1));
  STATUS(cublasGemmEx(h, N, N, 4, 3, 2, &one, a, F16, 4, a, F32, 2, &one, c, F32, 4, 68, -1));
  STATUS(cublasGemmEx(h, N, N, 4, 3, 2, &one, a, 99, 4, a, 99, 2, &one, c, F32, 4, 68, -1));
  STATUS(cublasGemmEx(h, N, N, 4, 3, 2, &one, a, F32, 4, a, F32, 2, &one, c, F32, 4, 68, 5));
  STATUS(cublasGemmEx(h, N, N, 4, 3, 2, &one, a, F32, 4, a, F32, 2, &one, c, F32, 4, 68, 50));
  STATUS(cublasGemmEx(h, N, N, 0, 3, 2, &one, a, F16, 4, a, F32, 2, &one, c, F32, 4, 68, -1));
  STATUS(cublasSgemv_v2(NULL, N, 4, 3, &one, a, 4, a, 1, &one, c, 1));
  STATUS(cublasSgemv_v2(h, T, 4, 3, &one, a, 3, a, 1, &one, c, 1));
  STATUS(cublasSaxpy_v2(NULL, 4, &one, a, 1, c, 1));
  STATUS(cublasSdot_v2(NULL, 4, a, 1, c, 1, &result));
  STATUS(cublasStrsm_v2(h, 2, 0, N, 0, 4, 3, &one, a, 4, c, 4));
  STATUS(cublasStrsm_v2(h, 0, 2, N, 0, 4, 3, &one, a, 4, c, 4));
  STATUS(cublasStrsm_v2(h, 0, 0, 7, 0, 4, 3, &one, a, 4, c, 4));
  STATUS(cublasStrsm_v2(h, 0, 0, N, 2, 4, 3, &one, a, 4, c, 4));
  STATUS(cublasStrsm_v2(h, 0, 0, N, 0, -1, 3, &one, a, 4, c, 4));
  STATUS(cublasStrsm_v2(h, 0, 0, N, 0, 4, 3, &one, a, 3, c, 4));
  STATUS(cublasStrsm_v2(h, 1, 0, N, 0, 4, 3, &one, a, 3, c, 3));
  STATUS(cublasStrsmBatched(h, 0, 0, N, 0, 4, 3, &one, a, 4, c, 4, -1));
  STATUS(cublasStrsmBatched(h, 0, 0, N, 0, 4, 3, &one, a, 4, c, 4, 0));
}

static void empty_problems(void) {
  create();
  void *a = seeded(F32, STRIDE).at;
  STATUS(cublasGemmEx(h, N, N, 0, 3, 2, &one, a, F16, 1, a, F16, 2, &one, a, F16, 1, 68, -1));
  STATUS(cublasGemmStridedBatchedEx(h, N, N, 4, 3, 2, &one, a, F32, 4, 0, a, F32, 2, 0, &one, a, F32, 4, 0, 0, 68, -1));
  STATUS(cublasSgemv_v2(h, N, 0, 3, &one, a, 1, a, 1, &one, a, 1));
  STATUS(cublasStrsm_v2(h, 0, 0, N, 0, 0, 3, &one, a, 1, a, 1));
  STATUS(cublasSscal_v2(h, 0, &one, NULL, 1));
}

static void null_scalars(void) {
  create();
  void *a = seeded(F32, STRIDE).at, *c = seeded(F32, STRIDE).at;
  STATUS(cublasSgemm_v2(h, N, N, 4, 3, 2, NULL, a, 4, a, 2, &one, c, 4));
  STATUS(cublasSgemm_v2(h, N, N, 4, 3, 2, &one, a, 4, a, 2, NULL, c, 4));
}

MAIN(SECTION(about), SECTION(settings), SECTION(without_a_context), SECTION(gemm), SECTION(gemm_edges),
     SECTION(gemm_ex), SECTION(gemm_ex_with_data_types), SECTION(vectors), SECTION(trsm), SECTION(device_scalars),
     SECTION(streams), SECTION(transfers), SECTION(mistakes), SECTION(empty_problems), SECTION(null_scalars))
