/* The part of HIP 6's ABI that is simulated, under HIP's own names. A test compares it with the real headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct ihipMemGenericAllocationHandle *hipMemGenericAllocationHandle_t;

#define HIP_ERRORS(X)                                                                                                  \
  X(hipSuccess, 0)                                                                                                     \
  X(hipErrorInvalidValue, 1)                                                                                           \
  X(hipErrorOutOfMemory, 2)                                                                                            \
  X(hipErrorInvalidConfiguration, 9)                                                                                   \
  X(hipErrorInvalidPitchValue, 12)                                                                                     \
  X(hipErrorInvalidDevicePointer, 17)                                                                                  \
  X(hipErrorInvalidMemcpyDirection, 21)                                                                                \
  X(hipErrorInvalidDeviceFunction, 98)                                                                                 \
  X(hipErrorNoDevice, 100)                                                                                             \
  X(hipErrorInvalidDevice, 101)                                                                                        \
  X(hipErrorInvalidImage, 200)                                                                                         \
  X(hipErrorInvalidContext, 201)                                                                                       \
  X(hipErrorUnsupportedLimit, 215)                                                                                     \
  X(hipErrorInvalidHandle, 400)                                                                                        \
  X(hipErrorIllegalState, 401)                                                                                         \
  X(hipErrorNotFound, 500)                                                                                             \
  X(hipErrorNotReady, 600)                                                                                             \
  X(hipErrorPeerAccessAlreadyEnabled, 704)                                                                             \
  X(hipErrorPeerAccessNotEnabled, 705)                                                                                 \
  X(hipErrorContextIsDestroyed, 709)                                                                                   \
  X(hipErrorHostMemoryAlreadyRegistered, 712)                                                                          \
  X(hipErrorHostMemoryNotRegistered, 713)                                                                              \
  X(hipErrorLaunchFailure, 719)                                                                                        \
  X(hipErrorCooperativeLaunchTooLarge, 720)                                                                            \
  X(hipErrorNotSupported, 801)                                                                                         \
  X(hipErrorStreamCaptureUnsupported, 900)                                                                             \
  X(hipErrorStreamCaptureInvalidated, 901)                                                                             \
  X(hipErrorStreamCaptureMerge, 902)                                                                                   \
  X(hipErrorStreamCaptureUnmatched, 903)                                                                               \
  X(hipErrorStreamCaptureUnjoined, 904)                                                                                \
  X(hipErrorStreamCaptureIsolation, 905)                                                                               \
  X(hipErrorStreamCaptureImplicit, 906)                                                                                \
  X(hipErrorCapturedEvent, 907)                                                                                        \
  X(hipErrorStreamCaptureWrongThread, 908)                                                                             \
  X(hipErrorUnknown, 999)

#define HIP_ENUMERATOR(name, value) name = (value),
typedef enum { HIP_ERRORS(HIP_ENUMERATOR) } hipError_t;

typedef enum {
  hipDeviceAttributeEccEnabled = 0,
  hipDeviceAttributeAsyncEngineCount = 2,
  hipDeviceAttributeCanMapHostMemory = 3,
  hipDeviceAttributeCanUseHostPointerForRegisteredMem = 4,
  hipDeviceAttributeClockRate = 5,
  hipDeviceAttributeComputeMode = 6,
  hipDeviceAttributeConcurrentKernels = 8,
  hipDeviceAttributeConcurrentManagedAccess = 9,
  hipDeviceAttributeCooperativeLaunch = 10,
  hipDeviceAttributeIntegrated = 16,
  hipDeviceAttributeKernelExecTimeout = 18,
  hipDeviceAttributeL2CacheSize = 19,
  hipDeviceAttributeComputeCapabilityMajor = 23,
  hipDeviceAttributeManagedMemory = 24,
  hipDeviceAttributeMaxBlockDimX = 26,
  hipDeviceAttributeMaxBlockDimY = 27,
  hipDeviceAttributeMaxBlockDimZ = 28,
  hipDeviceAttributeMaxGridDimX = 29,
  hipDeviceAttributeMaxGridDimY = 30,
  hipDeviceAttributeMaxGridDimZ = 31,
  hipDeviceAttributeMaxThreadsPerBlock = 56,
  hipDeviceAttributeMaxThreadsPerMultiProcessor = 57,
  hipDeviceAttributeMaxPitch = 58,
  hipDeviceAttributeMemoryBusWidth = 59,
  hipDeviceAttributeMemoryClockRate = 60,
  hipDeviceAttributeComputeCapabilityMinor = 61,
  hipDeviceAttributeMultiprocessorCount = 63,
  hipDeviceAttributePciBusId = 67,
  hipDeviceAttributePciDeviceId = 68,
  hipDeviceAttributePciDomainID = 69,
  hipDeviceAttributeMaxRegistersPerBlock = 71,
  hipDeviceAttributeMaxRegistersPerMultiprocessor = 72,
  hipDeviceAttributeMaxSharedMemoryPerBlock = 74,
  hipDeviceAttributeSharedMemPerMultiprocessor = 76,
  hipDeviceAttributeStreamPrioritiesSupported = 78,
  hipDeviceAttributeTotalConstantMemory = 83,
  hipDeviceAttributeUnifiedAddressing = 85,
  hipDeviceAttributeWarpSize = 87,
  hipDeviceAttributeMemoryPoolsSupported = 88,
  hipDeviceAttributeVirtualMemoryManagementSupported = 89,
  hipDeviceAttributeHostRegisterSupported = 90,
  hipDeviceAttributeClockInstructionRate = 10000,
  hipDeviceAttributeMaxSharedMemoryPerMultiprocessor = 10002,
  hipDeviceAttributeWallClockRate = 10017,
} hipDeviceAttribute_t;

typedef struct {
  char bytes[16];
} hipUUID;

/* Fields named "unset" stand for runs of HIP's fields that the simulator leaves zero. */
typedef struct {
  char name[256];
  hipUUID uuid;
  int unset0[3];
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
  size_t totalConstMem;
  int major, minor;
  int unset1[5];
  int multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode;
  int unset2[42];
  int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, asyncEngineCount;
  int unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize;
  int maxThreadsPerMultiProcessor, streamPrioritiesSupported;
  int unset3[2];
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory;
  int unset4[5];
  int concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem, cooperativeLaunch;
  int unset5[9];
  int hostRegisterSupported;
  int unset6[3];
  int memoryPoolsSupported;
  int unset7[103];
  char gcnArchName[256];
  size_t maxSharedMemoryPerMultiProcessor;
  int clockInstructionRate;
  int unset8[11];
} hipDeviceProp_tR0600;

