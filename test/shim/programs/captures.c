/* CUDA's rules for stream capture: what is forbidden during one, and what is left when one has failed. */
#include "program.h"

#include <pthread.h>

enum { GLOBAL, THREAD_LOCAL, RELAXED };

static CUstream stream, side, third;
static CUevent event, earlier, earlier_here;
static CUgraph graph;
static CUgraphExec executable;
static CUdeviceptr address, spare;
static CUmodule other_module;
static CUarray array;
static CUfunction adder;
static void *pinned;
static _Alignas(4096) char pages[2][4096];

static CUresult add(unsigned amount, CUstream on) { return launch(adder, 1, 1, on, (void *[]){&address, &amount}); }

static CUstream new_stream(unsigned flags) {
  CUstream made = NULL;
  MUST(cuStreamCreate(&made, flags));
  return made;
}

static void prepare(void) {
  start_with_module();
  adder = kernel("add");
  address = zeroed(4);
  stream = new_stream(CU_STREAM_NON_BLOCKING);
  side = new_stream(CU_STREAM_NON_BLOCKING);
  third = new_stream(CU_STREAM_NON_BLOCKING);
  MUST(cuEventCreate(&event, 0));
  MUST(cuEventCreate(&earlier, 0));
  MUST(cuEventCreate(&earlier_here, 0));
}

static void begin(CUstreamCaptureMode mode) {
  MUST(cuStreamBeginCapture_v2(stream, mode));
  MUST(add(1, stream));
}

static CUresult end(void) { return cuStreamEndCapture(stream, &graph); }

static CUresult follow(CUstream follower, CUstream leader) {
  MUST(cuEventRecord(event, leader));
  return cuStreamWaitEvent(follower, event, 0);
}

static int status_of(CUstream of) {
  CUstreamCaptureStatus status = 0;
  MUST(cuStreamIsCapturing(of, &status));
  return (int)status;
}

/* What the work so far has added. */
static unsigned sum(void) {
  MUST(cuCtxSynchronize());
  unsigned word = word_at(address);
  MUST(cuMemsetD32_v2(address, 0, 1));
  MUST(cuCtxSynchronize());
  return word;
}

static unsigned replayed(void) {
  MUST(cuGraphInstantiateWithFlags(&executable, graph, 0));
  MUST(cuGraphLaunch(executable, stream));
  return sum();
}

static void show_that_all_works(void) {
  VALUE(status_of(stream) + status_of(side));
  MUST(add(2, stream));
  MUST(follow(side, stream));
  MUST(add(3, side));
  MUST(cuStreamSynchronize(side));
  VALUE(sum());
  SHOW(cuMemFree_v2(zeroed(4)));
  begin(GLOBAL);
  MUST(follow(side, stream));
  MUST(add(10, side));
  MUST(follow(stream, side));
  SHOW(end());
  VALUE(replayed());
}

static void ignore(CUstream on, CUresult status, void *data) { (void)on, (void)status, (void)data; }

static CUresult load_and_launch(void) {
  CUmodule loaded = NULL;
  CUfunction function = NULL;
  TRY(cuModuleLoad(&loaded, kernels_path));
  TRY(cuModuleGetFunction(&function, loaded, "count"));
  return launch(function, 1, 1, stream, NULL);
}

static const CUDA_ARRAY_DESCRIPTOR array_shape = {4, 4, CU_AD_FORMAT_FLOAT, 1};

