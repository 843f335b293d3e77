/* The shape of a graph, and each kind of node but those of memory and conditions. */
#include "graphs.h"

static CUgraphNode node;

static void shape(void) {
  prepare();
  CUgraphNode a = append(graph, NULL, 1), b = append(graph, NULL, 2), stranger = empty(new_graph(), NULL);
  CUgraphNode from[4] = {0}, to[4] = {0};
  size_t count = 4;
  SHOW(cuGraphAddEmptyNode(&node, graph, &stranger, 1));
  SHOW(cuGraphAddEmptyNode(&node, graph, (CUgraphNode[]){a, a}, 2));
  SHOW(cuGraphAddEmptyNode(&node, graph, NULL, 1));
  SHOW(cuGraphAddEmptyNode(NULL, graph, NULL, 0));
  VALUE(count_nodes(graph));
  SHOW(cuGraphAddDependencies(graph, &a, &a, 1));
  SHOW(cuGraphAddDependencies(graph, &a, &stranger, 1));
  SHOW(cuGraphAddDependencies(graph, NULL, NULL, 0));
  SHOW(cuGraphRemoveDependencies(graph, &a, &b, 1));
  SHOW(cuGraphAddDependencies(graph, &b, &a, 1));
  SHOW(cuGraphAddDependencies(graph, &b, &a, 1));
  VALUE(run_once_as(graph));
  SHOW(cuGraphGetEdges(graph, from, to, &count));
  VALUE(count == 1 && from[0] == b && to[0] == a && !from[1]);
  SHOW(cuGraphGetEdges(graph, from, NULL, &count));
  SHOW(cuGraphGetNodes(graph, from, &(size_t){0}));
  SHOW(cuGraphGetRootNodes(graph, from, &count));
  VALUE(from[0] == b);
  SHOW(cuGraphAddDependencies(graph, &a, &b, 1));
  CUDA_GRAPH_INSTANTIATE_PARAMS params = {0};
  SHOW(cuGraphInstantiateWithParams(&executable, graph, &params));
  VALUE(params.result_out);
  SHOW(cuGraphRemoveDependencies(graph, &b, &a, 1));
  VALUE(run_once_as(graph));
  CUgraph clone = NULL;
  SHOW(cuGraphClone(&clone, graph));
  SHOW(cuGraphNodeFindInClone(&node, b, clone));
  SHOW(cuGraphKernelNodeSetParams_v2(node, appending(3)));
  SHOW(cuGraphNodeFindInClone(&node, stranger, clone));
  SHOW(cuGraphNodeFindInClone(&node, empty(graph, NULL), clone));
  SHOW(cuGraphDestroyNode(a));
  VALUE(run_once_as(graph));
  VALUE(run_once_as(clone));
  VALUE(run_once_as(new_graph()));
}

static void edge_data(void) {
  prepare();
  CUgraphNode a = append(graph, NULL, 1), b = append(graph, NULL, 2), c = empty(graph, NULL), from[2], to[2];
  CUgraphEdgeData programmatic = {.from_port = 1, .type = 1}, seen[2] = {0};
  size_t count = 2;
  SHOW(cuGraphAddDependencies_v2(graph, &a, &c, &programmatic, 1));
  SHOW(cuGraphAddDependencies_v2(graph, &c, &a, &(CUgraphEdgeData){.from_port = 2}, 1));
  SHOW(cuGraphAddDependencies_v2(graph, &a, &b, &(CUgraphEdgeData){.to_port = 1}, 1));
  SHOW(cuGraphAddDependencies_v2(graph, &a, &b, &(CUgraphEdgeData){.from_port = 3}, 1));
  SHOW(cuGraphAddDependencies_v2(graph, &a, &b, &(CUgraphEdgeData){.type = 2}, 1));
  SHOW(cuGraphAddDependencies_v2(graph, &a, &b, &(CUgraphEdgeData){.reserved = {1}}, 1));
  SHOW(cuGraphAddDependencies_v2(graph, &a, &b, &programmatic, 1));
  SHOW(cuGraphGetEdges_v2(graph, NULL, NULL, NULL, &count));
  SHOW(cuGraphGetEdges_v2(graph, from, to, NULL, &count));
  SHOW(cuGraphGetEdges(graph, from, to, &count));
  SHOW(cuGraphGetEdges_v2(graph, NULL, NULL, seen, &count));
  SHOW(cuGraphGetEdges_v2(graph, from, to, seen, &count));
  VALUE(count * 100 + seen[0].from_port * 10 + seen[0].type);
  SHOW(cuGraphNodeGetDependencies_v2(b, from, NULL, &count));
  SHOW(cuGraphNodeGetDependentNodes_v2(a, to, seen + 1, &count));
  VALUE(to[0] == b && seen[1].type == 1);
  SHOW(cuGraphRemoveDependencies_v2(graph, &a, &b, NULL, 1));
  SHOW(cuGraphRemoveDependencies_v2(graph, &a, &b, &programmatic, 1));
}

