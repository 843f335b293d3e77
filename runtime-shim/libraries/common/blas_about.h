/* The versions and status names that cuBLAS and cuBLASLt share. Include it after either's header. */
#pragma once

/* Their major version is that of the CUDA release that they came with. */
static inline size_t blas_runtime_version(void) {
  return release.major == 11 ? 11080 : release.major == 12 ? 12090 : 13020;
}

static inline int blas_version(void) { return release.major * 10000 + release.minor * 100 + release.patch; }

static inline const char *blas_status_name(cublasStatus_t status) {
  const char *name = release_constant_name(STATUS_TYPE, status);
  return name ? name : "unrecognized status";
}

static inline const char *blas_status_text(cublasStatus_t status) {
  static const StatusText texts[] = {
      {CUBLAS_STATUS_SUCCESS, "success"},
      {CUBLAS_STATUS_NOT_INITIALIZED, "the library was not initialized"},
      {CUBLAS_STATUS_ALLOC_FAILED, "the resource allocation failed"},
      {CUBLAS_STATUS_INVALID_VALUE, "an unsupported value or parameter was passed to the function"},
      {CUBLAS_STATUS_ARCH_MISMATCH, "the function requires an architectural feature absent from the device"},
      {CUBLAS_STATUS_MAPPING_ERROR, "an access to GPU memory space failed"},
      {CUBLAS_STATUS_EXECUTION_FAILED, "the function failed to launch on the GPU"},
      {CUBLAS_STATUS_INTERNAL_ERROR, "an internal operation failed"},
      {CUBLAS_STATUS_NOT_SUPPORTED, "the requested functionality is not supported"},
      {CUBLAS_STATUS_LICENSE_ERROR, "the license check failed"},
  };
  return TEXT_OF(texts, status, "unrecognized status");
}
