/* What graphs do where NVIDIA's driver has no answer to record: it crashes, is too old, or has no HIP beneath it. */
#include "graphs.h"
#include "libraries/common/host.h"

#include <dlfcn.h>
#include <pthread.h>

static CUgraphNode node;

static void ordinary(void) {
  prepare();
  CUDA_MEM_ALLOC_NODE_PARAMS *memory = allocating(4);
  CUgraphNode first = append(graph, NULL, 1), child = NULL, side = NULL;
  MUST(cuGraphAddChildGraphNode(&child, graph, &first, 1, chain(2, 3)));
  MUST(cuGraphAddMemAllocNode(&side, graph, &first, 1, memory));
  MUST(cuGraphAddMemcpyNode(&node, graph, &side, 1, copying(memory->dptr, word + 4), context));
  MUST(cuGraphAddHostNode(&side, graph, &node, 1, &(CUDA_HOST_NODE_PARAMS){(CUhostFn)do_nothing, NULL}));
  MUST(cuGraphAddMemFreeNode(&node, graph, &side, 1, memory->dptr));
  MUST(instantiate(graph));
  VALUE(launched());
  MUST(cuGraphExecChildGraphNodeSetParams(executable, child, chain(4, 5)));
  VALUE(launched());
  MUST(cuGraphKernelNodeSetParams_v2(first, appending(6)));
  MUST(update(graph));
  VALUE(launched());
}

static void mistakes(void) {
  prepare();
  CUevent event = new_event();
  SHOW(cuGraphAddNode(&node, graph, NULL, 0, moving(graph)));
  MUST(cuGraphAddEventRecordNode(&node, graph, NULL, 0, event));
  MUST(instantiate(graph));
  MUST(cuEventDestroy_v2(event));
  SHOW(cuGraphLaunch(executable, stream));
  MUST(cuGraphDestroy(graph));
  SHOW(cuGraphDestroyNode(node));
  graph = chain(1, 2);
  MUST(cuModuleUnload(module));
  SHOW(instantiate(graph));
}

/* Returns the body, which runs once. */
static CUgraph add_branch(CUgraph to) {
  CUDA_CONDITIONAL_NODE_PARAMS own = {.type = CU_GRAPH_COND_TYPE_IF, .size = 1, .ctx = context};
  MUST(cuGraphConditionalHandleCreate(&own.handle, to, context, 1, 1));
  CUgraphNodeParams *params = generic(CU_GRAPH_NODE_TYPE_CONDITIONAL, &own, sizeof own);
  MUST(cuGraphAddNode(&node, to, NULL, 0, params));
  memcpy(&own, params->reserved1, sizeof own);
  return own.phGraph_out[0];
}

/* Does as a library of ROCm's would: sets the word through scratch memory, with calls that the shim does not see. */
static CUdeviceptr library_sets(unsigned value) {
  void *library = dlopen(zluda_hip_library(), RTLD_NOW);
  int (*fill)(void *, int, size_t, hipStream_t) = dlsym(library, "hipMemsetD32Async");
  int (*copy)(void *, void *, size_t, int, hipStream_t) = dlsym(library, "hipMemcpyAsync");
  hipStream_t own = NULL;
  CUdeviceptr scratch = 0;
  MUST(zluda_enter_stream(context, stream, &own));
  MUST(zluda_take_scratch(&scratch, 4, stream));
  MUST(fill((void *)scratch, (int)value, 1, own));
  MUST(copy((void *)word, (void *)scratch, 4, hipMemcpyDeviceToDevice, own));
  zluda_release_scratch(scratch, stream);
  return scratch;
}

/* The word becomes the digit, a 2 and a 3, and the word after it what it was before. */
static void capture_library(CUgraph into, unsigned digit) {
  CUstream side = new_stream();
  CUevent event = new_event();
  begin_capture_to(into, NULL);
  CUdeviceptr scratch = library_sets(9);
  MUST(cuMemcpyDtoDAsync_v2(word + 4, word, 4, stream));
  if (library_sets(digit) != scratch) puts("the scratch memory is not used again");
  MUST(cuEventRecord(event, stream));
  MUST(cuStreamWaitEvent(side, event, 0));
  MUST(cuMemsetD32Async(word + 8, 1, 1, stream));
  append_on(side, 2);
  MUST(cuEventRecord(event, side));
  MUST(cuStreamWaitEvent(stream, event, 0));
  append_on(stream, 3);
  end_capture();
}

