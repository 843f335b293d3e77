#include "libraries/common/spares.h"

static void refill(Spares *spares, CUdevice device) {
  atomic_int *count = &spares->devices[device].count;
  while (*count < spares->wanted && spares->create(&spares->devices[device].handles[*count]) == 0) ++*count;
}

void spares_refill(Spares *spares) {
  CUdevice device = driver_device();
  if (device >= MAX_DEVICES || spares->devices[device].count == spares->wanted) return;
  HOLD(&spares->lock);
  if (!driver.zluda_hold_off_captures()) return;
  refill(spares, device);
  driver.zluda_allow_captures();
}

int spares_take(Spares *spares, void **handle) {
  CUdevice device = driver_device();
  HOLD(&spares->lock);
  if (driver.zluda_hold_off_captures()) {
    int status = spares->create(handle);
    if (status == 0 && device < MAX_DEVICES) refill(spares, device);
    driver.zluda_allow_captures();
    return status;
  }
  if (device < MAX_DEVICES && spares->devices[device].count > 0) {
    *handle = spares->devices[device].handles[--spares->devices[device].count];
    return 0;
  }
  log_line("%s cannot make a handle while a stream is capturing; %s before the capture begins", spares->library,
           spares->advice);
  return NO_SPARE;
}

bool rocblas_needs_spares(void) {
  const char *chosen = setting("ROCBLAS_USE_HIPBLASLT"), *chip = driver_chip();
  return chosen ? chosen[0] == '1' : strncmp(chip, "gfx12", strlen("gfx12")) == 0 || strcmp(chip, "gfx950") == 0;
}
