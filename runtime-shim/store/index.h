/* What the stores hold of one module for one target. */
#pragma once

#include "store/stored.h"

#define NO_LAUNCH_INFO UINT32_MAX
#define MAX_WINDOWS 16

/* The builds of a kernel that are stored apart: for launches with more shared memory than the GPU has, and for blocks
   of a shape that its usual build does not expect. */
typedef enum { VARIANT_USUAL, VARIANT_LDS_OVERFLOW, VARIANT_GENERAL, VARIANT_GENERAL_OVERFLOW, VARIANT_COUNT } Variant;
/* Each ends the kernel's name. */
extern const char *const variant_suffixes[VARIANT_COUNT];

/* Ends the name of a kernel's aligned build, a faster one for blocks of some widths, in the same code object. */
#define ALIGNED_SUFFIX ".aligned"

/* A batch of kernels that were compiled together: one index file and one code object. */
typedef struct Part {
  struct Part *next;
  Buffer index;
  char *object_path;
  /* The object itself, if it came from the resident compiler. */
  Buffer object;
  const char *object_sha256;
  size_t object_size, environment_offset, environment_size;
  /* The offsets of its kernels' descriptors, joined by commas. Null if they have no entry stubs. */
  const char *descriptors;
  /* Its index was read and names no failure, so no compiler will change it. */
  bool is_settled;
  /* An older compiler made it. */
  bool is_stale;
} Part;

/* What one part's index records of a kernel: its resources, or its failure. Several parts may hold the same kernel. */
typedef struct KernelRecord {
  struct KernelRecord *next;
  const Part *part;
  Failure failure;
  uint32_t vgprs, lds, scratch, shared, max_threads, launch_info;
  uint32_t assumed_threads; /* A larger block takes the general build. */
  /* Zero unless the object has an aligned build too, for blocks whose width is a multiple of this. */
  uint32_t aligned_width;
  /* Each warp takes a wave of 64 to itself. */
  bool has_half_waves;
  /* The offsets of the arguments for which it takes a window of device memory. */
  uint16_t window_count, windows[MAX_WINDOWS];
  bool has_dynamic_stack, assumes_one_row, assumes_aligned_rows, assumes_full_waves, has_fixed_shared, is_parent;
} KernelRecord;

typedef struct {
  const StoredModule *module;
  const char *target;
  Part *parts;
  /* A list for each variant of each kernel of the manifest. */
  KernelRecord **kernel_records;
  /* Why a part was passed over, to explain a kernel that has no record. */
  CUresult unusable_code;
  char *unusable_text;
} TargetIndex;

/* Fails if the module has code for other targets only. Either way the index must be freed. */
CUresult index_read(TargetIndex *index, const StoredModule *module, const char *target, Problem *problem);

/* Adds the parts that have been stored since. What is known already stays where it is. */
void index_update(TargetIndex *index, Problem *problem);

/* Adds the part that the resident compiler has given, which no store need hold. */
void index_adopt(TargetIndex *index, const Message *files);
void index_free(TargetIndex *index);

KernelRecord **index_kernel_records(const TargetIndex *index, const Signature *kernel, Variant variant);

/* Says why a kernel has no record, or only stale ones. */
CUresult index_explain_staleness(const TargetIndex *index, Problem *problem);
CUresult index_explain_absence(const TargetIndex *index, const char *kernel, Problem *problem);

/* The verified bytes of a part's code object. On Windows its kernels start at their entry stubs. */
CUresult index_read_object(const TargetIndex *index, const Part *part, Buffer *object, Problem *problem);
