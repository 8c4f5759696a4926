// The many forms of cuMemcpy and cuMemset.
#include "driver/transfer.h"

#include "driver/context.h"

static Ordering blocking(void) {
    return (Ordering){.stream = call_name_stream(NULL)};
}

static Ordering async_in(CUstream stream) {
    return (Ordering){.stream = stream, .async = true};
}

static Outcome copy_1d(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                       Ordering ordering) {
    return runtime.transfer_copy((Layout){.start = to}, (Layout){.start = (char *)from},
                                 (struct cudaExtent){size, 1, 1}, kind, ordering);
}

Outcome on_cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return copy_1d(as_pointer(to), as_pointer(from), size, cudaMemcpyDefault, blocking());
}

Outcome on_cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy_1d(as_pointer(to), as_pointer(from), size, cudaMemcpyDefault, async_in(stream));
}

Outcome on_cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) {
    return copy_1d(as_pointer(to), from, size, cudaMemcpyHostToDevice, blocking());
}

Outcome on_cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    return copy_1d(as_pointer(to), from, size, cudaMemcpyHostToDevice, async_in(stream));
}

Outcome on_cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) {
    return copy_1d(to, as_pointer(from), size, cudaMemcpyDeviceToHost, blocking());
}

Outcome on_cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy_1d(to, as_pointer(from), size, cudaMemcpyDeviceToHost, async_in(stream));
}

Outcome on_cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return copy_1d(as_pointer(to), as_pointer(from), size, cudaMemcpyDeviceToDevice, blocking());
}

Outcome on_cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy_1d(as_pointer(to), as_pointer(from), size, cudaMemcpyDeviceToDevice,
                   async_in(stream));
}

Outcome on_cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                        CUcontext from_context, size_t size) {
    Ordering ordering = blocking();
    ordering.serial = true;
    return context_check(to_context) ?: context_check(from_context)
        ?: copy_1d(as_pointer(to), as_pointer(from), size, cudaMemcpyDeviceToDevice, ordering);
}

Outcome on_cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                             CUcontext from_context, size_t size, CUstream stream) {
    return context_check(to_context) ?: context_check(from_context)
        ?: on_cuMemcpyDtoDAsync_v2(to, from, size, stream);
}

// ---- Boxes ----

// One end of a copy. No array can exist, since cuArrayCreate is refused.
static Outcome locate(CUmemorytype type, const void *host, CUdeviceptr device, size_t pitch,
                      size_t height, struct cudaExtent extent, struct cudaPitchedPtr *memory) {
    if (type != CU_MEMORYTYPE_HOST && type != CU_MEMORYTYPE_DEVICE && type != CU_MEMORYTYPE_UNIFIED)
        return CUDA_ERROR_INVALID_VALUE;
    // A pitch or a height of 0 stands for the box's own.
    *memory =
        (struct cudaPitchedPtr){type == CU_MEMORYTYPE_HOST ? (void *)host : as_pointer(device),
                                pitch ?: extent.width, extent.width, height ?: extent.height};
    return CUDA_SUCCESS;
}

Outcome copy_to_runtime(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *converted) {
    if (!copy || copy->srcLOD || copy->dstLOD)
        return CUDA_ERROR_INVALID_VALUE;
    struct cudaExtent extent = {copy->WidthInBytes, copy->Height, copy->Depth};
    bool to_device = copy->dstMemoryType == CU_MEMORYTYPE_DEVICE;
    bool from_device = copy->srcMemoryType == CU_MEMORYTYPE_DEVICE;
    *converted =
        (struct cudaMemcpy3DParms){.srcPos = {copy->srcXInBytes, copy->srcY, copy->srcZ},
                                   .dstPos = {copy->dstXInBytes, copy->dstY, copy->dstZ},
                                   .extent = extent,
                                   .kind = to_device && from_device ? cudaMemcpyDeviceToDevice
                                           : to_device              ? cudaMemcpyHostToDevice
                                           : from_device            ? cudaMemcpyDeviceToHost
                                                                    : cudaMemcpyDefault};
    return locate(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstPitch,
                  copy->dstHeight, extent, &converted->dstPtr)
               ?: locate(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcPitch,
                         copy->srcHeight, extent, &converted->srcPtr);
}

static CUmemorytype type_of_end(enum cudaMemcpyKind kind, enum cudaMemcpyKind is_only_device) {
    return kind == cudaMemcpyDefault                                    ? CU_MEMORYTYPE_UNIFIED
           : kind == cudaMemcpyDeviceToDevice || kind == is_only_device ? CU_MEMORYTYPE_DEVICE
                                                                        : CU_MEMORYTYPE_HOST;
}