enum hipLimit_t { hipLimitStackSize = 0, hipLimitPrintfFifoSize = 1, hipLimitMallocHeapSize = 2 };

typedef enum {
  HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
  HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
  HIP_FUNC_ATTRIBUTE_NUM_REGS = 4,
  HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
} hipFunction_attribute;

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)

#define hipStreamNonBlocking 1
#define hipEventBlockingSync 1
#define hipEventDisableTiming 2
#define hipStreamWaitValueGte 0
#define hipStreamWaitValueEq 1
#define hipStreamWaitValueAnd 2
#define hipStreamWaitValueNor 3
#define hipIpcMemLazyEnablePeerAccess 1
#define hipMemAttachGlobal 1
#define hipMemAttachHost 2
#define hipHostMallocPortable 1
#define hipHostMallocMapped 2
#define hipHostMallocWriteCombined 4
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000
#define hipHostRegisterPortable 1
#define hipHostRegisterMapped 2
#define hipHostRegisterReadOnly 8
#define hipCpuDeviceId (-1)
#define hipInvalidDeviceId (-2)

enum {
  hipMemAllocationTypePinned = 1,
  hipMemLocationTypeDevice = 1,
  hipMemAccessFlagsProtNone = 0,
  hipMemAccessFlagsProtRead = 1,
  hipMemAccessFlagsProtReadWrite = 3,
  hipGraphInstantiateFlagAutoFreeOnLaunch = 1,
  hipStreamAddCaptureDependencies = 0,
  hipStreamSetCaptureDependencies = 1,
};

