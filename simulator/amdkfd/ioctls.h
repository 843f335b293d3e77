/* The part of amdkfd's interface that ROCr uses, under the kernel's own names. It is declared here so that the build
 * needs no header of AMD's; test/real-hip/abi.hip.js compares it with Linux's. */
#pragma once

#include <stdint.h>

/* The numbers of the ioctls, whose type is 'K'. Some have grown since they first came, so their sizes say nothing. */
enum {
  KFD_GET_VERSION = 0x01,
  KFD_CREATE_QUEUE = 0x02,
  KFD_DESTROY_QUEUE = 0x03,
  KFD_SET_MEMORY_POLICY = 0x04,
  KFD_GET_CLOCK_COUNTERS = 0x05,
  KFD_UPDATE_QUEUE = 0x07,
  KFD_CREATE_EVENT = 0x08,
  KFD_DESTROY_EVENT = 0x09,
  KFD_SET_EVENT = 0x0a,
  KFD_RESET_EVENT = 0x0b,
  KFD_WAIT_EVENTS = 0x0c,
  KFD_SET_SCRATCH_BACKING_VA = 0x11,
  KFD_GET_TILE_CONFIG = 0x12,
  KFD_SET_TRAP_HANDLER = 0x13,
  KFD_GET_PROCESS_APERTURES_NEW = 0x14,
  KFD_ACQUIRE_VM = 0x15,
  KFD_ALLOC_MEMORY_OF_GPU = 0x16,
  KFD_FREE_MEMORY_OF_GPU = 0x17,
  KFD_MAP_MEMORY_TO_GPU = 0x18,
  KFD_UNMAP_MEMORY_FROM_GPU = 0x19,
  KFD_SET_CU_MASK = 0x1a,
  KFD_GET_DMABUF_INFO = 0x1c,
  KFD_IMPORT_DMABUF = 0x1d,
  KFD_ALLOC_QUEUE_GWS = 0x1e,
  KFD_SVM = 0x20,
  KFD_SET_XNACK_MODE = 0x21,
  KFD_AVAILABLE_MEMORY = 0x23,
  KFD_EXPORT_DMABUF = 0x24,
  KFD_RUNTIME_ENABLE = 0x25,
};

struct kfd_ioctl_get_version_args {
  uint32_t major_version, minor_version;
};

struct kfd_ioctl_get_clock_counters_args {
  uint64_t gpu_clock_counter, cpu_clock_counter, system_clock_counter, system_clock_freq;
  uint32_t gpu_id, pad;
};

struct kfd_process_device_apertures {
  uint64_t lds_base, lds_limit, scratch_base, scratch_limit, gpuvm_base, gpuvm_limit;
  uint32_t gpu_id, pad;
};

struct kfd_ioctl_get_process_apertures_new_args {
  uint64_t kfd_process_device_apertures_ptr;
  uint32_t num_of_nodes, pad;
};

struct kfd_ioctl_set_xnack_mode_args {
  int32_t xnack_enabled;
};

enum { KFD_IOC_QUEUE_TYPE_SDMA = 1, KFD_IOC_QUEUE_TYPE_COMPUTE_AQL = 2 };

struct kfd_ioctl_create_queue_args {
  uint64_t ring_base_address, write_pointer_address, read_pointer_address, doorbell_offset;
  uint32_t ring_size, gpu_id, queue_type, queue_percentage, queue_priority, queue_id;
};

struct kfd_ioctl_update_queue_args {
  uint64_t ring_base_address;
  uint32_t queue_id, ring_size, queue_percentage, queue_priority;
};

struct kfd_ioctl_destroy_queue_args {
  uint32_t queue_id, pad;
};

enum { KFD_IOC_EVENT_SIGNAL = 0, KFD_IOC_EVENT_DEBUG_EVENT = 5 };
enum { KFD_IOC_WAIT_RESULT_COMPLETE = 0, KFD_IOC_WAIT_RESULT_TIMEOUT = 1, KFD_IOC_WAIT_RESULT_FAIL = 2 };

struct kfd_ioctl_create_event_args {
  uint64_t event_page_offset;
  uint32_t event_trigger_data, event_type, auto_reset, node_id, event_id, event_slot_index;
};

/* Those that destroy and reset an event have the same layout. */
struct kfd_ioctl_set_event_args {
  uint32_t event_id, pad;
};

struct kfd_event_data {
  /* Of a signal event. It shares its place with what other kinds report. */
  uint64_t last_event_age, unused[3];
  uint64_t kfd_event_data_ext;
  uint32_t event_id, pad;
};

struct kfd_ioctl_wait_events_args {
  uint64_t events_ptr;
  uint32_t num_events, wait_for_all, timeout, wait_result;
};

#define KFD_IOC_ALLOC_MEM_FLAGS_VRAM (1U << 0)
#define KFD_IOC_ALLOC_MEM_FLAGS_USERPTR (1U << 2)
#define KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE (1U << 31)

struct kfd_ioctl_alloc_memory_of_gpu_args {
  uint64_t va_addr, size, handle, mmap_offset;
  uint32_t gpu_id, flags;
};

struct kfd_ioctl_free_memory_of_gpu_args {
  uint64_t handle;
};

/* The one that unmaps has the same layout. */
struct kfd_ioctl_map_memory_to_gpu_args {
  uint64_t handle, device_ids_array_ptr;
  uint32_t n_devices, n_success;
};

struct kfd_ioctl_get_available_memory_args {
  uint64_t available;
  uint32_t gpu_id, pad;
};

struct kfd_ioctl_get_dmabuf_info_args {
  uint64_t size, metadata_ptr;
  uint32_t metadata_size, gpu_id, flags, dmabuf_fd;
};

struct kfd_ioctl_import_dmabuf_args {
  uint64_t va_addr, handle;
  uint32_t gpu_id, dmabuf_fd;
};

struct kfd_ioctl_export_dmabuf_args {
  uint64_t handle;
  uint32_t flags, dmabuf_fd;
};

enum { KFD_IOCTL_SVM_OP_SET_ATTR = 0, KFD_IOCTL_SVM_FLAG_HOST_ACCESS = 1, KFD_IOCTL_SVM_FLAG_COHERENT = 2 };
enum {
  KFD_IOCTL_SVM_ATTR_PREFERRED_LOC = 0,
  KFD_IOCTL_SVM_ATTR_PREFETCH_LOC = 1,
  KFD_IOCTL_SVM_ATTR_ACCESS = 2,
  KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE = 3,
  KFD_IOCTL_SVM_ATTR_NO_ACCESS = 4,
  KFD_IOCTL_SVM_ATTR_SET_FLAGS = 5,
  KFD_IOCTL_SVM_ATTR_CLR_FLAGS = 6,
};
#define KFD_IOCTL_SVM_LOCATION_UNDEFINED 0xffffffffU

struct kfd_ioctl_svm_attribute {
  uint32_t type, value;
};

struct kfd_ioctl_svm_args {
  uint64_t start_addr, size;
  uint32_t op, nattr;
  struct kfd_ioctl_svm_attribute attrs[];
};
