/* What the files behind capture.h share. */
#pragma once

#include "driver/graph/graph.h"
#include "driver/graph/stand_in.h"
#include "driver/memory/graph_memory.h"

/* The nodes on which a stream's next one will depend, as the program is shown them. */
typedef struct {
  CUgraphNode *nodes;
  CUgraphEdgeData *edges;
  size_t count;
} Frontier;

/* Memory that ROCm's libraries work in. The capture's graph holds it. */
typedef struct {
  GraphBlock *block;
  bool is_taken;
} ScratchBlock;

typedef struct Member {
  /* Null once the program has destroyed it. */
  Stream *stream;
  StandIn stand_in;
  Frontier frontier;
  /* That which all the stream's later nodes may use again, since they follow those that have used it. */
  struct {
    ScratchBlock *items;
    size_t count;
  } scratch;
  struct Member *next;
} Member;

typedef struct Capture {
  unsigned long long id;
  CUstreamCaptureMode mode;
  const Thread *thread;
  bool is_invalidated;
  /* A failure destroys the graph only if the capture has made it. */
  CUgraph graph;
  bool owns_graph;
  /* The stream on which it began, and after that those that have forked from it. */
  Member origin;
  struct Capture *next;
} Capture;

/* The lock covers the list and all that is in it. */
extern Lock capture_lock;
extern Capture *captures;

/* The capture in progress with this identifier, or null. */
Capture *capture_find(unsigned long long id);

static inline CUresult capture_invalidate(Capture *capture, CUresult error) {
  if (capture) capture->is_invalidated = true;
  return error;
}

/* Of a stream that captures. */
Member *member_of(const Stream *stream);
/* Finds the stream's member, and brings its frontier up to date with the work of ROCm's libraries. */
CUresult member_enter(const Stream *stream, Member **member);

/* `edges` may be null. The arrays may be the frontier's own. */
CUresult frontier_change(Frontier *frontier, bool keeps_own, const CUgraphNode *nodes, const CUgraphEdgeData *edges,
                         size_t count);
void frontier_free(const Frontier *frontier);

/* Asking whether the legacy stream captures fails where work on it would, but invalidates nothing. */
CUresult capture_check_query(const Stream *stream);

/* As capture_node. It takes over the work, even on failure. */
CUresult capture_work(Stream *stream, Work *work, CUgraphNode *node);
