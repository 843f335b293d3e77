/* cuSPARSE over rocSPARSE. Descriptors are ours, since cuSPARSE lets them be made with no handle and no data yet. */
#pragma once

#include "libraries/common/rocm.h"
#include "libraries/cusparse/rocsparse.h"
#ifndef WITHOUT_GENERATED_API
#include "libraries/cusparse/generated/api.inc"
#endif

#define STATUS_TYPE "cusparseStatus_t"
#define NOT_SUPPORTED CUSPARSE_STATUS_NOT_SUPPORTED
#define INVALID_VALUE CUSPARSE_STATUS_INVALID_VALUE
#define NOT_INITIALIZED CUSPARSE_STATUS_NOT_INITIALIZED

typedef struct {
  ROCSPARSE_FUNCTIONS(ROCM_FIELD)
} Rocsparse;

extern Rocsparse rocm;

struct cusparseContext {
  Lock lock;
  Queue queue;
  void *rocsparse;
  int rocsparse_version, pointer_mode;
};

typedef struct cusparseSpMatDescr {
  int64_t rows, columns, count;
  void *offsets, *indices, *values;
  int offset_type, index_type, base, type;
  /* Made by the first product and kept, because destroying one may wait for the device. */
  Lock lock;
  void *rocsparse;
  CUcontext context;
  bool has_moved;
} Sparse;

typedef struct cusparseDnVecDescr {
  int64_t size;
  void *values;
  int type;
} Vector;

typedef struct cusparseDnMatDescr {
  int64_t rows, columns, ld;
  void *values;
  int type, order;
} Dense;

cusparseStatus_t from_rocsparse(int status);
#define ROCSPARSE(name, ...) from_rocsparse(rocm.rocsparse_##name(__VA_ARGS__))
