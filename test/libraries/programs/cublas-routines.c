/* The routines that are forwarded to rocBLAS, in every type and with every choice of their constants; and the batched
   factorisations. */
#include "arrays.h"

#include "libraries/cublas/generated/api.inc"

enum { M = 5, N = 4, K = 2, LD = 6, SIZE = 48, BATCH = 2 };

static cublasHandle_t h;
static Type type;
static Scalar alpha_value, beta_value, real_value;
static void *const alpha = &alpha_value, *const beta = &beta_value, *const real = &real_value;
static Array a, b, c;
static int side, fill, op, diagonal;

static Type real_type(void) { return type == C32 ? F32 : type == C64 ? F64 : type; }

static void begin(Type chosen) {
  if (!h) start(), OK(cublasCreate_v2(&h));
  type = chosen;
  alpha_value = scalar(type, 2, -1), beta_value = scalar(type, -1, 2), real_value = scalar(real_type(), 3, 0);
  /* With no zeros, any triangle of it can be inverted. */
  double values[MAX_PARTS];
  for (int i = 0; i < 2 * BATCH * SIZE; i++) values[i] = next_value() + 0.5;
  a = array_of(type, BATCH * SIZE, values);
  b = seeded(type, BATCH * SIZE);
}

#define LABEL(name) c = seeded(type, BATCH * SIZE), printf("%s %d%d%d%d", #name, side, fill, op, diagonal)
/* `c` is the result. */
#define EXACT(name, ...) (LABEL(name), show(cublas##name(h, __VA_ARGS__), c))
#define ROUNDED(name, ...) (LABEL(name), show_rounded(cublas##name(h, __VA_ARGS__), c, 4))
#define EACH(constant, count) for (constant = (count) - 1; constant >= 0 || (constant = 0); constant--)
#define IN_REALS(CALLS)                                                                                                \
  begin(F32);                                                                                                          \
  CALLS(S);                                                                                                            \
  begin(F64);                                                                                                          \
  CALLS(D)
#define IN_COMPLEXES(CALLS)                                                                                            \
  begin(C32);                                                                                                          \
  CALLS(C);                                                                                                            \
  begin(C64);                                                                                                          \
  CALLS(Z)

