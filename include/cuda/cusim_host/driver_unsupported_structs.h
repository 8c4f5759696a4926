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

/* ---- The rest ---- */

#define __CUSIM_NO_DRIVER_TYPE(name, feature) \
    typedef struct __cusim_missing name __CUSIM_UNAVAILABLE(feature);
#define __CUSIM_NO_DRIVER_VALUE(name, feature) extern const int name __CUSIM_UNAVAILABLE(feature);
#include "driver_unsupported.def"
#undef __CUSIM_NO_DRIVER_TYPE
#undef __CUSIM_NO_DRIVER_VALUE
