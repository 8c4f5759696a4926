/* Part of cuda.h: handles, flags that are macros, and structs. */
#include "driver_enums.h"

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;

/* ---- Devices and contexts ---- */

typedef int __CUSIM_VERSIONED(CUdevice, 1);
typedef struct CUctx_st *CUcontext;

#define CU_DEVICE_CPU ((CUdevice)(-1))
#define CU_DEVICE_INVALID ((CUdevice)(-2))

#ifndef CU_UUID_HAS_BEEN_DEFINED
#define CU_UUID_HAS_BEEN_DEFINED
typedef struct CUuuid_st {
    char bytes[16];
} CUuuid;
#endif

typedef struct CUdevprop_st {
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    int sharedMemPerBlock, totalConstantMemory, SIMDWidth, memPitch, regsPerBlock;
    int clockRate, textureAlign;
} __CUSIM_VERSIONED(CUdevprop, 1);

typedef struct CUexecAffinitySmCount_st {
    unsigned val;
} __CUSIM_VERSIONED(CUexecAffinitySmCount, 1);

typedef struct CUexecAffinityParam_st {
    CUexecAffinityType type;
    union {
        CUexecAffinitySmCount smCount;
    } param;
} __CUSIM_VERSIONED(CUexecAffinityParam, 1);

typedef struct CUctxCreateParams_st {
    CUexecAffinityParam *execAffinityParams;
    int numExecAffinityParams;
    struct CUctxCigParam_st *cigParams;
} CUctxCreateParams;

/* ---- Streams ---- */

typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef void (*CUhostFn)(void *);
typedef void (*CUstreamCallback)(CUstream, CUresult, void *);

#define CU_STREAM_LEGACY ((CUstream)1)
#define CU_STREAM_PER_THREAD ((CUstream)2)

/* ---- Memory ---- */

typedef unsigned long long __CUSIM_VERSIONED(CUdeviceptr, 2);
typedef unsigned long long __CUSIM_VERSIONED(CUmemGenericAllocationHandle, 1);
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct CUarray_st *CUarray;

#define CU_MEMHOSTALLOC_PORTABLE 1
#define CU_MEMHOSTALLOC_DEVICEMAP 2
#define CU_MEMHOSTALLOC_WRITECOMBINED 4

#define CU_MEMHOSTREGISTER_PORTABLE 1
#define CU_MEMHOSTREGISTER_DEVICEMAP 2
#define CU_MEMHOSTREGISTER_IOMEMORY 4
#define CU_MEMHOSTREGISTER_READ_ONLY 8

typedef struct CUmemLocation_st {
    CUmemLocationType type;
    int id;
} __CUSIM_VERSIONED(CUmemLocation, 1);

typedef struct CUmemAccessDesc_st {
    CUmemLocation location;
    CUmemAccess_flags flags;
} __CUSIM_VERSIONED(CUmemAccessDesc, 1);

typedef struct CUmemAllocationProp_st {
    CUmemAllocationType type;
    CUmemAllocationHandleType requestedHandleTypes;
    CUmemLocation location;
    void *win32HandleMetaData;
    struct {
        unsigned char compressionType, gpuDirectRDMACapable;
        unsigned short usage;
        unsigned char reserved[4];
    } allocFlags;
} __CUSIM_VERSIONED(CUmemAllocationProp, 1);

typedef struct CUmemPoolProps_st {
    CUmemAllocationType allocType;
    CUmemAllocationHandleType handleTypes;
    CUmemLocation location;
    void *win32SecurityAttributes;
    size_t maxSize;
    unsigned short usage;
    unsigned char reserved[54];
} __CUSIM_VERSIONED(CUmemPoolProps, 1);

/* The memory at one end of a copy. */
#define __CUSIM_COPY_END(end, Pointer) \
    CUmemorytype end##MemoryType;      \
    Pointer end##Host;                 \
    CUdeviceptr end##Device;           \
    CUarray end##Array

typedef struct CUDA_MEMCPY2D_st {
    size_t srcXInBytes, srcY;
    __CUSIM_COPY_END(src, const void *);
    size_t srcPitch;
    size_t dstXInBytes, dstY;
    __CUSIM_COPY_END(dst, void *);
    size_t dstPitch;
    size_t WidthInBytes, Height;
} __CUSIM_VERSIONED(CUDA_MEMCPY2D, 2);

#define __CUSIM_COPY_3D(Extra, srcExtra, dstExtra) \
    size_t srcXInBytes, srcY, srcZ, srcLOD;        \
    __CUSIM_COPY_END(src, const void *);           \
    Extra srcExtra;                                \
    size_t srcPitch, srcHeight;                    \
    size_t dstXInBytes, dstY, dstZ, dstLOD;        \
    __CUSIM_COPY_END(dst, void *);                 \
    Extra dstExtra;                                \
    size_t dstPitch, dstHeight;                    \
    size_t WidthInBytes, Height, Depth

