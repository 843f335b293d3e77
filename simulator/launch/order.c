#include "launch/order.h"

#include <stdlib.h>
#include <string.h>

Order order_from_environment(void) {
  const char *setting = getenv("ZLUDA_SIMULATE_SEED");
  if (!setting || !*setting) return (Order){0};
  if (strspn(setting, "0123456789") != strlen(setting))
    fatal("ZLUDA_SIMULATE_SEED is \"%s\"; give it a whole number", setting);
  return (Order){true, strtoull(setting, NULL, 10)};
}

/* SplitMix64. */
uint32_t order_draw(Order *order, uint32_t bound) {
  if (!order->is_seeded) return 0;
  uint64_t bits = order->state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return (uint32_t)((bits ^ bits >> 31) % bound);
}
