/* What every HIP function shares: one lock, the devices, and the set of live handles. */
#pragma once

#include "hip/functions.h"
#include "machine/target.h"

typedef struct {
  const Target *target;
  int index;
  int slot;       /* Its place in ZLUDA_SIMULATE, which is its index unless a variable hides or reorders devices. */
  uint32_t peers; /* A bit for each device whose memory this one may use. */
  size_t stack_limit, heap_limit, memory_used;
  hipStream_t null_stream;
} Device;

/* Bits of a region's access_mask and a launch's device_mask. The low 16 each name one device; the high 16 each name the
 * peers of one device. */
INLINE uint32_t device_bit(const Device *device) { return 1U << device->index; }
INLINE uint32_t peer_bit(const Device *device) { return device_bit(device) << MAX_DEVICES; }
INLINE uint32_t device_mask_of(const Device *device) { return device_bit(device) | device->peers << MAX_DEVICES; }
#define EVERY_DEVICE UINT32_MAX

Device *current_device(void);
/* Null if there is no such device. */
Device *device_at(int index);
int device_count(void);
void select_device(int index);

/* Whether the release of HIP that is imitated, which ZLUDA_SIMULATE_HIP names, is older than this one. */
bool release_is_before(int major, int minor);

extern pthread_mutex_t runtime_lock;
bool enter_runtime(void);
void leave_runtime(const bool *entered);

/* Begins a HIP function: holds the lock until it returns. */
#define ENTER()                                                                                                        \
  const bool entered __attribute__((cleanup(leave_runtime))) = enter_runtime();                                        \
  REQUIRE(entered, hipErrorNoDevice)

#define REQUIRE(condition, error)                                                                                      \
  do {                                                                                                                 \
    if (!(condition)) return (error);                                                                                  \
  } while (0)

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    hipError_t failure = (call);                                                                                       \
    if (failure != hipSuccess) return failure;                                                                         \
  } while (0)

typedef enum { MODULE, FUNCTION, STREAM, EVENT, GRAPH, NODE, EXECUTABLE, PHYSICAL } HandleKind;

void handle_add(const void *handle, HandleKind kind);
void handle_remove(const void *handle, HandleKind kind);
bool handle_is(const void *handle, HandleKind kind);