#define CALLS(X)                                                                                                       \
  X(allocate, cuMemAlloc_v2(&(CUdeviceptr){0}, 4))                                                                     \
  X(allocate_pitched, cuMemAllocPitch_v2(&(CUdeviceptr){0}, &(size_t){0}, 4, 4, 4))                                    \
  X(allocate_managed, cuMemAllocManaged(&(CUdeviceptr){0}, 4, CU_MEM_ATTACH_GLOBAL))                                   \
  X(allocate_pinned, cuMemHostAlloc(&(void *){0}, 4, 0))                                                               \
  X(allocate_on_side, cuMemAllocAsync(&(CUdeviceptr){0}, 4, side))                                                     \
  X(allocate_array, cuArrayCreate_v2(&(CUarray){0}, &array_shape))                                                     \
  X(free_device, cuMemFree_v2(spare))                                                                                  \
  X(free_pinned, cuMemFreeHost(pinned))                                                                                \
  X(free_array, cuArrayDestroy(array))                                                                                 \
  X(register_page, cuMemHostRegister_v2(pages[0], 4096, 0))                                                            \
  X(unregister_page, cuMemHostUnregister(pages[1]))                                                                    \
  X(memory_info, cuMemGetInfo_v2(&(size_t){0}, &(size_t){0}))                                                          \
  X(upload, cuMemcpyHtoD_v2(spare, "abc", 4))                                                                          \
  X(download, cuMemcpyDtoH_v2(&(int){0}, spare, 4))                                                                    \
  X(download_on_side, cuMemcpyDtoHAsync_v2(&(int){0}, spare, 4, side))                                                 \
  X(fill, cuMemsetD32_v2(spare, 0, 1))                                                                                 \
  X(launch_on_legacy, add(0, NULL))                                                                                    \
  X(launch_on_side, add(0, side))                                                                                      \
  X(record_on_legacy, cuEventRecord(event, NULL))                                                                      \
  X(ask_about_legacy, cuStreamIsCapturing(NULL, &(CUstreamCaptureStatus){0}))                                          \
  X(wait_for_legacy, cuStreamSynchronize(NULL))                                                                        \
  X(query_legacy, cuStreamQuery(NULL))                                                                                 \
  X(wait_for_side, cuStreamSynchronize(side))                                                                          \
  X(query_side, cuStreamQuery(side))                                                                                   \
  X(wait_for_stream, cuStreamSynchronize(stream))                                                                      \
  X(query_stream, cuStreamQuery(stream))                                                                               \
  X(wait_for_context, cuCtxSynchronize())                                                                              \
  X(wait_for_event, cuEventSynchronize(earlier))                                                                       \
  X(query_event, cuEventQuery(earlier))                                                                                \
  X(time_events, cuEventElapsedTime(&(float){0}, earlier, earlier_here))                                               \
  X(wait_for_event_of_stream, cuEventSynchronize(earlier_here))                                                        \
  X(query_event_of_stream, cuEventQuery(earlier_here))                                                                 \
  X(side_follows_event_of_stream, cuStreamWaitEvent(side, earlier_here, 0))                                            \
  X(stream_follows_event, cuStreamWaitEvent(stream, earlier, 0))                                                       \
  X(create_and_destroy_stream, cuStreamDestroy_v2(new_stream(0)))                                                      \
  X(add_callback, cuStreamAddCallback(stream, (CUstreamCallback)ignore, NULL, 0))                                      \
  X(instantiate, cuGraphInstantiateWithFlags(&(CUgraphExec){0}, graph, 0))                                             \
  X(launch_graph, cuGraphLaunch(executable, stream))                                                                   \
  X(launch_graph_on_side, cuGraphLaunch(executable, side))                                                             \
  X(load_module, load_and_launch())                                                                                    \
  X(unload_module, cuModuleUnload(other_module))

#define DEFINE(name, call)                                                                                             \
  static CUresult name(void) { return call; }
CALLS(DEFINE)

typedef struct {
  CUstreamCaptureMode capture_mode, thread_mode;
  bool is_other_thread, is_blocking;
  CUresult (*call)(void);
  CUresult status;
} Trial;

static void *call_in_mode(void *argument) {
  Trial *trial = argument;
  MUST(cuCtxSetCurrent(context));
  MUST(cuThreadExchangeStreamCaptureMode(&trial->thread_mode));
  trial->status = trial->call();
  MUST(cuThreadExchangeStreamCaptureMode(&trial->thread_mode));
  return NULL;
}

/* Prints the call's status, and then that of the capture's end. */
static void try_in_capture(Trial trial) {
  stream = new_stream(trial.is_blocking ? 0 : CU_STREAM_NON_BLOCKING);
  spare = zeroed(4);
  if (trial.call == free_pinned) MUST(cuMemHostAlloc(&pinned, 4, 0));
  if (trial.call == free_array) MUST(cuArrayCreate_v2(&array, &array_shape));
  if (trial.call == unregister_page) MUST(cuMemHostRegister_v2(pages[1], 4096, 0));
  if (trial.call == unload_module) MUST(cuModuleLoad(&other_module, kernels_path));
  MUST(cuEventRecord(earlier, side));
  MUST(cuEventRecord(earlier_here, stream));
  MUST(cuCtxSynchronize());

  begin(trial.capture_mode);
  pthread_t thread;
  if (!trial.is_other_thread)
    call_in_mode(&trial);
  else if (pthread_create(&thread, NULL, call_in_mode, &trial) == 0)
    pthread_join(thread, NULL);
  printf(" %d/%d", trial.status, cuStreamEndCapture(stream, &(CUgraph){0}));

  MUST(cuStreamDestroy_v2(stream));
  for (int i = 0; i < 2; i++) cuMemHostUnregister(pages[i]);
}

