#include "libraries/cublaslt/fallback.h"

#include "libraries/common/spares.h"
#include "libraries/common/tensile.h"
#include "libraries/cublas/rocblas.h"

static struct {
  ROCBLAS_FUNCTIONS(ROCM_FIELD)
} blas;

#define ROW(name, parameters) {#name, (void *)&blas.name},
static const RocmFunction functions[] = {ROCBLAS_FUNCTIONS(ROW)};
static const RocmLibrary library = {"rocBLAS", "rocblas", ROCBLAS_FILES, functions, COUNT_OF(functions)};

static const Pair types[] = {
    {CUDA_R_16F, rocblas_datatype_f16_r}, {CUDA_R_16BF, rocblas_datatype_bf16_r}, {CUDA_R_32F, rocblas_datatype_f32_r},
    {CUDA_R_64F, rocblas_datatype_f64_r}, {CUDA_R_8I, rocblas_datatype_i8_r},     {CUDA_R_32I, rocblas_datatype_i32_r},
};

static int create(void **handle) { return blas.rocblas_create_handle((rocblas_handle *)handle); }
static Spares spares = {"rocBLAS", "run the product once", create, 0, .lock = LOCK_INITIALIZER};

/* One handle serves a device's streams in turn, since it works only in the memory that each call brings. */
static Lock lock = LOCK_INITIALIZER;
static rocblas_handle handles[MAX_DEVICES];

static cublasStatus_t provide_handle(void) {
  CUcontext context = NULL;
  REQUIRE_OR(NOT_INITIALIZED, rocm_start(&library, &context));
  HOLD(&lock);
  void **handle = (void **)&handles[driver_device()];
  if (*handle) return CUBLAS_STATUS_SUCCESS;
  REQUIRE_OR(CUBLAS_STATUS_ARCH_MISMATCH, rocblas_has_kernels(&library));
  int status = rocblas_needs_spares() ? spares_take(&spares, handle) : create(handle);
  REQUIRE_OR(NOT_INITIALIZED, status == rocblas_status_success);
  blas.rocblas_set_atomics_mode(*handle, rocblas_atomics_not_allowed);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t fallback_check(const Problem *p) {
  bool is_possible = !p->has_epilogue;
  for (const Layout *m = p->matrices; m < p->matrices + MATRIX_COUNT; m++)
    is_possible &= m->rows <= INT32_MAX && m->columns <= INT32_MAX && fits_int(m->ld);
  return is_possible ? provide_handle()
                     : UNSUPPORTED("a product with an epilogue or a size beyond 32 bits, for which hipBLASLt has no "
                                   "kernel on this GPU,");
}

static int operation_of(bool is_transposed) {
  return is_transposed ? rocblas_operation_transpose : rocblas_operation_none;
}

cublasStatus_t fallback_multiply(const Problem *p, const Operands *o, hipStream_t stream) {
  const Layout *a = &p->matrices[A], *b = &p->matrices[B], *d = &p->matrices[D], *c = o->c ? &p->matrices[C] : d;
  int input = MAP(types, a->type), output = MAP(types, d->type);
  HOLD(&lock);
  rocblas_handle handle = handles[driver_device()];
  /* No workspace would mean rocBLAS's own. Nothing fits into one byte, so that is never touched. */
  int status = o->workspace_size ? blas.rocblas_set_workspace(handle, o->workspace, o->workspace_size)
                                 : blas.rocblas_set_workspace(handle, o->d, 1);
  if (status == rocblas_status_success) status = blas.rocblas_set_stream(handle, stream);
  REQUIRE_OR(CUBLAS_STATUS_EXECUTION_FAILED, status == rocblas_status_success);
  status = blas.rocblas_gemm_strided_batched_ex(
      handle, operation_of(p->is_transposed[A]), operation_of(p->is_transposed[B]), (int)d->rows, (int)d->columns,
      (int)(p->is_transposed[A] ? a->rows : a->columns), o->alpha, o->a, input, (int)a->ld, a->batch_stride, o->b,
      input, (int)b->ld, b->batch_stride, o->beta, o->c ? o->c : o->d, output, (int)c->ld, c->batch_stride, o->d,
      output, (int)d->ld, d->batch_stride, d->batch_count, MAP(types, p->scale), rocblas_gemm_algo_standard, 0, 0);
  switch (status) {
  case rocblas_status_success:
  case rocblas_status_perf_degraded: return CUBLAS_STATUS_SUCCESS;
  case rocblas_status_invalid_pointer:
  case rocblas_status_invalid_size: return INVALID_VALUE;
  case rocblas_status_not_implemented:
  case rocblas_status_memory_error: return UNSUPPORTED("a product that neither hipBLASLt nor rocBLAS can do here");
  default: return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}
