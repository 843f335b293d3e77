#include "amdkfd/gpus.h"

#include <stdlib.h>

static Gpu gpus[MAX_DEVICES];
static unsigned count;

static void create_gpus(void) {
  const char *setting = getenv("ZLUDA_SIMULATE");
  if (!setting || !*setting) setting = "gfx1100";
  char *names = duplicate(setting, strlen(setting) + 1), *rest;
  for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
    const Target *target = target_named(name);
    if (!target) fatal("ZLUDA_SIMULATE names %s, which is not simulated", name);
    if (count == MAX_DEVICES) fatal("ZLUDA_SIMULATE names more than %d devices", MAX_DEVICES);
    gpus[count] = (Gpu){target, count, 0};
    count++;
  }
  free(names);
}

unsigned gpu_count(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_gpus);
  return count;
}

Gpu *gpu_at(unsigned index) { return index < gpu_count() ? &gpus[index] : NULL; }

Gpu *gpu_with_id(uint32_t id) { return gpu_at(id - FIRST_GPU_ID); }