static void try_in_each_mode(const char *name, CUresult (*call)(void)) {
  static const Trial trials[] = {
      {GLOBAL, GLOBAL},
      {THREAD_LOCAL, GLOBAL},
      {RELAXED, GLOBAL},
      {GLOBAL, THREAD_LOCAL},
      {GLOBAL, RELAXED},
      {GLOBAL, GLOBAL, .is_other_thread = true},
      {THREAD_LOCAL, GLOBAL, .is_other_thread = true},
      {GLOBAL, THREAD_LOCAL, .is_other_thread = true},
      {RELAXED, GLOBAL, .is_blocking = true},
      {GLOBAL, GLOBAL, .is_blocking = true},
  };
  printf("%s:", name);
  for (size_t i = 0; i < sizeof trials / sizeof *trials; i++) {
    Trial trial = trials[i];
    trial.call = call;
    try_in_capture(trial);
  }
  puts("");
}

static void calls_in_each_mode(void) {
  prepare();
  begin(GLOBAL);
  MUST(end());
  replayed();
#define TRY_CALL(name, call) try_in_each_mode(#name, name);
  CALLS(TRY_CALL)
}

static void invalidated(void) {
  prepare();
  for (CUstreamCaptureMode mode = GLOBAL; mode <= RELAXED; mode += RELAXED) {
    begin(mode);
    MUST(follow(side, stream));
    SHOW(cuStreamSynchronize(side));
    VALUE(status_of(stream));
    VALUE(status_of(side));
    SHOW(add(1, stream));
    SHOW(add(1, side));
    SHOW(cuMemsetD32Async(address, 1, 1, stream));
    SHOW(cuEventRecord(earlier, stream));
    SHOW(cuStreamWaitEvent(stream, event, 0));
    SHOW(cuStreamSynchronize(stream));
    SHOW(cuStreamBeginCapture_v2(stream, mode));
    SHOW(cuMemAlloc_v2(&spare, 4));
    SHOW(cuCtxSynchronize());
    SHOW(end());
    VALUE(graph == NULL);
    SHOW(end());
    show_that_all_works();
  }
}

static void unjoined(void) {
  prepare();
  for (int is_origin_ahead = 0; is_origin_ahead < 2; is_origin_ahead++) {
    begin(GLOBAL);
    MUST(follow(side, stream));
    MUST(add(1, side));
    if (is_origin_ahead) MUST(add(1, stream));
    SHOW(end());
    VALUE(graph == NULL);
    SHOW(end());
    show_that_all_works();
  }
}

static void idle_fork(void) {
  prepare();
  begin(GLOBAL);
  MUST(follow(side, stream));
  MUST(add(1, stream));
  SHOW(end());
  show_that_all_works();
}

static void forks_that_follow_each_other(void) {
  prepare();
  begin(GLOBAL);
  MUST(follow(side, stream));
  MUST(add(2, side));
  MUST(follow(third, side));
  MUST(add(4, third));
  MUST(follow(side, third));
  MUST(add(8, side));
  MUST(follow(stream, side));
  SHOW(cuStreamDestroy_v2(third));
  SHOW(end());
  VALUE(replayed());

  /* The event last stood for nodes of the graph above. */
  MUST(cuGraphDestroy(graph));
  MUST(cuStreamBeginCapture_v2(stream, GLOBAL));
  MUST(follow(side, stream));
  MUST(add(5, side));
  MUST(follow(stream, side));
  SHOW(end());
  VALUE(replayed());
}

