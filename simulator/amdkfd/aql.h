/* What ROCr shares with a GPU's command processor: signals, queues, and the packets of HSA's Architected Queuing
 * Language. The names are ROCr's own, and test/real-hip/abi.hip.js compares the layouts with its headers. */
#pragma once

#include <stdint.h>

typedef struct {
  int64_t kind;
  _Atomic int64_t value;
  uint64_t event_mailbox_ptr;
  uint32_t event_id, unused;
  uint64_t start_ts, end_ts;
} amd_signal_t;

enum { AMD_QUEUE_PROPERTIES_ENABLE_PROFILING = 8, AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE = 16 };

typedef struct {
  uint64_t unused_0[7];
  _Atomic uint64_t write_dispatch_id;
  uint64_t unused_1[8];
  _Atomic uint64_t read_dispatch_id;
  uint64_t unused_2[5];
  _Atomic uint32_t scratch_wave64_lane_byte_size, queue_properties;
  uint64_t unused_3;
  amd_signal_t *queue_inactive_signal;
} amd_queue_t;

enum {
  HSA_PACKET_TYPE_VENDOR_SPECIFIC = 0,
  HSA_PACKET_TYPE_INVALID = 1,
  HSA_PACKET_TYPE_KERNEL_DISPATCH = 2,
  HSA_PACKET_TYPE_BARRIER_AND = 3,
};

typedef struct {
  uint16_t header, setup, workgroup_size_x, workgroup_size_y, workgroup_size_z, unused_0;
  uint32_t grid_size_x, grid_size_y, grid_size_z, private_segment_size, group_segment_size;
  uint64_t kernel_object, kernarg_address;
} hsa_kernel_dispatch_packet_t;

typedef struct {
  uint64_t unused;
  amd_signal_t *dep_signal[5];
} hsa_barrier_and_packet_t;

/* The formats of a vendor's packet. */
enum { AMD_PACKET_PM4 = 1, HSA_AMD_PACKET_TYPE_BARRIER_VALUE = 2 };
enum { HSA_SIGNAL_CONDITION_EQ = 0, HSA_SIGNAL_CONDITION_NE = 1, HSA_SIGNAL_CONDITION_LT = 2 };

typedef struct {
  uint64_t unused;
  amd_signal_t *signal;
  int64_t value, mask;
  uint32_t cond;
} hsa_amd_barrier_value_packet_t;

typedef union {
  struct {
    /* Its low byte is the type. ROCr writes it last. */
    _Atomic uint16_t header;
    uint8_t vendor_format;
    uint64_t unused[6];
    amd_signal_t *completion_signal;
  };
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier_and;
  hsa_amd_barrier_value_packet_t barrier_value;
} Packet;
