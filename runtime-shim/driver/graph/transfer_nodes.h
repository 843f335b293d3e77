/* A copy or fill that no one node of HIP's gets right is a child graph, which holds a chain of nodes that do. The
   program sees such a compound node as the copy or fill that it asked for. */
#pragma once

#include "driver/driver.h"

/* Leaves `type` alone if the node is not compound. */
void compound_node_type(hipGraphNode_t node, CUgraphNodeType *type);
bool are_there_compound_nodes(void);
CUresult compound_node_clone(hipGraphNode_t node, hipGraph_t clone);
void compound_node_forget(hipGraphNode_t node);
