/* What a node does. */
#pragma once

#include "driver/execution/launch.h"
#include "driver/graph/shared.h"
#include "driver/memory/transfer.h"

typedef struct Graph Graph;
typedef struct Node Node;

/* Only `cooperative` has an effect. The others are kept for the program to read back. */
typedef struct {
  int cooperative, priority;
  unsigned window[8], cluster[3], cluster_policy, domain, updatable[4], carveout;
  unsigned char domain_map[2];
} KernelAttributes;

typedef struct {
  CUfunction function;
  dim3 grid, block;
  unsigned shared;
  /* The build that suits the launch, as in Arguments. */
  hipFunction_t hip;
  dim3 hip_block;
  unsigned dynamic_lds;
  bool launches_kernels;
  KernelAttributes attributes;
} KernelWork;

typedef struct {
  CUgraphNodeType type;
  /* Where it must run. Either is null if that makes no difference. */
  CUcontext context;
  const Device *device;
  /* Owned: a kernel's packed arguments, memory operations, or an allocation's access descriptors. */
  void *buffer;
  size_t buffer_size;
  /* Retained: a block of memory, a condition, or in a kernel node the work of one of ROCm's libraries. */
  Shared *shared;
  /* Owned: a child graph, or the bodies of a conditional node. */
  Graph **children;
  unsigned child_count;
  /* Owned, and made when the program first asks: the pointers to a kernel's arguments, or the bodies' handles. */
  void **view;
  /* The ids of the allocations that a copy or a fill reaches, since an address may come to mean other memory. */
  unsigned long long allocations[2];
  union {
    KernelWork kernel;
    struct {
      CUDA_MEMCPY3D given;
      Copy checked;
    } copy;
    CUDA_MEMSET_NODE_PARAMS fill;
    CUDA_HOST_NODE_PARAMS host;
    CUevent event;
    CUDA_MEM_ALLOC_NODE_PARAMS allocation;
    CUdeviceptr freed;
    CUDA_CONDITIONAL_NODE_PARAMS conditional;
  };
} Work;

/* Checks the program's parameters, which are the struct that CUgraphNodeParams has for the type. A copy or fill runs
   in `context`, or else in the current one. Whatever the outcome, the work must be disposed of. */
CUresult work_make(CUgraphNodeType type, const void *params, CUcontext context, Work *work);
/* Fills that struct. */
CUresult work_describe(Work *work, void *params);

/* Without its children. */
CUresult work_copy(const Work *work, Work *copy);
CUresult work_keep_buffer(Work *work, const void *bytes, size_t size);
/* Whether the two do the same, apart from their children. */
bool work_is_same(const Work *one, const Work *other);
void work_dispose(Work *work);

static inline bool is_library_work(const Work *work) { return work->type == CU_GRAPH_NODE_TYPE_KERNEL && work->shared; }
static inline bool is_memory_work(const Work *work) {
  return work->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || work->type == CU_GRAPH_NODE_TYPE_MEM_FREE;
}

static inline unsigned operations_count(const Work *work) {
  return (unsigned)(work->buffer_size / sizeof(CUstreamBatchMemOpParams));
}

/* kernel_nodes.c */
CUresult kernel_make(const CUDA_KERNEL_NODE_PARAMS *params, Work *work);
CUresult kernel_describe(Work *work, CUDA_KERNEL_NODE_PARAMS *params);
/* Fails if the kernel cannot be launched with them. */
CUresult kernel_take_attributes(Work *work, const KernelAttributes *attributes);
/* Whether it needs more than the plain launch that a node of HIP's makes. */
bool kernel_is_direct(const Work *work);
CUresult kernel_launch(const Work *work, Stream *stream);
/* HIP's node for a plain launch. Not to be copied: it points into itself, and into the work. */
typedef struct {
  hipKernelNodeParams params;
  void *extra[5];
  size_t size;
} HipKernelNode;
CUresult kernel_as_node(const Work *work, HipKernelNode *node);
/* Programs go on using the pointers that kernel_describe gave them, as NVIDIA's driver lets them. */
void kernel_keep_storage(Work *work, Work *old);

/* transfer_nodes.c */
CUresult copy_make(const CUDA_MEMCPY3D *params, Work *work);
CUresult fill_make(const CUDA_MEMSET_NODE_PARAMS *params, Work *work);

/* memory_nodes.c */
CUresult allocation_make(const CUDA_MEM_ALLOC_NODE_PARAMS *params, Work *work);
/* Gives a new node its block, which depends on its place in the graph. */
CUresult memory_node_attach(Node *node);

/* child_nodes.c */
CUresult child_make(const CUDA_CHILD_GRAPH_NODE_PARAMS *params, Work *work);
