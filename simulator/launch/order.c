#include "launch/order.h"

#include <ctype.h>
#include <stdlib.h>

Order order_from_environment(void) {
  const char *setting = getenv("ZLUDA_SIMULATE_SEED");
  if (!setting || !*setting) return (Order){0};
  char *end;
  uint64_t seed = strtoull(setting, &end, 10);
  if (*end || !isdigit((unsigned char)*setting))
    fatal("ZLUDA_SIMULATE_SEED is \"%s\"; give it a whole number", setting);
  return (Order){true, seed};
}

/* SplitMix64. */
uint32_t order_draw(Order *order, uint32_t bound) {
  if (!order->is_seeded) return 0;
  uint64_t bits = order->state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return (uint32_t)((bits ^ bits >> 31) % bound);
}
