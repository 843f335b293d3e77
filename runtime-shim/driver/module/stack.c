#include "driver/module/stack.h"
#include "driver/device/chips.h"
#include "store/elf.h"

#include <stdlib.h>
#include <string.h>

/* The factor on CU_LIMIT_STACK_SIZE. Frames are larger than on NVIDIA's GPUs, because calls save their registers on the
   stack. */
#define STACK_GROWTH 8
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

uint32_t stack_size(const Device *device, uint32_t frame, size_t limit) {
  size_t lanes = chip_is_rdna(device->target) ? 32 : 64;
  return (uint32_t)larger(frame, smaller(frame + STACK_GROWTH * limit, MAX_WAVE_SCRATCH / lanes));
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
