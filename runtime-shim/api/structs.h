/* The layouts and macros of the driver API that the shim needs, under CUDA's own names. A test compares them with the
   real header. */
#pragma once

#define CU_STREAM_LEGACY ((CUstream)1)
#define CU_STREAM_PER_THREAD ((CUstream)2)
#define CU_LAUNCH_PARAM_END ((void *)0)
#define CU_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define CU_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)

enum {
  CU_DEVICE_CPU = -1,
  CU_DEVICE_INVALID = -2,
  CU_MEMHOSTALLOC_PORTABLE = 1,
  CU_MEMHOSTALLOC_DEVICEMAP = 2,
  CU_MEMHOSTALLOC_WRITECOMBINED = 4,
  CU_MEMHOSTREGISTER_PORTABLE = 1,
  CU_MEMHOSTREGISTER_DEVICEMAP = 2,
  CU_MEMHOSTREGISTER_IOMEMORY = 4,
  CU_MEMHOSTREGISTER_READ_ONLY = 8,
  CU_MEM_ACCESS_FLAGS_PROT_READ = 1,
  CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
  CU_FUNC_CACHE_PREFER_EQUAL = 3,
  CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE = 1,
  CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE = 2,
  CU_FUNCTION_LOADING_STATE_LOADED = 1,
  CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE = 1,
  CU_EVENT_RECORD_EXTERNAL = 1,
  CU_EVENT_WAIT_EXTERNAL = 1,
  CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1,
  CU_MEM_HANDLE_TYPE_WIN32 = 2,
  CU_STREAM_MEMORY_BARRIER_TYPE_GPU = 1,
  CU_MEMCPY_SRC_ACCESS_ORDER_STREAM = 1,
  CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL = 2,
  CU_MEMCPY_SRC_ACCESS_ORDER_ANY = 3,
  CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE = 1,
  CU_MEMCPY_OPERAND_TYPE_POINTER = 1,
  CU_MEMCPY_OPERAND_TYPE_ARRAY = 2,
  CU_ACCESS_PROPERTY_PERSISTING = 2,
  CU_SYNC_POLICY_AUTO = 1,
  CU_SYNC_POLICY_BLOCKING_SYNC = 4,
  CU_EXEC_AFFINITY_TYPE_SM_COUNT = 0,
  CU_ATOMIC_OPERATION_MAX = 13,
  CU_LOG_LEVEL_ERROR = 0,
  CU_PARAM_TR_DEFAULT = -1,
  CUDA_ARRAY3D_LAYERED = 1,
  CUDA_ARRAY3D_SURFACE_LDST = 2,
  CUDA_ARRAY3D_CUBEMAP = 4,
  CUDA_ARRAY3D_TEXTURE_GATHER = 8,
  CUDA_ARRAY3D_DEPTH_TEXTURE = 0x10,
  CUDA_ARRAY3D_COLOR_ATTACHMENT = 0x20,
  CUDA_ARRAY3D_SPARSE = 0x40,
  CUDA_ARRAY3D_DEFERRED_MAPPING = 0x80,
  CUDA_ARRAY3D_VIDEO_ENCODE_DECODE = 0x100,
  CU_TRSA_OVERRIDE_FORMAT = 1,
  CU_TRSF_READ_AS_INTEGER = 1,
  CU_TRSF_NORMALIZED_COORDINATES = 2,
  CU_TRSF_SRGB = 0x10,
  CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION = 0x20,
  CU_TRSF_SEAMLESS_CUBEMAP = 0x40,
};

struct CUuuid {
  char bytes[16];
};

struct CUipcMemHandle {
  char reserved[64];
};

struct CUipcEventHandle {
  char reserved[64];
};

struct CUmemPoolPtrExportData {
  unsigned char reserved[64];
};

struct CUeglFrame {
  void *frame[3];
  unsigned width, height, depth, pitch, planeCount, numChannels;
  int frameType, eglColorFormat, cuFormat;
};

struct CUdevprop {
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], sharedMemPerBlock, totalConstantMemory;
  int SIMDWidth, memPitch, regsPerBlock, clockRate, textureAlign;
};

struct CUexecAffinityParam {
  CUexecAffinityType type;
  union {
    struct {
      unsigned val;
    } smCount;
  } param;
};

struct CUctxCreateParams {
  CUexecAffinityParam *execAffinityParams;
  int numExecAffinityParams;
  void *cigParams;
};

struct CUDA_MEMCPY2D {
  size_t srcXInBytes, srcY;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  CUarray srcArray;
  size_t srcPitch, dstXInBytes, dstY;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  CUarray dstArray;
  size_t dstPitch, WidthInBytes, Height;
};

