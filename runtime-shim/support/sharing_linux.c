#include "support/sharing.h"

#include <limits.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAP_MICROSECONDS 50

bool shared_page_open(SharedPage *page, uint64_t id) {
  struct shmid_ds status;
  if (id > INT_MAX || shmctl((int)id, IPC_STAT, &status) != 0 || status.shm_segsz != SHARED_PAGE_SIZE) return false;
  *page = (SharedPage){.bytes = shmat((int)id, NULL, 0), .id = id};
  return (intptr_t)page->bytes != -1;
}

/* Linux lets others attach a System V segment that is marked for removal, so no crash can leave one behind. A memfd
   would take a descriptor for each page, and PyTorch shares up to a thousand events. */
bool shared_page_create(SharedPage *page) {
  int id = shmget(IPC_PRIVATE, SHARED_PAGE_SIZE, S_IRUSR | S_IWUSR);
  if (id < 0) return false;
  bool is_open = shared_page_open(page, (uint64_t)id);
  shmctl(id, IPC_RMID, NULL);
  return is_open;
}

void shared_page_close(const SharedPage *page) { shmdt(page->bytes); }

int descriptor_holding(const void *bytes, size_t size) {
  int descriptor = memfd_create("zluda", MFD_CLOEXEC);
  if (descriptor < 0 || write(descriptor, bytes, size) == (ssize_t)size) return descriptor;
  close(descriptor);
  return -1;
}

bool descriptor_read(int descriptor, void *bytes, size_t size) {
  return pread(descriptor, bytes, size, 0) == (ssize_t)size;
}

/* This is how Linux tells the size of a dma-buf. */
size_t descriptor_size(int descriptor) {
  off_t size = lseek(descriptor, 0, SEEK_END);
  return size < 0 ? 0 : (size_t)size;
}

void nap(void) { usleep(NAP_MICROSECONDS); }
