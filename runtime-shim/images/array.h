/* An array is plain device memory: rows, then slices or layers. A mipmap's levels follow one another in one allocation.
 */
#pragma once

#include "driver/context/context.h"
#include "images/texel.h"

#define ROW_ALIGNMENT 16

typedef struct {
  CUarray handle;
  CUDA_ARRAY3D_DESCRIPTOR shape;
  CUdeviceptr memory;
  bool is_level;
} Array;

/* A mipmap. A plain array is the only level of a mipmap that has no handle. */
typedef struct {
  CUmipmappedArray handle;
  unsigned count;
  Array levels[];
} Mipmap;

static inline size_t array_pitch(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  return round_up(shape->Width * texel_bytes(shape->Format, shape->NumChannels), ROW_ALIGNMENT);
}

static inline bool is_volume(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  return shape->Depth > 0 && !(shape->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP));
}

void arrays_destroy_all(const Context *context);
