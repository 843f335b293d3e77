/* Events, on which ROCr's threads sleep until a queue interrupts. Each function returns zero or an errno. */
#pragma once

#include "amdkfd/ioctls.h"

int event_create(struct kfd_ioctl_create_event_args *args);
int event_destroy(const struct kfd_ioctl_set_event_args *args);
int event_set(uint32_t id);
int event_reset(const struct kfd_ioctl_set_event_args *args);
int events_wait(struct kfd_ioctl_wait_events_args *args);
