/* Executable graphs. The shim keeps a copy of what each one should run, and instantiates that afresh where HIP's
   updates fall short:

   - From HIP 6.2 on, each update of a node takes memory for arguments, which only the end of the executable returns.
   - In HIP 6, an update that fails has already changed the nodes before the culprit.
   - HIP 6 checks a node's new block against the launch bounds of its old function.
   - HIP 6 updates a child graph without comparing its size, and from 6.2 on goes on running its old kernels.
   - In HIP 6, a change to a host node reaches the launches that are under way.

   HIP cannot copy a graph in which one of ROCm's libraries allocates memory, so such a one has only HIP's updates. */
#include "driver/graph/launches.h"
#include "driver/graph/outline.h"
#include "driver/memory/graph_memory.h"

#include <stdlib.h>

/* How many nodes are updated before the executable is renewed: so many for each that it has, and some more. */
#define UPDATES_PER_NODE 32
#define SPARE_UPDATES 1024

#define MEMORY_NODES (1U << CU_GRAPH_NODE_TYPE_MEM_ALLOC | 1U << CU_GRAPH_NODE_TYPE_MEM_FREE)
#define FRAGILE_NODES (1U << CU_GRAPH_NODE_TYPE_GRAPH | 1U << CU_GRAPH_NODE_TYPE_HOST)

typedef struct {
  CUgraphExec handle;
  /* Null if no context was current when it was made. */
  const Device *device;
  hipGraphExec_t hip;
  /* Of the program's graph, by whose nodes it asks for changes. */
  Outline original;
  /* The copy that `hip` was made from, or null. HIP knows the executable's nodes by those of this. */
  hipGraph_t source;
  Outline outline;
  /* A copy of the last graph that it was updated with since, or null. */
  hipGraph_t update;
  /* Whether `hip` may run something other than the newer of the two copies. */
  bool is_wrong;
  size_t updated_nodes;
  LaunchEnd *last_launch;
} Executable;

static CUresult enter_executable(CUgraphExec handle, Executable **executable) {
  TRY(enter_driver());
  *executable = handle_object(handle, HANDLE_EXECUTABLE_GRAPH);
  REQUIRE(*executable);
  return (*executable)->device ? device_use((*executable)->device) : CUDA_SUCCESS;
}

static void replace_graph(hipGraph_t *graph, hipGraph_t with) {
  if (*graph) hip.hipGraphDestroy(*graph);
  *graph = with;
}

static CUresult renew(Executable *executable) {
  hipGraph_t graph = executable->update ? executable->update : executable->source;
  hipGraphExec_t fresh = NULL;
  Outline outline;
  CUresult status = outline_make(graph, &outline);
  if (status == CUDA_SUCCESS) status = HIP(hipGraphInstantiateWithFlags, &fresh, graph, 0);
  outline_free(status == CUDA_SUCCESS ? &executable->outline : &outline);
  TRY(status);
  if (executable->hip) destroy_after(executable->last_launch, executable->hip);
  if (executable->update) replace_graph(&executable->source, executable->update);
  executable->hip = fresh;
  executable->outline = outline;
  executable->update = NULL;
  executable->is_wrong = false;
  executable->updated_nodes = 0;
  return CUDA_SUCCESS;
}

static CUresult count_updates(Executable *executable, size_t nodes) {
  executable->updated_nodes += nodes;
  bool is_due = executable->updated_nodes > UPDATES_PER_NODE * executable->original.count + SPARE_UPDATES;
  return is_due && executable->source && !hip_is_before(6, 2) ? renew(executable) : CUDA_SUCCESS;
}

static void destroy(Executable *executable) {
  handle_destroy(executable->handle);
  if (executable->hip) destroy_after(executable->last_launch, executable->hip);
  launch_end_release(executable->last_launch);
  replace_graph(&executable->source, NULL);
  replace_graph(&executable->update, NULL);
  outline_free(&executable->original);
  outline_free(&executable->outline);
  free(executable);
}

static CUresult instantiate(Executable *executable, hipGraph_t graph) {
  executable->handle = handle_create(HANDLE_EXECUTABLE_GRAPH, executable, NULL);
  if (!executable->handle) return CUDA_ERROR_OUT_OF_MEMORY;
  TRY(outline_make(graph, &executable->original));
  if (executable->original.kinds & MEMORY_NODES) return HIP(hipGraphInstantiateWithFlags, &executable->hip, graph, 0);
  TRY(HIP(hipGraphClone, &executable->source, graph));
  return renew(executable);
}

