#include "driver/graph/shared.h"

#include <stdlib.h>

void *array_grow(void *items, size_t count, size_t item_size) {
  bool is_full = (count & (count - 1)) == 0;
  return is_full ? realloc(items, (2 * count + 1) * item_size) : items;
}

CUresult holdings_add(Holdings *holdings, Shared *shared, long long references) {
  TRY(APPEND(holdings, (Holding){shared, references}));
  shared_retain(shared, references);
  return CUDA_SUCCESS;
}

CUresult holdings_add_all(Holdings *holdings, const Holdings *others) {
  for (size_t i = 0; i < others->count; i++)
    TRY(holdings_add(holdings, others->items[i].shared, others->items[i].references));
  return CUDA_SUCCESS;
}

void holdings_release(Holdings *holdings) {
  for (size_t i = 0; i < holdings->count; i++) shared_release(holdings->items[i].shared, holdings->items[i].references);
  free(holdings->items);
  *holdings = (Holdings){0};
}
