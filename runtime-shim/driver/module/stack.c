#include "driver/module/stack.h"
#include "driver/device/chips.h"
#include "store/elf.h"

#include <stdlib.h>
#include <string.h>

/* The factor on CU_LIMIT_STACK_SIZE. Most frames are about as large as on NVIDIA's GPUs, but some are far larger. */
#define STACK_GROWTH 8
#define SMALL_FRAME 128
/* ROCr sizes scratch for this many waves on every compute unit. If that passes this limit, it allocates and frees the
   scratch around each launch. Raising the limit would make every process reserve as much on every GPU. */
#define SCRATCH_WAVES_PER_UNIT 32
#define MAX_KEPT_SCRATCH (140 << 20)
/* A little less than the hardware's limit, as is that of HIP 7. */
#define MAX_WAVE_SCRATCH ((8 << 20) - (8 << 10))

/* LLVM's "User Guide for AMDGPU Backend", "Kernel Descriptor". */
typedef struct {
  uint32_t lds_size, scratch_size;
  char unread[48];
  uint16_t properties;
  char unread_too[6];
} KernelDescriptor;
#define USES_DYNAMIC_STACK (1 << 11)

/* The metadata is MessagePack, with each kernel's keys in alphabetical order. A short string begins with its length. */
#define FRAME_KEY "\xbb.private_segment_fixed_size"
#define DYNAMIC_KEY "\xb3.uses_dynamic_stack"
enum { PACKED_FALSE = 0xc2, PACKED_TRUE = 0xc3, PACKED_U8 = 0xcc, PACKED_U32 = 0xce };

size_t stack_limit_of(const Context *context) {
  size_t limit = 16;
  while (limit < context->limits[CU_LIMIT_STACK_SIZE]) limit *= 2;
  return limit;
}

static size_t wave_size(const Device *device) { return chip_is_rdna(device->target) ? 32 : 64; }

/* The largest stack whose scratch ROCr keeps from one launch to the next. */
static size_t largest_kept(const Device *device) {
  size_t units = (size_t)ATTRIBUTE(device, MULTIPROCESSOR_COUNT) * (chip_is_rdna(device->target) ? 2 : 1);
  /* It rounds the units up to fill each shader engine. A large chip has 2, 3, 4 or 6, which HIP does not tell. */
  if (units > 32) units = round_up(units, 12);
  return MAX_KEPT_SCRATCH / (larger(units, 1) * SCRATCH_WAVES_PER_UNIT * wave_size(device)) / 32 * 32;
}

/* A program that has not asked for more gets a smaller stack, where that spares each launch an allocation and leaves as
   many calls as on NVIDIA's GPUs. Small frames were seen to be a third larger here at most. */
static uint32_t stack_size(const Device *device, uint32_t frame, size_t limit) {
  size_t size = frame + STACK_GROWTH * limit, kept = largest_kept(device);
  bool is_modest = limit <= DEFAULT_STACK_LIMIT && frame <= SMALL_FRAME;
  if (!HIP_IS_OVER_PAL && is_modest && kept >= frame + limit * 4 / 3) size = smaller(size, kept);
  return (uint32_t)larger(frame, smaller(size, MAX_WAVE_SCRATCH / wave_size(device)));
}

/* What follows the next occurrence of the key, or null. */
static uint8_t *after_key(uint8_t *at, const uint8_t *end, const char *key) {
  for (size_t length = strlen(key); at && at + length < end; at++) {
    if (*at == (uint8_t)key[0] && memcmp(at, key, length) == 0) return at + length;
  }
  return NULL;
}

/* The new size may need more bytes than the old. The flag gives them up from the end of its key: HIP skips a key that
   it does not know, and an absent flag is false. */
static void fix_entries(uint8_t *frame, uint8_t *flag, const Device *device, size_t limit) {
  size_t width = *frame < PACKED_U8 ? 0 : (size_t)1 << (*frame - PACKED_U8), growth = sizeof(uint32_t) - width;
  uint32_t size = width ? 0 : *frame;
  for (size_t i = 1; i <= width; i++) size = size << 8 | frame[i];
  size = stack_size(device, size, limit);

  flag[-(ptrdiff_t)strlen(DYNAMIC_KEY)] -= growth;
  *flag = PACKED_FALSE;
  uint8_t *rest = frame + 1 + width;
  memmove(rest + growth, rest, (size_t)(flag - rest) - growth);
  uint8_t packed[] = {PACKED_U32, size >> 24, size >> 16, size >> 8, size};
  memcpy(frame, packed, sizeof packed);
}

/* True if some kernel recurses. */
static bool fix_metadata(Buffer notes, const Device *device, size_t limit) {
  uint8_t *at = (uint8_t *)notes.bytes, *end = at + notes.size, *frame = NULL;
  bool recurses = false;
  while ((frame = after_key(at, end, FRAME_KEY)) && (at = after_key(frame, end, DYNAMIC_KEY))) {
    if (*at != PACKED_TRUE || *frame > PACKED_U32) continue;
    fix_entries(frame, at, device, limit);
    recurses = true;
  }
  return recurses;
}

/* HIP takes the size from the metadata, and the flag from the descriptor. */
void stacks_fix(Buffer object, const Device *device, size_t limit) {
  Buffer notes = elf_notes(object), found;
  if (!notes.bytes || !fix_metadata(notes, device, limit)) return;
  for (size_t cursor = 0; elf_next_symbol(object, ".kd", &cursor, &found);) {
    KernelDescriptor descriptor;
    if (found.size != sizeof descriptor) continue;
    memcpy(&descriptor, found.bytes, sizeof descriptor);
    if (!(descriptor.properties & USES_DYNAMIC_STACK)) continue;
    descriptor.properties &= ~USES_DYNAMIC_STACK;
    descriptor.scratch_size = stack_size(device, descriptor.scratch_size, limit);
    memcpy(found.bytes, &descriptor, sizeof descriptor);
  }
}

static CUresult provide_larger(Function *function) {
  return function->larger_stack ? CUDA_SUCCESS
                                : function_load_copy(function, function->kernel, &function->larger_stack);
}

CUresult function_with_stack(Function *function, Function **suited) {
  while (function->record->has_dynamic_stack &&
         function->stack_limit < function->context->limits[CU_LIMIT_STACK_SIZE]) {
    if (!function->larger_stack) TRY(LOCKED(&code_lock, provide_larger(function)));
    function = function->larger_stack;
  }
  *suited = function;
  return CUDA_SUCCESS;
}
