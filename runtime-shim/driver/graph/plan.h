/* How a graph is run: as steps, one after another on the stream. Most steps are segments, which are graphs of HIP's. A
   direct step does what those cannot, or get wrong: an event, a memory operation, a conditional node, a cooperative
   kernel, or one that launches others. A graph with none of these, on one device, is one segment.

   Child graphs are written out, since HIP 6 lets other branches run ahead of one. Only the work of ROCm's libraries
   stays a child, and a segment that may hold any is a chain. */
#pragma once

#include "driver/graph/conditions.h"
#include "driver/memory/graph_memory.h"

typedef struct {
  struct Step *items;
  size_t count;
} Steps;

typedef struct Step {
  /* Null if it can run on any. */
  const Device *device;
  /* Of a segment. HIP knows the executable's nodes by those of the graph. */
  hipGraph_t graph;
  hipGraphExec_t exec;
  /* Of a direct step. */
  Work work;
  /* Of a conditional one. If a body does what a steering job must not, the thread that launches it has to steer. */
  Steps *bodies;
  bool needs_caller;
} Step;

/* Launches that are under way read it, so it never changes, except through plan_change_node. */
typedef struct {
  Shared shared;
  Steps steps;
  /* Its blocks of memory, its conditions and its libraries' work. */
  Holdings holdings;
  BlockUses memory;
  /* The conditions that each launch begins by setting. */
  struct {
    const GraphCondition **items;
    size_t count;
  } defaults;
} Plan;

/* For an executable's copy of a graph. The plan has one reference. */
CUresult plan_make(const Graph *graph, Plan **plan);
/* Gives HIP the node's new work, for later launches. False if that takes a new plan. */
bool plan_change_node(const Plan *plan, const Node *node);

/* Queues the steps (steps.c). HIP's current device must be the stream's, and is so again afterwards. */
CUresult plan_run(Plan *plan, Stream *stream);
