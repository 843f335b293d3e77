#include "amdkfd/queues.h"
#include "amdkfd/device_file.h"
#include "amdkfd/queue.h"
#include "machine/address_space.h"
#include "support/host.h"

#include <errno.h>
#include <stdlib.h>

/* As many as a GPU's two pages of doorbells hold. A queue's id is also the number of its doorbell. */
enum { MAX_QUEUES = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static UserQueue *queues[MAX_QUEUES];
static Extent doorbells[MAX_DEVICES];

static void *run_aql(void *queue) { return run_command_processor(queue), NULL; }
static void *run_sdma(void *queue) { return run_sdma_engine(queue), NULL; }

static int start_queue(struct kfd_ioctl_create_queue_args *args, const Gpu *gpu) {
  Extent *page = &doorbells[gpu->index];
  if (!page->bytes) *page = extent_allocate(MAX_QUEUES * sizeof(uint64_t));
  uint32_t id = 0;
  while (id < MAX_QUEUES && queues[id]) id++;
  if (id == MAX_QUEUES || !page->bytes) return ENOMEM;

  UserQueue *queue = allocate(sizeof *queue);
  queue->gpu = gpu;
  queue->ring = queue_locate(queue, args->ring_base_address, READABLE, "a queue's ring");
  queue->ring_size = args->ring_size;
  queue->read_pointer = (_Atomic uint64_t *)args->read_pointer_address;
  queue->doorbell = (_Atomic uint64_t *)page->bytes + id;
  *queue->doorbell = 0;
  if (!start_thread(&queue->thread, args->queue_type == KFD_IOC_QUEUE_TYPE_SDMA ? run_sdma : run_aql, queue)) {
    free(queue);
    return ENOMEM;
  }
  queues[id] = queue;
  args->queue_id = id;
  args->doorbell_offset = page->offset + id * sizeof(uint64_t);
  return 0;
}

int queue_create(struct kfd_ioctl_create_queue_args *args) {
  const Gpu *gpu = gpu_with_id(args->gpu_id);
  if (!gpu || (args->queue_type != KFD_IOC_QUEUE_TYPE_SDMA && args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL))
    return EINVAL;
  pthread_mutex_lock(&lock);
  int error = start_queue(args, gpu);
  pthread_mutex_unlock(&lock);
  return error;
}

int queue_update(const struct kfd_ioctl_update_queue_args *args) {
  pthread_mutex_lock(&lock);
  UserQueue *queue = args->queue_id < MAX_QUEUES ? queues[args->queue_id] : NULL;
  if (queue) queue->is_paused = !args->queue_percentage || !args->ring_base_address;
  pthread_mutex_unlock(&lock);
  return queue ? 0 : EINVAL;
}

int queue_destroy(const struct kfd_ioctl_destroy_queue_args *args) {
  pthread_mutex_lock(&lock);
  UserQueue *queue = args->queue_id < MAX_QUEUES ? queues[args->queue_id] : NULL;
  if (queue) {
    queue->is_ending = true;
    pthread_join(queue->thread, NULL);
    queues[args->queue_id] = NULL;
  }
  pthread_mutex_unlock(&lock);
  if (!queue) return EINVAL;
  free(queue);
  return 0;
}
