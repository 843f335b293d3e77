#include "libraries/cublaslt/fallback.h"

#include "libraries/common/shared_rocblas.h"

static const Pair types[] = {
    {CUDA_R_16F, rocblas_datatype_f16_r}, {CUDA_R_16BF, rocblas_datatype_bf16_r}, {CUDA_R_32F, rocblas_datatype_f32_r},
    {CUDA_R_64F, rocblas_datatype_f64_r}, {CUDA_R_8I, rocblas_datatype_i8_r},     {CUDA_R_32I, rocblas_datatype_i32_r},
};

static cublasStatus_t provide_handle(void) {
  int status = shared_rocblas_start();
  REQUIRE_OR(CUBLAS_STATUS_ARCH_MISMATCH, status != rocblas_status_arch_mismatch);
  return status == rocblas_status_success ? CUBLAS_STATUS_SUCCESS : NOT_INITIALIZED;
}

cublasStatus_t fallback_check(const Problem *p) {
  bool is_possible = !p->has_epilogue;
  for (const Layout *m = p->matrices; m < p->matrices + MATRIX_COUNT; m++)
    is_possible &= m->rows <= INT32_MAX && m->columns <= INT32_MAX && fits_int(m->ld);
  return is_possible ? provide_handle()
                     : UNSUPPORTED("a product with an epilogue or a size beyond 32 bits, for which hipBLASLt has no "
                                   "kernel on this GPU,");
}

static GemmMatrix matrix_of(const Layout *layout, const void *address) {
  return (GemmMatrix){address, layout->ld, layout->batch_stride};
}

cublasStatus_t fallback_multiply(const Problem *p, const Operands *o, hipStream_t stream) {
  const Layout *a = &p->matrices[A], *d = &p->matrices[D];
  Gemm gemm = {p->is_transposed[A],
               p->is_transposed[B],
               (int)d->rows,
               (int)d->columns,
               (int)(p->is_transposed[A] ? a->rows : a->columns),
               d->batch_count,
               MAP(types, a->type),
               MAP(types, d->type),
               MAP(types, p->scale),
               o->alpha,
               o->beta,
               matrix_of(a, o->a),
               matrix_of(&p->matrices[B], o->b),
               o->c ? matrix_of(&p->matrices[C], o->c) : matrix_of(d, o->d),
               matrix_of(d, o->d),
               o->workspace,
               o->workspace_size};
  switch (shared_rocblas_multiply(&gemm, stream)) {
  case rocblas_status_success: return CUBLAS_STATUS_SUCCESS;
  case rocblas_status_invalid_pointer:
  case rocblas_status_invalid_size: return INVALID_VALUE;
  case rocblas_status_not_implemented:
  case rocblas_status_memory_error: return UNSUPPORTED("a product that neither hipBLASLt nor rocBLAS can do here");
  default: return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}