static void child_graphs(void) {
  prepare();
  CUgraph child = chain(2, 3), embedded = NULL;
  CUgraphNode first = append(graph, NULL, 1), parent = NULL;
  MUST(cuGraphAddChildGraphNode(&parent, graph, &first, 1, child));
  append(graph, parent, 4);
  SHOW(cuGraphChildGraphNodeGetGraph(first, &embedded));
  SHOW(cuGraphChildGraphNodeGetGraph(parent, &embedded));
  VALUE(embedded != child);
  SHOW(cuGraphKernelNodeSetParams_v2(node_at(embedded, 0), appending(5)));
  MUST(instantiate(graph));
  VALUE(launched());
  SHOW(cuGraphExecChildGraphNodeSetParams(executable, parent, chain(6, 7)));
  VALUE(launched());
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, node_at(embedded, 1), appending(8)));
  VALUE(launched());
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, node_at(child, 1), appending(9)));
  SHOW(cuGraphExecChildGraphNodeSetParams(executable, parent, new_graph()));
  SHOW(cuGraphExecChildGraphNodeSetParams(executable, first, child));
  SHOW(update(graph));
  VALUE(launched());
  append(embedded, node_at(embedded, 1), 9);
  SHOW(update(graph));
  VALUE(info.result);
  VALUE(run_once_as(graph));
  CUgraph clone = NULL;
  SHOW(cuGraphClone(&clone, embedded));
  SHOW(instantiate(embedded));
  SHOW(cuGraphNodeSetParams(parent, generic(CU_GRAPH_NODE_TYPE_GRAPH, &child, sizeof(CUgraph))));
  VALUE(run_once_as(graph));
  MUST(cuGraphChildGraphNodeGetGraph(parent, &embedded));
  SHOW(cuGraphDestroy(embedded));
}

static void moved_child(void) {
  prepare();
  CUgraph child = chain(1, 2), embedded = NULL;
  SHOW(cuGraphAddNode(&node, graph, NULL, 0, moving(child)));
  MUST(cuGraphChildGraphNodeGetGraph(node, &embedded));
  VALUE(embedded == child);
  VALUE(run_once_as(graph));
  SHOW(instantiate(child));
  SHOW(cuGraphAddNode(&node, new_graph(), NULL, 0, moving(child)));
  SHOW(cuGraphAddChildGraphNode(&node, new_graph(), NULL, 0, child));
  SHOW(cuGraphClone(&embedded, graph));
  SHOW(cuGraphDestroy(child));
}

