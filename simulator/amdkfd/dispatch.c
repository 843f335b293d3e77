#include "amdkfd/dispatch.h"
#include "launch/launch.h"

/* As the imitation of HIP exports. NVML also knows the simulator by it. */
__attribute__((visibility("default"))) uint64_t zludaSimulatorInstructionCount(void) { return executed_instructions(); }

/* ROCr copies and fills with three kernels of its own, whose waves have 64 lanes even on RDNA. The simulator cannot run
 * those, so their work is done here. They differ in their counts of SGPRs and VGPRs, the low bits of RSRC1. */
enum { ALIGNED_COPY = 3 << 6 | 2, UNALIGNED_COPY = 2 << 6 | 2, FILL = 2 << 6 | 1, REGISTER_COUNTS = 0x3ff };

static bool is_rocr_kernel_on_rdna(const UserQueue *queue, const Descriptor *descriptor) {
  enum { ONLY_KERNARG_POINTER = 8 };
  return !queue->gpu->target->generation->gfx9 && descriptor->properties == ONLY_KERNARG_POINTER &&
         descriptor->kernarg_size == 0;
}

/* Each works in phases, whose bounds are its arguments. Only the first and the last matter. */
static void do_as_rocr_kernel(const UserQueue *queue, const Descriptor *descriptor, uint64_t kernarg) {
  const uint64_t *args = (const uint64_t *)queue_locate(queue, kernarg, READABLE, "a kernel's arguments");
  switch (descriptor->resources1 & REGISTER_COUNTS) {
  case ALIGNED_COPY: queue_copy(queue, args[1], args[0], args[8] - args[0]); break;
  case UNALIGNED_COPY: queue_copy(queue, args[1], args[0], args[4] - args[0]); break;
  case FILL: queue_fill(queue, args[0], (uint32_t)args[3], args[2] - args[0]); break;
  default: fatal("ROCr has launched a kernel of its own with waves of 64, which is not emulated");
  }
}

/* We cannot see what the program's threads wait for, so a kernel that waits for ever is never reported. */
static bool host_is_stuck(void) { return false; }

void dispatch_kernel(const UserQueue *queue, const amd_queue_t *shared, const hsa_kernel_dispatch_packet_t *packet,
                     uint64_t id, LoadedCode **known) {
  CodeObject object = {.target = queue->gpu->target};
  Kernel kernel = {.object = &object,
                   .lds_size = packet->group_segment_size,
                   .scratch_size = packet->private_segment_size,
                   .max_threads = MAX_BLOCK_THREADS};
  loaded_code_find(known, queue, packet->kernel_object, &kernel);
  kernel.vgprs = vector_registers_of(&kernel);
  if (is_rocr_kernel_on_rdna(queue, &kernel.descriptor)) {
    do_as_rocr_kernel(queue, &kernel.descriptor, packet->kernarg_address);
    return;
  }
  /* Before a cooperative launch, HIP sets up a hardware barrier that is not simulated. Our kernels do not use it. */
  if (equal(kernel.name, "__amd_rocclr_gwsInit")) return;

  Launch launch = {.kernel = &kernel,
                   .block = {packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z},
                   .device_mask = gpu_bit(queue->gpu),
                   .dispatch = {(uintptr_t)packet, (uintptr_t)shared, packet->kernarg_address, id}};
  const uint32_t threads[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
  for (unsigned axis = 0; axis < COUNT(threads); axis++) {
    if (!launch.block[axis] || threads[axis] % launch.block[axis])
      fatal("kernel %s: a grid that ends in part of a block is not simulated", kernel.name);
    launch.grid[axis] = threads[axis] / launch.block[axis];
  }
  run_kernel(&launch, host_is_stuck);
}
