/* A ring of packets that ROCr writes and a thread of ours carries out, as one of a GPU's engines would. */
#pragma once

#include "amdkfd/gpus.h"

typedef struct {
  const Gpu *gpu;
  uint8_t *ring;
  uint32_t ring_size;
  /* In the program's memory. An SDMA queue's count bytes. */
  _Atomic uint64_t *read_pointer, *doorbell;
  atomic_bool is_paused, is_ending;
  pthread_t thread;
} UserQueue;

/* Sleeps for a time that grows with `naps`. False once the queue is being destroyed. */
bool queue_nap(const UserQueue *queue, unsigned naps);

/* Polls, since what it waits for is a plain store. Makes its function return false if the queue ends first. */
#define AWAIT(queue, condition)                                                                                        \
  for (unsigned naps = 0; !(condition); naps++)                                                                        \
    if (!queue_nap(queue, naps)) return false

/* Where the bytes at a GPU's address lie. `purpose` is for the message, if it may not have them. */
uint8_t *queue_locate(const UserQueue *queue, uint64_t address, unsigned rights, const char *purpose);
void queue_copy(const UserQueue *queue, uint64_t to, uint64_t from, uint64_t size);
void queue_fill(const UserQueue *queue, uint64_t to, uint32_t word, uint64_t size);

/* The two engines. Each returns when its queue ends. */
void run_command_processor(UserQueue *queue);
void run_sdma_engine(UserQueue *queue);