static void events(void) {
  prepare();
  CUevent first = new_event(), second = new_event(), seen = NULL;
  CUgraphNode work = append(graph, NULL, 1), record = NULL, wait = NULL;
  CUgraph follower = new_graph();
  CUgraphExec following = NULL;
  CUstream other = new_stream();
  MUST(cuGraphAddEventRecordNode(&record, graph, &work, 1, second));
  MUST(cuGraphAddEventWaitNode(&wait, follower, NULL, 0, second));
  append(follower, wait, 2);
  SHOW(cuGraphAddEventRecordNode(&node, graph, NULL, 0, NULL));
  SHOW(cuGraphEventRecordNodeSetEvent(record, first));
  SHOW(cuGraphEventRecordNodeSetEvent(wait, first));
  SHOW(cuGraphEventWaitNodeSetEvent(wait, first));
  SHOW(cuGraphEventWaitNodeSetEvent(wait, NULL));
  SHOW(cuGraphEventWaitNodeGetEvent(record, &seen));
  SHOW(cuGraphEventRecordNodeGetEvent(record, &seen));
  VALUE(seen == first);
  MUST(instantiate(graph));
  MUST(cuGraphInstantiateWithFlags(&following, follower, 0));
  for (int round = 0; round < 2; round++) {
    close_gate(stream);
    MUST(cuGraphLaunch(executable, stream));
    MUST(cuGraphLaunch(following, other));
    SHOW(cuEventQuery(first));
    SHOW(cuEventQuery(second));
    VALUE(open_gate());
    VALUE(digits());
    SHOW(cuGraphExecEventRecordNodeSetEvent(executable, record, second));
    SHOW(cuGraphExecEventWaitNodeSetEvent(following, wait, second));
  }
  SHOW(cuGraphExecEventWaitNodeSetEvent(executable, wait, second));
  SHOW(cuEventElapsedTime(&(float){0}, first, second));
  SHOW(cuGraphAddChildGraphNode(&node, new_graph(), NULL, 0, graph));
}

static void enabling(void) {
  prepare();
  CUgraphNode fill = NULL, copy = NULL, host = NULL;
  MUST(cuGraphAddMemsetNode(&fill, graph, NULL, 0, &(CUDA_MEMSET_NODE_PARAMS){word + 4, 4, 7, 4, 1, 1}, context));
  MUST(cuGraphAddMemcpyNode(&copy, graph, &fill, 1, copying(word, word + 4), context));
  CUgraphNode middle = append(graph, copy, 1), last = append(graph, middle, 2);
  MUST(cuGraphAddHostNode(&host, graph, &last, 1, &(CUDA_HOST_NODE_PARAMS){(CUhostFn)do_nothing, NULL}));
  MUST(instantiate(graph));
  unsigned is_enabled = 9;
  SHOW(cuGraphNodeSetEnabled(executable, fill, 0));
  SHOW(cuGraphNodeSetEnabled(executable, middle, 0));
  SHOW(cuGraphNodeSetEnabled(executable, host, 0));
  SHOW(cuGraphNodeGetEnabled(executable, host, &is_enabled));
  VALUE(launched());
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, middle, appending(3)));
  SHOW(cuGraphNodeGetEnabled(executable, middle, &is_enabled));
  VALUE(is_enabled);
  SHOW(cuGraphNodeSetEnabled(executable, middle, 5));
  SHOW(cuGraphNodeSetEnabled(executable, fill, 1));
  SHOW(cuGraphNodeGetEnabled(executable, middle, &is_enabled));
  VALUE(is_enabled);
  VALUE(launched());
  SHOW(cuGraphNodeSetEnabled(executable, copy, 0));
  SHOW(update(graph));
  VALUE(launched());
  CUDA_MEMCPY3D seen = {0};
  SHOW(cuGraphMemcpyNodeGetParams(fill, &seen));
  SHOW(cuGraphMemcpyNodeGetParams(copy, &seen));
  VALUE(seen.dstDevice == word && seen.srcDevice == word + 4 && seen.WidthInBytes == 4);
}

static unsigned attribute(CUgraphNode of, CUlaunchAttributeID id) {
  unsigned value[16] = {0};
  MUST(cuGraphKernelNodeGetAttribute(of, id, (CUkernelNodeAttrValue *)value));
  return value[0];
}

static CUresult set_attribute(CUgraphNode of, CUlaunchAttributeID id, int value) {
  return cuGraphKernelNodeSetAttribute(of, id, (CUkernelNodeAttrValue *)(int[16]){value});
}

