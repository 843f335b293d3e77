/* Cache preferences and scheduling flags are hints with no counterpart in HIP: they are only remembered. */
#include "services/services.h"

#define CONTEXT_API_VERSION 3020
#define MAX_STACK_LIMIT (512 * 1024)

static const size_t default_limits[LIMIT_COUNT] = {
    [CU_LIMIT_STACK_SIZE] = DEFAULT_STACK_LIMIT,
    [CU_LIMIT_PRINTF_FIFO_SIZE] = 8 << 20,
    [CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20,
    [CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH] = 2,
    [CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048,
    [CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = 64,
};

void context_reset_settings(Context *context) {
  for (int i = 0; i < LIMIT_COUNT; i++) context->limits[i] = default_limits[i];
  context->cache_config = 0;
}

bool are_context_flags(unsigned flags) {
  unsigned scheduling = flags & CU_CTX_SCHED_MASK;
  return flags <= CU_CTX_FLAGS_MASK && (scheduling & (scheduling - 1)) == 0;
}

CUresult cuCtxGetDevice_v2(CUdevice *ordinal, CUcontext handle) {
  Context *context = NULL;
  CUresult found = context_find(handle, &context);
  /* An inactive primary context still knows its device. */
  if (!context) return found;
  REQUIRE(ordinal);
  *ordinal = context->device->ordinal;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *ordinal) { return cuCtxGetDevice_v2(ordinal, NULL); }

CUresult cuCtxGetApiVersion(CUcontext handle, unsigned *version) {
  Context *context = NULL;
  CUresult found = context_find(handle, &context);
  TRY(found == CUDA_ERROR_CONTEXT_IS_DESTROYED ? CUDA_ERROR_INVALID_CONTEXT : found);
  REQUIRE(version);
  *version = CONTEXT_API_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext handle, unsigned long long *id) {
  Context *context = NULL;
  TRY(context_find(handle, &context));
  REQUIRE(id);
  *id = context->id;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetFlags(unsigned *flags) {
  Context *context = NULL;
  CUresult found = context_find(NULL, &context);
  if (!context) return found;
  REQUIRE(flags);
  *flags = context->flags | (context == context->device->primary ? CU_CTX_MAP_HOST : 0);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetFlags(unsigned flags) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(are_context_flags(flags));
  context->flags = flags;
  return CUDA_SUCCESS;
}

static CUresult check_limit(CUlimit limit) {
  REQUIRE(constant_name("CUlimit", limit));
  return limit < LIMIT_COUNT ? CUDA_SUCCESS : CUDA_ERROR_UNSUPPORTED_LIMIT;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(value);
  TRY(check_limit(limit));
  *value = context->limits[limit];
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  Context *context = NULL;
  TRY(enter_context(&context));
  TRY(check_limit(limit));
  if (limit == CU_LIMIT_PRINTF_FIFO_SIZE || limit == CU_LIMIT_MALLOC_HEAP_SIZE ||
      limit == CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT)
    return services_resize(context, limit, value);
  REQUIRE(limit != CU_LIMIT_STACK_SIZE || value <= MAX_STACK_LIMIT);
  context->limits[limit] = limit == CU_LIMIT_STACK_SIZE ? round_up(value, 16) : value;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *config) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(config);
  *config = context->cache_config;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCacheConfig(CUfunc_cache config) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(config >= 0 && config <= CU_FUNC_CACHE_PREFER_EQUAL);
  context->cache_config = config;
  return CUDA_SUCCESS;
}

/* LDS banks have one size, whatever is asked for. */
CUresult cuCtxGetSharedMemConfig(CUsharedconfig *config) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(config);
  *config = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig config) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(config >= 0 && config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
  return CUDA_SUCCESS;
}

/* The shim offers no persisting L2 lines, so there is nothing to reset. */
CUresult cuCtxResetPersistingL2Cache(void) {
  Context *context = NULL;
  return enter_context(&context);
}
