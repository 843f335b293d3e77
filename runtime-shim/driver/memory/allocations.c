#include "driver/memory/allocations.h"
#include "driver/memory/sharing.h"

#include <stdlib.h>
#include <string.h>

static Lock lock = LOCK_INITIALIZER;

/* Sorted by base. */
static Allocation **table;
static size_t count, capacity;

static size_t first_ending_after(CUdeviceptr address) {
  size_t low = 0;
  for (size_t high = count; low < high;) {
    size_t middle = (low + high) / 2;
    if (table[middle]->base + table[middle]->size > address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

static Allocation *starting_at(CUdeviceptr base, size_t *index) {
  *index = first_ending_after(base);
  return *index < count && table[*index]->base == base ? table[*index] : NULL;
}

static void remove_at(size_t index, Allocation *removed) {
  *removed = *table[index];
  free(table[index]);
  memmove(table + index, table + index + 1, (--count - index) * sizeof(Allocation *));
}

static bool insert(const Allocation *allocation) {
  if (count == capacity) {
    size_t wanted = capacity ? 2 * capacity : 256;
    Allocation **grown = realloc(table, wanted * sizeof(Allocation *));
    if (!grown) return false;
    table = grown;
    capacity = wanted;
  }
  Allocation *copy = malloc(sizeof *copy);
  if (!copy) return false;
  *copy = *allocation;
  size_t index = first_ending_after(copy->base);
  /* An overlapping entry is stale: it is host memory that the program freed while it was still registered. */
  Allocation stale;
  while (index < count && table[index]->base < copy->base + copy->size) remove_at(index, &stale);
  memmove(table + index + 1, table + index, (count++ - index) * sizeof(Allocation *));
  table[index] = copy;
  return true;
}

static bool record(const Allocation *allocation) {
  lock_acquire(&lock);
  bool is_in_profile = insert(allocation);
  lock_release(&lock);
  return is_in_profile;
}

static CUresult release(const Allocation *allocation) {
  void *base = as_pointer(allocation->base);
  switch (allocation->kind) {
  case MEMORY_MAPPED: return HIP(hipMemUnmap, base, allocation->size);
  case MEMORY_IMPORTED: return import_release(allocation);
  case MEMORY_PINNED: return HIP(hipHostFree, base);
  case MEMORY_REGISTERED: return HIP(hipHostUnregister, base);
  case MEMORY_POOLED:
  case MEMORY_GRAPH:
  case MEMORY_ALIAS: return CUDA_SUCCESS;
  default: return HIP(hipFree, base);
  }
}

CUresult allocation_add(Allocation allocation) {
  allocation.id = unique_id();
  if (allocation.context) allocation.device = allocation.context->device->ordinal;
  if (record(&allocation)) return CUDA_SUCCESS;
  release(&allocation);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

bool allocation_find_overlap(CUdeviceptr address, size_t size, Allocation *found) {
  lock_acquire(&lock);
  size_t index = first_ending_after(address);
  bool overlaps = index < count && (table[index]->base <= address || table[index]->base - address < size);
  if (overlaps) *found = *table[index];
  lock_release(&lock);
  return overlaps;
}

bool allocation_find(CUdeviceptr address, Allocation *found) { return allocation_find_overlap(address, 1, found); }

bool allocation_take(CUdeviceptr base, unsigned kinds, Allocation *taken) {
  lock_acquire(&lock);
  size_t index = 0;
  const Allocation *found = starting_at(base, &index);
  bool matches = found && !found->is_internal && kinds & KIND_BIT(found->kind);
  if (matches) remove_at(index, taken);
  lock_release(&lock);
  return matches;
}

void allocation_update(const Allocation *changed) {
  lock_acquire(&lock);
  size_t index = 0;
  Allocation *found = starting_at(changed->base, &index);
  if (found) {
    found->flags = changed->flags;
    found->synchronizes = changed->synchronizes;
  }
  lock_release(&lock);
}

CUresult allocation_free(const Allocation *taken) {
  CUresult status = release(taken);
  if (status != CUDA_SUCCESS) record(taken);
  return status;
}

void allocation_free_internal(CUdeviceptr address) {
  Allocation taken;
  lock_acquire(&lock);
  size_t index = first_ending_after(address);
  bool is_found = index < count && table[index]->base <= address && table[index]->is_internal;
  if (is_found) remove_at(index, &taken);
  lock_release(&lock);
  if (is_found) allocation_free(&taken);
}

/* HIP is called without the lock, since freeing waits for the device. */
void allocations_free_all(const Context *context) {
  for (CUdeviceptr after = 0;;) {
    Allocation taken;
    lock_acquire(&lock);
    size_t index = first_ending_after(after);
    while (index < count && table[index]->context != context) index++;
    bool is_found = index < count;
    if (is_found) remove_at(index, &taken);
    lock_release(&lock);
    if (!is_found) return;
    release(&taken);
    after = taken.base;
  }
}