static void attributes(void) {
  prepare();
  CUgraphNode a = append(graph, NULL, 1), b = append(graph, a, 2);
  for (int id = 0; id <= 15; id++) {
    unsigned value[16] = {0};
    CUresult got = cuGraphKernelNodeGetAttribute(b, id, (CUkernelNodeAttrValue *)value);
    printf("%d: %s, %s\n", id, name_of(got), name_of(cuGraphKernelNodeSetAttribute(b, id, (void *)value)));
  }
  SHOW(set_attribute(a, CU_LAUNCH_ATTRIBUTE_PRIORITY, -1));
  SHOW(set_attribute(empty(graph, NULL), CU_LAUNCH_ATTRIBUTE_PRIORITY, -1));
  SHOW(cuGraphKernelNodeCopyAttributes(b, a));
  VALUE((int)attribute(b, CU_LAUNCH_ATTRIBUTE_PRIORITY));
  SHOW(cuGraphKernelNodeSetParams_v2(a, appending(3)));
  VALUE((int)attribute(a, CU_LAUNCH_ATTRIBUTE_PRIORITY));
  VALUE(run_once_as(graph));
}

static void cooperative(void) {
  prepare();
  MUST(cuStreamBeginCapture_v2(stream, 0));
  append_on(stream, 7);
  MUST(append_kind_on(stream));
  append_on(stream, 8);
  graph = end_capture();
  node = node_at(graph, 1);
  VALUE(attribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE));
  MUST(instantiate(graph));
  VALUE(launched());
  SHOW(set_attribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 0));
  SHOW(update(graph));
  VALUE(info.result);
  CUDA_KERNEL_NODE_PARAMS params = {kernel("append_kind"), 1, 1, 1, 1, 1, 1, .kernelParams = (void *[]){&word}};
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, node, &params));
  VALUE(launched());
  SHOW(set_attribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1));
  VALUE(run_once_as(graph));
  params.gridDimX = 1000000;
  SHOW(cuGraphKernelNodeSetParams_v2(node, &params));
  MUST(cuGraphAddKernelNode_v2(&node, graph, NULL, 0, &params));
  SHOW(set_attribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1));
  SHOW(instantiate(graph));
}

static void instantiation(void) {
  prepare();
  cuuint64_t flags = 99;
  append(graph, NULL, 1);
  SHOW(cuGraphInstantiateWithFlags(&executable, graph, CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD));
  SHOW(cuGraphInstantiateWithFlags(&executable, graph, 16));
  SHOW(cuGraphInstantiateWithParams(&executable, graph, &(CUDA_GRAPH_INSTANTIATE_PARAMS){11, stream}));
  SHOW(cuGraphExecGetFlags(executable, &flags));
  VALUE(flags);
  MUST(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  SHOW(cuGraphLaunch(executable, stream));
  SHOW(cuStreamEndCapture(stream, &graph));
}

static void refused_updates(void) {
  prepare();
  CUgraphNode copy = NULL, fill = NULL;
  MUST(cuGraphAddMemcpyNode(&copy, graph, NULL, 0, copying(word, word + 4), context));
  MUST(cuGraphAddMemsetNode(&fill, graph, &copy, 1, &(CUDA_MEMSET_NODE_PARAMS){word, 16, 0, 4, 2, 2}, context));
  MUST(instantiate(graph));
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, copy, appending(1)));
  SHOW(cuGraphExecMemcpyNodeSetParams(executable, empty(graph, fill), copying(word, word + 8), context));
  SHOW(update(graph));
  VALUE(info.result * 10 + (info.errorNode != NULL));
  MUST(instantiate(chain(1, 2)));
  CUgraph apart = new_graph();
  append(apart, NULL, 3);
  append(apart, NULL, 4);
  SHOW(update(apart));
  VALUE(info.result * 10 + (info.errorNode != NULL));
  CUgraph other = new_graph();
  node = empty(other, append(other, NULL, 3));
  SHOW(update(other));
  VALUE(info.result * 10 + (info.errorNode == node));
  SHOW(update(NULL));
  VALUE(launched());
}

