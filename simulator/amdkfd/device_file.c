#include "amdkfd/device_file.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* No offset is used twice. The file is so long that they never run out. */
#define FILE_BYTES (UINT64_C(1) << 62)
/* ROCr takes the low bits of a doorbell's offset for its place in the page. */
enum { EXTENT_ALIGNMENT = 1 << 16 };

static _Atomic int file = -1;
static struct stat identity;
static _Atomic uint64_t next_offset = EXTENT_ALIGNMENT;

static void create_file(void) {
  int created = memfd_create("simulated GPUs", MFD_CLOEXEC);
  if (created < 0 || ftruncate(created, (off_t)FILE_BYTES) != 0 || fstat(created, &identity) != 0)
    fatal("cannot make the file that holds the GPUs' memory");
  file = created;
}

int device_file_open(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_file);
  return fcntl(file, F_DUPFD_CLOEXEC, 0);
}

int device_file_descriptor(void) { return file; }

bool is_device_file(int descriptor) {
  struct stat status;
  return file >= 0 && fstat(descriptor, &status) == 0 && status.st_dev == identity.st_dev &&
         status.st_ino == identity.st_ino;
}

Extent extent_allocate(uint64_t size) {
  uint64_t offset = atomic_fetch_add(&next_offset, round_up(size, EXTENT_ALIGNMENT));
  void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, (off_t)offset);
  return (Extent){offset, size, bytes == MAP_FAILED ? NULL : bytes};
}

void extent_free(Extent extent) {
  munmap(extent.bytes, extent.size);
  fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)extent.offset, (off_t)extent.size);
}
