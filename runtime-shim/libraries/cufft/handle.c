/* Handles, which are numbers in cuFFT and pointers in hipFFT; their settings; versions. */
#include "libraries/cufft/cufft.h"

Hipfft rocm;

static const RocmFunction functions[] = {HIPFFT_FUNCTIONS(ROCM_ROW)};
static const RocmLibrary library = {"hipFFT", "hipfft", HIPFFT_FILES, functions, COUNT_OF(functions)};

/* By handle, of which the first is 1. */
static Plan **plans;
static int capacity;
static Lock table_lock = LOCK_INITIALIZER;

Plan *plan_find(cufftHandle handle) {
  HOLD(&table_lock);
  return handle > 0 && handle <= capacity ? plans[handle - 1] : NULL;
}

static bool add(const Plan *plan, cufftHandle *handle) {
  HOLD(&table_lock);
  int slot = 0;
  while (slot < capacity && plans[slot]) slot++;
  if (slot == capacity) {
    Plan **larger = (Plan **)realloc((void *)plans, (capacity + 1) * sizeof(Plan *));
    if (!larger) return false;
    plans = larger;
    capacity++;
  }
  plans[slot] = COPY_OF(*plan);
  *handle = slot + 1;
  return plans[slot];
}

cufftResult do_cufftCreate(cufftHandle *handle) {
  REQUIRE(handle);
  Plan plan = {.lock = LOCK_INITIALIZER};
  REQUIRE_OR(NOT_INITIALIZED, rocm_start(&library, &plan.queue.context));
  TRY(rocm.hipfftCreate(&plan.hipfft));
  if (add(&plan, handle)) return CUFFT_SUCCESS;
  rocm.hipfftDestroy(plan.hipfft);
  return CUFFT_ALLOC_FAILED;
}

cufftResult do_cufftDestroy(cufftHandle handle) {
  Plan *plan = plan_find(handle);
  REQUIRE_OR(CUFFT_INVALID_PLAN, plan);
  lock_acquire(&table_lock);
  plans[handle - 1] = NULL;
  lock_release(&table_lock);
  cufftResult status = queue_is_alive(plan->queue) ? rocm.hipfftDestroy(plan->hipfft) : CUFFT_SUCCESS;
  free(plan);
  return status;
}

cufftResult do_cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  ENTER_PLAN(handle);
  plan->queue.stream = stream;
  return CUFFT_SUCCESS;
}

cufftResult do_cufftSetAutoAllocation(cufftHandle handle, int is_automatic) {
  ENTER_PLAN(handle);
  return rocm.hipfftSetAutoAllocation(plan->hipfft, is_automatic);
}

cufftResult do_cufftSetWorkArea(cufftHandle handle, void *area) {
  ENTER_PLAN(handle);
  REQUIRE_OR(CUFFT_INVALID_PLAN, queue_is_alive(plan->queue));
  return rocm.hipfftSetWorkArea(plan->hipfft, area);
}

cufftResult do_cufftGetSize(cufftHandle handle, size_t *work_size) {
  ENTER_PLAN(handle);
  REQUIRE_OR(CUFFT_INVALID_PLAN, plan->type);
  REQUIRE(work_size);
  *work_size = plan->work_size;
  return CUFFT_SUCCESS;
}

cufftResult do_cufftGetVersion(int *version) {
  if (version) *version = release.major * 1000 + release.minor * 100 + release.patch;
  return CUFFT_SUCCESS;
}

cufftResult do_cufftGetProperty(libraryPropertyType property, int *value) {
  REQUIRE(value);
  return release_property(property, value) ? CUFFT_SUCCESS : CUFFT_INVALID_TYPE;
}
