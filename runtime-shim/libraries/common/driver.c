#include "libraries/common/driver.h"
#include "support/text.h"

Driver driver;

static Once once = ONCE_INITIALIZER;
static const Tracer *tracer;
static bool is_bound;

/* Tries the plain name first, which gives the driver that the program has loaded, and then this library's folder. */
static void *open_driver(void) {
  void *library = shared_library_open(DRIVER_LIBRARY);
  char directory[PATH_SIZE], path[PATH_SIZE];
  if (library || !path_of_binary_holding(directory, &driver) || !path_to_parent(directory)) return library;
  return format_path(path, "%s/%s", directory, DRIVER_LIBRARY) ? shared_library_open(path) : NULL;
}

static AnyFunction find_function(void *library, const char *name) {
  AnyFunction function = tracer ? tracer->driver_function(name) : shared_library_function(library, name);
  is_bound &= function != NULL;
  return function;
}

static void bind_driver(void) {
  void *library = open_driver();
  if (!library) return;
  const Tracer *(*get_tracer)(void) = (const Tracer *(*)(void))shared_library_function(library, "zluda_tracer");
  tracer = get_tracer ? get_tracer() : NULL;
  if (tracer) log_set_listener(tracer->log_message);
  is_bound = true;
#define BIND(name) driver.name = (__typeof__(driver.name))find_function(library, #name);
  DRIVER_FUNCTIONS(BIND)
}

const Tracer *find_tracer(void) {
  run_once(&once, bind_driver);
  return tracer;
}

bool driver_bind(void) {
  run_once(&once, bind_driver);
  if (!is_bound) log_line(DRIVER_LIBRARY " is missing, older than this library or NVIDIA's; run: zluda -- PROGRAM");
  return is_bound;
}

bool driver_start(void) { return driver_bind() && driver.cuInit(0) == CUDA_SUCCESS; }

bool driver_context(CUcontext *context) {
  if (!driver_start() || driver.cuCtxGetCurrent(context) != CUDA_SUCCESS) return false;
  if (*context && queue_is_alive((Queue){*context, NULL})) return true;
  CUcontext inactive = *context;
  int count = 0;
  driver.cuDeviceGetCount(&count);
  /* After cudaDeviceReset the current context is a primary one that must be started again. */
  for (CUdevice device = 0; device < count; device++) {
    if (driver.cuDevicePrimaryCtxRetain(context, device) != CUDA_SUCCESS) return false;
    if (!inactive || *context == inactive) return driver.cuCtxSetCurrent(*context) == CUDA_SUCCESS;
    driver.cuDevicePrimaryCtxRelease_v2(device);
  }
  return false;
}

CUdevice driver_device(void) {
  CUdevice device = 0;
  driver.cuCtxGetDevice(&device);
  return device;
}

/* Allocates if the address is zero, and otherwise frees. */
static CUdeviceptr manage_memory(Queue queue, CUdeviceptr address, size_t size) {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  if (driver.cuCtxPushCurrent_v2(queue.context) != CUDA_SUCCESS) return 0;
  driver.cuThreadExchangeStreamCaptureMode(&mode);
  CUresult status = address ? driver.cuMemFree_v2(address) : driver.cuMemAlloc_v2(&address, size);
  driver.cuThreadExchangeStreamCaptureMode(&mode);
  driver.cuCtxPopCurrent_v2(NULL);
  return status == CUDA_SUCCESS ? address : 0;
}

void *queue_allocate(Queue queue, size_t size) { return (void *)(uintptr_t)manage_memory(queue, 0, size); }

void queue_free(Queue queue, void *address) {
  if (address) manage_memory(queue, (uintptr_t)address, 0);
}
