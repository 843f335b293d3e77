/* An emulated amdkfd, Linux's compute driver for AMD GPUs, so that AMD's own HIP and ROCr can run over the simulator.
 */
#include "amdkfd/driver.h"
#include "amdkfd/buffers.h"
#include "amdkfd/dma_bufs.h"
#include "amdkfd/events.h"
#include "amdkfd/queues.h"
#include "amdkfd/svm.h"
#include "machine/wave.h"

#include <errno.h>
#include <time.h>

/* That of Linux 6.10. Before 1.15 or so, HIP offers no virtual memory. */
static int get_version(struct kfd_ioctl_get_version_args *args) {
  *args = (struct kfd_ioctl_get_version_args){1, 16};
  return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *args) {
  const uint64_t lds = (uint64_t)SHARED_APERTURE << 32, scratch = (uint64_t)PRIVATE_APERTURE << 32;
  const uint64_t lowest_address = 1 << 16, highest_address = low_bits(47);
  struct kfd_process_device_apertures *apertures = (void *)args->kfd_process_device_apertures_ptr;
  for (unsigned i = 0; i < smaller(args->num_of_nodes, gpu_count()); i++) {
    apertures[i] = (struct kfd_process_device_apertures){
        lds, lds + UINT32_MAX, scratch, scratch + UINT32_MAX, lowest_address, highest_address, FIRST_GPU_ID + i, 0};
  }
  args->num_of_nodes = gpu_count();
  return 0;
}

static int get_clock_counters(struct kfd_ioctl_get_clock_counters_args *args) {
  enum { BILLION = 1000000000 };
  struct timespec boot;
  clock_gettime(CLOCK_BOOTTIME, &boot);
  args->gpu_clock_counter = gpu_ticks();
  args->cpu_clock_counter = nanoseconds();
  args->system_clock_counter = (uint64_t)boot.tv_sec * BILLION + (uint64_t)boot.tv_nsec;
  args->system_clock_freq = BILLION;
  return 0;
}

/* A negative mode only asks. Waves cannot retry after a page fault here, so it is always off. */
static int set_xnack_mode(struct kfd_ioctl_set_xnack_mode_args *args) {
  if (args->xnack_enabled > 0) return EPERM;
  args->xnack_enabled = 0;
  return 0;
}

static int get_available_memory(struct kfd_ioctl_get_available_memory_args *args) {
  const Gpu *gpu = gpu_with_id(args->gpu_id);
  if (!gpu) return EINVAL;
  args->available = DEVICE_MEMORY - smaller(gpu->vram_used, DEVICE_MEMORY);
  return 0;
}

int driver_ioctl(unsigned number, void *args) {
  switch (number) {
  case KFD_GET_VERSION: return get_version(args);
  case KFD_GET_PROCESS_APERTURES_NEW: return get_apertures(args);
  case KFD_GET_CLOCK_COUNTERS: return get_clock_counters(args);
  case KFD_SET_XNACK_MODE: return set_xnack_mode(args);
  case KFD_AVAILABLE_MEMORY: return get_available_memory(args);
  case KFD_ALLOC_MEMORY_OF_GPU: return buffer_allocate(args);
  case KFD_FREE_MEMORY_OF_GPU: return buffer_free(args);
  case KFD_MAP_MEMORY_TO_GPU: return buffer_set_mapped(args, true);
  case KFD_UNMAP_MEMORY_FROM_GPU: return buffer_set_mapped(args, false);
  case KFD_EXPORT_DMABUF: return dma_buf_export(args);
  case KFD_GET_DMABUF_INFO: return dma_buf_describe(args);
  case KFD_IMPORT_DMABUF: return dma_buf_import(args);
  case KFD_SVM: return svm_ioctl(args);
  case KFD_CREATE_EVENT: return event_create(args);
  case KFD_DESTROY_EVENT: return event_destroy(args);
  case KFD_SET_EVENT: return event_set(((struct kfd_ioctl_set_event_args *)args)->event_id);
  case KFD_RESET_EVENT: return event_reset(args);
  case KFD_WAIT_EVENTS: return events_wait(args);
  case KFD_CREATE_QUEUE: return queue_create(args);
  case KFD_UPDATE_QUEUE: return queue_update(args);
  case KFD_DESTROY_QUEUE: return queue_destroy(args);
  /* These set up what the simulator does without, or keeps for itself. */
  case KFD_ACQUIRE_VM:
  case KFD_SET_MEMORY_POLICY:
  case KFD_SET_SCRATCH_BACKING_VA:
  case KFD_SET_TRAP_HANDLER:
  case KFD_GET_TILE_CONFIG:
  case KFD_SET_CU_MASK:
  case KFD_ALLOC_QUEUE_GWS:
  case KFD_RUNTIME_ENABLE: return 0;
  default: explain("amdkfd's ioctl 0x%x is not emulated", number); return EINVAL;
  }
}