typedef struct CUDA_MEMCPY3D_st {
    __CUSIM_COPY_3D(void *, reserved0, reserved1);
} __CUSIM_VERSIONED(CUDA_MEMCPY3D, 2);

typedef struct CUDA_MEMCPY3D_PEER_st {
    __CUSIM_COPY_3D(CUcontext, srcContext, dstContext);
} __CUSIM_VERSIONED(CUDA_MEMCPY3D_PEER, 1);

#undef __CUSIM_COPY_3D
#undef __CUSIM_COPY_END

/* ---- Code and launches ---- */

typedef struct CUmod_st *CUmodule;
typedef struct CUlib_st *CUlibrary;
typedef struct CUfunc_st *CUfunction;
typedef struct CUkern_st *CUkernel;
typedef struct CUlinkState_st *CUlinkState;
typedef size_t (*CUoccupancyB2DSize)(int);

#define CU_COMPUTE_ACCELERATED_TARGET_BASE 0x10000
#define CU_COMPUTE_FAMILY_TARGET_BASE 0x20000

#define CU_LAUNCH_KERNEL_REQUIRED_BLOCK_DIM 1
#define CU_LAUNCH_PARAM_END_AS_INT 0
#define CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT 1
#define CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT 2
#define CU_LAUNCH_PARAM_END ((void *)0)
#define CU_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define CU_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)

typedef struct CUlibraryHostUniversalFunctionAndDataTable_st {
    void *functionTable;
    size_t functionWindowSize;
    void *dataTable;
    size_t dataWindowSize;
} CUlibraryHostUniversalFunctionAndDataTable;

typedef struct CUaccessPolicyWindow_st {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    CUaccessProperty hitProp, missProp;
} __CUSIM_VERSIONED(CUaccessPolicyWindow, 1);

typedef struct CUlaunchMemSyncDomainMap_st {
    unsigned char default_, remote;
} CUlaunchMemSyncDomainMap;

typedef union CUlaunchAttributeValue_union {
    char pad[64];
    CUaccessPolicyWindow accessPolicyWindow;
    int cooperative, programmaticStreamSerializationAllowed, priority;
    unsigned sharedMemCarveout, nvlinkUtilCentricScheduling;
    CUsynchronizationPolicy syncPolicy;
    CUclusterSchedulingPolicy clusterSchedulingPolicyPreference;
    CUlaunchMemSyncDomainMap memSyncDomainMap;
    CUlaunchMemSyncDomain memSyncDomain;
    struct {
        unsigned x, y, z;
    } clusterDim, preferredClusterDim;
    struct {
        CUevent event;
        int flags, triggerAtBlockStart;
    } programmaticEvent;
    struct {
        CUevent event;
        int flags;
    } launchCompletionEvent;
    struct {
        int deviceUpdatable;
        struct CUgraphDeviceUpdatableNode_st *devNode;
    } deviceUpdatableKernelNode;
} CUlaunchAttributeValue;

typedef struct CUlaunchAttribute_st {
    CUlaunchAttributeID id;
    char pad[4];
    CUlaunchAttributeValue value;
} CUlaunchAttribute;

typedef struct CUlaunchConfig_st {
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    CUstream hStream;
    CUlaunchAttribute *attrs;
    unsigned numAttrs;
} CUlaunchConfig;

/* A stream's attributes are some of a launch's. */
typedef CUlaunchAttributeID CUstreamAttrID;
typedef CUlaunchAttributeValue __CUSIM_VERSIONED(CUstreamAttrValue, 1);
#define CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
#define CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
#define CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP
#define CU_STREAM_ATTRIBUTE_PRIORITY CU_LAUNCH_ATTRIBUTE_PRIORITY
#define CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY

/* ---- Sharing between processes ---- */

typedef enum CUipcMem_flags_enum { CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1 } CUipcMem_flags;

#define CU_IPC_HANDLE_SIZE 64

typedef struct CUipcEventHandle_st {
    char reserved[CU_IPC_HANDLE_SIZE];
} __CUSIM_VERSIONED(CUipcEventHandle, 1);

typedef struct CUipcMemHandle_st {
    char reserved[CU_IPC_HANDLE_SIZE];
} __CUSIM_VERSIONED(CUipcMemHandle, 1);

typedef struct CUmemPoolPtrExportData_st {
    unsigned char reserved[64];
} __CUSIM_VERSIONED(CUmemPoolPtrExportData, 1);