static void capture_to_graph(void) {
  prepare();
  CUgraphNode first = append(graph, NULL, 1), stranger = empty(new_graph(), NULL);
  CUgraph seen = NULL;
  const CUgraphNode *frontier = NULL;
  size_t count = 0;
  CUstreamCaptureStatus status = 0;
  empty(graph, NULL);
  SHOW(cuStreamBeginCaptureToGraph(stream, NULL, NULL, NULL, 0, 0));
  SHOW(cuStreamBeginCaptureToGraph(stream, graph, &stranger, NULL, 1, 0));
  begin_capture_to(graph, first);
  SHOW(cuStreamBeginCaptureToGraph(new_stream(), graph, NULL, NULL, 0, 0));
  append_on(stream, 2);
  MUST(cuStreamGetCaptureInfo_v2(stream, &status, NULL, &seen, &frontier, &count));
  VALUE(seen == graph && count == 1);
  node = append(graph, frontier[0], 3);
  SHOW(cuStreamUpdateCaptureDependencies(stream, &stranger, 1, 1));
  SHOW(cuStreamUpdateCaptureDependencies(stream, &node, 1, 2));
  SHOW(cuStreamUpdateCaptureDependencies(stream, &node, 1, 1));
  append_on(stream, 4);
  SHOW(cuStreamEndCapture(stream, &seen));
  VALUE(seen == graph);
  VALUE(run_once_as(graph));
  begin_capture_to(graph, node_at(graph, 4));
  append_on(stream, 5);
  SHOW(cuStreamEndCapture(stream, NULL));
  VALUE(run_once_as(graph));
}

static void graph_under_capture(void) {
  prepare();
  CUgraph seen = NULL;
  begin_capture_to(graph, NULL);
  append_on(stream, 1);
  SHOW(cuGraphClone(&seen, graph));
  SHOW(instantiate(graph));
  SHOW(cuGraphDestroy(graph));
  SHOW(cuStreamSynchronize(stream));
  SHOW(cuStreamEndCapture(stream, &seen));
  VALUE(seen == NULL);
}

static atomic_int destroyed;
static _Thread_local bool is_main_thread;
static atomic_bool was_on_main_thread;

static void note_destruction(void *amount) {
  was_on_main_thread = is_main_thread;
  destroyed += (int)(intptr_t)amount;
}

static CUuserObject new_object(int amount, unsigned references) {
  CUuserObject object = NULL;
  MUST(cuUserObjectCreate(&object, (void *)(intptr_t)amount, (CUhostFn)note_destruction, references, 1));
  return object;
}

/* A destructor may run later, on another thread. */
static int destroyed_soon(int expected) {
  for (int milliseconds = 0; milliseconds < 20 || (milliseconds < 3000 && destroyed < expected); milliseconds++)
    usleep(1000);
  return atomic_exchange(&destroyed, 0);
}

static void user_objects(void) {
  prepare();
  is_main_thread = true;
  CUuserObject object = NULL;
  CUgraph clone = NULL, parent = new_graph();
  SHOW(cuUserObjectCreate(&object, NULL, (CUhostFn)do_nothing, 1, 0));
  SHOW(cuUserObjectCreate(&object, NULL, (CUhostFn)do_nothing, 0, 1));
  SHOW(cuUserObjectCreate(&object, NULL, NULL, 1, 1));
  object = new_object(1, 2);
  SHOW(cuUserObjectRetain(object, 0));
  SHOW(cuUserObjectRetain(object, 0x80000000));
  SHOW(cuUserObjectRetain(NULL, 1));
  SHOW(cuGraphRetainUserObject(graph, object, 1, 2));
  SHOW(cuGraphRetainUserObject(graph, object, 0, 0));
  SHOW(cuGraphRetainUserObject(graph, object, 2, 0));
  SHOW(cuUserObjectRelease(object, 2));
  SHOW(cuGraphReleaseUserObject(graph, object, 1));
  VALUE(destroyed_soon(0));
  SHOW(cuGraphReleaseUserObject(graph, object, 1));
  VALUE(destroyed_soon(1));
  VALUE(was_on_main_thread);

  append(graph, NULL, 1);
  MUST(cuGraphRetainUserObject(graph, new_object(1, 1), 1, CU_GRAPH_USER_OBJECT_MOVE));
  MUST(cuGraphClone(&clone, graph));
  MUST(cuGraphDestroy(graph));
  MUST(cuGraphAddChildGraphNode(&node, parent, NULL, 0, clone));
  MUST(cuGraphDestroy(clone));
  MUST(instantiate(parent));
  MUST(cuGraphDestroy(parent));
  close_gate(stream);
  MUST(cuGraphLaunch(executable, stream));
  MUST(cuGraphExecDestroy(executable));
  VALUE(destroyed_soon(0));
  VALUE(open_gate());
  VALUE(digits());
  VALUE(run_once_as(chain(1, 2)));
  VALUE(destroyed_soon(1));
}