static void library_work(void) {
  prepare();
  CUgraph clone = NULL, parent = new_graph(), second = new_graph();
  capture_library(graph, 1);
  VALUE(digits());
  MUST(cuGraphClone(&clone, graph));
  MUST(cuGraphDestroy(graph));
  MUST(instantiate(clone));
  VALUE(launched());
  VALUE(word_at(word + 4));
  capture_library(second, 4);
  MUST(update(second));
  MUST(cuGraphDestroy(second));
  VALUE(launched());
  MUST(cuGraphAddChildGraphNode(&node, parent, NULL, 0, clone));
  append(parent, node, 5);
  VALUE(run_once_as(parent));
  graph = new_graph();
  capture_library(add_branch(graph), 6);
  VALUE(run_once_as(graph));
}

static void *open_gate_soon(void *unused) {
  usleep(100000);
  open_gate();
  return unused;
}

/* Calls that may wait for the device are made while a conditional node is still to be decided. */
static void waits_beside_a_condition(void) {
  prepare();
  append(add_branch(graph), NULL, 1);
  for (int call = 0; call < 3; call++) {
    CUgraphExec other = NULL;
    CUdeviceptr spare = zeroed(4);
    pthread_t thread;
    MUST(cuGraphInstantiateWithFlags(&other, chain(2, 3), 0));
    MUST(cuGraphLaunch(other, stream));
    MUST(instantiate(graph));
    MUST(cuCtxSynchronize());
    close_gate(stream);
    MUST(cuGraphLaunch(executable, stream));
    MUST(cuGraphExecDestroy(executable));
    pthread_create(&thread, NULL, open_gate_soon, NULL);
    MUST(call == 0 ? cuGraphExecDestroy(other) : call == 1 ? cuMemFree_v2(spare) : instantiate(chain(4, 5)));
    pthread_join(thread, NULL);
    VALUE(digits());
  }
}

/* One branch waits on memory for the other, which was made later. */
static void waiting_branch(void) {
  prepare();
  CUstreamBatchMemOpParams wait = {.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, word, 1, CU_STREAM_WAIT_VALUE_EQ}};
  MUST(cuGraphAddBatchMemOpNode(&node, graph, NULL, 0, &(CUDA_BATCH_MEM_OP_NODE_PARAMS){context, 1, &wait, 0}));
  append(graph, node, 2);
  append(graph, NULL, 1);
  VALUE(run_once_as(graph));
}

static void distant_reuse(void) {
  prepare();
  CUdeviceptr first = 0, small = 0, last = 0;
  begin_capture_to(graph, NULL);
  MUST(cuMemAllocAsync(&first, 1 << 20, stream));
  MUST(cuMemAllocAsync(&small, 4, stream));
  MUST(cuMemFreeAsync(first, stream));
  for (int i = 0; i < 2000; i++) {
    MUST(cuMemFreeAsync(small, stream));
    MUST(cuMemAllocAsync(&small, 4, stream));
  }
  MUST(cuMemAllocAsync(&last, 1 << 19, stream));
  end_capture();
  VALUE(last == first);
}

enum { WIDTH = 12, DEPTH = 2, MOST_CALLS = WIDTH * WIDTH * WIDTH };
static atomic_int calls, violations;

/* A host function, and all those that must have run before it. */
typedef struct Call {
  atomic_bool has_run;
  bool follows[MOST_CALLS];
} Call;
static Call all_calls[MOST_CALLS];
static int call_count;

static void check_order(void *own) {
  Call *call = own;
  for (int i = 0; i < call_count; i++) violations += call->follows[i] && !all_calls[i].has_run;
  call->has_run = true;
  calls++;
}

static void include(Call *set, const Call *others) {
  for (int i = 0; i < call_count; i++) set->follows[i] |= others->follows[i];
}

/* Its roots follow `before`, to which its own calls are then added. */
static CUgraph random_graph(int depth, Call *before) {
  CUgraph made = new_graph();
  CUgraphNode nodes[WIDTH], after[WIDTH];
  Call *ends = calloc(WIDTH, sizeof *ends);
  int count = rand() % (WIDTH + 1);
  for (int i = 0; i < count; i++) {
    size_t n = 0;
    include(&ends[i], before);
    for (int j = 0; j < i; j++) {
      if (rand() % 4) continue;
      after[n++] = nodes[j];
      include(&ends[i], &ends[j]);
    }
    int kind = rand() % 12;
    CUDA_MEMSET_NODE_PARAMS rows = {word + 16, 16, 7, 4, 2, 3};
    if (kind < 2 && depth < DEPTH) {
      CUgraph child = random_graph(depth + 1, &ends[i]);
      MUST(cuGraphAddNode(&nodes[i], made, after, n, moving(child)));
    } else if (kind < 5) {
      MUST(cuGraphAddEmptyNode(&nodes[i], made, after, n));
    } else if (kind == 5) {
      MUST(rand() % 2 ? cuGraphAddMemsetNode(&nodes[i], made, after, n, &rows, context)
                      : cuGraphAddEventRecordNode(&nodes[i], made, after, n, new_event()));
    } else {
      Call *call = &all_calls[call_count];
      *call = ends[i];
      ends[i].follows[call_count++] = true;
      MUST(cuGraphAddHostNode(&nodes[i], made, after, n, &(CUDA_HOST_NODE_PARAMS){(CUhostFn)check_order, call}));
    }
  }
  for (int i = 0; i < count; i++) include(before, &ends[i]);
  free(ends);
  return made;
}

