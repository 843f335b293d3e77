/* Shared virtual memory: ranges of the program's own memory that the GPUs may reach at the same addresses. That is how
 * pageable, registered and managed memory arrive. */
#pragma once

#include "amdkfd/ioctls.h"
#include "machine/address_space.h"

/* Returns zero or an errno. */
int svm_ioctl(struct kfd_ioctl_svm_args *args);

/* Adds a buffer's region. The real driver hears when a range is unmapped and we do not, so any range that lies there is
 * stale, and goes. False if another buffer is there. */
bool svm_give_way_to(Region region);

/* Whether the program has all of it mapped. */
bool is_host_range(uint64_t start, uint64_t size);