typedef enum {
  hipMemcpyHostToHost = 0,
  hipMemcpyHostToDevice = 1,
  hipMemcpyDeviceToHost = 2,
  hipMemcpyDeviceToDevice = 3,
  hipMemcpyDefault = 4,
} hipMemcpyKind;

typedef enum {
  hipMemoryTypeUnregistered = 0,
  hipMemoryTypeHost = 1,
  hipMemoryTypeDevice = 2,
  hipMemoryTypeManaged = 3,
} hipMemoryType;

typedef struct {
  hipMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
  int isManaged;
  unsigned allocationFlags;
} hipPointerAttribute_t;

typedef enum {
  hipMemAdviseSetReadMostly = 1,
  hipMemAdviseUnsetReadMostly = 2,
  hipMemAdviseSetPreferredLocation = 3,
  hipMemAdviseUnsetPreferredLocation = 4,
  hipMemAdviseSetAccessedBy = 5,
  hipMemAdviseUnsetAccessedBy = 6,
} hipMemoryAdvise;

typedef enum {
  hipMemRangeAttributeReadMostly = 1,
  hipMemRangeAttributePreferredLocation = 2,
  hipMemRangeAttributeAccessedBy = 3,
  hipMemRangeAttributeLastPrefetchLocation = 4,
} hipMemRangeAttribute;

typedef enum {
  hipMemAllocationGranularityMinimum = 0,
  hipMemAllocationGranularityRecommended = 1,
} hipMemAllocationGranularity_flags;

typedef struct {
  int type, id;
} hipMemLocation;

typedef struct {
  hipMemLocation location;
  int flags;
} hipMemAccessDesc;

typedef enum { hipMemHandleTypePosixFileDescriptor = 1 } hipMemAllocationHandleType;

typedef struct {
  char reserved[64];
} hipIpcMemHandle_t;

typedef struct {
  int type, requestedHandleType;
  hipMemLocation location;
  void *win32HandleMetaData;
  unsigned allocFlags;
} hipMemAllocationProp;

typedef struct {
  uint32_t x, y, z;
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

typedef struct {
  void *dst;
  unsigned elementSize;
  size_t height, pitch;
  unsigned value;
  size_t width;
} hipMemsetParams;

typedef void (*hipHostFn_t)(void *data);
typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void *data);

typedef struct {
  hipHostFn_t fn;
  void *userData;
} hipHostNodeParams;

typedef struct {
  dim3 blockDim;
  void **extra;
  void *func;
  dim3 gridDim;
  void **kernelParams;
  unsigned sharedMemBytes;
} hipKernelNodeParams;

typedef enum {
  hipStreamCaptureModeGlobal = 0,
  hipStreamCaptureModeThreadLocal = 1,
  hipStreamCaptureModeRelaxed = 2,
} hipStreamCaptureMode;

typedef enum {
  hipStreamCaptureStatusNone = 0,
  hipStreamCaptureStatusActive = 1,
  hipStreamCaptureStatusInvalidated = 2,
} hipStreamCaptureStatus;

typedef enum {
  hipGraphNodeTypeKernel = 0,
  hipGraphNodeTypeMemcpy = 1,
  hipGraphNodeTypeMemset = 2,
  hipGraphNodeTypeHost = 3,
  hipGraphNodeTypeGraph = 4,
  hipGraphNodeTypeEmpty = 5,
  hipGraphNodeTypeWaitEvent = 6,
  hipGraphNodeTypeEventRecord = 7,
} hipGraphNodeType;
