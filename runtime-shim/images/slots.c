#include "images/slots.h"

#include "driver/execution/stream.h"
#include "driver/memory/allocations.h"
#include "images/array.h"
#include "images/images.h"

#include <stdlib.h>

#define SLOTS_IN_BLOCK 1024

typedef struct DescriptorBlock {
  struct DescriptorBlock *next;
  /* No slot before this one is free. */
  size_t cursor;
  Slot slots[SLOTS_IN_BLOCK];
} DescriptorBlock;

static Slot *first_free(const Context *context) {
  for (DescriptorBlock *block = context->descriptors; block; block = block->next) {
    while (block->cursor < SLOTS_IN_BLOCK && block->slots[block->cursor].use != SLOT_FREE) block->cursor++;
    if (block->cursor < SLOTS_IN_BLOCK) return &block->slots[block->cursor];
  }
  return NULL;
}

static size_t count_retired(const Context *context) {
  size_t count = 0;
  for (const DescriptorBlock *block = context->descriptors; block; block = block->next) {
    for (size_t i = 0; i < SLOTS_IN_BLOCK; i++) count += block->slots[i].use == SLOT_RETIRED;
  }
  return count;
}

static CUresult reclaim(const Context *context) {
  TRY(device_wait(context->device));
  for (DescriptorBlock *block = context->descriptors; block; block = block->next) {
    block->cursor = 0;
    for (Slot *slot = block->slots; slot < block->slots + SLOTS_IN_BLOCK; slot++) {
      if (slot->use == SLOT_RETIRED) slot->use = SLOT_FREE;
    }
  }
  return CUDA_SUCCESS;
}

static CUresult add_block(Context *context) {
  CUdeviceptr memory = 0;
  TRY(internal_allocate(context, SLOTS_IN_BLOCK * sizeof(Descriptor), &memory));
  DescriptorBlock *block = calloc(1, sizeof *block);
  if (!block) return CUDA_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < SLOTS_IN_BLOCK; i++) block->slots[i].address = memory + i * sizeof(Descriptor);
  block->next = context->descriptors;
  context->descriptors = block;
  return CUDA_SUCCESS;
}

CUresult slot_create(Context *context, SlotUse use, const Descriptor *descriptor, Slot **slot) {
  while (!(*slot = first_free(context))) {
    bool is_worth_waiting = count_retired(context) >= SLOTS_IN_BLOCK / 2 && !is_any_capture_in_progress();
    TRY(is_worth_waiting ? reclaim(context) : add_block(context));
  }
  TRY(internal_upload(context, (*slot)->address, descriptor, sizeof *descriptor));
  (*slot)->use = use;
  return CUDA_SUCCESS;
}

Slot *slot_find(const Context *context, CUdeviceptr handle, SlotUse use) {
  for (DescriptorBlock *block = context->descriptors; block; block = block->next) {
    size_t index = (handle - block->slots[0].address) / sizeof(Descriptor);
    if (index >= SLOTS_IN_BLOCK) continue;
    return block->slots[index].address == handle && block->slots[index].use == use ? &block->slots[index] : NULL;
  }
  return NULL;
}

void images_destroy_all(Context *context) {
  lock_acquire(&code_lock);
  references_destroy_all(context);
  arrays_destroy_all(context);
  for (DescriptorBlock *next = NULL; context->descriptors; context->descriptors = next) {
    next = context->descriptors->next;
    free(context->descriptors);
  }
  lock_release(&code_lock);
}
