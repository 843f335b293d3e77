/* A module's kernels and variables, the same for every target. */
#pragma once

#include "store/records.h"

/* CUDA's limits on a kernel. */
#define MAX_BLOCK_THREADS 1024
#define MAX_PARAMETER_BYTES 32764

typedef enum { SEGMENT_DEVICE, SEGMENT_MANAGED, SEGMENT_COUNT } SegmentId;
extern const char *const segment_names[SEGMENT_COUNT];

typedef struct {
  size_t size, align, data_size;
  /* Null if the segment starts as all zeros. */
  const char *data_sha256;
} Segment;

typedef struct {
  const char *name, *kind;
  SegmentId segment;
  size_t offset, size;
} Variable;

typedef struct {
  SegmentId segment, to;
  size_t offset, from, bytes;
  int64_t addend;
} Pointer;

typedef struct {
  uint32_t offset, size;
} Parameter;

typedef struct {
  const char *name;
  Parameter *parameters;
  uint32_t parameter_count, parameter_bytes;
  /* With the hidden ones, for which a launch has no arguments. */
  Parameter *all_parameters;
  uint32_t all_parameter_count;
  /* All zero unless declared. */
  uint32_t reqntid[3];
  /* What CUDA and the kernel's directives allow in a block. */
  uint32_t max_threads;
  /* No less than its static shared bytes. */
  uint32_t shared_bound;
  /* It almost surely will not compile, which a look-up must tell. */
  bool is_faulty;
  /* Its address in device code, if that may launch it; else zero. */
  uint64_t token;
} Signature;

typedef struct {
  Buffer text;
  int ptx_target;
  Failure failure;
  Segment segments[SEGMENT_COUNT];
  size_t constant_bytes;
  /* Variables and kernels are sorted by name. */
  Variable *variables;
  Signature *kernels;
  Pointer *pointers;
  size_t variable_count, kernel_count, pointer_count;
} Manifest;

/* Takes the text. Whatever the outcome, the manifest must be freed. */
RecordsState manifest_parse(Manifest *manifest, Buffer text);
void manifest_free(Manifest *manifest);

const Variable *manifest_variable(const Manifest *manifest, const char *name);
const Signature *manifest_kernel(const Manifest *manifest, const char *name);
