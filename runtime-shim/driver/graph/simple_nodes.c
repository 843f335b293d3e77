/* The calls for empty nodes, and for those of host functions, events and memory operations. */
#include "driver/graph/graph.h"

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count) {
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_EMPTY, NULL, NULL);
}

CUresult cuGraphAddHostNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                            const CUDA_HOST_NODE_PARAMS *call) {
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_HOST, call, NULL);
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS *call) {
  return node_get(node, CU_GRAPH_NODE_TYPE_HOST, call);
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call) {
  return node_set(node, CU_GRAPH_NODE_TYPE_HOST, call, NULL);
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call) {
  return executable_set(exec, node, CU_GRAPH_NODE_TYPE_HOST, call, NULL);
}

CUresult cuGraphAddEventRecordNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                   CUevent event) {
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_EVENT_RECORD, (void *)&event, NULL);
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent *event) {
  return node_get(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, (void *)event);
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  return node_set(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, (void *)&event, NULL);
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec exec, CUgraphNode node, CUevent event) {
  return executable_set(exec, node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, (void *)&event, NULL);
}

CUresult cuGraphAddEventWaitNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                 CUevent event) {
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_WAIT_EVENT, (void *)&event, NULL);
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent *event) {
  return node_get(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, (void *)event);
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
  return node_set(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, (void *)&event, NULL);
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec exec, CUgraphNode node, CUevent event) {
  return executable_set(exec, node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, (void *)&event, NULL);
}

CUresult cuGraphAddBatchMemOpNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                  const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch) {
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, batch, NULL);
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS *batch) {
  return node_get(node, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, batch);
}

CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode node, const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch) {
  return node_set(node, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, batch, NULL);
}

CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch) {
  return executable_set(exec, node, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, batch, NULL);
}