static CUgraph owning(int amount) {
  CUgraph made = chain(1, 2);
  MUST(cuGraphRetainUserObject(made, new_object(amount, 1), 1, CU_GRAPH_USER_OBJECT_MOVE));
  return made;
}

static void user_objects_in_updates(void) {
  prepare();
  CUgraph first = owning(1), second = owning(10);
  MUST(instantiate(first));
  VALUE(launched());
  MUST(update(second));
  MUST(cuGraphDestroy(first));
  MUST(cuGraphDestroy(second));
  VALUE(launched());
  VALUE(destroyed_soon(1));
  MUST(cuGraphExecDestroy(executable));
  VALUE(destroyed_soon(10));
}

/* Waits until the word is at least `least`, and then writes to it. Valid until the next call. */
static CUDA_BATCH_MEM_OP_NODE_PARAMS *waiting_to_write(unsigned least, unsigned value) {
  static uint64_t operations[2][6];
  static CUDA_BATCH_MEM_OP_NODE_PARAMS params;
  memcpy(operations, (uint64_t[2][6]){{1, word, least}, {2, word, value}}, sizeof operations);
  params = (CUDA_BATCH_MEM_OP_NODE_PARAMS){context, 2, (CUstreamBatchMemOpParams *)operations, 0};
  return &params;
}

static void memory_operations(void) {
  prepare();
  CUgraphNode first = append(graph, NULL, 1);
  CUDA_BATCH_MEM_OP_NODE_PARAMS seen = {0};
  SHOW(cuGraphAddBatchMemOpNode(&node, graph, &first, 1, waiting_to_write(1, 5)));
  append(graph, node, 2);
  VALUE(run_once_as(graph));
  SHOW(cuGraphBatchMemOpNodeSetParams(first, waiting_to_write(1, 6)));
  SHOW(cuGraphBatchMemOpNodeSetParams(node, waiting_to_write(1, 6)));
  SHOW(cuGraphBatchMemOpNodeGetParams(node, &seen));
  VALUE(seen.count == 2 && seen.ctx == context && seen.paramArray != waiting_to_write(0, 0)->paramArray);
  MUST(instantiate(graph));
  VALUE(launched());
  SHOW(cuGraphExecBatchMemOpNodeSetParams(executable, node, waiting_to_write(1, 7)));
  VALUE(launched());
  MUST(cuStreamBeginCapture_v2(stream, 0));
  SHOW(cuStreamWriteValue32_v2(stream, word, 8, 0));
  append_on(stream, 3);
  graph = end_capture();
  VALUE(digits());
  VALUE(type_of(node_at(graph, 0)));
  VALUE(run_once_as(graph));
}

/* As llama.cpp has done, it asks for the arguments' pointers once, and then sets the node from them many times. */
static void kept_arguments(void) {
  prepare();
  CUDA_KERNEL_NODE_PARAMS params = {0};
  node = append(graph, NULL, 1);
  MUST(cuGraphKernelNodeGetParams_v2(node, &params));
  MUST(instantiate(graph));
  for (unsigned digit = 2; digit < 5; digit++) {
    *(unsigned *)params.kernelParams[1] = digit;
    MUST(cuGraphKernelNodeSetParams_v2(node, &params));
    MUST(update(graph));
    VALUE(launched());
  }
}

