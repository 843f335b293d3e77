#include "launch/setup.h"

#include <stdlib.h>

/* Bits of the descriptor's properties. The first seven each ask for user SGPRs, which come in this order. */
enum { SCRATCH_BUFFER, DISPATCH, QUEUE, KERNARG, DISPATCH_ID, FLAT_SCRATCH_INIT, SCRATCH_SIZE };
enum { WAVE32 = 10, DYNAMIC_STACK = 11 };

/* A bit of the kernel descriptor's COMPUTE_PGM_RSRC1. */
enum { WGP_MODE = 29 };

/* Bits of its COMPUTE_PGM_RSRC2. */
enum { HAS_SCRATCH = 0, USER_SGPR_COUNT = 1, BLOCK_ID_X = 7, BLOCK_INFO = 10, THREAD_ID_AXES = 11 };

enum { SGPRS_PER_GFX9_SIMD = 800, SGPR_GRANULE = 16, POISONED_SCRATCH_BYTES = 1024 };

/* A kernel that asks for preloaded arguments begins with this much code that loads them, for firmware that does not. */
enum { PRELOAD_PROLOGUE_BYTES = 256, MAX_USER_SGPRS = 16 };

typedef struct {
  uint16_t header, dimensions, block[3], reserved0;
  uint32_t threads[3], scratch_size, lds_size;
  uint64_t descriptor, kernarg, reserved1, completion_signal;
} DispatchPacket;

static unsigned threads_of(const Launch *launch) { return launch->block[0] * launch->block[1] * launch->block[2]; }
static const Generation *generation_of(const Kernel *kernel) { return kernel->object->target->generation; }

unsigned vector_registers_of(const Kernel *kernel) {
  const Generation *generation = generation_of(kernel);
  unsigned granule = generation->gfx9 && generation->agprs != UNIFIED_FILE ? 4 : 8;
  return (bit_field(kernel->descriptor.resources1, 0, 6) + 1) * granule;
}

static unsigned vgprs_of(const Kernel *kernel) {
  unsigned first_agpr = (bit_field(kernel->descriptor.resources3, 0, 6) + 1) * 4;
  return (unsigned)smaller(vector_registers_of(kernel),
                           generation_of(kernel)->agprs == UNIFIED_FILE ? first_agpr : MAX_VGPRS);
}

static unsigned agprs_of(const Kernel *kernel) {
  if (generation_of(kernel)->agprs == NO_AGPRS) return 0;
  if (generation_of(kernel)->agprs == OWN_FILE) return vgprs_of(kernel);
  return (unsigned)smaller(vector_registers_of(kernel) - vgprs_of(kernel), VGPR_FILE - FIRST_AGPR);
}

static uint32_t scratch_of(const Launch *launch) {
  const Kernel *kernel = launch->kernel;
  if (!bit_field(kernel->descriptor.resources2, HAS_SCRATCH, 1)) return 0;
  bool dynamic = bit_field(kernel->descriptor.properties, DYNAMIC_STACK, 1);
  return (uint32_t)round_up(dynamic && launch->dynamic_stack ? launch->dynamic_stack : kernel->scratch_size, 4);
}

unsigned resident_waves(const Kernel *kernel) {
  unsigned file = kernel->object->target->vgprs_per_simd, lanes = wave_size(generation_of(kernel));
  uint64_t waves_per_simd = smaller(file / round_up(larger(kernel->vgprs, 1), file / 64),
                                    THREADS_PER_MULTIPROCESSOR / SIMDS_PER_MULTIPROCESSOR / lanes);
  if (generation_of(kernel)->gfx9)
    waves_per_simd = smaller(waves_per_simd, SGPRS_PER_GFX9_SIMD / round_up(larger(kernel->sgprs, 1), SGPR_GRANULE));
  return (unsigned)(SIMDS_PER_MULTIPROCESSOR * waves_per_simd);
}

/* On RDNA, each of a multiprocessor's two compute units brings as much LDS as a block may have. */
unsigned resident_blocks(const Kernel *kernel, unsigned threads, size_t dynamic_lds) {
  const Generation *generation = generation_of(kernel);
  unsigned lanes = wave_size(generation), units = generation->gfx9 ? 1 : 2;
  uint64_t lds = round_up(kernel->lds_size + dynamic_lds, generation->lds_granule);
  return (unsigned)smaller((uint64_t)resident_waves(kernel) * lanes / round_up(threads, lanes),
                           (uint64_t)units * generation->block_lds / larger(lds, 1));
}

/* The value of a hidden argument. Those for services that are not simulated, such as hostcall and the heap, are
 * poison. */
