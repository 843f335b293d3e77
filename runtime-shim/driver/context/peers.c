/* One device's access to another's memory. */
#include "driver/context/context.h"

static Lock lock = LOCK_INITIALIZER;

/* HIP grants peer access to a device, and CUDA to a context. This counts the contexts of a device that use each
   peer. */
static uint16_t users[MAX_PEERS][MAX_PEERS];

CUresult cuDeviceCanAccessPeer(int *can, CUdevice ordinal, CUdevice peer) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  TRY(enter_device(peer, &device));
  REQUIRE(can);
  *can = 0;
  if (ordinal == peer || ordinal >= MAX_PEERS || peer >= MAX_PEERS) return CUDA_SUCCESS;
  return HIP(hipDeviceCanAccessPeer, can, ordinal_to_hip(ordinal), ordinal_to_hip(peer));
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice ordinal, CUdevice peer) {
  TRY(cuDeviceCanAccessPeer(value, ordinal, peer));
  if (ordinal == peer) return CUDA_ERROR_INVALID_DEVICE;
  REQUIRE(constant_name("CUdevice_P2PAttribute", attribute));
  if (attribute != CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED) *value = 0;
  return CUDA_SUCCESS;
}

static CUresult add_user(const Device *device, int peer) {
  uint16_t *count = &users[device->ordinal][peer];
  if (*count == 0) TRY(HIP(hipDeviceEnablePeerAccess, ordinal_to_hip(peer), 0));
  ++*count;
  return CUDA_SUCCESS;
}

static CUresult keep(const Device *device, int peer) {
  static bool is_kept[MAX_PEERS][MAX_PEERS];
  if (!is_kept[device->ordinal][peer]) TRY(add_user(device, peer));
  is_kept[device->ordinal][peer] = true;
  return CUDA_SUCCESS;
}

CUresult device_keep_peer(const Device *device, CUdevice peer) {
  int can = 0;
  TRY(cuDeviceCanAccessPeer(&can, device->ordinal, peer));
  if (!can) return CUDA_ERROR_INVALID_DEVICE;
  TRY(device_use(device));
  return LOCKED(&lock, keep(device, peer));
}

static CUresult enable(Context *context, int peer) {
  if (context->peers >> peer & 1) return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  TRY(add_user(context->device, peer));
  context->peers |= (uint64_t)1 << peer;
  return CUDA_SUCCESS;
}

static CUresult disable(Context *context, int peer) {
  if (peer >= MAX_PEERS || !(context->peers >> peer & 1)) return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
  context->peers &= ~((uint64_t)1 << peer);
  if (--users[context->device->ordinal][peer] > 0) return CUDA_SUCCESS;
  return HIP(hipDeviceDisablePeerAccess, ordinal_to_hip(peer));
}

void context_disable_peers(Context *context) {
  lock_acquire(&lock);
  for (int peer = 0; peer < device_count; peer++) disable(context, peer);
  lock_release(&lock);
}

static CUresult enter_with_peer(CUcontext handle, Context **context, int *peer) {
  TRY(enter_context(context));
  if (!handle) return CUDA_ERROR_INVALID_CONTEXT;
  Context *other = NULL;
  TRY(context_find(handle, &other));
  *peer = other->device->ordinal;
  return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext handle, unsigned flags) {
  Context *context = NULL;
  int peer = 0, can = 0;
  TRY(enter_with_peer(handle, &context, &peer));
  REQUIRE(flags == 0);
  TRY(cuDeviceCanAccessPeer(&can, context->device->ordinal, peer));
  if (!can) return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
  return LOCKED(&lock, enable(context, peer));
}

CUresult cuCtxDisablePeerAccess(CUcontext handle) {
  Context *context = NULL;
  int peer = 0;
  TRY(enter_with_peer(handle, &context, &peer));
  return LOCKED(&lock, disable(context, peer));
}
