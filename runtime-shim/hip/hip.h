/* HIP, loaded at run time. */
#pragma once

#include "api/cuda.h"
#include "hip/functions.h"
#include "hip/types.h"

typedef struct {
  int major, minor;
  char path[PATH_SIZE];
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define FIELD(name, parameters) hipError_t(*name) parameters;
  HIP_FUNCTIONS(FIELD)
#undef FIELD
} Hip;

extern Hip hip;

#define CUDA_DEVICE_LIST "CUDA_VISIBLE_DEVICES"
#define HIP_DEVICE_LIST "HIP_VISIBLE_DEVICES"

/* HIP's own variable overrides CUDA's, as it does in HIP. Job schedulers set both, to the same numbers. */
static inline bool is_cuda_device_list_in_force(void) {
  return variable_exists(CUDA_DEVICE_LIST) && !variable_exists(HIP_DEVICE_LIST);
}

/* Fills `hip` and starts HIP, or logs why not. */
bool hip_load(void);

/* Whether HIP's release is older than this one. */
static inline bool hip_is_before(int major, int minor) {
  return hip.major != major ? hip.major < major : hip.minor < minor;
}

/* Only for a function that answers with an error, so that the common case stays inline. */
CUresult hip_error(hipError_t error);

static inline CUresult from_hip(hipError_t error) { return error == hipSuccess ? CUDA_SUCCESS : hip_error(error); }

#define HIP(name, ...) from_hip(hip.name(__VA_ARGS__))

/* The chip, as `gfx1100`, without the features that HIP appends. */
CUresult hip_target_name(int device, char *name, size_t size);
