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

// The runtime counts across an array in elements. 1 if there is no such array.
static size_t element_bytes(cudaArray_t handle) {
    CudaArray array;
    return !handle || runtime.array_find(handle, &array) ? 1 : texel_bytes(array.texels.format);
}

// One end of a copy.
static Outcome locate(CUmemorytype type, const void *host, CUdeviceptr device, CUarray array,
                      size_t pitch, size_t height, struct cudaExtent extent,
                      struct cudaPitchedPtr *memory, cudaArray_t *in_array) {
    if (type == CU_MEMORYTYPE_ARRAY)
        return (*in_array = (cudaArray_t)array) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    if (type != CU_MEMORYTYPE_HOST && type != CU_MEMORYTYPE_DEVICE && type != CU_MEMORYTYPE_UNIFIED)
        return CUDA_ERROR_INVALID_VALUE;
    // A pitch or a height of 0 stands for the box's own.
    *memory =
        (struct cudaPitchedPtr){type == CU_MEMORYTYPE_HOST ? (void *)host : as_pointer(device),
                                pitch ?: extent.width, extent.width, height ?: extent.height};
    return CUDA_SUCCESS;
}

static Outcome count_elements(size_t *bytes, cudaArray_t array) {
    size_t element = element_bytes(array), rest = *bytes % element;
    *bytes /= element;
    return rest ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

static bool is_on_device(CUmemorytype type) {
    return type == CU_MEMORYTYPE_DEVICE || type == CU_MEMORYTYPE_ARRAY;
}

Outcome copy_to_runtime(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *converted) {
    if (!copy || copy->srcLOD || copy->dstLOD)
        return CUDA_ERROR_INVALID_VALUE;
    struct cudaExtent extent = {copy->WidthInBytes, copy->Height, copy->Depth};
    bool to_device = is_on_device(copy->dstMemoryType);
    bool from_device = is_on_device(copy->srcMemoryType);
    // Such an address may be the host's.
    bool is_unified = copy->dstMemoryType == CU_MEMORYTYPE_UNIFIED ||
                      copy->srcMemoryType == CU_MEMORYTYPE_UNIFIED;
    *converted =
        (struct cudaMemcpy3DParms){.srcPos = {copy->srcXInBytes, copy->srcY, copy->srcZ},
                                   .dstPos = {copy->dstXInBytes, copy->dstY, copy->dstZ},
                                   .extent = extent,
                                   .kind = is_unified                 ? cudaMemcpyDefault
                                           : to_device && from_device ? cudaMemcpyDeviceToDevice
                                           : to_device                ? cudaMemcpyHostToDevice
                                           : from_device              ? cudaMemcpyDeviceToHost
                                                                      : cudaMemcpyDefault};
#define LOCATE(end)                                                                      \
    (locate(copy->end##MemoryType, copy->end##Host, copy->end##Device, copy->end##Array, \
            copy->end##Pitch, copy->end##Height, extent, &converted->end##Ptr,           \
            &converted->end##Array)                                                      \
         ?: count_elements(&converted->end##Pos.x, converted->end##Array))
    Outcome outcome = LOCATE(dst) ?: LOCATE(src);
    return outcome
               ?: count_elements(&converted->extent.width,
                                 converted->dstArray ?: converted->srcArray);
}

static CUmemorytype type_of_end(enum cudaMemcpyKind kind, enum cudaMemcpyKind is_only_device) {
    return kind == cudaMemcpyDefault                                    ? CU_MEMORYTYPE_UNIFIED
           : kind == cudaMemcpyDeviceToDevice || kind == is_only_device ? CU_MEMORYTYPE_DEVICE
                                                                        : CU_MEMORYTYPE_HOST;
}

CUDA_MEMCPY3D copy_from_runtime(const struct cudaMemcpy3DParms *copy) {
#define END(end, kind_if_device)                                                          \
    .end##XInBytes = copy->end##Pos.x * element_bytes(copy->end##Array),                  \
    .end##Y = copy->end##Pos.y, .end##Z = copy->end##Pos.z,                               \
    .end##MemoryType =                                                                    \
        copy->end##Array ? CU_MEMORYTYPE_ARRAY : type_of_end(copy->kind, kind_if_device), \
    .end##Array = (CUarray)copy->end##Array, .end##Host = copy->end##Ptr.ptr,             \
    .end##Device = (uintptr_t)copy->end##Ptr.ptr, .end##Pitch = copy->end##Ptr.pitch,     \
    .end##Height = copy->end##Ptr.ysize
    return (CUDA_MEMCPY3D){END(src, cudaMemcpyDeviceToHost), END(dst, cudaMemcpyHostToDevice),
                           .WidthInBytes =
                               copy->extent.width * element_bytes(copy->dstArray ?: copy->srcArray),
                           .Height = copy->extent.height, .Depth = copy->extent.depth};
}

static Outcome copy_3d(const CUDA_MEMCPY3D *given, Ordering ordering) {
    struct cudaMemcpy3DParms copy;
    return copy_to_runtime(given, &copy) ?: (Outcome)runtime.array_copy_3d(&copy, ordering);
}

static Outcome copy_2d(const CUDA_MEMCPY2D *copy, Ordering ordering) {
    if (!copy)
        return CUDA_ERROR_INVALID_VALUE;
#define SAME(field) .field = copy->field
    return copy_3d(&(CUDA_MEMCPY3D){SAME(srcXInBytes), SAME(srcY), SAME(srcMemoryType),
                                    SAME(srcHost), SAME(srcDevice), SAME(srcArray), SAME(srcPitch),
                                    SAME(dstXInBytes), SAME(dstY), SAME(dstMemoryType),
                                    SAME(dstHost), SAME(dstDevice), SAME(dstArray), SAME(dstPitch),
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

// ---- Arrays of one dimension ----

static CopyEnd in_array(CUarray array, size_t offset) {
    return (CopyEnd){true, (cudaArray_t)array, .position.x = offset};
}

static CopyEnd in_memory(const void *start) {
    return (CopyEnd){.memory.ptr = (void *)start};
}

Outcome on_cuMemcpyHtoA_v2(CUarray to, size_t offset, const void *from, size_t size) {
    return runtime.array_copy_run(in_array(to, offset), in_memory(from), size,
                                  cudaMemcpyHostToDevice, blocking());
}

Outcome on_cuMemcpyHtoAAsync_v2(CUarray to, size_t offset, const void *from, size_t size,
                                CUstream stream) {
    return runtime.array_copy_run(in_array(to, offset), in_memory(from), size,
                                  cudaMemcpyHostToDevice, async_in(stream));
}

Outcome on_cuMemcpyAtoH_v2(void *to, CUarray from, size_t offset, size_t size) {
    return runtime.array_copy_run(in_memory(to), in_array(from, offset), size,
                                  cudaMemcpyDeviceToHost, blocking());
}

Outcome on_cuMemcpyAtoHAsync_v2(void *to, CUarray from, size_t offset, size_t size,
                                CUstream stream) {
    return runtime.array_copy_run(in_memory(to), in_array(from, offset), size,
                                  cudaMemcpyDeviceToHost, async_in(stream));
}

Outcome on_cuMemcpyDtoA_v2(CUarray to, size_t offset, CUdeviceptr from, size_t size) {
    return runtime.array_copy_run(in_array(to, offset), in_memory(as_pointer(from)), size,
                                  cudaMemcpyDeviceToDevice, blocking());
}

Outcome on_cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t offset, size_t size) {
    return runtime.array_copy_run(in_memory(as_pointer(to)), in_array(from, offset), size,
                                  cudaMemcpyDeviceToDevice, blocking());
}

Outcome on_cuMemcpyAtoA_v2(CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                           size_t size) {
    return runtime.array_copy_run(in_array(to, to_offset), in_array(from, from_offset), size,
                                  cudaMemcpyDeviceToDevice, blocking());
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
