/* Dynamic parallelism. An AMD GPU cannot launch for HIP, so a steering job runs the parent, reads what it has queued,
   and runs that. CUDA promises only that children have ended when their parent counts as ended, and has no way for a
   parent to wait. So the whole tree may run on one stream, depth first, with each grid's tail launches last. */
#include "driver/execution/launch.h"
#include "driver/execution/steering.h"
#include "driver/memory/transfer.h"
#include "services/launch_queue.h"
#include "services/services.h"

#include <stdlib.h>
#include <string.h>

/* A launch, a copy or a fill that has yet to run. */
typedef struct Work {
  struct Work *next;
  /* Null for a copy or a fill. */
  Function *function;
  LaunchRecord record;
  /* How many grids wait for it to end. */
  size_t depth, size;
  _Alignas(Copy) char parameters[];
} Work;

static Work *work_new(Function *function, const LaunchRecord *record, const void *parameters, size_t size) {
  Work *work = malloc(sizeof *work + size);
  if (!work) return NULL;
  *work = (Work){.function = function, .record = *record, .size = size};
  memcpy(work->parameters, parameters, size);
  return work;
}

/* Where a grid's records go in the list: `ordinary` is the link after its last ordinary one, `tail` after its last. */
typedef struct {
  const Work *parent;
  Work **ordinary, **tail;
} Places;

static CUresult take(const LaunchRecord *record, size_t room, void *data) {
  Places *places = data;
  const Children *children = places->parent->function->module->children;
  const Child *child = record->child < children->count ? &children->each[record->child] : NULL;
  size_t size = child ? child->facts.parameter_bytes : sizeof(Copy);
  if (size > room || (!child && record->child < RECORD_FILL)) return CUDA_ERROR_LAUNCH_FAILED;
  if (child) TRY(child->failure);
  Work *work = work_new(child ? child->function : NULL, record, record + 1, size);
  if (!work) return CUDA_ERROR_OUT_OF_MEMORY;
  work->depth = places->parent->depth + !record->is_tail;
  Work **link = record->is_tail ? places->tail : places->ordinary;
  work->next = *link;
  *link = work;
  if (link == places->tail) places->tail = &work->next;
  if (!record->is_tail) places->ordinary = &work->next;
  return CUDA_SUCCESS;
}

static CUresult transfer(const Stream *side, const Work *work) {
  const Copy *box = (const Copy *)work->parameters;
  Sink sink = {.stream = side};
  if (work->record.child == RECORD_COPY) return send_copy(&sink, box);
  for (size_t z = 0; z < box->depth; z++) {
    TRY(send_fill(&sink, &(CUDA_MEMSET_NODE_PARAMS){row_of(&box->to, 0, z), box->to.pitch, (uint8_t)box->from.address,
                                                    1, box->width, box->height}));
  }
  return CUDA_SUCCESS;
}

static CUresult dispatch(const Stream *side, Work *work) {
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, work->parameters, CU_LAUNCH_PARAM_BUFFER_SIZE, &work->size,
                   CU_LAUNCH_PARAM_END};
  Launch launch = {work->record.grid, work->record.block, work->record.shared, NULL, extra};
  Arguments arguments;
  TRY(launch_prepare(work->function, &launch, 0, &arguments));
  return launch_dispatch(&launch, side->hip, &arguments);
}

/* Puts what the grid has queued right after it in the list. */
static CUresult run_parent(Stream *side, LaunchQueue *queue, Work *work) {
  bool has_room = work->depth < side->context->limits[PENDING_LAUNCHES];
  TRY(launch_queue_begin(queue, side, work->function->module->children, has_room));
  TRY(dispatch(side, work));
  TRY(steering_wait(side));
  return launch_queue_read(queue, take, &(Places){work, &work->next, &work->next});
}

static CUresult run(Stream *side, Work *work) {
  if (!work->function) return transfer(side, work);
  if (!work->function->record->is_parent) return dispatch(side, work);
  LaunchQueue *queue = services_launch_queue(side->context);
  return LOCKED(&queue->turn, run_parent(side, queue, work));
}

static CUresult run_tree(Stream *side, CUresult status, void *root) {
  Children *children = ((Work *)root)->function->module->children;
  for (Work *work = root, *next = NULL; work; work = next) {
    if (status == CUDA_SUCCESS) status = run(side, work);
    next = work->next;
    free(work);
  }
  children_release(children);
  return status;
}

CUresult launch_nested(Function *function, const Launch *launch, Stream *stream, Arguments *arguments) {
  TRY(launch_prepare(function, launch, 0, arguments));
  TRY(children_load(function->module));
  LaunchRecord record = {.grid = launch->grid, .block = launch->block, .shared = launch->shared};
  Work *root = work_new(function, &record, arguments->bytes, function->kernel->signature->parameter_bytes);
  if (!root) return CUDA_ERROR_OUT_OF_MEMORY;
  children_hold(function->module->children);
  return steer(stream, run_tree, root);
}
