/* Part of cuda.h: the types of features that cusim lacks, so that a program which has them on a
 * path not taken still builds. The rarest are errors where they are named. */
#include "driver_unsupported_enums.h"
#include "unavailable.h"

typedef struct CUasyncCallbackEntry_st *CUasyncCallbackHandle;
typedef struct CUdevResourceDesc_st *CUdevResourceDesc;
typedef struct CUextMemory_st *CUexternalMemory;
typedef struct CUextSemaphore_st *CUexternalSemaphore;
typedef struct CUgraphicsResource_st *CUgraphicsResource;
typedef struct CUgreenCtx_st *CUgreenCtx;
typedef struct CUlogsCallbackEntry_st *CUlogsCallbackHandle;
typedef unsigned CUlogIterator;
typedef void (*CUlogsCallback)(void *, CUlogLevel, char *, size_t);

#define CU_MEM_CREATE_USAGE_TILE_POOL 1
#define CU_MEM_CREATE_USAGE_HW_DECOMPRESS 2
#define CU_MEM_POOL_CREATE_USAGE_HW_DECOMPRESS 2

/* ---- Fabric and multicast memory ---- */

typedef struct CUmemFabricHandle_st {
    unsigned char data[CU_IPC_HANDLE_SIZE];
} __CUSIM_VERSIONED(CUmemFabricHandle, 1);

typedef struct CUmulticastObjectProp_st {
    unsigned numDevices;
    size_t size;
    unsigned long long handleTypes, flags;
} __CUSIM_VERSIONED(CUmulticastObjectProp, 1);

/* ---- Textures and surfaces ---- */

typedef struct CUmipmappedArray_st *CUmipmappedArray;
typedef struct CUtexref_st *CUtexref;
typedef struct CUsurfref_st *CUsurfref;
typedef unsigned long long __CUSIM_VERSIONED(CUtexObject, 1), __CUSIM_VERSIONED(CUsurfObject, 1);

#define CUDA_ARRAY3D_LAYERED 0x1
#define CUDA_ARRAY3D_2DARRAY 0x1
#define CUDA_ARRAY3D_SURFACE_LDST 0x2
#define CUDA_ARRAY3D_CUBEMAP 0x4
#define CUDA_ARRAY3D_TEXTURE_GATHER 0x8
#define CUDA_ARRAY3D_DEPTH_TEXTURE 0x10
#define CUDA_ARRAY3D_COLOR_ATTACHMENT 0x20
#define CUDA_ARRAY3D_SPARSE 0x40
#define CUDA_ARRAY3D_DEFERRED_MAPPING 0x80
#define CUDA_ARRAY3D_VIDEO_ENCODE_DECODE 0x100

#define CU_PARAM_TR_DEFAULT (-1)
#define CU_TRSA_OVERRIDE_FORMAT 0x1
#define CU_TRSF_READ_AS_INTEGER 0x1
#define CU_TRSF_NORMALIZED_COORDINATES 0x2
#define CU_TRSF_SRGB 0x10
#define CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION 0x20
#define CU_TRSF_SEAMLESS_CUBEMAP 0x40

typedef struct CUDA_ARRAY_DESCRIPTOR_st {
    size_t Width, Height;
    CUarray_format Format;
    unsigned NumChannels;
} __CUSIM_VERSIONED(CUDA_ARRAY_DESCRIPTOR, 2);

typedef struct CUDA_ARRAY3D_DESCRIPTOR_st {
    size_t Width, Height, Depth;
    CUarray_format Format;
    unsigned NumChannels, Flags;
} __CUSIM_VERSIONED(CUDA_ARRAY3D_DESCRIPTOR, 2);

typedef struct CUDA_RESOURCE_DESC_st {
    CUresourcetype resType;
    union {
        struct {
            CUarray hArray;
        } array;
        struct {
            CUmipmappedArray hMipmappedArray;
        } mipmap;
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t sizeInBytes;
        } linear;
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t width, height, pitchInBytes;
        } pitch2D;
        int reserved[32];
    } res;
    unsigned flags;
} __CUSIM_VERSIONED(CUDA_RESOURCE_DESC, 1);

typedef struct CUDA_TEXTURE_DESC_st {
    CUaddress_mode addressMode[3];
    CUfilter_mode filterMode;
    unsigned flags, maxAnisotropy;
    CUfilter_mode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp, borderColor[4];
    int reserved[12];
} __CUSIM_VERSIONED(CUDA_TEXTURE_DESC, 1);

typedef struct CUDA_RESOURCE_VIEW_DESC_st {
    CUresourceViewFormat format;
    size_t width, height, depth;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer, reserved[16];
} __CUSIM_VERSIONED(CUDA_RESOURCE_VIEW_DESC, 1);

/* ---- The rest ---- */

#define __CUSIM_NO_DRIVER_TYPE(name, feature) \
    typedef struct __cusim_missing name __CUSIM_UNAVAILABLE(feature);
#define __CUSIM_NO_DRIVER_VALUE(name, feature) extern const int name __CUSIM_UNAVAILABLE(feature);
#include "driver_unsupported.def"
#undef __CUSIM_NO_DRIVER_TYPE
#undef __CUSIM_NO_DRIVER_VALUE
