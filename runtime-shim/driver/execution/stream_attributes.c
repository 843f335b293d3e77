/* A stream's attributes tune caches and scheduling in ways that HIP has not, so they are only remembered. */
#include "driver/execution/stream.h"

#define DOMAIN_REMOTE 1

CUresult cuStreamGetAttribute(CUstream handle, CUstreamAttrID id, CUstreamAttrValue *value) {
  Stream *stream = NULL;
  TRY(stream_find(handle, &stream));
  REQUIRE(value);
  const StreamHints *hints = &stream->hints;
  switch (id) {
  case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW: value->accessPolicyWindow = hints->window.accessPolicyWindow; break;
  /* NVIDIA's driver gives -1 for the context's policy. */
  case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY: value->syncPolicy = hints->policy ? hints->policy : -1; break;
  case CU_LAUNCH_ATTRIBUTE_PRIORITY: value->priority = stream->priority; break;
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN: value->memSyncDomain = hints->domain; break;
  /* A device has one domain. */
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    value->memSyncDomainMap.default_ = value->memSyncDomainMap.remote = 0;
    break;
  default: return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

CUresult cuStreamSetAttribute(CUstream handle, CUstreamAttrID id, const CUstreamAttrValue *value) {
  Stream *stream = NULL;
  TRY(enter_stream_unchecked(handle, &stream));
  REQUIRE(value);
  switch (id) {
  case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    REQUIRE(value->accessPolicyWindow.hitRatio >= 0 && value->accessPolicyWindow.hitRatio <= 1);
    REQUIRE(value->accessPolicyWindow.missProp != CU_ACCESS_PROPERTY_PERSISTING);
    stream->hints.window.accessPolicyWindow = value->accessPolicyWindow;
    return CUDA_SUCCESS;
  case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY:
    REQUIRE(value->syncPolicy >= CU_SYNC_POLICY_AUTO && value->syncPolicy <= CU_SYNC_POLICY_BLOCKING_SYNC);
    stream->hints.policy = value->syncPolicy;
    return CUDA_SUCCESS;
  case CU_LAUNCH_ATTRIBUTE_PRIORITY: return clamp_priority(value->priority, &stream->priority);
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
    REQUIRE(value->memSyncDomain == 0 || value->memSyncDomain == DOMAIN_REMOTE);
    stream->hints.domain = value->memSyncDomain;
    return CUDA_SUCCESS;
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    REQUIRE(value->memSyncDomainMap.default_ == 0 && value->memSyncDomainMap.remote == 0);
    return CUDA_SUCCESS;
  default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuStreamCopyAttributes(CUstream to_handle, CUstream from_handle) {
  Stream *to = NULL, *from = NULL;
  TRY(stream_find(to_handle, &to));
  TRY(stream_find(from_handle, &from));
  REQUIRE(to->context == from->context);
  to->hints = from->hints;
  to->priority = from->priority;
  return CUDA_SUCCESS;
}
