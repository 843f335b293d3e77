/* Handles, versions and status strings. */
#include "libraries/cublaslt/cublaslt.h"

#include "libraries/common/blas_about.h"

#define MAX_DEVICES 64

Hipblaslt rocm;

static const RocmFunction functions[] = {HIPBLASLT_FUNCTIONS(ROCM_ROW)};
static const RocmLibrary library = {"hipBLASLt", "hipblaslt", HIPBLASLT_FILES, functions, COUNT_OF(functions)};

static const Pair statuses[] = {
    {HIPBLAS_STATUS_SUCCESS, CUBLAS_STATUS_SUCCESS},
    {HIPBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_NOT_INITIALIZED},
    {HIPBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_ALLOC_FAILED},
    {HIPBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_INVALID_VALUE},
    {HIPBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_EXECUTION_FAILED},
    {HIPBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_NOT_SUPPORTED},
    {HIPBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_ARCH_MISMATCH},
};

cublasStatus_t from_hipblas(int status) { return MAP_OR(statuses, status, CUBLAS_STATUS_INTERNAL_ERROR); }

cublasStatus_t enter_device(CUcontext *context, void **hipblaslt) {
  static Lock lock = LOCK_INITIALIZER;
  static void *handles[MAX_DEVICES];
  CUdevice device = 0;
  REQUIRE_OR(NOT_INITIALIZED, rocm_start(&library, context) && driver.cuCtxGetDevice(&device) == CUDA_SUCCESS);
  if (device >= MAX_DEVICES) return UNSUPPORTED("cuBLASLt on more than %d devices", MAX_DEVICES);
  HOLD(&lock);
  if (!handles[device]) TRY(HIPBLASLT(Create, &handles[device]));
  *hipblaslt = handles[device];
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasLtCreate(cublasLtHandle_t *handle) {
  REQUIRE(handle);
  CUcontext context = NULL;
  void *hipblaslt = NULL;
  TRY(enter_device(&context, &hipblaslt));
  *handle = malloc(1);
  return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t do_cublasLtDestroy(cublasLtHandle_t handle) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  free(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasLtGetProperty(libraryPropertyType property, int *value) {
  return release_property(property, value) ? CUBLAS_STATUS_SUCCESS : INVALID_VALUE;
}

size_t do_cublasLtGetVersion(void) { return blas_version(); }
size_t do_cublasLtGetCudartVersion(void) { return blas_runtime_version(); }
const char *do_cublasLtGetStatusName(cublasStatus_t status) { return blas_status_name(status); }
const char *do_cublasLtGetStatusString(cublasStatus_t status) { return blas_status_text(status); }