static uint64_t hidden_value(const Launch *launch, const char *kind) {
  unsigned axis = (unsigned)(kind[strlen(kind) - 1] - 'x');
  if (after(kind, "hidden_block_count_") && axis < 3) return launch->grid[axis];
  if (after(kind, "hidden_group_size_") && axis < 3) return launch->block[axis];
  if (after(kind, "hidden_remainder_") || after(kind, "hidden_global_offset_")) return 0;
  if (equal(kind, "hidden_grid_dims")) return 3;
  if (equal(kind, "hidden_dynamic_lds_size")) return launch->dynamic_lds;
  if (equal(kind, "hidden_shared_base")) return SHARED_APERTURE;
  if (equal(kind, "hidden_private_base")) return PRIVATE_APERTURE;
  return POISON_PAIR;
}

Region build_dispatch(Launch *launch) {
  const Kernel *kernel = launch->kernel;
  size_t size = sizeof(DispatchPacket) + round_up(kernel->kernarg_size, 16);
  uint8_t *bytes = allocate_poisoned(size), *kernarg = bytes + sizeof(DispatchPacket);
  memcpy(kernarg, launch->arguments, kernel->kernarg_size);
  for (size_t i = 0; i < kernel->argument_count; i++) {
    const Argument *argument = &kernel->arguments[i];
    if (!is_hidden(argument)) continue;
    uint64_t value = hidden_value(launch, argument->kind);
    memcpy(kernarg + argument->offset, &value, smaller(argument->size, sizeof value));
  }

  enum { KERNEL_DISPATCH = 2 };
  DispatchPacket packet = {KERNEL_DISPATCH,
                           3,
                           .scratch_size = scratch_of(launch),
                           .lds_size = kernel->lds_size + launch->dynamic_lds,
                           .descriptor = kernel->descriptor_address,
                           .kernarg = (uintptr_t)kernarg};
  for (unsigned axis = 0; axis < 3; axis++) {
    packet.block[axis] = (uint16_t)launch->block[axis];
    packet.threads[axis] = launch->block[axis] * launch->grid[axis];
  }
  memcpy(bytes, &packet, sizeof packet);
  launch->dispatch = (Dispatch){(uintptr_t)bytes, POISON_PAIR, (uintptr_t)kernarg, 0};
  return (Region){(uintptr_t)bytes, size, bytes, .flags = READABLE};
}

static void check_declared_limits(const Launch *launch) {
  const Kernel *kernel = launch->kernel;
  unsigned lanes = bit_field(kernel->descriptor.properties, WAVE32, 1) ? 32 : 64;
  if (lanes != wave_size(generation_of(kernel)))
    fatal("kernel %s: wave%u is not simulated on %s", kernel->name, lanes, kernel->object->target->name);
  if (threads_of(launch) > kernel->max_threads)
    fatal("kernel %s: a block of %u threads is beyond the kernel's limit of %u", kernel->name, threads_of(launch),
          kernel->max_threads);
  const uint32_t *required = kernel->required_block;
  if (required[0] && memcmp(required, launch->block, sizeof launch->block) != 0)
    fatal("kernel %s: the block is not the %u by %u by %u that the kernel requires", kernel->name, required[0],
          required[1], required[2]);
  if ((uint64_t)kernel->lds_size + launch->dynamic_lds > generation_of(kernel)->block_lds)
    fatal("kernel %s: %u static and %u dynamic bytes of LDS are beyond a block's %u", kernel->name, kernel->lds_size,
          launch->dynamic_lds, generation_of(kernel)->block_lds);
}

static void allocate_scratch(Wave *wave, uint32_t size) {
  wave->scratch_size = size;
  if (!size) return;
  /* An odd number of cache lines, so that the lanes' stacks do not compete for one set. */
  wave->scratch_stride = (uint32_t)round_up(size, 64) | 64;
  wave->scratch = malloc((size_t)wave->scratch_stride * lanes_in(wave));
  if (!wave->scratch) fatal("kernel %s: no memory for %u bytes of scratch a lane", wave->kernel, size);
  for (size_t lane = 0; lane < lanes_in(wave); lane++)
    memset(wave->scratch + lane * wave->scratch_stride, POISON_BYTE,
           smaller(wave->scratch_stride, POISONED_SCRATCH_BYTES));
}

Block *block_create(const Launch *launch) {
  check_declared_limits(launch);
  const Kernel *kernel = launch->kernel;
  Block *block = allocate(sizeof *block);
  block->lds_size = kernel->lds_size + launch->dynamic_lds;
  block->lds = allocate_poisoned(block->lds_size);
  unsigned lanes = wave_size(generation_of(kernel));
  size_t registers = agprs_of(kernel) ? FIRST_AGPR + agprs_of(kernel) : vgprs_of(kernel);
  block->wave_count = (threads_of(launch) + lanes - 1) / lanes;
  block->waves = allocate(block->wave_count * sizeof(Wave));
  for (Wave *wave = block->waves; wave < block->waves + block->wave_count; wave++) {
    wave->block = block;
    wave->kernel = kernel->name;
    wave->generation = generation_of(kernel);
    wave->half_count = lanes / LANES;
    wave->vgpr = allocate_poisoned(wave->half_count * registers * sizeof(Register));
    for (unsigned half = 0; half < wave->half_count; half++) wave->halves[half] = wave->vgpr + half * registers;
    allocate_scratch(wave, scratch_of(launch));
  }
  return block;
}

