/* Handles and their settings. */
#include "libraries/cublas/cublas.h"

#include "libraries/common/spares.h"
#include "libraries/common/tensile.h"

Rocblas rocm;

static const RocmFunction functions[] = {ROCBLAS_FUNCTIONS(ROCM_ROW) ROCBLAS_TWINS(ROCM_ROW)};
static const RocmLibrary library = {"rocBLAS", "rocblas", ROCBLAS_FILES, functions, COUNT_OF(functions)};

static const Pair statuses[] = {
    {rocblas_status_success, CUBLAS_STATUS_SUCCESS},
    {rocblas_status_perf_degraded, CUBLAS_STATUS_SUCCESS},
    {NO_SPARE, CUBLAS_STATUS_NOT_INITIALIZED},
    {rocblas_status_invalid_handle, CUBLAS_STATUS_NOT_INITIALIZED},
    {rocblas_status_not_implemented, CUBLAS_STATUS_NOT_SUPPORTED},
    {rocblas_status_excluded_from_build, CUBLAS_STATUS_NOT_SUPPORTED},
    {rocblas_status_invalid_pointer, CUBLAS_STATUS_INVALID_VALUE},
    {rocblas_status_invalid_size, CUBLAS_STATUS_INVALID_VALUE},
    {rocblas_status_invalid_value, CUBLAS_STATUS_INVALID_VALUE},
    {rocblas_status_memory_error, CUBLAS_STATUS_ALLOC_FAILED},
    {rocblas_status_arch_mismatch, CUBLAS_STATUS_ARCH_MISMATCH},
};

static const Pair pointer_modes[] = {
    {CUBLAS_POINTER_MODE_HOST, rocblas_pointer_mode_host},
    {CUBLAS_POINTER_MODE_DEVICE, rocblas_pointer_mode_device},
};
static const Pair atomics_modes[] = {
    {CUBLAS_ATOMICS_NOT_ALLOWED, rocblas_atomics_not_allowed},
    {CUBLAS_ATOMICS_ALLOWED, rocblas_atomics_allowed},
};

cublasStatus_t from_rocblas(int status) { return MAP_OR(statuses, status, CUBLAS_STATUS_INTERNAL_ERROR); }

cublasStatus_t use_stream(cublasHandle_t handle) {
  hipStream_t stream = NULL;
  REQUIRE_OR(CUBLAS_STATUS_EXECUTION_FAILED, queue_enter(handle->queue, &stream));
  REQUIRE_OR(CUBLAS_STATUS_ALLOC_FAILED, workspace_choose(handle));
  return from_rocblas(rocm.rocblas_set_stream(handle->rocblas, stream));
}

cublasStatus_t check_widths(const int64_t *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!fits_int(values[i])) return UNSUPPORTED("in cuBLAS, a size or step beyond 32 bits");
  }
  return CUBLAS_STATUS_SUCCESS;
}

static int create(void **handle) { return rocm.rocblas_create_handle((rocblas_handle *)handle); }
static Spares spares = {"rocBLAS", "call cublasCreate", create, 1, .lock = LOCK_INITIALIZER};

cublasStatus_t do_cublasCreate_v2(cublasHandle_t *handle) {
  REQUIRE(handle);
  struct cublasContext made = {.lock = LOCK_INITIALIZER,
                               .emulation.special_values = CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_DEFAULT};
  REQUIRE_OR(NOT_INITIALIZED, rocm_start(&library, &made.queue.context));
  REQUIRE_OR(CUBLAS_STATUS_ARCH_MISMATCH, rocblas_has_kernels(&library));
  void **rocblas = (void **)&made.rocblas;
  TRY(from_rocblas(rocblas_needs_spares() ? spares_take(&spares, rocblas) : create(rocblas)));
  /* cuBLAS is deterministic by default, and rocBLAS before ROCm 7 is not. */
  cublasStatus_t status = from_rocblas(rocm.rocblas_set_atomics_mode(made.rocblas, rocblas_atomics_not_allowed));
  *handle = status == CUBLAS_STATUS_SUCCESS ? COPY_OF(made) : NULL;
  if (*handle) return CUBLAS_STATUS_SUCCESS;
  rocm.rocblas_destroy_handle(made.rocblas);
  return status == CUBLAS_STATUS_SUCCESS ? CUBLAS_STATUS_ALLOC_FAILED : status;
}

cublasStatus_t do_cublasDestroy_v2(cublasHandle_t handle) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  int status = queue_is_alive(handle->queue) ? rocm.rocblas_destroy_handle(handle->rocblas) : rocblas_status_success;
  workspace_free(handle);
  free(handle);
  return from_rocblas(status);
}

cublasStatus_t do_cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  HOLD(&handle->lock);
  handle->queue.stream = stream;
  /* As in cuBLAS. */
  handle->given = (Workspace){NULL, 0};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  REQUIRE(MAP(pointer_modes, mode) != UNMAPPED);
  HOLD(&handle->lock);
  handle->pointer_mode = mode;
  return from_rocblas(rocm.rocblas_set_pointer_mode(handle->rocblas, MAP(pointer_modes, mode)));
}

cublasStatus_t do_cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  REQUIRE(MAP(atomics_modes, mode) != UNMAPPED);
  HOLD(&handle->lock);
  handle->atomics_mode = mode;
  return from_rocblas(rocm.rocblas_set_atomics_mode(handle->rocblas, MAP(atomics_modes, mode)));
}

/* Every mode either allows less precision than the types' own or forbids it, and rocBLAS's default never uses less. */
cublasStatus_t do_cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  REQUIRE(mode >= 0 && mode < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  handle->math_mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

GETTER(cublasGetStream_v2, cudaStream_t, queue.stream)
GETTER(cublasGetPointerMode_v2, cublasPointerMode_t, pointer_mode)
GETTER(cublasGetAtomicsMode, cublasAtomicsMode_t, atomics_mode)
GETTER(cublasGetMathMode, cublasMath_t, math_mode)
