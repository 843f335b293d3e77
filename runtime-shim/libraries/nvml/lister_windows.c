#include "libraries/nvml/gpus.h"

/* Windows has no fork, and only HIP can tell the free memory there, which programs ask for again and again. */
bool gpus_list_elsewhere(const CUuuid *measured, GpuList *list) {
  (void)measured, (void)list;
  return false;
}
