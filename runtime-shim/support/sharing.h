/* What processes share with each other. */
#pragma once

#include "support/platform.h"

#define SHARED_PAGE_SIZE 4096

/* A page that a process of the same user can open by its id. It lasts until the last of them closes it or ends. */
typedef struct {
  void *bytes;
  uint64_t id;
  intptr_t system_handle;
} SharedPage;

/* It holds zeros. */
bool shared_page_create(SharedPage *page);
bool shared_page_open(SharedPage *page, uint64_t id);
void shared_page_close(const SharedPage *page);

/* POSIX's file descriptors, which a program passes over a socket. On Windows these fail. */

/* Of a nameless file that holds the bytes. Negative on failure. */
int descriptor_holding(const void *bytes, size_t size);
bool descriptor_read(int descriptor, void *bytes, size_t size);
/* Zero on failure. */
size_t descriptor_size(int descriptor);

/* For a thread that polls what another process writes. */
void nap(void);
