#include "driver/graph/outline.h"

#include <stdlib.h>

#define UNPLACED SIZE_MAX
#define FNV_PRIME UINT64_C(0x100000001b3)

static int by_node(const void *a, const void *b) {
  uintptr_t left = (uintptr_t)((const Placement *)a)->node, right = (uintptr_t)((const Placement *)b)->node;
  return (left > right) - (left < right);
}

static Placement *find(const Outline *outline, hipGraphNode_t node) {
  return bsearch(&(Placement){node, 0}, outline->placements, outline->count, sizeof(Placement), by_node);
}

size_t outline_place(const Outline *outline, hipGraphNode_t node) {
  const Placement *found = find(outline, node);
  return found ? found->place : UNPLACED;
}

/* Gives the node the next place, unless it has one. */
static size_t place(Outline *outline, size_t *placed, hipGraphNode_t node) {
  Placement *placement = find(outline, node);
  if (placement->place == UNPLACED) {
    placement->place = (*placed)++;
    outline->nodes[placement->place] = node;
  }
  return placement->place;
}

static void mix(Outline *outline, uint64_t value) { outline->topology = (outline->topology ^ value) * FNV_PRIME; }

/* Breadth first from the leaves. `scratch` has room for every node. */
static CUresult walk(hipGraph_t graph, Outline *outline, hipGraphNode_t *scratch) {
  size_t placed = 0;
  TRY(HIP(hipGraphGetNodes, graph, scratch, &outline->count));
  for (size_t i = 0; i < outline->count; i++) outline->placements[i] = (Placement){scratch[i], UNPLACED};
  qsort(outline->placements, outline->count, sizeof(Placement), by_node);
  for (size_t i = 0; i < outline->count; i++) {
    if (node_is_leaf(scratch[i])) place(outline, &placed, scratch[i]);
  }
  for (size_t i = 0; i < placed; i++) {
    hipGraphNodeType kind = hipGraphNodeTypeKernel;
    size_t count = 0;
    TRY(HIP(hipGraphNodeGetType, outline->nodes[i], &kind));
    TRY(HIP(hipGraphNodeGetDependencies, outline->nodes[i], NULL, &count));
    if (count > 0) TRY(HIP(hipGraphNodeGetDependencies, outline->nodes[i], scratch, &count));
    outline->kinds |= 1U << kind;
    mix(outline, (uint64_t)kind << 32 | count);
    for (size_t j = 0; j < count; j++) mix(outline, place(outline, &placed, scratch[j]));
  }
  /* Nodes that lead to no leaf are in a cycle. */
  return placed == outline->count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult outline_make(hipGraph_t graph, Outline *outline) {
  *outline = (Outline){0};
  TRY(HIP(hipGraphGetNodes, graph, NULL, &outline->count));
  outline->nodes = calloc(outline->count + 1, sizeof(hipGraphNode_t));
  outline->placements = calloc(outline->count + 1, sizeof(Placement));
  hipGraphNode_t *scratch = calloc(outline->count + 1, sizeof(hipGraphNode_t));
  CUresult status = outline->nodes && outline->placements && scratch ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
  if (status == CUDA_SUCCESS && outline->count > 0) status = walk(graph, outline, scratch);
  free(scratch);
  return status;
}

void outline_free(Outline *outline) {
  free(outline->nodes);
  free(outline->placements);
  *outline = (Outline){0};
}