static void dropped_dependencies(void) {
  prepare();
  begin(GLOBAL);
  MUST(follow(side, stream));
  MUST(add(2, side));
  MUST(cuStreamUpdateCaptureDependencies(side, NULL, 0, 1));
  SHOW(end());
  if (graph) VALUE(replayed());
  SHOW(cuStreamUpdateCaptureDependencies(stream, NULL, 0, 1));
}

static void *end_elsewhere(void *unused) {
  MUST(cuCtxSetCurrent(context));
  SHOW(end());
  return unused;
}

static void ended_by_another_thread(void) {
  prepare();
  for (CUstreamCaptureMode mode = RELAXED; mode >= GLOBAL; mode -= RELAXED) {
    begin(mode);
    pthread_t thread;
    if (pthread_create(&thread, NULL, end_elsewhere, NULL) == 0) pthread_join(thread, NULL);
    VALUE(status_of(stream));
    SHOW(end());
    if (mode == GLOBAL) break;
  }
  show_that_all_works();
}

static void ended_on_a_fork(void) {
  prepare();
  begin(GLOBAL);
  MUST(follow(side, stream));
  SHOW(cuStreamEndCapture(side, &graph));
  VALUE(status_of(stream));
  VALUE(status_of(side));
  SHOW(end());
  show_that_all_works();
}

static void merged(void) {
  prepare();
  begin(GLOBAL);
  MUST(cuStreamBeginCapture_v2(side, GLOBAL));
  MUST(add(1, side));
  SHOW(follow(side, stream));
  SHOW(cuStreamEndCapture(side, &graph));
  SHOW(end());
  begin(GLOBAL);
  SHOW(follow(NULL, stream));
  SHOW(end());
  show_that_all_works();
}

static void captured_events(void) {
  prepare();
  begin(RELAXED);
  SHOW(cuStreamWaitEvent(stream, earlier, 0));
  MUST(cuEventRecord(event, stream));
  SHOW(cuEventQuery(event));
  SHOW(end());
  begin(RELAXED);
  MUST(cuEventRecord(event, stream));
  SHOW(cuEventSynchronize(event));
  SHOW(end());
  begin(RELAXED);
  MUST(cuEventRecord(event, stream));
  SHOW(cuEventElapsedTime(&(float){0}, event, event));
  SHOW(end());

  begin(RELAXED);
  MUST(cuEventRecord(event, stream));
  MUST(end());
  SHOW(cuEventQuery(event));
  SHOW(cuEventSynchronize(event));
  SHOW(cuEventElapsedTime(&(float){0}, event, event));
  SHOW(cuStreamWaitEvent(side, event, 0));
  begin(RELAXED);
  SHOW(cuStreamWaitEvent(stream, event, 0));
  SHOW(end());
  show_that_all_works();
}

static void destroyed_while_capturing(void) {
  prepare();
  begin(GLOBAL);
  MUST(follow(third, stream));
  MUST(add(1, third));
  SHOW(cuStreamDestroy_v2(third));
  SHOW(end());
  begin(GLOBAL);
  MUST(follow(side, stream));
  SHOW(cuStreamDestroy_v2(stream));
  stream = new_stream(0);
  show_that_all_works();
}

static void reset_while_capturing(void) {
  prepare();
  begin(GLOBAL);
  SHOW(cuDevicePrimaryCtxReset_v2(0));
  prepare();
  show_that_all_works();
}

static void beside_another_context(void) {
  prepare();
  CUcontext other = NULL;
  MUST(cuCtxCreate_v2(&other, 0, 0));
  MUST(cuCtxSetCurrent(context));
  for (int is_global = 0; is_global < 2; is_global++) {
    begin(is_global ? GLOBAL : RELAXED);
    MUST(cuCtxSetCurrent(other));
    SHOW(cuCtxSynchronize());
    MUST(cuCtxSetCurrent(context));
    SHOW(end());
  }
  begin(RELAXED);
  SHOW(cuCtxDestroy_v2(other));
  SHOW(end());
}

MAIN(SECTION(calls_in_each_mode), SECTION(invalidated), SECTION(unjoined), SECTION(idle_fork),
     SECTION(forks_that_follow_each_other), SECTION(dropped_dependencies), SECTION(ended_by_another_thread),
     SECTION(ended_on_a_fork), SECTION(merged), SECTION(captured_events), SECTION(destroyed_while_capturing),
     SECTION(reset_while_capturing), SECTION(beside_another_context))
