/* Batched LU and QR factorisations and their solvers, which in ROCm belong to rocSOLVER. */
#include "libraries/common/scratch.h"
#include "libraries/cublas/cublas.h"
#include "libraries/cublas/rocsolver.h"

static struct {
  ROCSOLVER_FUNCTIONS(ROCM_FIELD)
} solver;

#define ROW(name, parameters) {#name, (void *)&solver.name},
static const RocmFunction functions[] = {ROCSOLVER_FUNCTIONS(ROW)};
static const RocmLibrary library = {"rocSOLVER", "rocsolver", ROCSOLVER_FILES, functions, COUNT_OF(functions)};

static cublasStatus_t enter(cublasHandle_t handle) {
  CUcontext context = NULL;
  return handle && rocm_start(&library, &context) ? CUBLAS_STATUS_SUCCESS : NOT_INITIALIZED;
}

/* As in LAPACK, `info` on the host names the first bad argument by its number, negated. */
#define REQUIRE_ARGUMENT(number, condition)                                                                            \
  *info = (condition) ? 0 : -(number);                                                                                 \
  REQUIRE(*info == 0)

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define FACTORISATIONS(Letter, t, T)                                                                                   \
  cublasStatus_t do_cublas##Letter##getrfBatched(cublasHandle_t handle, int n, T *const *a, int lda, int *pivots,      \
                                                 int *infos, int count) {                                              \
    TRY(enter(handle));                                                                                                \
    if (!pivots) {                                                                                                     \
      RETURN_ROCBLAS(solver.rocsolver_##t##getrf_npvt_batched, n, n, (const void *)a, lda, infos, count);              \
    }                                                                                                                  \
    RETURN_ROCBLAS(solver.rocsolver_##t##getrf_batched, n, n, (const void *)a, lda, pivots, n, infos, count);          \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##getrsBatched(cublasHandle_t handle, cublasOperation_t trans, int n, int columns,   \
                                                 const T *const *a, int lda, const int *pivots, T *const *b, int ldb,  \
                                                 int *info, int count) {                                               \
    TRY(enter(handle));                                                                                                \
    REQUIRE(info);                                                                                                     \
    REQUIRE_ARGUMENT(1, rocblas_operation(trans) != UNMAPPED);                                                         \
    REQUIRE_ARGUMENT(2, n >= 0);                                                                                       \
    REQUIRE_ARGUMENT(3, columns >= 0);                                                                                 \
    REQUIRE_ARGUMENT(5, lda >= at_least_one(n));                                                                       \
    REQUIRE_ARGUMENT(8, ldb >= at_least_one(n));                                                                       \
    if (!pivots && n > 0 && count > 0) return UNSUPPORTED("cublas" #Letter "getrsBatched with no pivots");             \
    RETURN_ROCBLAS(solver.rocsolver_##t##getrs_batched, rocblas_operation(trans), n, columns, (const void *)a, lda,    \
                   pivots, n, (const void *)b, ldb, count);                                                            \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##getriBatched(cublasHandle_t handle, int n, const T *const *a, int lda,             \
                                                 const int *pivots, T *const *c, int ldc, int *infos, int count) {     \
    TRY(enter(handle));                                                                                                \
    if (!pivots) {                                                                                                     \
      RETURN_ROCBLAS(solver.rocsolver_##t##getri_npvt_outofplace_batched, n, (const void *)a, lda, (const void *)c,    \
                     ldc, infos, count);                                                                               \
    }                                                                                                                  \
    RETURN_ROCBLAS(solver.rocsolver_##t##getri_outofplace_batched, n, (const void *)a, lda, pivots, n,                 \
                   (const void *)c, ldc, infos, count);                                                                \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##geqrfBatched(cublasHandle_t handle, int m, int n, T *const *a, int lda,            \
                                                 T *const *tau, int *info, int count) {                                \
    TRY(enter(handle));                                                                                                \
    REQUIRE(info);                                                                                                     \
    REQUIRE_ARGUMENT(1, m >= 0);                                                                                       \
    REQUIRE_ARGUMENT(2, n >= 0);                                                                                       \
    REQUIRE_ARGUMENT(4, lda >= at_least_one(m));                                                                       \
    RETURN_ROCBLAS(solver.rocsolver_##t##geqrf_ptr_batched, m, n, (const void *)a, lda, (const void *)tau, count);     \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##gelsBatched(cublasHandle_t handle, cublasOperation_t trans, int m, int n,          \
                                                int columns, T *const *a, int lda, T *const *b, int ldb, int *info,    \
                                                int *infos, int count) {                                               \
    TRY(enter(handle));                                                                                                \
    REQUIRE(info);                                                                                                     \
    REQUIRE_ARGUMENT(2, m >= 0);                                                                                       \
    REQUIRE_ARGUMENT(3, n >= 0);                                                                                       \
    REQUIRE_ARGUMENT(4, columns >= 0);                                                                                 \
    REQUIRE_ARGUMENT(6, lda >= at_least_one(m));                                                                       \
    REQUIRE_ARGUMENT(8, ldb >= at_least_one(m));                                                                       \
    /* Nor does cuBLAS have these. */                                                                                  \
    REQUIRE_OR(NOT_SUPPORTED, trans == CUBLAS_OP_N && m >= n);                                                         \
    SCRATCH(unwanted, handle->queue);                                                                                  \
    if (!infos) infos = scratch_take(&unwanted, at_least_one(count) * sizeof(int));                                    \
    REQUIRE_OR(CUBLAS_STATUS_ALLOC_FAILED, infos);                                                                     \
    RETURN_ROCBLAS(solver.rocsolver_##t##gels_batched, rocblas_operation_none, m, n, columns, (const void *)a, lda,    \
                   (const void *)b, ldb, infos, count);                                                                \
  }

FACTORISATIONS(S, s, float)
FACTORISATIONS(D, d, double)
FACTORISATIONS(C, c, cuComplex)
FACTORISATIONS(Z, z, cuDoubleComplex)
// NOLINTEND(bugprone-macro-parentheses)
