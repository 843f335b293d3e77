#include "support/sharing.h"
#include "support/windows/win32.h"

#include <inttypes.h>
#include <stdatomic.h>

#define NAME_SIZE 40

static const char *name_of(char name[NAME_SIZE], uint64_t id) {
  snprintf(name, NAME_SIZE, "Local\\zluda-%" PRIx64, id);
  return name;
}

/* The name lasts only while some process has the mapping's handle open. */
static bool view(SharedPage *page, HANDLE mapping, uint64_t id) {
  if (!mapping) return false;
  *page = (SharedPage){MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, SHARED_PAGE_SIZE), id, (intptr_t)mapping};
  if (!page->bytes) CloseHandle(mapping);
  return page->bytes != NULL;
}

bool shared_page_create(SharedPage *page) {
  static atomic_uint count;
  for (char name[NAME_SIZE];;) {
    uint64_t id = (uint64_t)process_id() << 32 | count++;
    HANDLE mapping =
        CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, SHARED_PAGE_SIZE, name_of(name, id));
    if (!mapping || GetLastError() != ERROR_ALREADY_EXISTS) return view(page, mapping, id);
    /* It is that of an earlier process with our number. */
    CloseHandle(mapping);
  }
}

bool shared_page_open(SharedPage *page, uint64_t id) {
  char name[NAME_SIZE];
  return view(page, OpenFileMappingA(FILE_MAP_WRITE, FALSE, name_of(name, id)), id);
}

void shared_page_close(const SharedPage *page) {
  UnmapViewOfFile(page->bytes);
  CloseHandle((HANDLE)page->system_handle);
}

int descriptor_holding(const void *bytes, size_t size) {
  (void)bytes, (void)size;
  return -1;
}

bool descriptor_read(int descriptor, void *bytes, size_t size) {
  (void)descriptor, (void)bytes, (void)size;
  return false;
}

size_t descriptor_size(int descriptor) {
  (void)descriptor;
  return 0;
}

void nap(void) { Sleep(1); }