CUDA_MEMCPY3D copy_from_runtime(const struct cudaMemcpy3DParms *copy) {
#define END(end, kind_if_device)                                                                 \
    .end##XInBytes = copy->end##Pos.x, .end##Y = copy->end##Pos.y, .end##Z = copy->end##Pos.z,   \
    .end##MemoryType = type_of_end(copy->kind, kind_if_device), .end##Host = copy->end##Ptr.ptr, \
    .end##Device = (uintptr_t)copy->end##Ptr.ptr, .end##Pitch = copy->end##Ptr.pitch,            \
    .end##Height = copy->end##Ptr.ysize
    return (CUDA_MEMCPY3D){END(src, cudaMemcpyDeviceToHost), END(dst, cudaMemcpyHostToDevice),
                           .WidthInBytes = copy->extent.width, .Height = copy->extent.height,
                           .Depth = copy->extent.depth};
}

static Outcome copy_3d(const CUDA_MEMCPY3D *given, Ordering ordering) {
    struct cudaMemcpy3DParms copy;
    Layout to, from;
    return copy_to_runtime(given, &copy) ?: runtime.layout_from_pitched(copy.dstPtr, copy.dstPos, copy.extent, &to)
        ?: runtime.layout_from_pitched(copy.srcPtr, copy.srcPos, copy.extent, &from)
        ?: runtime.transfer_copy(to, from, copy.extent, copy.kind, ordering);
}

static Outcome copy_2d(const CUDA_MEMCPY2D *copy, Ordering ordering) {
    if (!copy)
        return CUDA_ERROR_INVALID_VALUE;
#define SAME(field) .field = copy->field
    return copy_3d(&(CUDA_MEMCPY3D){SAME(srcXInBytes), SAME(srcY), SAME(srcMemoryType),
                                    SAME(srcHost), SAME(srcDevice), SAME(srcPitch),
                                    SAME(dstXInBytes), SAME(dstY), SAME(dstMemoryType),
                                    SAME(dstHost), SAME(dstDevice), SAME(dstPitch),
                                    SAME(WidthInBytes), SAME(Height), .Depth = 1},
                   ordering);
}

// Its contexts lie where the other struct has reserved fields.
static Outcome copy_3d_peer(const CUDA_MEMCPY3D_PEER *copy, Ordering ordering) {
    if (!copy)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_MEMCPY3D plain;
    memcpy(&plain, copy, sizeof plain);
    ordering.serial = !ordering.async;
    return context_check(copy->srcContext) ?: context_check(copy->dstContext)
        ?: copy_3d(&plain, ordering);
}

Outcome on_cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy) {
    return copy_2d(copy, blocking());
}

Outcome on_cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy) {
    return copy_2d(copy, blocking());
}

Outcome on_cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream) {
    return copy_2d(copy, async_in(stream));
}

Outcome on_cuMemcpy3D_v2(const CUDA_MEMCPY3D *copy) {
    return copy_3d(copy, blocking());
}

Outcome on_cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream) {
    return copy_3d(copy, async_in(stream));
}

Outcome on_cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy) {
    return copy_3d_peer(copy, blocking());
}

Outcome on_cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream) {
    return copy_3d_peer(copy, async_in(stream));
}

// ---- Fills ----

// `width` counts elements, each of `size` bytes.
static Outcome fill(CUdeviceptr start, size_t pitch, uint32_t value, unsigned size, size_t width,
                    size_t height, Ordering ordering) {
    return runtime.transfer_fill_elements(
        (struct cudaMemsetParamsV2){as_pointer(start), pitch, value, size, width, height},
        ordering);
}

#define FILLS(bits, Element)                                                                       \
    Outcome on_cuMemsetD##bits##_v2(CUdeviceptr to, Element value, size_t count) {                 \
        return fill(to, 0, value, sizeof value, count, 1, blocking());                             \
    }                                                                                              \
    Outcome on_cuMemsetD##bits##Async(CUdeviceptr to, Element value, size_t count,                 \
                                      CUstream stream) {                                           \
        return fill(to, 0, value, sizeof value, count, 1, async_in(stream));                       \
    }                                                                                              \
    Outcome on_cuMemsetD2D##bits##_v2(CUdeviceptr to, size_t pitch, Element value, size_t width,   \
                                      size_t height) {                                             \
        return fill(to, pitch, value, sizeof value, width, height, blocking());                    \
    }                                                                                              \
    Outcome on_cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, Element value, size_t width, \
                                        size_t height, CUstream stream) {                          \
        return fill(to, pitch, value, sizeof value, width, height, async_in(stream));              \
    }

FILLS(8, unsigned char)
FILLS(16, unsigned short)
FILLS(32, unsigned)
