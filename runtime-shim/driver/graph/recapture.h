/* A recapture goes over a graph's nodes in the order in which they were made, and gives each its new work. It follows
   the manual of CUDA 13.3, and no answers of NVIDIA's driver are recorded for it. */
#pragma once

#include "driver/graph/graph.h"

/* The callback may be null. Releases the graph's user objects. */
CUresult recapture_begin(Graph *graph, CUgraphRecaptureCallback callback, void *data);
/* As graph_add. A failure is final. */
CUresult recapture_node(Graph *graph, Position position, Work *work, Node **node);
/* True if the graph is not being recaptured. */
bool recapture_is_complete(const Graph *graph);
