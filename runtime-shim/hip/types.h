/* The part of HIP's ABI that the shim uses, under HIP's own names. A test compares it with the real headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;

/* HIP's other errors have the numbers of their CUDA counterparts. */
typedef enum {
  hipSuccess = 0,
  hipErrorInvalidValue = 1,
  hipErrorInvalidConfiguration = 9,
  hipErrorInvalidPitchValue = 12,
  hipErrorInvalidDevicePointer = 17,
  hipErrorInvalidMemcpyDirection = 21,
  hipErrorInsufficientDriver = 35,
  hipErrorInvalidDeviceFunction = 98,
  hipErrorNoDevice = 100,
  hipErrorContextIsDestroyed = 709,
  hipErrorNotSupported = 801,
  hipErrorUnknown = 999,
} hipError_t;

typedef enum {
  hipDeviceAttributeEccEnabled = 0,
  hipDeviceAttributeClockRate = 5,
  hipDeviceAttributeConcurrentManagedAccess = 9,
  hipDeviceAttributeCooperativeLaunch = 10,
  hipDeviceAttributeIntegrated = 16,
  hipDeviceAttributeL2CacheSize = 19,
  hipDeviceAttributeMaxThreadsPerMultiProcessor = 57,
  hipDeviceAttributeMemoryBusWidth = 59,
  hipDeviceAttributeMemoryClockRate = 60,
  hipDeviceAttributeMultiprocessorCount = 63,
  hipDeviceAttributePciBusId = 67,
  hipDeviceAttributePciDeviceId = 68,
  hipDeviceAttributePciDomainID = 69,
  hipDeviceAttributeMaxSharedMemoryPerBlock = 74,
  hipDeviceAttributeVirtualMemoryManagementSupported = 89,
} hipDeviceAttribute_t;

/* Only a few fields are read from the properties. */
typedef struct hipDeviceProp_t hipDeviceProp_t;
#define HIP6_PROPERTIES_SIZE 1472
#define HIP6_ARCH_NAME_OFFSET 1160
#define HIP6_LUID_OFFSET 272
#define HIP6_NODE_MASK_OFFSET 280

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)

typedef enum { HIP_FUNC_ATTRIBUTE_NUM_REGS = 4 } hipFunction_attribute;

/* The flags of streams and events have CUDA's values. */
enum {
  hipStreamNonBlocking = 1,
  hipEventBlockingSync = 1,
  hipEventDisableTiming = 2,
  hipMemAttachGlobal = 1,
  hipHostMallocPortable = 1,
  hipHostMallocMapped = 2,
  hipHostMallocCoherent = 0x40000000,
  hipHostRegisterPortable = 1,
  hipHostRegisterMapped = 2,
  hipIpcMemLazyEnablePeerAccess = 1,
  hipCpuDeviceId = -1,
};

/* Gte compares unsigned numbers. */
enum { hipStreamWaitValueGte = 0, hipStreamWaitValueEq = 1, hipStreamWaitValueAnd = 2, hipStreamWaitValueNor = 3 };

typedef enum {
  hipMemcpyHostToHost = 0,
  hipMemcpyHostToDevice = 1,
  hipMemcpyDeviceToHost = 2,
  hipMemcpyDeviceToDevice = 3,
} hipMemcpyKind;

typedef enum {
  hipMemAdviseSetReadMostly = 1,
  hipMemAdviseSetPreferredLocation = 3,
  hipMemAdviseSetAccessedBy = 5,
  hipMemAdviseUnsetAccessedBy = 6
} hipMemoryAdvise;
typedef enum { hipMemRangeAttributeReadMostly = 1, hipMemRangeAttributeLastPrefetchLocation = 4 } hipMemRangeAttribute;
typedef enum { hipStreamCaptureModeRelaxed = 2 } hipStreamCaptureMode;
enum { hipStreamSetCaptureDependencies = 1 };
typedef enum { hipStreamCaptureStatusNone = 0, hipStreamCaptureStatusActive = 1 } hipStreamCaptureStatus;

typedef void (*hipHostFn_t)(void *data);
typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void *data);

typedef struct {
  char bytes[16];
} hipUUID;

typedef struct {
  char reserved[64];
} hipIpcMemHandle_t;

typedef enum { hipMemHandleTypePosixFileDescriptor = 1 } hipMemAllocationHandleType;

typedef struct {
  unsigned x, y, z;
} dim3;

typedef struct {
  size_t x, y, z;
} hipPos;

typedef struct {
  size_t width, height, depth;
} hipExtent;

typedef struct {
  void *ptr;
  size_t pitch, xsize, ysize;
} hipPitchedPtr;

typedef struct {
  void *srcArray;
  hipPos srcPos;
  hipPitchedPtr srcPtr;
  void *dstArray;
  hipPos dstPos;
  hipPitchedPtr dstPtr;
  hipExtent extent;
  hipMemcpyKind kind;
} hipMemcpy3DParms;

typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct ihipMemGenericAllocationHandle *hipMemGenericAllocationHandle_t;

enum {
  hipMemAllocationTypePinned = 1,
  hipMemLocationTypeDevice = 1,
  hipMemAccessFlagsProtReadWrite = 3,
};

typedef enum {
  hipGraphNodeTypeKernel = 0,
  hipGraphNodeTypeMemset = 2,
  hipGraphNodeTypeMemAlloc = 10,
  hipGraphNodeTypeMemFree = 11
} hipGraphNodeType;

typedef struct {
  int type, id;
} hipMemLocation;

typedef struct {
  hipMemLocation location;
  int flags;
} hipMemAccessDesc;

typedef struct {
  int type, requestedHandleType;
  hipMemLocation location;
  void *win32HandleMetaData;
  unsigned allocFlags;
} hipMemAllocationProp;

typedef struct {
  dim3 blockDim;
  void **extra;
  void *func;
  dim3 gridDim;
  void **kernelParams;
  unsigned sharedMemBytes;
} hipKernelNodeParams;

typedef struct {
  void *dst;
  unsigned elementSize;
  size_t height, pitch;
  unsigned value;
  size_t width;
} hipMemsetParams;

typedef struct {
  hipHostFn_t fn;
  void *userData;
} hipHostNodeParams;
