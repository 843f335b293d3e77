/* Dma-bufs, by which ROCr hands a buffer to libdrm or to another process. The ioctls return zero or an errno. */
#pragma once

#include "amdkfd/buffers.h"

int dma_buf_export(struct kfd_ioctl_export_dmabuf_args *args);
int dma_buf_describe(struct kfd_ioctl_get_dmabuf_info_args *args);
/* The process that made the dma-buf must still be running. */
int dma_buf_import(struct kfd_ioctl_import_dmabuf_args *args);

/* Takes a reference to the buffer that this process exported as the descriptor. Null if it did not. */
BufferObject *dma_buf_take_back(int descriptor);