/* CUDA_MEMCPY3D_PEER is the same, with contexts in the reserved fields. */
struct CUDA_MEMCPY3D {
  size_t srcXInBytes, srcY, srcZ, srcLOD;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  CUarray srcArray;
  void *reserved0;
  size_t srcPitch, srcHeight, dstXInBytes, dstY, dstZ, dstLOD;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  CUarray dstArray;
  void *reserved1;
  size_t dstPitch, dstHeight, WidthInBytes, Height, Depth;
};

struct CUDA_ARRAY_DESCRIPTOR {
  size_t Width, Height;
  CUarray_format Format;
  unsigned NumChannels;
};

struct CUDA_ARRAY3D_DESCRIPTOR {
  size_t Width, Height, Depth;
  CUarray_format Format;
  unsigned NumChannels, Flags;
};

struct CUDA_RESOURCE_VIEW_DESC {
  int format;
  size_t width, height, depth;
  unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer, reserved[16];
};

struct CUDA_TEXTURE_DESC {
  CUaddress_mode addressMode[3];
  CUfilter_mode filterMode;
  unsigned flags, maxAnisotropy;
  CUfilter_mode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp, borderColor[4];
  int reserved[12];
};

struct CUmemLocation {
  CUmemLocationType type;
  int id;
};

struct CUmemcpyAttributes {
  int srcAccessOrder;
  CUmemLocation srcLocHint, dstLocHint;
  unsigned flags;
};

typedef struct {
  int type;
  union {
    struct {
      CUdeviceptr ptr;
      size_t rowLength, layerHeight;
      CUmemLocation locHint;
    } ptr;
    struct {
      CUarray array;
      struct {
        size_t x, y, z;
      } offset;
    } array;
  } op;
} CUmemcpy3DOperand;

struct CUDA_MEMCPY3D_BATCH_OP {
  CUmemcpy3DOperand src, dst;
  struct {
    size_t width, height, depth;
  } extent;
  int srcAccessOrder;
  unsigned flags;
};

struct CUmemAccessDesc {
  CUmemLocation location;
  CUmemAccess_flags flags;
};

struct CUmemAllocationProp {
  CUmemAllocationType type;
  CUmemAllocationHandleType requestedHandleTypes;
  CUmemLocation location;
  void *win32HandleMetaData;
  unsigned char allocFlags[8];
};

struct CUmemPoolProps {
  CUmemAllocationType allocType;
  CUmemAllocationHandleType handleTypes;
  CUmemLocation location;
  void *win32SecurityAttributes;
  size_t maxSize;
  unsigned short usage;
  unsigned char gpuDirectRDMACapable, reserved[53];
};

typedef struct {
  CUlaunchAttributeID id;
  char pad[4];
  unsigned value[16];
} CUlaunchAttribute;

/* A union in CUDA's header, as is the next. */
struct CUstreamAttrValue {
  union {
    char pad[64];
    struct {
      void *base_ptr;
      size_t num_bytes;
      float hitRatio;
      int hitProp, missProp;
    } accessPolicyWindow;
    struct {
      unsigned char default_, remote;
    } memSyncDomainMap;
    int syncPolicy, priority, memSyncDomain;
  };
};

/* A value of 32 bits is the low half of value64. */
struct CUstreamBatchMemOpParams {
  union {
    CUstreamBatchMemOpType operation;
    struct {
      CUstreamBatchMemOpType operation;
      CUdeviceptr address;
      cuuint64_t value64;
      unsigned flags;
      CUdeviceptr alias;
    } waitValue;
    struct {
      CUstreamBatchMemOpType operation;
      CUdeviceptr address;
      cuuint64_t value64;
      unsigned flags;
      CUdeviceptr alias;
    } writeValue;
    struct {
      CUstreamBatchMemOpType operation;
      unsigned flags;
    } memoryBarrier;
    cuuint64_t pad[6];
  };
};

struct CUlaunchConfig {
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  CUstream hStream;
  CUlaunchAttribute *attrs;
  unsigned numAttrs;
};

struct CUdevResource {
  CUdevResourceType type;
  unsigned char _internal_padding[92]; // NOLINT(bugprone-reserved-identifier): NVIDIA's name
  union {
    struct {
      unsigned smCount, minSmPartitionSize, smCoscheduledAlignment, flags, localityDomainId;
    } sm;
    unsigned char _oversize[40]; // NOLINT(bugprone-reserved-identifier): NVIDIA's name
  };
  struct CUdevResource *nextResource;
};
