#include "libraries/common/shared_rocblas.h"

#include "libraries/common/spares.h"
#include "libraries/common/tensile.h"

static struct {
  ROCBLAS_FUNCTIONS(ROCM_FIELD)
} blas;

#define ROW(name, parameters) {#name, (void *)&blas.name},
static const RocmFunction functions[] = {ROCBLAS_FUNCTIONS(ROW)};
static const RocmLibrary library = {"rocBLAS", "rocblas", ROCBLAS_FILES, functions, COUNT_OF(functions)};

static int create(void **handle) { return blas.rocblas_create_handle((rocblas_handle *)handle); }
static Spares spares = {"rocBLAS", "run the product once", create, 0, .lock = LOCK_INITIALIZER};

static Lock lock = LOCK_INITIALIZER;
static rocblas_handle handles[MAX_DEVICES];

int shared_rocblas_start(void) {
  CUcontext context = NULL;
  REQUIRE_OR(rocblas_status_invalid_handle, rocm_start(&library, &context));
  HOLD(&lock);
  void **handle = (void **)&handles[driver_device()];
  if (*handle) return rocblas_status_success;
  REQUIRE_OR(rocblas_status_arch_mismatch, rocblas_has_kernels(&library));
  TRY(rocblas_needs_spares() ? spares_take(&spares, handle) : create(handle));
  return blas.rocblas_set_atomics_mode(*handle, rocblas_atomics_not_allowed);
}

static int operation_of(bool is_transposed) {
  return is_transposed ? rocblas_operation_transpose : rocblas_operation_none;
}

int shared_rocblas_multiply(const Gemm *g, hipStream_t stream) {
  HOLD(&lock);
  rocblas_handle handle = handles[driver_device()];
  /* No workspace would mean rocBLAS's own. Nothing fits into one byte, so that is never touched. */
  TRY(g->workspace_size ? blas.rocblas_set_workspace(handle, g->workspace, g->workspace_size)
                        : blas.rocblas_set_workspace(handle, (void *)g->d.address, 1));
  TRY(blas.rocblas_set_stream(handle, stream));
#define MATRIX(m, type) (void *)g->m.address, g->type, (int)g->m.ld, g->m.batch_stride
  int status = blas.rocblas_gemm_strided_batched_ex(
      handle, operation_of(g->is_a_transposed), operation_of(g->is_b_transposed), g->rows, g->columns, g->depth,
      g->alpha, MATRIX(a, input_type), MATRIX(b, input_type), g->beta, MATRIX(c, output_type), MATRIX(d, output_type),
      g->batch_count, g->scale_type, rocblas_gemm_algo_standard, 0, 0);
  return status == rocblas_status_perf_degraded ? rocblas_status_success : status;
}