void block_destroy(Block *block) {
  for (Wave *wave = block->waves; wave < block->waves + block->wave_count; wave++) {
    free(wave->vgpr);
    free(wave->scratch);
  }
  free(block->waves);
  free(block->lds);
  free(block);
}

static uint32_t *put_pair(uint32_t *sgpr, uint64_t value) {
  sgpr[0] = (uint32_t)value;
  sgpr[1] = (uint32_t)(value >> 32);
  return sgpr + 2;
}

/* CDNA 3 can start with some words of the arguments in the SGPRs after the others. */
static void preload_arguments(Wave *wave, uint32_t *sgprs, const Descriptor *descriptor, uint64_t kernarg) {
  uint64_t start = kernarg + 4 * bit_field(descriptor->kernarg_preload, 7, 9),
           size = 4 * bit_field(descriptor->kernarg_preload, 0, 7);
  if (!size) return;
  const Region *region = region_cache_find(wave->regions, start);
  if (!region || start + size > region->address + region->size || sgprs + size / 4 > wave->sgpr + MAX_USER_SGPRS)
    fatal("kernel %s: it preloads more arguments than it has, or than there are user SGPRs", wave->kernel);
  memcpy(sgprs, region->bytes + (start - region->address), size);
  wave->pc += PRELOAD_PROLOGUE_BYTES;
}

static void set_user_sgprs(Wave *wave, const Descriptor *descriptor, const Dispatch *dispatch) {
  uint32_t *next = wave->sgpr, wanted = descriptor->properties;
  if (bit_field(wanted, SCRATCH_BUFFER, 1)) {
    next = put_pair(next, (uint64_t)SCRATCH_DESCRIPTOR_WORD1 << 32);
    next = put_pair(next, (uint64_t)scratch_descriptor_word3(wave->generation) << 32 | UINT32_MAX);
  }
  if (bit_field(wanted, DISPATCH, 1)) next = put_pair(next, dispatch->packet);
  if (bit_field(wanted, QUEUE, 1)) next = put_pair(next, dispatch->queue);
  if (bit_field(wanted, KERNARG, 1)) next = put_pair(next, dispatch->kernarg);
  if (bit_field(wanted, DISPATCH_ID, 1)) next = put_pair(next, dispatch->id);
  if (bit_field(wanted, FLAT_SCRATCH_INIT, 1)) next = put_pair(next, SCRATCH_BACKING);
  if (bit_field(wanted, SCRATCH_SIZE, 1)) *next++ = wave->scratch_size;
  preload_arguments(wave, next, descriptor, dispatch->kernarg);
}

static void set_system_sgprs(Wave *wave, uint32_t wanted, const uint32_t block_id[3], unsigned index) {
  uint32_t *next = wave->sgpr + bit_field(wanted, USER_SGPR_COUNT, 5);
  if (wave->generation->ids_in_trap_temporaries) {
    uint32_t z = bit_field(wanted, BLOCK_ID_X + 2, 1) ? block_id[2] : 0;
    if (bit_field(wanted, BLOCK_ID_X + 1, 2)) wave->sgpr[TTMP + 7] = z << 16 | (block_id[1] & 0xffff);
    wave->sgpr[TTMP + 8] = index << 25;
    wave->sgpr[TTMP + 9] = block_id[0];
  } else {
    for (unsigned axis = 0; axis < 3; axis++)
      if (bit_field(wanted, BLOCK_ID_X + axis, 1)) *next++ = block_id[axis];
  }
  if (bit_field(wanted, BLOCK_INFO, 1)) *next++ = (uint32_t)(index == 0) << 31 | index << 20 | wave->block->wave_count;

  /* Never zero, so that a kernel which forgets to add it is caught. */
  uint32_t scratch_offset = (index + 1) * (uint32_t)round_up(wave->scratch_size * lanes_in(wave) + 1, 1024);
  wave->scratch_address = SCRATCH_BACKING + scratch_offset;
  put_pair(&wave->sgpr[FLAT_SCRATCH], wave->generation->architected_scratch ? wave->scratch_address : 0);
  if (!wave->generation->architected_scratch && bit_field(wanted, HAS_SCRATCH, 1)) *next = scratch_offset;
}

