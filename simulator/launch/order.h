/* The order in which waves take turns. ZLUDA_SIMULATE_SEED makes it a pseudo-random one, the same in every run. */
#pragma once

#include "support/support.h"

typedef struct {
  bool is_seeded;
  uint64_t state;
} Order;

/* A seed that is no number is fatal. */
Order order_from_environment(void);

/* A pseudo-random number below `bound`. Always zero without a seed. */
uint32_t order_draw(Order *order, uint32_t bound);
