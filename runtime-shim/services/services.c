#include "services/services.h"

#include "driver/execution/hip_streams.h"
#include "driver/memory/allocations.h"
#include "driver/module/lds_overflow.h"
#include "services/channel.h"
#include "services/launch_queue.h"

#include <stdlib.h>

#define ASSERT_BYTES ((size_t)256 << 10)
#define GRANULE_BYTES 16
#define LOCAL_POOL_BYTES (128 + ((size_t)1 << 30))

/* The sizes that NVIDIA's driver allows. */
#define FIFO_UNIT 256
#define LEAST_FIFO ((size_t)512 << 10)
#define MOST_FIFO ((size_t)2 << 30)
#define HEAP_UNIT ((size_t)64 << 10)
#define LEAST_HEAP ((size_t)4 << 20)
#define MOST_HEAP ((size_t)16 << 30)
#define LEAST_PENDING_LAUNCHES 32

typedef struct {
  CUdeviceptr memory, bitmap;
  uint32_t granules, rover, used;
} HeapBlock;

/* Code objects hold a block's address, so a block stays where it is when its buffer is replaced. */
typedef struct Services {
  CUdeviceptr blocks[SERVICE_COUNT];
  Channel printed, asserted;
  CUdeviceptr heap;
  LaunchQueue launches;
} Services;

static CUresult replace_heap(Context *context, CUdeviceptr block, size_t bytes) {
  Services *services = context->services;
  size_t granules = bytes / GRANULE_BYTES;
  CUdeviceptr memory = 0;
  TRY(internal_allocate(context, bytes + granules / 8, &memory));
  HeapBlock fresh = {.memory = memory, .bitmap = memory + bytes, .granules = (uint32_t)granules};
  CUresult status = internal_upload(context, block, &fresh, sizeof fresh);
  CUdeviceptr unused = status == CUDA_SUCCESS ? services->heap : memory;
  if (status == CUDA_SUCCESS) services->heap = memory;
  if (unused) allocation_free_internal(unused);
  return status;
}

/* Only the bits that say which of its granules are taken need a value. */
static CUresult create_local_pool(Context *context, CUdeviceptr *pool) {
  CUdeviceptr memory = 0;
  TRY(internal_allocate_unset(context, LOCAL_POOL_BYTES, &memory));
  TRY(internal_upload(context, memory, &(uint64_t){0}, sizeof(uint64_t)));
  *pool = memory;
  return CUDA_SUCCESS;
}

static CUresult provide(Context *context, Service service) {
  if (!context->services) context->services = calloc(1, sizeof(Services));
  Services *services = context->services;
  if (!services) return CUDA_ERROR_OUT_OF_MEMORY;
  if (services->blocks[service]) return CUDA_SUCCESS;
  if (service == SERVICE_LDS_OVERFLOW) return lds_overflow_pool_create(context, &services->blocks[service]);
  if (service == SERVICE_LOCAL_OVERFLOW) return create_local_pool(context, &services->blocks[service]);
  CUdeviceptr block = 0;
  TRY(internal_allocate(context, larger(sizeof(HeapBlock), sizeof(ChannelBlock)), &block));
  if (service == SERVICE_HEAP)
    TRY(replace_heap(context, block, context->limits[CU_LIMIT_MALLOC_HEAP_SIZE]));
  else if (service == SERVICE_LAUNCHES)
    TRY(launch_queue_open(&services->launches, context, block, context->limits[PENDING_LAUNCHES]));
  else if (service == SERVICE_PRINTF)
    TRY(channel_open(&services->printed, context, block, context->limits[CU_LIMIT_PRINTF_FIFO_SIZE]));
  else
    TRY(channel_open(&services->asserted, context, block, ASSERT_BYTES));
  services->blocks[service] = block;
  return CUDA_SUCCESS;
}

CUresult services_provide(Context *context, uint64_t slots[SERVICE_COUNT]) {
  for (Service service = 0; service < SERVICE_COUNT; service++) {
    if (!slots[service]) continue;
    TRY(provide(context, service));
    slots[service] = context->services->blocks[service];
  }
  return CUDA_SUCCESS;
}

/* As in CUDA, a size is fixed once a kernel has used the service. */
static CUresult resize(Context *context, CUlimit limit, size_t bytes) {
  Services *services = context->services;
  bool is_heap = limit == CU_LIMIT_MALLOC_HEAP_SIZE;
  CUdeviceptr block = services ? services->blocks[is_heap ? SERVICE_HEAP : SERVICE_PRINTF] : 0;
  if (block) TRY(device_wait(context->device));
  if (block && is_heap) {
    HeapBlock heap;
    TRY(HIP(hipMemcpyAsync, &heap, as_pointer(block), sizeof heap, hipMemcpyDeviceToHost, context->uploads));
    TRY(HIP(hipStreamSynchronize, context->uploads));
    REQUIRE(heap.rover == 0 && heap.used == 0);
    TRY(replace_heap(context, block, bytes));
  } else if (block) {
    services_print(context);
    REQUIRE(!services->printed.was_used);
    TRY(channel_open(&services->printed, context, block, bytes));
  }
  context->limits[limit] = bytes;
  return CUDA_SUCCESS;
}

static CUresult allow_launches(Context *context, size_t count) {
  Services *services = context->services;
  if (services && services->blocks[SERVICE_LAUNCHES]) {
    TRY(device_wait(context->device));
    TRY(launch_queue_open(&services->launches, context, services->blocks[SERVICE_LAUNCHES], count));
  }
  context->limits[PENDING_LAUNCHES] = count;
  return CUDA_SUCCESS;
}

CUresult services_resize(Context *context, CUlimit limit, size_t bytes) {
  if (limit == PENDING_LAUNCHES)
    return LOCKED(&code_lock, allow_launches(context, larger(bytes, LEAST_PENDING_LAUNCHES)));
  size_t allowed = limit == CU_LIMIT_MALLOC_HEAP_SIZE
                       ? round_up(larger(smaller(bytes, MOST_HEAP), LEAST_HEAP), HEAP_UNIT)
                       : round_up(larger(smaller(bytes, MOST_FIFO), LEAST_FIFO), FIFO_UNIT);
  return LOCKED(&code_lock, resize(context, limit, allowed));
}

LaunchQueue *services_launch_queue(const Context *context) { return &context->services->launches; }

void services_print(Context *context) {
  Services *services = context->services;
  if (!services) return;
  if (!channel_drain(&services->printed, print_formatted, stdout)) {
    log_line("some output of printf was dropped: it did not fit in CU_LIMIT_PRINTF_FIFO_SIZE, %zu bytes; raise that "
             "limit or synchronise more often",
             context->limits[CU_LIMIT_PRINTF_FIFO_SIZE]);
  }
  if (!channel_drain(&services->asserted, print_assertion, stderr)) log_line("further assertions failed");
}

/* The context frees the device memory. */
void services_destroy(Context *context) {
  services_print(context);
  Services *services = atomic_exchange(&context->services, NULL);
  if (!services) return;
  channel_close(&services->printed);
  channel_close(&services->asserted);
  launch_queue_close(&services->launches);
  free(services);
}
