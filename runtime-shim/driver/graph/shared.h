/* What graphs, their copies and their launches own together, and the last of them destroys. */
#pragma once

#include "driver/driver.h"

typedef struct Shared {
  atomic_llong references;
  void (*destroy)(struct Shared *);
} Shared;

static inline void shared_retain(Shared *shared, long long count) { shared->references += count; }
static inline void shared_release(Shared *shared, long long count) {
  if (atomic_fetch_sub(&shared->references, count) <= count) shared->destroy(shared);
}

typedef struct {
  Shared *shared;
  long long references;
} Holding;

typedef struct {
  Holding *items;
  size_t count;
} Holdings;

/* Each retains what it adds. */
CUresult holdings_add(Holdings *holdings, Shared *shared, long long references);
CUresult holdings_add_all(Holdings *holdings, const Holdings *others);
void holdings_release(Holdings *holdings);

/* Adds an item to a struct of `items` and `count`, whose room is its count rounded up to a power of two. */
#define APPEND(list, ...)                                                                                              \
  __extension__({                                                                                                      \
    void *grown = array_grow((void *)(list)->items, (list)->count, sizeof(__typeof__(*(list)->items)));                \
    if (grown) ((list)->items = grown)[(list)->count++] = (__VA_ARGS__);                                               \
    grown ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;                                                                   \
  })
void *array_grow(void *items, size_t count, size_t item_size);
