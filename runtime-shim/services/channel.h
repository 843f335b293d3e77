/* A ring in host memory, which kernels fill with records of 64-bit words. */
#pragma once

#include "driver/context/context.h"
#include "services/format.h"

/* In device memory, where the counters can be atomic. Sizes and positions are in words. */
typedef struct {
  uint64_t ring;
  uint32_t capacity, mask, admitted, placed;
} ChannelBlock;

typedef struct {
  struct Ring *ring;
  uint32_t capacity, mask;
  _Atomic bool was_used;
} Channel;

/* Gives the channel an empty ring of this size, and describes it at `block`. No kernel may be using the old one. */
CUresult channel_open(Channel *channel, Context *context, CUdeviceptr block, size_t bytes);
void channel_close(Channel *channel);

/* Prints the finished records. False if any were dropped since the last call. */
bool channel_drain(Channel *channel, void (*print)(Record record, FILE *file), FILE *file);
