#include "services/launch_queue.h"

#include "driver/memory/allocations.h"

#include <stddef.h>
#include <string.h>

/* NVIDIA's children start while their parent runs, so a parent may launch far more than the limit. Ours all wait. */
#define LEAST_RECORD_BYTES ((size_t)32 << 20)
#define USUAL_PARAMETER_LIMIT 4096
#define MOST_CHILDREN 4096

typedef struct {
  uint64_t queue, used;
  uint32_t submitted, handles;
} Counters;

typedef struct QueueMemory {
  char *records;
  uint64_t capacity;
  ChildFacts *children;
  uint32_t child_count, was_full;
  int device, device_count, cache_config, lds, lds_granule, attribute_count;
  uint64_t limits[LIMIT_COUNT];
  int attributes[228];
  /* The parameters of each record that was launched, and then nulls. The children and the records follow. */
  const char *order[];
} QueueMemory;

_Static_assert(offsetof(QueueMemory, order) == 1024 && sizeof(LaunchRecord) == 64 && sizeof(ChildFacts) == 96,
               "layout");
_Static_assert(sizeof((QueueMemory *)0)->attributes >= sizeof((Device *)0)->attributes, "room for every attribute");

CUresult launch_queue_open(LaunchQueue *queue, Context *context, CUdeviceptr counters, size_t launches) {
  if (launches > UINT32_MAX) return CUDA_ERROR_OUT_OF_MEMORY;
  size_t bytes = larger(LEAST_RECORD_BYTES, launches * (sizeof(LaunchRecord) + USUAL_PARAMETER_LIMIT));
  if (bytes <= queue->record_bytes) return CUDA_SUCCESS;
  size_t children_at = round_up(sizeof(QueueMemory) + (bytes / sizeof(LaunchRecord) + 1) * sizeof(char *), 64);
  size_t records_at = children_at + MOST_CHILDREN * sizeof(ChildFacts);
  void *memory = NULL;
  TRY(HIP(hipHostMalloc, &memory, records_at + bytes, hipHostMallocMapped | hipHostMallocCoherent));
  CUresult status = internal_upload(context, counters, (void *)&memory, sizeof memory);
  if (status != CUDA_SUCCESS) {
    hip.hipHostFree(memory);
    return status;
  }
  launch_queue_close(queue);
  *queue = (LaunchQueue){LOCK_INITIALIZER, memset(memory, 0, children_at), bytes, counters};
  queue->memory->children = (ChildFacts *)((char *)memory + children_at);
  queue->memory->records = (char *)memory + records_at;
  return CUDA_SUCCESS;
}

void launch_queue_close(LaunchQueue *queue) {
  if (queue->memory) hip.hipHostFree(queue->memory);
}

CUresult launch_queue_begin(LaunchQueue *queue, const Stream *stream, const Children *children, bool has_room) {
  if (children->count > MOST_CHILDREN) return UNSUPPORTED("a module whose device code launches over 4,096 kernels");
  const Context *context = stream->context;
  const Device *device = context->device;
  QueueMemory *memory = queue->memory;
  memory->capacity = has_room ? queue->record_bytes : 0;
  memory->was_full = 0;
  memory->device = device->ordinal;
  memory->device_count = device_count;
  memory->cache_config = context->cache_config;
  memory->lds = ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  memory->lds_granule = (int)lds_granule(device);
  memory->attribute_count = ATTRIBUTE_COUNT;
  memcpy(memory->attributes, device->attributes, sizeof device->attributes);
  for (int i = 0; i < LIMIT_COUNT; i++) memory->limits[i] = context->limits[i];
  memory->child_count = (uint32_t)children->count;
  for (size_t i = 0; i < children->count; i++) {
    const Child *child = &children->each[i];
    memory->children[i] = child->facts;
    if (!child->failure) memory->children[i].max_dynamic_shared = function_max_dynamic_shared(child->function);
  }
  size_t start = offsetof(Counters, used), words = (offsetof(Counters, handles) - start) / sizeof(uint32_t);
  return HIP(hipMemsetD32Async, as_pointer(queue->counters + start), 0, words, stream->hip);
}

CUresult launch_queue_read(LaunchQueue *queue, CUresult (*take)(const LaunchRecord *, size_t room, void *data),
                           void *data) {
  QueueMemory *memory = queue->memory;
  static atomic_flag has_told = ATOMIC_FLAG_INIT;
  if (memory->was_full && !atomic_flag_test_and_set(&has_told)) {
    log_line("some launches from the device failed with cudaErrorLaunchPendingCountExceeded; raise "
             "cudaLimitDevRuntimePendingLaunchCount");
  }
  CUresult status = CUDA_SUCCESS;
  for (const char **entry = memory->order; *entry; *entry++ = NULL) {
    /* A kernel may have launched any pointer. */
    size_t offset = (uintptr_t)*entry - (uintptr_t)memory->records;
    if (offset == 0 || offset > queue->record_bytes || offset % sizeof(LaunchRecord)) status = CUDA_ERROR_LAUNCH_FAILED;
    if (status == CUDA_SUCCESS) status = take((const LaunchRecord *)*entry - 1, queue->record_bytes - offset, data);
  }
  return status;
}
