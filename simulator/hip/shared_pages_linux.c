#include "hip/shared_pages.h"
#include "machine/address_space.h"
#include "support/host.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool map_over(uint8_t *bytes, uint64_t size, int file) {
  return mmap(bytes, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, file, 0) != MAP_FAILED;
}

static bool is_zero(const uint8_t *bytes, size_t size) { return !*bytes && memcmp(bytes, bytes + 1, size - 1) == 0; }

/* Pages of zeros are left out, so that a large allocation that is little used still takes little room. */
int pages_move_to_file(uint8_t *bytes, uint64_t size) {
  int file = memfd_create("simulated device memory", MFD_CLOEXEC);
  bool is_written = file >= 0 && size > 0 && ftruncate(file, (off_t)size) == 0;
  for (uint64_t done = 0; is_written && done < size; done += page_size()) {
    size_t part = smaller(page_size(), size - done);
    is_written = is_zero(bytes + done, part) || pwrite(file, bytes + done, part, (off_t)done) == (ssize_t)part;
  }
  if (is_written && map_over(bytes, size, file)) return file;
  if (file >= 0) close(file);
  return -1;
}

uint8_t *pages_of_file(int descriptor, uint64_t *size) {
  struct stat status;
  if (fstat(descriptor, &status) != 0 || status.st_size <= 0) return NULL;
  *size = (uint64_t)status.st_size;
  uint8_t *bytes = allocate_pages(*size);
  if (!bytes || map_over(bytes, *size, descriptor)) return bytes;
  free_pages(bytes, *size);
  return NULL;
}

FileName file_name_of(int descriptor) {
  struct stat status;
  return (FileName){getpid(), descriptor, fstat(descriptor, &status) == 0 ? status.st_ino : 0};
}

int file_open_by_name(FileName name) {
  char path[64];
  struct stat status;
  (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", name.process, name.descriptor);
  return stat(path, &status) == 0 && status.st_ino == name.inode ? open(path, O_RDWR | O_CLOEXEC) : -1;
}
