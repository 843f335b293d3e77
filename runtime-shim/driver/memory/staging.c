/* In every release of HIP, an upload from pageable memory waits for the stream's earlier work. CUDA's does not if it is
   small, and programs count on that to run ahead of the GPU. So the shim stages a small upload in pinned memory. */
#include "driver/memory/transfer.h"

#include <string.h>

enum { LARGEST_STAGED = 64 << 10, CHUNK_SIZE = 256 << 10, CHUNK_COUNT = 16, STAGED_ALIGNMENT = 64 };

/* Filled from its start, and emptied when no upload is left in it. All contexts share the chunks, which are made when
   they are first needed. */
typedef struct {
  char *bytes;
  size_t used;
  atomic_int uploads;
} Chunk;

static Lock lock = LOCK_INITIALIZER;
static Chunk chunks[CHUNK_COUNT];

static bool has_room(Chunk *chunk, size_t size) {
  if (chunk->uploads == 0) chunk->used = 0;
  if (size > CHUNK_SIZE - chunk->used) return false;
  return chunk->bytes || hip.hipHostMalloc((void **)&chunk->bytes, CHUNK_SIZE,
                                           hipHostMallocPortable | hipHostMallocMapped) == hipSuccess;
}

/* Null if there is no room. */
static char *claim(size_t size, Chunk **owner) {
  char *bytes = NULL;
  lock_acquire(&lock);
  for (Chunk *chunk = chunks; !bytes && chunk < chunks + CHUNK_COUNT; chunk++) {
    if (!has_room(chunk, size)) continue;
    bytes = chunk->bytes + chunk->used;
    chunk->used += round_up(size, STAGED_ALIGNMENT);
    chunk->uploads++;
    *owner = chunk;
  }
  lock_release(&lock);
  return bytes;
}

CUresult upload_pageable(Stream *stream, const Copy *copy) {
  size_t size = copy->width * copy->height * copy->depth;
  Chunk *chunk = NULL;
  /* A stream that is idle has nothing to wait for. */
  char *staged = size <= LARGEST_STAGED && hip.hipStreamQuery(stream->hip) != hipSuccess ? claim(size, &chunk) : NULL;
  if (!staged) {
    TRY(send_copy(&(Sink){.stream = stream}, copy));
    /* HIP promises to be done with the source only for a flat copy. */
    return size == copy->width ? CUDA_SUCCESS : stream_wait(stream);
  }
  Copy packed = *copy;
  packed.from = (Side){(uintptr_t)staged, copy->width, copy->height};
  for (size_t z = 0; z < copy->depth; z++)
    for (size_t y = 0; y < copy->height; y++)
      memcpy(as_pointer(row_of(&packed.from, y, z)), as_pointer(row_of(&copy->from, y, z)), copy->width);
  CUresult status = send_copy(&(Sink){.stream = stream}, &packed);
  CUresult counted = stream_count_down(stream, &chunk->uploads);
  return status == CUDA_SUCCESS ? counted : status;
}
