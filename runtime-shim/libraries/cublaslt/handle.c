/* Handles, versions and status strings. */
#include "libraries/cublaslt/cublaslt.h"

#include "libraries/common/blas_about.h"
#include "libraries/common/spares.h"
#include "libraries/common/tensile.h"

Hipblaslt rocm;

static const RocmFunction functions[] = {HIPBLASLT_FUNCTIONS(ROCM_ROW)};
static const RocmLibrary library = {"hipBLASLt", "hipblaslt", HIPBLASLT_FILES, functions, COUNT_OF(functions)};

static const Pair statuses[] = {
    {HIPBLAS_STATUS_SUCCESS, CUBLAS_STATUS_SUCCESS},
    {NO_SPARE, CUBLAS_STATUS_NOT_INITIALIZED},
    {HIPBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_NOT_INITIALIZED},
    {HIPBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_ALLOC_FAILED},
    {HIPBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_INVALID_VALUE},
    {HIPBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_EXECUTION_FAILED},
    {HIPBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_NOT_SUPPORTED},
    {HIPBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_ARCH_MISMATCH},
};

cublasStatus_t from_hipblas(int status) { return MAP_OR(statuses, status, CUBLAS_STATUS_INTERNAL_ERROR); }

static int create(void **handle) { return rocm.hipblasLtCreate(handle); }
static Spares spares = {"hipBLASLt", "run a product on the stream", create, MAX_SPARES, .lock = LOCK_INITIALIZER};

/* A handle has one buffer through which its kernels' blocks wait for each other, so in every release two products that
   run at once on it can deadlock. Each stream therefore has its own. */
typedef struct StreamHandle {
  const void *stream;
  void *hipblaslt;
  struct StreamHandle *next;
} StreamHandle;

static Lock lock = LOCK_INITIALIZER;
static struct {
  bool is_known, has_kernels;
  StreamHandle *handles;
} devices[MAX_DEVICES];

static cublasStatus_t handle_of(const void *stream, StreamHandle **list, void **hipblaslt) {
  StreamHandle *found = *list;
  while (found && found->stream != stream) found = found->next;
  if (!found) {
    found = COPY_OF((StreamHandle){stream, NULL, *list});
    cublasStatus_t status = found ? from_hipblas(spares_take(&spares, &found->hipblaslt)) : CUBLAS_STATUS_ALLOC_FAILED;
    if (status != CUBLAS_STATUS_SUCCESS) {
      free(found);
      return status;
    }
    *list = found;
  }
  spares_refill(&spares);
  *hipblaslt = found->hipblaslt;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t enter_device(const CUstream *stream, CUcontext *context, void **hipblaslt) {
  REQUIRE_OR(NOT_INITIALIZED, rocm_start(&library, context));
  CUdevice device = driver_device();
  if (device >= MAX_DEVICES) return UNSUPPORTED("cuBLASLt on more than %d devices", MAX_DEVICES);
  StreamFacts facts = {0};
  if (stream)
    REQUIRE_OR(CUBLAS_STATUS_EXECUTION_FAILED, driver.zluda_describe_stream(*context, *stream, &facts) == CUDA_SUCCESS);
  HOLD(&lock);
  if (!devices[device].is_known) devices[device].has_kernels = hipblaslt_has_kernels(&library);
  devices[device].is_known = true;
  *hipblaslt = NULL;
  if (!devices[device].has_kernels) return CUBLAS_STATUS_SUCCESS;
  StreamHandle **list = &devices[device].handles;
  return handle_of(!stream && *list ? (*list)->stream : facts.identity, list, hipblaslt);
}

cublasStatus_t do_cublasLtCreate(cublasLtHandle_t *handle) {
  REQUIRE(handle);
  CUcontext context = NULL;
  void *hipblaslt = NULL;
  TRY(enter_device(NULL, &context, &hipblaslt));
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
