/* The command processor, which runs an AQL queue's packets one after another. */
#include "amdkfd/dispatch.h"
#include "amdkfd/events.h"

#include <stddef.h>

/* What a queue's inactive signal tells ROCr. */
enum { NEEDS_SCRATCH_FOR_WAVE64 = 1, SCRATCH_IS_FREE = 512, NEEDS_SCRATCH_FOR_WAVE32 = 1024 };

typedef struct {
  UserQueue *queue;
  amd_queue_t *shared;
  LoadedCode *code;
} Processor;

/* ROCr may free a signal as soon as it changes, so what else is needed of it is read first. */
static void add_to_signal(amd_signal_t *signal, int64_t amount) {
  bool interrupts = signal->event_mailbox_ptr != 0;
  uint32_t event = signal->event_id;
  signal->value += amount;
  if (interrupts) event_set(event);
}

/* The simulator keeps its own scratch bytes, but ROCr is still made to provide them, so that its limits and its costs
 * are those of a real GPU. */
static bool run_dispatch(Processor *processor, const hsa_kernel_dispatch_packet_t *packet, uint64_t id) {
  amd_queue_t *shared = processor->shared;
  amd_signal_t *inactive = shared->queue_inactive_signal;
  uint64_t lanes = wave_size(processor->queue->gpu->target->generation);
  if (packet->private_segment_size * lanes > shared->scratch_wave64_lane_byte_size * UINT64_C(64)) {
    add_to_signal(inactive, lanes == 32 ? NEEDS_SCRATCH_FOR_WAVE32 : NEEDS_SCRATCH_FOR_WAVE64);
    AWAIT(processor->queue, inactive->value == 0);
  }
  dispatch_kernel(processor->queue, shared, packet, id, &processor->code);
  if (packet->private_segment_size && shared->queue_properties & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE) {
    add_to_signal(inactive, SCRATCH_IS_FREE);
    AWAIT(processor->queue, !(shared->queue_properties & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE));
  }
  return true;
}

static bool is_met(const hsa_amd_barrier_value_packet_t *barrier) {
  int64_t value = barrier->signal->value & barrier->mask;
  switch (barrier->cond) {
  case HSA_SIGNAL_CONDITION_EQ: return value == barrier->value;
  case HSA_SIGNAL_CONDITION_NE: return value != barrier->value;
  case HSA_SIGNAL_CONDITION_LT: return value < barrier->value;
  default: return value >= barrier->value;
  }
}

static bool await_barrier(const UserQueue *queue, const hsa_barrier_and_packet_t *barrier) {
  for (size_t i = 0; i < COUNT(barrier->dep_signal); i++)
    if (barrier->dep_signal[i]) AWAIT(queue, barrier->dep_signal[i]->value == 0);
  return true;
}

/* The only PM4 commands that ROCr sends flush the caches after a load. */
static bool run_vendor_packet(const UserQueue *queue, const Packet *packet) {
  if (packet->vendor_format == AMD_PACKET_PM4)
    loaded_code_flush();
  else if (packet->vendor_format != HSA_AMD_PACKET_TYPE_BARRIER_VALUE)
    fatal("AMD's AQL packet of format %u is not emulated", packet->vendor_format);
  else if (packet->barrier_value.signal)
    AWAIT(queue, is_met(&packet->barrier_value));
  return true;
}

static unsigned type_of(const Packet *packet) { return packet->header & UINT8_MAX; }

static bool execute(Processor *processor, const Packet *packet, uint64_t id) {
  switch (type_of(packet)) {
  case HSA_PACKET_TYPE_KERNEL_DISPATCH: return run_dispatch(processor, &packet->dispatch, id);
  case HSA_PACKET_TYPE_BARRIER_AND: return await_barrier(processor->queue, &packet->barrier_and);
  case HSA_PACKET_TYPE_VENDOR_SPECIFIC: return run_vendor_packet(processor->queue, packet);
  default: fatal("the AQL packet of type %u is not emulated", type_of(packet));
  }
}

/* HSA lets a packet run as soon as its header is valid, so the doorbell is not needed. */
static bool run_packet(Processor *processor) {
  UserQueue *queue = processor->queue;
  amd_queue_t *shared = processor->shared;
  uint64_t id = shared->read_dispatch_id;
  Packet *packet = (Packet *)queue->ring + id % (queue->ring_size / sizeof(Packet));
  AWAIT(queue, !queue->is_paused && shared->write_dispatch_id > id && type_of(packet) != HSA_PACKET_TYPE_INVALID);
  uint64_t start = gpu_ticks();
  if (!execute(processor, packet, id)) return false;

  amd_signal_t *completion = packet->completion_signal;
  if (completion && shared->queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
    completion->end_ts = gpu_ticks();
    completion->start_ts = type_of(packet) == HSA_PACKET_TYPE_KERNEL_DISPATCH ? start : completion->end_ts;
  }
  packet->header = HSA_PACKET_TYPE_INVALID;
  shared->read_dispatch_id = id + 1;
  if (completion) add_to_signal(completion, -1);
  return true;
}

void run_command_processor(UserQueue *queue) {
  amd_queue_t *shared = (amd_queue_t *)((uint8_t *)queue->read_pointer - offsetof(amd_queue_t, read_dispatch_id));
  Processor processor = {queue, shared, NULL};
  while (run_packet(&processor)) continue;
  loaded_code_free(processor.code);
}
