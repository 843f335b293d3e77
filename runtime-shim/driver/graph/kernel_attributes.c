/* The attributes of kernel nodes. */
#include "driver/graph/graph.h"

#include <string.h>

typedef struct {
  size_t offset, size;
} Field;

#define FIELD(name) {offsetof(KernelAttributes, name), sizeof((KernelAttributes){0}).name}

static const Field FIELDS[] = {
    [CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW] = FIELD(window),
    [CU_LAUNCH_ATTRIBUTE_COOPERATIVE] = FIELD(cooperative),
    [CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION] = FIELD(cluster),
    [CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE] = FIELD(cluster_policy),
    [CU_LAUNCH_ATTRIBUTE_PRIORITY] = FIELD(priority),
    [CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP] = FIELD(domain_map),
    [CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN] = FIELD(domain),
    [CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE] = FIELD(updatable),
    [CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = FIELD(carveout),
};

static CUresult enter_attribute(CUgraphNode handle, CUkernelNodeAttrID id, const void *value, Node **node) {
  TRY(enter_node_of(CU_GRAPH_NODE_TYPE_KERNEL, handle, node));
  return value && (size_t)id < COUNT_OF(FIELDS) && FIELDS[id].size ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode handle, CUkernelNodeAttrID id, CUkernelNodeAttrValue *value) {
  Node *node = NULL;
  TRY(enter_attribute(handle, id, value, &node));
  memcpy(value, (const char *)&node->work.kernel.attributes + FIELDS[id].offset, FIELDS[id].size);
  return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode handle, CUkernelNodeAttrID id, const CUkernelNodeAttrValue *value) {
  Node *node = NULL;
  TRY(enter_attribute(handle, id, value, &node));
  KernelAttributes changed = node->work.kernel.attributes;
  memcpy((char *)&changed + FIELDS[id].offset, value, FIELDS[id].size);
  if ((changed.cluster[0] | changed.cluster[1] | changed.cluster[2]) > 1)
    return UNSUPPORTED("CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION");
  if (changed.updatable[0]) return UNSUPPORTED("CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE");
  return kernel_take_attributes(&node->work, &changed);
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to_handle, CUgraphNode from_handle) {
  Node *to = NULL, *from = NULL;
  TRY(enter_node_of(CU_GRAPH_NODE_TYPE_KERNEL, to_handle, &to));
  TRY(enter_node_of(CU_GRAPH_NODE_TYPE_KERNEL, from_handle, &from));
  return kernel_take_attributes(&to->work, &from->work.kernel.attributes);
}
