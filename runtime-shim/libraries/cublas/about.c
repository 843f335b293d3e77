/* Versions and status strings, which need no GPU. */
#include "libraries/cublas/cublas.h"

#include "libraries/common/blas_about.h"

cublasStatus_t do_cublasGetVersion_v2(cublasHandle_t handle, int *version) {
  (void)handle;
  REQUIRE(version);
  *version = blas_version();
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasGetProperty(libraryPropertyType property, int *value) {
  return release_property(property, value) ? CUBLAS_STATUS_SUCCESS : INVALID_VALUE;
}

size_t do_cublasGetCudartVersion(void) { return blas_runtime_version(); }
const char *do_cublasGetStatusName(cublasStatus_t status) { return blas_status_name(status); }
const char *do_cublasGetStatusString(cublasStatus_t status) { return blas_status_text(status); }
