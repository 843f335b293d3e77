/* For LD_PRELOAD. */
#include "host.h"

#include <dlfcn.h>
#include <sys/mman.h>

__attribute__((constructor)) static void publish(void) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (mmap(HOST, sizeof *HOST, PROT_READ | PROT_WRITE, flags, -1, 0) == HOST) *HOST = (Host){dlopen, dlsym};
}