static void set_thread_ids(Wave *wave, const Launch *launch, unsigned first_thread) {
  unsigned axes = bit_field(launch->kernel->descriptor.resources2, THREAD_ID_AXES, 2) + 1;
  unsigned count = (unsigned)smaller(threads_of(launch) - first_thread, lanes_in(wave));
  const uint32_t *size = launch->block;
  uint32_t x = first_thread % size[0], y = first_thread / size[0] % size[1], z = first_thread / size[0] / size[1];
  for (unsigned lane = 0; lane < count; lane++) {
    bool packed = wave->generation->packed_thread_ids;
    *lane_in_wave(wave, 0, lane) = x | (packed && axes > 1 ? y << 10 : 0) | (packed && axes > 2 ? z << 20 : 0);
    if (!packed && axes > 1) *lane_in_wave(wave, 1, lane) = y;
    if (!packed && axes > 2) *lane_in_wave(wave, 2, lane) = z;
    if (++x < size[0]) continue;
    x = 0;
    if (++y == size[1]) y = 0, z++;
  }
  put_pair(&wave->sgpr[EXEC], low_bits(count));
}

static uint32_t initial_mode(const Wave *wave, uint32_t resources1) {
  uint32_t legacy = bit_field(resources1, 21, 1) << 8 | bit_field(resources1, 23, 1) << 9;
  return bit_field(resources1, 12, 8) | bit_field(resources1, 26, 1) << 23 |
         (wave->generation->legacy_float_modes ? legacy : 0);
}

/* The wave's slot, its SIMD and its multiprocessor. */
static uint32_t hardware_id(const Wave *wave, unsigned index, uint32_t multiprocessor) {
  uint32_t slot = index / SIMDS_PER_MULTIPROCESSOR, simd = index % SIMDS_PER_MULTIPROCESSOR;
  if (wave->generation->gfx9) return slot | simd << 4 | (multiprocessor & 255) << 8;
  uint32_t in_array = multiprocessor & 15, array = multiprocessor >> 4 & 1, engine = multiprocessor >> 5 & 7;
  return slot | simd << 8 | in_array << 10 | array << 16 | engine << 18;
}

static void clear_registers(Wave *wave, const Kernel *kernel) {
  wave->vgpr_count = vgprs_of(kernel);
  wave->agpr_count = agprs_of(kernel);
  EACH_HALF(wave) {
    memset(wave->vgpr, POISON_BYTE, wave->vgpr_count * sizeof(Register));
    if (wave->agpr_count) memset(wave->vgpr + FIRST_AGPR, POISON_BYTE, wave->agpr_count * sizeof(Register));
  }
  memset(wave->sgpr, POISON_BYTE, sizeof wave->sgpr);
  put_pair(&wave->sgpr[SCC], 1);
  put_pair(&wave->sgpr[NO_LANES], 0);
}

/* In WGP mode the waves of a block lie on both compute units of their multiprocessor. */
static void connect_caches(Wave *wave, const Kernel *kernel, unsigned index, Caches *caches) {
  unsigned unit = bit_field(kernel->descriptor.resources1, WGP_MODE, 1) ? index % COUNT(caches->units) : 0;
  wave->vector_caches = (CachePath){{&caches->units[unit], wave->generation->array_cache ? &caches->array : NULL}};
  wave->scalar_cache = (CachePath){{&caches->scalar}};
}

void block_start(Block *block, const Launch *launch, uint64_t index, BlockLocation location) {
  const Kernel *kernel = launch->kernel;
  RegionCache *regions = location.regions;
  const uint32_t *grid = launch->grid;
  uint32_t id[3] = {(uint32_t)(index % grid[0]), (uint32_t)(index / grid[0] % grid[1]),
                    (uint32_t)(index / grid[0] / grid[1])};
  memset(block->lds, POISON_BYTE, block->lds_size);
  block->alive = block->wave_count;
  block->signals = 0;

  for (unsigned i = 0; i < block->wave_count; i++) {
    Wave *wave = &block->waves[i];
    wave->state = RUNNING;
    wave->pc = kernel->entry;
    wave->current = NULL;
    wave->regions = regions;
    wave->program = kernel->program;
    wave->barrier_signalled = wave->barrier_complete = false;
    wave->short_turn = wave->short_turns_left = 0;
    wave->paused = NULL;
    wave->progress = (Progress){0};
    wave->counters = (Counters){0};
    wave->hardware_id = hardware_id(wave, i, location.multiprocessor);
    connect_caches(wave, kernel, i, location.caches);
    wave_set_mode(wave, initial_mode(wave, kernel->descriptor.resources1));

    clear_registers(wave, kernel);
    set_user_sgprs(wave, &kernel->descriptor, &launch->dispatch);
    set_system_sgprs(wave, kernel->descriptor.resources2, id, i);
    set_thread_ids(wave, launch, i * lanes_in(wave));
  }
}
