/* What the stores hold of one module for one target. */
#pragma once

#include "store/stored.h"

#define NO_LAUNCH_INFO UINT32_MAX

/* Ends the name of a kernel's second build, for more shared memory than the GPU has. */
#define SPILLED_SUFFIX ".spilled"

/* Ends the name of a faster build beside another in its code object. */
#define ALIGNED_SUFFIX ".aligned"

/* One batch of kernels. */
typedef struct Part {
  struct Part *next;
  Buffer index;
  char *object_path;
  const char *object_sha256;
  size_t object_size, environment_offset, environment_size;
  /* The offsets of its kernels' descriptors, joined by commas. Null if they have no entry stubs. */
  const char *descriptors;
  /* Its index was read and names no failure, so no compiler will change it. */
  bool is_settled;
  /* An older compiler made it. */
  bool is_stale;
} Part;

/* A kernel in one part. Several parts may hold the same kernel. */
typedef struct Placement {
  struct Placement *next;
  const Part *part;
  Failure failure;
  uint32_t vgprs, lds, scratch, shared, max_threads, launch_info;
  /* Zero unless the object has an aligned build too, for blocks whose width is a multiple of this. */
  uint32_t aligned_width;
  bool has_dynamic_stack;
} Placement;

typedef struct {
  const StoredModule *module;
  const char *target;
  Part *parts;
  /* Two for each kernel of the manifest: its usual build, and the spilled one. */
  Placement **placements;
  /* Why a part was passed over, to explain a kernel that has no placement. */
  CUresult unusable_code;
  char *unusable_text;
} TargetIndex;

/* Fails if the module has code for other targets only. Either way the index must be freed. */
CUresult index_read(TargetIndex *index, const StoredModule *module, const char *target, Problem *problem);

/* Adds the parts that have been stored since. What is known already stays where it is. */
void index_update(TargetIndex *index, Problem *problem);
void index_free(TargetIndex *index);

Placement **index_placements(const TargetIndex *index, const Signature *kernel, bool is_spilled);

/* Says why a kernel has no placement, or only stale ones. */
CUresult index_explain_staleness(const TargetIndex *index, Problem *problem);
CUresult index_explain_absence(const TargetIndex *index, const char *kernel, Problem *problem);

/* The verified bytes of a part's code object. On Windows its kernels start at their entry stubs. */
CUresult index_read_object(const TargetIndex *index, const Part *part, Buffer *object, Problem *problem);
