#include "device.h"

__attribute__((visibility("protected"))) GLOBAL uint32_t counter = 7;

/* Appends a decimal digit, so that the result shows the order of launches. */
__attribute__((amdgpu_kernel, visibility("protected"))) void append(uint8_t digit, GLOBAL uint32_t *number) {
  *number = *number * 10 + digit;
  counter++;
}

/* Echoes its flag once the flag is set. */
KERNEL(await_flag, uint32_t) {
  while (!(data[1] = __atomic_load_n(data, __ATOMIC_ACQUIRE))) {
  }
}
