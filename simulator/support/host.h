/* What differs between the operating systems that the simulator runs on. Both have POSIX threads. */
#pragma once

#include "support/support.h"

/* Each gives null on failure. Reserved pages fault on any access. */
uint64_t page_size(void);
uint8_t *reserve_pages(uint64_t size, uint64_t alignment);
/* At the wanted address if that is free, and else anywhere. */
uint8_t *reserve_pages_near(void *wanted, uint64_t size);
uint8_t *map_pages(uint64_t size);
void unmap_pages(void *start, uint64_t size);

/* The caller frees it with `free`. The alignment is only for speed, and a system may give no more than malloc's. */
void *allocate_aligned(size_t alignment, size_t size);

int usable_cores(void);

/* From the environment as it is now, of which Windows's getenv has only a copy. False if the variable is not set. */
bool read_variable(const char *name, char *value, size_t size);
/* The thread takes none of the host program's signals, and does not inherit its float modes. */
bool start_thread(pthread_t *thread, void *(*body)(void *), void *argument);

void create_timed_condition(pthread_cond_t *condition);
/* False if the deadline, by `nanoseconds`, came first. */
bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline);

/* The library that ZLUDA_LLVM names, or else one in the usual places. Failure is fatal. */
void *open_llvm(int major);
/* The simulator's HIP library, or null if the process does not have it. */
void *loaded_hip(void);
void *library_symbol(void *library, const char *name);
