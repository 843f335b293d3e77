/* The calls through which ROCr reaches the kernel. Those about the GPU driver come here, and the rest pass through. */
#undef _FORTIFY_SOURCE /* It would define `open` inline. */
#include "amdkfd/device_file.h"
#include "amdkfd/driver.h"
#include "amdkfd/gpus.h"
#include "amdkfd/interposed.h"
#include "amdkfd/topology.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/ioctl.h>

/* The C library's own. Programs call some of these in signal handlers, so each is looked up only once. */
#define REAL(name)                                                                                                     \
  __extension__({                                                                                                      \
    static void *_Atomic real;                                                                                         \
    if (!real) real = dlsym(RTLD_NEXT, #name);                                                                         \
    (__typeof__(&(name)))real;                                                                                         \
  })

INTERPOSED int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return equal(path, "/dev/kfd") || after(path, "/dev/dri/renderD") ? device_file_open()
                                                                    : REAL(open)(path, flags, mode);
}

INTERPOSED int ioctl(int descriptor, unsigned long request, ...) {
  va_list rest;
  va_start(rest, request);
  void *args = va_arg(rest, void *);
  va_end(rest);
  if (_IOC_TYPE(request) != 'K' || !is_device_file(descriptor)) return REAL(ioctl)(descriptor, request, args);
  int error = driver_ioctl(_IOC_NR(request), args);
  if (error) errno = error;
  return error ? -1 : 0;
}

INTERPOSED FILE *fopen(const char *path, const char *mode) {
  /* This is as Linux's own driver, whichever the machine has. Only AMD's packaged one states a version. */
  if (equal(path, "/sys/module/amdgpu/version")) path = "";
  const char *within = after(path, TOPOLOGY_PATH);
  return within ? topology_open(within) : REAL(fopen)(path, mode);
}

/* ROCr lists one folder, to count the nodes. Its address is the DIR. */
static _Thread_local struct {
  unsigned next;
  struct dirent entry;
} nodes;

INTERPOSED DIR *opendir(const char *path) {
  if (!equal(path, TOPOLOGY_PATH "nodes")) return REAL(opendir)(path);
  nodes.next = 0;
  return (DIR *)&nodes;
}

INTERPOSED struct dirent *readdir(DIR *folder) {
  if (folder != (DIR *)&nodes) return REAL(readdir)(folder);
  if (nodes.next > gpu_count()) return NULL;
  nodes.entry.d_type = DT_DIR;
  (void)snprintf(nodes.entry.d_name, sizeof nodes.entry.d_name, "%u", nodes.next++);
  return &nodes.entry;
}

INTERPOSED int closedir(DIR *folder) { return folder == (DIR *)&nodes ? 0 : REAL(closedir)(folder); }
