// CUDA arrays. Each is one allocation of the device's, with all its levels, whose rows have no
// gaps.
#ifndef CUSIM_CUDART_ARRAY_H
#define CUSIM_CUDART_ARRAY_H

#include "cudart/transfer.h"
#include "sim/memory/texture.h"

enum {
    TEXTURE_ALIGNMENT = 256,
    TEXTURE_PITCH_ALIGNMENT = 32,
    MAX_TEXTURE_WIDTH = 131072,
    MAX_TEXTURE_HEIGHT = 65536,
    MAX_TEXTURE_SIDE = 32768, // with levels, layers or faces
    MAX_TEXTURE_3D = 16384,
    MAX_TEXTURE_LAYERS = 2048,
    MAX_CUBEMAP_LAYERS = MAX_TEXTURE_LAYERS / CUBE_FACES * CUBE_FACES,
    MAX_LINEAR_TEXELS = 1 << 28,
    MAX_PITCHED_HEIGHT = 65000,
    MAX_TEXTURE_PITCH = 2097120,
};

#define PACKED_FORMATS "compressed and packed texture formats"

typedef struct CudaArray {
    Texels texels;
    struct cudaChannelFormatDesc channels;
    struct cudaExtent extent; // as it was asked for, with 0 for an axis that it lacks
    unsigned flags;
    Device *device;
} CudaArray;

// A level of a mipmapped array is an array too. cudaErrorInvalidResourceHandle if there is none.
cudaError_t array_find(cudaArray_const_t handle, CudaArray *array);
cudaError_t array_find_mipmapped(cudaMipmappedArray_const_t handle, CudaArray *array);

// One end of a copy: an array, or else pitched memory.
typedef struct CopyEnd {
    bool is_array;
    cudaArray_const_t array;
    struct cudaPos position; // whose x counts bytes
    struct cudaPitchedPtr memory;
} CopyEnd;

cudaError_t array_copy_box(CopyEnd to, CopyEnd from, struct cudaExtent extent,
                           enum cudaMemcpyKind kind, Ordering ordering);
cudaError_t array_copy_3d(const struct cudaMemcpy3DParms *copy, Ordering ordering);

// The bytes run on from row to row.
cudaError_t array_copy_run(CopyEnd to, CopyEnd from, size_t size, enum cudaMemcpyKind kind,
                           Ordering ordering);

// Ends the program, blaming `caller`, for a format that cusim lacks.
cudaError_t texel_format_of(const struct cudaChannelFormatDesc *channels, const void *caller,
                            TexelFormat *format);

#endif
