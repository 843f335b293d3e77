/* The ioctls for queues. Each returns zero or an errno. */
#pragma once

#include "amdkfd/ioctls.h"

int queue_create(struct kfd_ioctl_create_queue_args *args);
int queue_update(const struct kfd_ioctl_update_queue_args *args);
int queue_destroy(const struct kfd_ioctl_destroy_queue_args *args);