static void random_graphs(void) {
  prepare();
  int made = 0;
  for (int round = 0; round < 40; round++) {
    call_count = 0;
    run_once_as(random_graph(0, &(Call){0}));
    made += call_count;
  }
  VALUE(made > 100 && calls == made);
  VALUE(violations);
}

/* Each device appends to its own word, and copies pass the digits on. */
static void two_devices(void) {
  prepare();
  CUcontext first = context;
  CUdeviceptr home = word;
  CUgraphNode last = append(graph, NULL, 1), copied = NULL;
  CUDA_KERNEL_NODE_PARAMS back = {kernel("append"), 1, 1, 1, 1, 1, 1, .kernelParams = (void *[]){&home, &(int){3}}};
  MUST(cuDevicePrimaryCtxRetain(&context, 1));
  MUST(cuCtxSetCurrent(context));
  MUST(cuModuleLoad(&module, kernels_path));
  word = zeroed(4);
  CUstream away = new_stream();
  MUST(cuGraphAddMemcpyNode(&copied, graph, &last, 1, copying(word, home), context));
  last = append(graph, copied, 2);
  MUST(cuGraphAddMemcpyNode(&copied, graph, &last, 1, copying(home, word), context));
  MUST(cuGraphAddKernelNode_v2(&node, graph, &copied, 1, &back));
  MUST(instantiate(graph));
  MUST(cuCtxSetCurrent(first));
  CUstream streams[] = {stream, away, NULL};
  for (int i = 0; i < 3; i++) {
    MUST(cuGraphLaunch(executable, streams[i]));
    MUST(cuStreamSynchronize(streams[i]));
    VALUE(word_at(home));
  }
}

static CUresult note_change(void *answer, CUgraphNode changed, CUgraphNodeParams *old, CUgraphNodeParams *new,
                            int status) {
  printf("node %d, type %d to %d, status = %d\n", changed == node_at(graph, 1), old->type, new->type, status);
  return *(CUresult *)answer;
}

static void begin_recapture(CUresult *answer) {
  MUST(cuStreamBeginRecaptureToGraph(stream, 0, graph, (CUgraphRecaptureCallback)note_change, answer));
  append_on(stream, 1);
}

static void recapture(void) {
  prepare();
  CUresult agree = CUDA_SUCCESS, refuse = CUDA_ERROR_NOT_PERMITTED;
  CUdeviceptr first = 0, second = 0;
  begin_capture_to(graph, NULL);
  append_on(stream, 1);
  append_on(stream, 2);
  MUST(cuMemAllocAsync(&first, 4, stream));
  MUST(cuMemFreeAsync(first, stream));
  MUST(instantiate(end_capture()));
  begin_recapture(&agree);
  append_on(stream, 3);
  MUST(cuMemAllocAsync(&second, 4, stream));
  MUST(cuMemFreeAsync(second, stream));
  VALUE(end_capture() == graph && count_nodes(graph) == 4 && first == second);
  VALUE(launched());
  MUST(update(graph));
  VALUE(launched());

  begin_recapture(&agree);
  SHOW(cuStreamEndCapture(stream, NULL));
  begin_recapture(&agree);
  SHOW(cuMemsetD32Async(word, 0, 1, stream));
  SHOW(cuStreamEndCapture(stream, NULL));
  begin_recapture(&refuse);
  SHOW(launch(kernel("append"), 1, 1, stream, (void *[]){&word, &(int){4}}));
  SHOW(cuStreamEndCapture(stream, NULL));
}

MAIN(SECTION(ordinary), SECTION(mistakes), SECTION(library_work), SECTION(waits_beside_a_condition),
     SECTION(waiting_branch), SECTION(random_graphs), SECTION(distant_reuse), SECTION(two_devices), SECTION(recapture))
