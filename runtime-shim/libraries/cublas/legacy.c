#include "libraries/cublas/legacy.h"

#include <ctype.h>

static Lock lock = LOCK_INITIALIZER;
static cublasHandle_t hidden;
static atomic_int last_status;

cublasStatus_t do_cublasInit(void) {
  HOLD(&lock);
  /* A reset of the device ends the handle's context. */
  if (hidden && !queue_is_alive(hidden->queue)) {
    do_cublasDestroy_v2(hidden);
    hidden = NULL;
  }
  return hidden ? CUBLAS_STATUS_SUCCESS : do_cublasCreate_v2(&hidden);
}

cublasStatus_t do_cublasShutdown(void) {
  HOLD(&lock);
  cublasHandle_t handle = hidden;
  hidden = NULL;
  return handle ? do_cublasDestroy_v2(handle) : CUBLAS_STATUS_SUCCESS;
}

cublasHandle_t legacy_handle(void) { return do_cublasInit() == CUBLAS_STATUS_SUCCESS ? hidden : NULL; }

void legacy_finish(const char *routine, cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS && status != INVALID_VALUE) end_program(routine, "has failed");
  last_status = status;
}

cublasStatus_t do_cublasGetError(void) { return atomic_exchange(&last_status, CUBLAS_STATUS_SUCCESS); }
cublasStatus_t do_cublasGetVersion(int *version) { return do_cublasGetVersion_v2(NULL, version); }
cublasStatus_t do_cublasSetKernelStream(cudaStream_t stream) { return do_cublasSetStream_v2(legacy_handle(), stream); }

cublasStatus_t do_cublasAlloc(int count, int size, void **memory) {
  REQUIRE(count > 0 && size > 0 && memory);
  TRY(do_cublasInit());
  CUdeviceptr address = 0;
  REQUIRE_OR(CUBLAS_STATUS_ALLOC_FAILED, driver.cuMemAlloc_v2(&address, (size_t)count * (size_t)size) == CUDA_SUCCESS);
  *memory = (void *)(uintptr_t)address;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasFree(void *memory) {
  TRY(do_cublasInit());
  bool is_freed = !memory || driver.cuMemFree_v2((uintptr_t)memory) == CUDA_SUCCESS;
  return is_freed ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INTERNAL_ERROR;
}

static const Pair operations[] = {{'N', CUBLAS_OP_N}, {'T', CUBLAS_OP_T}, {'C', CUBLAS_OP_C}};
static const Pair fills[] = {{'L', CUBLAS_FILL_MODE_LOWER}, {'U', CUBLAS_FILL_MODE_UPPER}};
static const Pair diagonals[] = {{'N', CUBLAS_DIAG_NON_UNIT}, {'U', CUBLAS_DIAG_UNIT}};
static const Pair sides[] = {{'L', CUBLAS_SIDE_LEFT}, {'R', CUBLAS_SIDE_RIGHT}};

cublasOperation_t legacy_operation(char letter) { return MAP(operations, toupper((unsigned char)letter)); }
cublasFillMode_t legacy_fill(char letter) { return MAP(fills, toupper((unsigned char)letter)); }
cublasDiagType_t legacy_diagonal(char letter) { return MAP(diagonals, toupper((unsigned char)letter)); }
cublasSideMode_t legacy_side(char letter) { return MAP(sides, toupper((unsigned char)letter)); }