/* Uploading early and running by node priority only affect speed. */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *handle, CUgraph graph, unsigned long long flags) {
  TRY(enter_graph(graph));
  REQUIRE(handle && flags < 2 * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) return UNSUPPORTED("launching a graph from the device");
  TRY(capture_check_unsafe_call());
  TRY(graph_memory_check_instantiate(graph));
  Executable *executable = calloc(1, sizeof *executable);
  if (!executable) return CUDA_ERROR_OUT_OF_MEMORY;
  const Context *context = handle_object(current_context_handle(), HANDLE_CONTEXT);
  executable->device = context ? context->device : NULL;
  CUresult status = instantiate(executable, (hipGraph_t)graph);
  if (status != CUDA_SUCCESS) {
    destroy(executable);
    return status;
  }
  *handle = executable->handle;
  graph_memory_instantiate(*handle, graph, flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithParams(CUgraphExec *exec, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *params) {
  REQUIRE(params);
  CUresult status = cuGraphInstantiateWithFlags(exec, graph, params->flags);
  params->hErrNode_out = NULL;
  params->result_out = status == CUDA_SUCCESS ? CUDA_GRAPH_INSTANTIATE_SUCCESS : CUDA_GRAPH_INSTANTIATE_ERROR;
  return status;
}

CUresult cuGraphInstantiate_v2(CUgraphExec *exec, CUgraph graph, CUgraphNode *error_node, char *log, size_t log_size) {
  if (error_node) *error_node = NULL;
  if (log && log_size > 0) log[0] = 0;
  return cuGraphInstantiateWithFlags(exec, graph, 0);
}

CUresult cuGraphInstantiate(CUgraphExec *exec, CUgraph graph, CUgraphNode *error_node, char *log, size_t log_size) {
  return cuGraphInstantiate_v2(exec, graph, error_node, log, log_size);
}

/* Uploading only saves time. The first launch does it anyway. */
CUresult cuGraphUpload(CUgraphExec handle, CUstream stream_handle) {
  Executable *executable = NULL;
  Stream *stream = NULL;
  TRY(enter_stream(stream_handle, &stream));
  return enter_executable(handle, &executable);
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream_handle) {
  Executable *executable = NULL;
  Stream *stream = NULL;
  TRY(enter_executable(handle, &executable));
  if (executable->is_wrong) TRY(renew(executable));
  TRY(enter_stream(stream_handle, &stream));
  TRY(capture_check_uncapturable(stream));
  TRY(graph_memory_launch(handle));
  return launch_after(&executable->last_launch, executable->hip, stream);
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
  Executable *executable = NULL;
  TRY(enter_executable(handle, &executable));
  graph_memory_disown(handle);
  destroy(executable);
  return CUDA_SUCCESS;
}

/* Such a one is changed only in its copy, and renewed at its next launch. */
static bool is_fragile(const Executable *executable) {
  return executable->source && executable->original.kinds & FRAGILE_NODES;
}

CUresult executable_set_node(CUgraphExec handle, CUgraphNode node, NodeSetter set, const void *params) {
  Executable *executable = NULL;
  TRY(enter_executable(handle, &executable));
  size_t place = outline_place(&executable->original, (hipGraphNode_t)node);
  REQUIRE(place != SIZE_MAX);
  if (!executable->source) return set(executable->hip, (hipGraphNode_t)node, params);
  if (executable->update) TRY(renew(executable));
  REQUIRE(executable->outline.topology == executable->original.topology);
  executable->is_wrong |= is_fragile(executable);
  if (!executable->is_wrong) TRY(set(executable->hip, executable->outline.nodes[place], params));
  TRY(set(NULL, executable->outline.nodes[place], params));
  return count_updates(executable, 1);
}

static hipGraphExecUpdateResult compare_topology(const Executable *executable, hipGraph_t graph) {
  Outline outline;
  bool is_same = outline_make(graph, &outline) == CUDA_SUCCESS && outline.topology == executable->original.topology;
  outline_free(&outline);
  return is_same ? hipGraphExecUpdateSuccess : hipGraphExecUpdateErrorTopologyChanged;
}

static hipGraphExecUpdateResult try_update(Executable *executable, hipGraph_t graph, hipGraphNode_t *culprit) {
  if (is_fragile(executable)) {
    executable->is_wrong = true;
    return compare_topology(executable, graph);
  }
  hipGraphExecUpdateResult result = hipGraphExecUpdateError;
  bool is_done = hip.hipGraphExecUpdate(executable->hip, graph, culprit, &result) == hipSuccess;
  executable->is_wrong = !is_done && executable->source;
  bool is_for_bounds = executable->is_wrong && result == hipGraphExecUpdateErrorNotSupported &&
                       enter_node((CUgraphNode)*culprit, CU_GRAPH_NODE_TYPE_KERNEL) == CUDA_SUCCESS;
  return is_done ? hipGraphExecUpdateSuccess : is_for_bounds ? compare_topology(executable, graph) : result;
}

/* The results have the same numbers in HIP. */
CUresult cuGraphExecUpdate(CUgraphExec handle, CUgraph graph, CUgraphNode *error_node,
                           CUgraphExecUpdateResult *result) {
  Executable *executable = NULL;
  TRY(enter_executable(handle, &executable));
  REQUIRE(graph && result);
  hipGraphNode_t culprit = NULL;
  hipGraphExecUpdateResult own = hipGraphExecUpdateError;
  if (graph_memory_allows_update(handle, graph)) own = try_update(executable, (hipGraph_t)graph, &culprit);
  *result = (CUgraphExecUpdateResult)own;
  if (error_node) *error_node = own == hipGraphExecUpdateSuccess ? NULL : (CUgraphNode)culprit;
  if (own != hipGraphExecUpdateSuccess) return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
  if (!executable->source) return CUDA_SUCCESS;
  hipGraph_t copy = NULL;
  TRY(HIP(hipGraphClone, &copy, (hipGraph_t)graph));
  replace_graph(&executable->update, copy);
  return count_updates(executable, executable->original.count);
}

CUresult cuGraphExecUpdate_v2(CUgraphExec handle, CUgraph graph, CUgraphExecUpdateResultInfo *info) {
  REQUIRE(info);
  info->errorFromNode = NULL;
  return cuGraphExecUpdate(handle, graph, &info->errorNode, &info->result);
}
