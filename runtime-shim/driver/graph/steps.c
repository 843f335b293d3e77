/* Running a plan's steps. */
#include "driver/execution/steering.h"
#include "driver/execution/stream_values.h"
#include "driver/graph/launches.h"
#include "driver/graph/plan.h"
#include "driver/graph/stand_in.h"

#include <stdlib.h>

/* `plan` is null within a conditional node, where this thread is steering already. */
static CUresult run_steps(Plan *plan, const Steps *steps, Stream *stream);

static CUresult decide(Stream *side, CUresult reached, void *data) {
  const Step *step = data;
  const CUDA_CONDITIONAL_NODE_PARAMS *node = &step->work.conditional;
  _Atomic uint32_t *value = as_condition(step->work.shared)->value;
  TRY(reached);
  if (node->type != CU_GRAPH_COND_TYPE_WHILE) {
    uint32_t body = node->type == CU_GRAPH_COND_TYPE_IF ? !*value : *value;
    return body < node->size ? run_steps(NULL, &step->bodies[body], side) : CUDA_SUCCESS;
  }
  while (*value) {
    TRY(run_steps(NULL, &step->bodies[0], side));
    TRY(steering_wait(side));
  }
  return CUDA_SUCCESS;
}

typedef struct {
  Plan *plan;
  Step *step;
} Decision;

/* It holds the plan, since a stream that has failed no longer tells when the job has ended. */
static CUresult decide_later(Stream *side, CUresult reached, void *data) {
  Decision decision = *(Decision *)data;
  free(data);
  CUresult status = decide(side, reached, decision.step);
  release_later(&decision.plan->shared);
  return status;
}

static CUresult run_conditional(Plan *plan, Step *step, Stream *stream) {
  if (!plan || step->needs_caller) return steer_now(stream, decide, step);
  Decision *decision = malloc(sizeof *decision);
  if (!decision) return CUDA_ERROR_OUT_OF_MEMORY;
  *decision = (Decision){plan, step};
  shared_retain(&plan->shared, 1);
  return steer(stream, decide_later, decision);
}

/* On a stream of its device. The step keeps its own context, whichever the stream has. */
static CUresult run_step(Plan *plan, Step *step, const Stream *on) {
  const Work *work = &step->work;
  if (step->exec) return HIP(hipGraphLaunch, step->exec, on->hip);
  if (is_library_work(work)) return HIP(hipGraphLaunch, ((const LibraryWork *)work->shared)->exec, on->hip);
  if (work->type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) return event_record_on(work->event, on->hip);
  if (work->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) return event_wait_on(work->event, on->hip);
  Stream stream = {.hip = on->hip, .own = on->own, .flags = on->flags, .priority = on->priority};
  TRY(context_find(work->context, &stream.context));
  if (work->type == CU_GRAPH_NODE_TYPE_KERNEL) return kernel_launch(work, &stream);
  if (work->type == CU_GRAPH_NODE_TYPE_CONDITIONAL) return run_conditional(plan, step, &stream);
  return memory_operations_queue(stream.context, stream.hip, operations_count(work), work->buffer);
}

/* HIP's current device gives the null stream its meaning. The follower's is current afterwards. */
static CUresult follow(hipStream_t follower, const Device *its_device, hipStream_t leader,
                       const Device *leaders_device) {
  hipEvent_t event = NULL;
  TRY(device_use(leaders_device));
  TRY(HIP(hipEventCreateWithFlags, &event, hipEventDisableTiming));
  CUresult status = HIP(hipEventRecord, event, leader);
  if (status == CUDA_SUCCESS) status = device_use(its_device);
  if (status == CUDA_SUCCESS) status = HIP(hipStreamWaitEvent, follower, event, 0);
  hip.hipEventDestroy(event);
  return status;
}

static CUresult run_on_other_device(Plan *plan, Step *step, const Stream *stream) {
  const Device *home = stream->context->device;
  HipStream *spare = NULL;
  TRY(device_use(step->device));
  TRY(hip_stream_take((StreamKind){.device = step->device, .flags = hipStreamNonBlocking}, &spare));
  CUresult status = follow(spare->hip, step->device, stream->hip, home);
  if (status == CUDA_SUCCESS)
    status = run_step(plan, step, &(Stream){.hip = spare->hip, .own = spare, .flags = CU_STREAM_NON_BLOCKING});
  CUresult followed = follow(stream->hip, home, spare->hip, step->device);
  hip_stream_release(spare);
  return status == CUDA_SUCCESS ? followed : status;
}

static CUresult run_steps(Plan *plan, const Steps *steps, Stream *stream) {
  for (size_t i = 0; i < steps->count; i++) {
    Step *step = &steps->items[i];
    bool is_elsewhere = step->device && step->device != stream->context->device;
    TRY(is_elsewhere ? run_on_other_device(plan, step, stream) : run_step(plan, step, stream));
  }
  return CUDA_SUCCESS;
}

CUresult plan_run(Plan *plan, Stream *stream) {
  for (size_t i = 0; i < plan->defaults.count; i++) {
    const GraphCondition *condition = plan->defaults.items[i];
    TRY(HIP(hipStreamWriteValue32, stream->hip, (void *)condition->value, condition->default_value, 0));
  }
  return run_steps(plan, &plan->steps, stream);
}