static void vectors(void) {
#define VECTORS(T)                                                                                                     \
  EXACT(T##axpy_v2, N, alpha, a.at, -2, c.at, 3);                                                                      \
  EXACT(T##scal_v2, N, alpha, c.at, 2);                                                                                \
  EXACT(T##copy_v2, N, a.at, 2, c.at, -1);                                                                             \
  EXACT(T##swap_v2, N, c.at, 1, element(c, SIZE), 2);                                                                  \
  EXACT(T##rot_v2, N, c.at, 1, element(c, SIZE), -2, real, alpha)
  IN_REALS(VECTORS);
  IN_COMPLEXES(VECTORS);
  EXACT(Zdscal_v2, N, real, c.at, 2);
  EXACT(Zdrot_v2, N, c.at, 1, element(c, SIZE), 2, real, real);
  begin(C32);
  EXACT(Csscal_v2, N, real, c.at, 2);
  EXACT(Csrot_v2, N, c.at, 1, element(c, SIZE), 2, real, real);
  begin(F32);
  for (int flag = -2; flag <= 1; flag++) EXACT(Srotm_v2, N, c.at, 1, element(c, SIZE), 1, (float[]){flag, 2, 3, 4, 5});
}

static void reductions(void) {
  begin(F32);
  OK(cublasSetPointerMode_v2(h, CUBLAS_POINTER_MODE_DEVICE));
#define DOT(T) EXACT(T##dot_v2, M, a.at, 2, b.at, -1, c.at)
#define DOTS(T) EXACT(T##dotu_v2, M, a.at, 2, b.at, -1, c.at), EXACT(T##dotc_v2, M, a.at, 2, b.at, -1, c.at)
  IN_REALS(DOT);
  IN_COMPLEXES(DOTS);
#define NORMS(E, T, t)                                                                                                 \
  begin(E);                                                                                                            \
  EXACT(T##asum_v2, M, a.at, 2, c.at);                                                                                 \
  ROUNDED(T##nrm2_v2, M, a.at, 2, c.at);                                                                               \
  type = I32;                                                                                                          \
  EXACT(I##t##amax_v2, SIZE, a.at, 2, c.at);                                                                           \
  EXACT(I##t##amin_v2, SIZE, a.at, 2, c.at);                                                                           \
  EXACT(I##t##amax_v2, 0, a.at, 2, c.at)
  NORMS(F32, S, s);
  NORMS(F64, D, d);
  NORMS(C32, Sc, c);
  NORMS(C64, Dz, z);
}

static void typed_by_arguments(void) {
  const Type types[] = {F16, BF16, F32, F64, C32, C64};
  for (int i = 0; i < COUNT(types); i++) {
    begin(types[i]);
    Type compute = i < 2 ? F32 : type;
    Scalar scale = scalar(compute, 2, 1);
    OK(cublasSetPointerMode_v2(h, CUBLAS_POINTER_MODE_HOST));
    EXACT(AxpyEx, N, &scale, compute, a.at, type, 1, c.at, type, 2, compute);
    EXACT(ScalEx, N, &scale, compute, c.at, type, 2, compute);
    OK(cublasSetPointerMode_v2(h, CUBLAS_POINTER_MODE_DEVICE));
    EXACT(DotEx, N, a.at, type, 1, b.at, type, 2, c.at, type, compute);
    EXACT(DotcEx, N, a.at, type, 1, b.at, type, 2, c.at, type, compute);
  }
}

static void *pointers_into(Array array) {
  return on_device((void *[]){element(array, SIZE), array.at}, BATCH * sizeof(void *));
}

static void general_matrices(void) {
#define GENERAL(T)                                                                                                     \
  EACH(op, 3) {                                                                                                        \
    EXACT(T##gemv_v2, op, M, N, alpha, a.at, LD, b.at, -2, beta, c.at, 3);                                             \
    EXACT(T##gbmv_v2, op, M, N, 1, K, alpha, a.at, LD, b.at, 2, beta, c.at, 1);                                        \
    EXACT(T##gemvBatched, op, M, N, alpha, pointers_into(a), LD, pointers_into(b), 1, beta, pointers_into(c), 2,       \
          BATCH);                                                                                                      \
    EXACT(T##gemvStridedBatched, op, M, N, alpha, a.at, LD, SIZE, b.at, 1, 7, beta, c.at, 2, 20, BATCH);               \
    EXACT(T##geam, op, 2 - op, M, N, alpha, a.at, LD, beta, b.at, LD, c.at, LD);                                       \
  }                                                                                                                    \
  EXACT(T##geam, 0, 1, M, N, alpha, c.at, LD, (void *)&(Scalar){{0}}, NULL, LD, c.at, LD);                             \
  EXACT(T##geam, 2, 2, M, N, alpha, a.at, LD, NULL, a.at, LD, c.at, LD);                                               \
  EACH(side, 2) EXACT(T##dgmm, side, M, N, a.at, LD, b.at, side ? 2 : -1, c.at, LD)
  IN_REALS(GENERAL);
  IN_COMPLEXES(GENERAL);
#define OUTER(name) EXACT(name##_v2, M, N, alpha, a.at, 1, b.at, -2, c.at, LD)
#define REAL_OUTER(T) OUTER(T##ger)
#define COMPLEX_OUTER(T) OUTER(T##geru), OUTER(T##gerc)
  IN_REALS(REAL_OUTER);
  IN_COMPLEXES(COMPLEX_OUTER);
}

/* The scalars are those of an update of rank one, and of the matrix that an update changes. */
#define MIRRORED(T, sy, rank_one, old, transpose)                                                                      \
  EACH(fill, 2) {                                                                                                      \
    EXACT(T##sy##mv_v2, fill, N, alpha, a.at, LD, b.at, 2, beta, c.at, -1);                                            \
    EXACT(T##sy##r_v2, fill, N, rank_one, a.at, 2, c.at, LD);                                                          \
    EXACT(T##sy##r2_v2, fill, N, alpha, a.at, 2, b.at, 1, c.at, LD);                                                   \
    EACH(side, 2) EXACT(T##sy##mm_v2, side, fill, M, N, alpha, a.at, LD, b.at, LD, beta, c.at, LD);                    \
    for (op = transpose; op >= 0; op -= transpose) {                                                                   \
      EXACT(T##sy##rk_v2, fill, op, N, K, rank_one, a.at, LD, old, c.at, LD);                                          \
      EXACT(T##sy##rkx, fill, op, N, K, real, a.at, LD, a.at, LD, old, c.at, LD);                                      \
      EXACT(T##sy##r2k_v2, fill, op, N, K, alpha, a.at, LD, b.at, LD, old, c.at, LD);                                  \
    }                                                                                                                  \
    op = 0;                                                                                                            \
  }
#define COMPACT(T, s, rank_one)                                                                                        \
  EACH(fill, 2) {                                                                                                      \
    EXACT(T##s##bmv_v2, fill, M, K, alpha, a.at, LD, b.at, 1, beta, c.at, 2);                                          \
    EXACT(T##s##pmv_v2, fill, M, alpha, a.at, b.at, 1, beta, c.at, 2);                                                 \
    EXACT(T##s##pr_v2, fill, M, rank_one, a.at, 2, c.at);                                                              \
    EXACT(T##s##pr2_v2, fill, M, alpha, a.at, 2, b.at, 1, c.at);                                                       \
  }

static void symmetric_matrices(void) {
#define SYMMETRIC(T) MIRRORED(T, sy, alpha, beta, CUBLAS_OP_T)
#define HERMITIAN(T) MIRRORED(T, he, real, real, CUBLAS_OP_C) COMPACT(T, h, real)
#define REAL_COMPACT(T) COMPACT(T, s, alpha)
  IN_REALS(SYMMETRIC);
  IN_REALS(REAL_COMPACT);
  IN_COMPLEXES(SYMMETRIC);
  IN_COMPLEXES(HERMITIAN);
}

static void triangular_matrices(void) {
#define TRIANGULAR(T)                                                                                                  \
  EACH(fill, 2) EACH(op, 3) {                                                                                          \
    diagonal = (fill + op) % 2;                                                                                        \
    EXACT(T##trmv_v2, fill, op, diagonal, N, a.at, LD, c.at, 2);                                                       \
    EXACT(T##tbmv_v2, fill, op, diagonal, M, K, a.at, LD, c.at, -1);                                                   \
    EXACT(T##tpmv_v2, fill, op, diagonal, N, a.at, c.at, 1);                                                           \
    ROUNDED(T##trsv_v2, fill, op, diagonal, N, a.at, LD, c.at, 2);                                                     \
    ROUNDED(T##tbsv_v2, fill, op, diagonal, N, K, a.at, LD, c.at, -1);                                                 \
    ROUNDED(T##tpsv_v2, fill, op, diagonal, N, a.at, c.at, 1);                                                         \
    EACH(side, 2) {                                                                                                    \
      EXACT(T##trmm_v2, side, fill, op, diagonal, M, N, alpha, a.at, LD, side ? b.at : c.at, LD, c.at, LD);            \
      ROUNDED(T##trsm_v2, side, fill, op, diagonal, 3, K, alpha, a.at, LD, c.at, LD);                                  \
    }                                                                                                                  \
  }
  IN_REALS(TRIANGULAR);
  IN_COMPLEXES(TRIANGULAR);
}

/* Its largest elements have no ties, so every method chooses the same pivots. */
static Array pivoted(void) {
  double values[MAX_PARTS];
  for (int i = 0; i < 2 * BATCH * SIZE; i++) values[i] = next_value() + (i * 37 % 64) / 128.0;
  for (int i = 0; i < BATCH * N; i++) values[(i / N * SIZE + i % N * LD + (i + 1) % N) * parts_of(type)] += 9;
  return array_of(type, BATCH * SIZE, values);
}

static void factorisations(void) {
  begin(F32);
  Array numbers = filled(I32, BATCH * N + BATCH, -1);
  int *pivots = numbers.at, *infos = element(numbers, BATCH * N), info = -1;
#define INTO_A(name, ...) (a = pivoted(), printf(#name), show_rounded(cublas##name(h, __VA_ARGS__), a, 4))
#define FACTORISE(T)                                                                                                   \
  INTO_A(T##getrfBatched, N, pointers_into(a), LD, pivots, infos, BATCH);                                              \
  printf("pivots"), show(0, numbers);                                                                                  \
  EACH(op, 3) ROUNDED(T##getrsBatched, op, N, K, pointers_into(a), LD, pivots, pointers_into(c), LD, &info, BATCH);    \
  ROUNDED(T##getriBatched, N, pointers_into(a), LD, pivots, pointers_into(c), LD, infos, BATCH);                       \
  INTO_A(T##getrfBatched, K, pointers_into(a), LD, NULL, infos, BATCH);                                                \
  ROUNDED(T##getriBatched, K, pointers_into(a), LD, NULL, pointers_into(c), LD, infos, BATCH);                         \
  INTO_A(T##geqrfBatched, M, N, pointers_into(a), LD, pointers_into(b), &info, BATCH);                                 \
  printf("factors"), show_rounded(info, b, 4);                                                                         \
  a = pivoted();                                                                                                       \
  ROUNDED(T##gelsBatched, 0, N, N, K, pointers_into(a), LD, pointers_into(c), LD, &info, NULL, BATCH)
  IN_REALS(FACTORISE);
  IN_COMPLEXES(FACTORISE);
  begin(F32);
  RESULT(cublasSgetrfBatched(h, N, pointers_into(filled(F32, BATCH * SIZE, 1)), LD, pivots, infos, BATCH), numbers);
  STATUS(cublasSgelsBatched(h, 0, N, M, K, pointers_into(a), LD, pointers_into(c), LD, &info, NULL, BATCH));
  STATUS(cublasSgetrsBatched(h, 0, N, K, pointers_into(a), 1, pivots, pointers_into(c), LD, &info, BATCH));
  VALUE(info);
  STATUS(cublasSgeqrfBatched(h, M, -1, pointers_into(a), LD, pointers_into(b), &info, BATCH));
  VALUE(info);
}

static void mistakes(void) {
  begin(C32);
  c = b;
  STATUS(cublasCherk_v2(NULL, 0, 0, N, K, real, a.at, LD, real, c.at, LD));
  STATUS(cublasCherk_v2(h, 7, 0, N, K, real, a.at, LD, real, c.at, LD));
  STATUS(cublasCherk_v2(h, 0, 0, N, K, real, a.at, 1, real, c.at, LD));
  STATUS(cublasCtrmv_v2(h, 0, 0, 7, N, a.at, LD, c.at, 1));
  STATUS(cublasCtrmv_v2(h, 0, 0, 0, N, a.at, LD, c.at, 0));
  STATUS(cublasCtbmv_v2(h, 0, 0, 0, N, K, a.at, K, c.at, 1));
  STATUS(cublasChemm_v2(h, 7, 0, M, N, alpha, a.at, LD, b.at, LD, beta, c.at, LD));
  STATUS(cublasCgeam(h, 1, 0, N, N, alpha, c.at, LD, beta, a.at, LD, c.at, LD));
  STATUS(cublasCgerc_v2(h, -1, N, alpha, a.at, 1, b.at, 1, c.at, LD));
}

MAIN(SECTION(vectors), SECTION(reductions), SECTION(typed_by_arguments), SECTION(general_matrices),
     SECTION(symmetric_matrices), SECTION(triangular_matrices), SECTION(factorisations), SECTION(mistakes))
