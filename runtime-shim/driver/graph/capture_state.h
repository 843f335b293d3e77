/* What the files behind capture.h share. */
#pragma once

#include "driver/execution/stream.h"

typedef struct Member {
  /* Null once the program has destroyed it. */
  Stream *stream;
  HipStream *stand_in;
  struct Member *next;
} Member;

typedef struct Capture {
  unsigned long long id;
  CUstreamCaptureMode mode;
  const Thread *thread;
  bool is_invalidated;
  /* The stream on which it began, and after that those that have forked from it. */
  Member origin;
  /* Recorded on the origin's stand-in before any node. Another stand-in enters HIP's capture by waiting for it. */
  hipEvent_t start;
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

/* The nodes on which the next one that a stand-in captures will depend. They are HIP's, until its next call. */
typedef struct {
  unsigned long long id;
  hipGraph_t graph;
  const hipGraphNode_t *nodes;
  size_t count;
} Frontier;

/* Fails if HIP has invalidated its capture, for something that one of ROCm's libraries did. */
CUresult capture_frontier(hipStream_t stand_in, Frontier *frontier);

/* Asking whether the legacy stream captures fails where work on it would, but invalidates nothing. */
CUresult capture_check_query(const Stream *stream);

enum { ADD_DEPENDENCIES, SET_DEPENDENCIES };
