/* Copies and fills, for streams and for graph nodes. */
#pragma once

#include "driver/execution/stream.h"
#include "driver/memory/allocations.h"

/* What the shim knows of the memory at one end of a transfer. */
typedef struct {
  bool is_pageable, is_host;
  /* A blocking call must wait for the transfer even if the other end is on the device too. */
  bool needs_wait;
  /* Bytes from the address to the end of its allocation or mapping. */
  size_t room;
} Endpoint;

/* Fails unless all `size` bytes are there. Neighbouring mappings count as one. */
CUresult endpoint_find(CUdeviceptr address, size_t size, bool may_be_pageable, Endpoint *endpoint);

/* Bytes from the first of some rows to the end of the last; SIZE_MAX if that overflows. */
size_t span_of_rows(size_t width, size_t pitch, size_t rows);

CUresult copy_to_hip(const CUDA_MEMCPY3D *copy, hipMemcpy3DParms *own);
CUresult fill_check(const CUDA_MEMSET_NODE_PARAMS *fill, Endpoint *endpoint);