static void captured_kinds(void) {
  prepare();
  CUevent event = new_event();
  static unsigned pageable;
  MUST(cuStreamBeginCapture_v2(stream, 0));
  append_on(stream, 1);
  MUST(cuLaunchHostFunc(stream, (CUhostFn)do_nothing, NULL));
  MUST(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
  MUST(cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_EXTERNAL));
  MUST(cuStreamWaitValue32_v2(stream, word, 1, CU_STREAM_WAIT_VALUE_EQ));
  MUST(cuMemcpyDtoHAsync_v2(&pageable, word, 4, stream));
  MUST(cuMemsetD8Async(word, 2, 1, stream));
  append_on(stream, 3);
  graph = end_capture();
  for (size_t i = 0; i < count_nodes(graph); i++) printf("%d ", type_of(node_at(graph, i)));
  CUDA_MEMCPY3D copy = {0};
  MUST(cuGraphMemcpyNodeGetParams(node_at(graph, 5), &copy));
  VALUE(copy.srcMemoryType * 10 + copy.dstMemoryType);
  VALUE(copy.srcDevice == word && copy.dstHost == &pageable && copy.WidthInBytes == 4);
  VALUE(run_once_as(graph));
  VALUE(pageable);
  SHOW(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
  SHOW(cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_EXTERNAL));
}

/* A child with two branches, which the nodes before and after it must both wait for or be waited for by. */
static void branches_in_a_child(void) {
  prepare();
  CUgraph child = chain(2, 3);
  CUgraphNode first = append(graph, NULL, 1), parent = NULL, ends[2];
  MUST(cuGraphAddMemsetNode(&node, child, NULL, 0, &(CUDA_MEMSET_NODE_PARAMS){word + 16, 16, 7, 4, 2, 3}, context));
  MUST(cuGraphAddChildGraphNode(&parent, graph, &first, 1, child));
  ends[0] = empty(graph, parent);
  ends[1] = empty(graph, parent);
  MUST(cuGraphAddKernelNode_v2(&node, graph, ends, 2, appending(4)));
  MUST(cuGraphAddMemcpyNode(&node, graph, ends, 2, copying(word + 4, word + 52), context));
  VALUE(run_once_as(graph));
  VALUE(word_at(word + 4));
}

static int occurrences(const char *text, const char *part) {
  int count = 0;
  for (; (text = strstr(text, part)); text++) count++;
  return count;
}

static void drawing(void) {
  prepare();
  char path[] = "/tmp/graph-XXXXXX";
  close(mkstemp(path));
  CUgraphNode first = append(graph, NULL, 1);
  MUST(cuGraphAddChildGraphNode(&node, graph, &first, 1, chain(2, 3)));
  SHOW(cuGraphDebugDotPrint(graph, "/no/such/folder/graph.dot", 0));
  SHOW(cuGraphDebugDotPrint(graph, NULL, 0));
  SHOW(cuGraphDebugDotPrint(graph, path, 0));
  const char *text = read_text(path);
  VALUE(occurrences(text, "digraph"));
  VALUE(occurrences(text, "subgraph"));
  VALUE(occurrences(text, "append"));
  VALUE(occurrences(text, "->"));
  remove(path);
}

MAIN(SECTION(shape), SECTION(edge_data), SECTION(child_graphs), SECTION(moved_child), SECTION(events),
     SECTION(enabling), SECTION(attributes), SECTION(cooperative), SECTION(instantiation), SECTION(refused_updates),
     SECTION(capture_to_graph), SECTION(graph_under_capture), SECTION(user_objects), SECTION(user_objects_in_updates),
     SECTION(memory_operations), SECTION(kept_arguments), SECTION(captured_kinds), SECTION(branches_in_a_child),
     SECTION(drawing))
