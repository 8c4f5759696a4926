// The many forms of cudaMemcpy and cudaMemset. Compiled twice: see per_thread.c.
#include "cudart/array.h"
#include "cudart/symbol.h"
#include "sim/memory/parallel_copy.h"

static const struct cudaPos origin;

static Ordering blocking(void) {
    return (Ordering){.stream = api_name_stream(NULL)};
}

static Ordering async_in(cudaStream_t stream) {
    return (Ordering){.stream = api_name_stream(stream), .async = true};
}

static cudaError_t copy_1d(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                           Ordering ordering) {
    return api_return(transfer_copy((Layout){.start = to}, (Layout){.start = (char *)from},
                                    (struct cudaExtent){size, 1, 1}, kind, ordering));
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *copy, Ordering ordering) {
    return api_return(api_check(copy) ?: array_copy_3d(copy, ordering));
}

static CopyEnd in_array(cudaArray_const_t array, size_t x, size_t y) {
    return (CopyEnd){true, array, .position = {x, y, 0}};
}

static CopyEnd in_memory(const void *start, size_t pitch) {
    return (CopyEnd){.memory = {.ptr = (void *)start, .pitch = pitch}};
}

static cudaError_t copy_rows(CopyEnd to, CopyEnd from, size_t width, size_t height,
                             enum cudaMemcpyKind kind, Ordering ordering) {
    return api_return(
        array_copy_box(to, from, (struct cudaExtent){width, height, 1}, kind, ordering));
}

static cudaError_t copy_run(CopyEnd to, CopyEnd from, size_t size, enum cudaMemcpyKind kind,
                            Ordering ordering) {
    return api_return(array_copy_run(to, from, size, kind, ordering));
}

static cudaError_t copy_peer(void *to, int to_device, const void *from, int from_device,
                             size_t size, Ordering ordering) {
    ordering.serial = !ordering.async;
    cudaError_t error = api_check_device(to_device, true) ?: api_check_device(from_device, true);
    return error ? api_return(error) : copy_1d(to, from, size, cudaMemcpyDeviceToDevice, ordering);
}

static cudaError_t copy_3d_peer(const struct cudaMemcpy3DPeerParms *copy, Ordering ordering) {
    ordering.serial = !ordering.async;
    cudaError_t error = api_check(copy) ?: api_check_device(copy->srcDevice, true) ?: api_check_device(copy->dstDevice, true);
    if (error)
        return api_return(error);
    struct cudaMemcpy3DParms plain = {
        copy->srcArray, copy->srcPos, copy->srcPtr, copy->dstArray,
        copy->dstPos,   copy->dstPtr, copy->extent, cudaMemcpyDeviceToDevice};
    return copy_3d(&plain, ordering);
}

static cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                                  enum cudaMemcpyKind kind, Ordering ordering) {
    void *to = NULL;
    cudaError_t error = symbol_locate(symbol, size, offset, kind, cudaMemcpyHostToDevice, &to);
    return error ? error : copy_1d(to, from, size, kind, ordering);
}

static cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, Ordering ordering) {
    void *from = NULL;
    cudaError_t error = symbol_locate(symbol, size, offset, kind, cudaMemcpyDeviceToHost, &from);
    return error ? error : copy_1d(to, from, size, kind, ordering);
}

static cudaError_t fill_3d(struct cudaPitchedPtr memory, int value, struct cudaExtent extent,
                           Ordering ordering) {
    Layout to;
    cudaError_t error = api_check(!layout_from_pitched(memory, origin, extent, &to));
    return api_return(error ? error : transfer_fill(to, pattern_of_byte(value), extent, ordering));
}

static cudaError_t fill_2d(void *pointer, size_t pitch, int value, size_t width, size_t height,
                           Ordering ordering) {
    return fill_3d((struct cudaPitchedPtr){.ptr = pointer, .pitch = pitch}, value,
                   (struct cudaExtent){width, height, 1}, ordering);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    return copy_1d(to, from, size, kind, blocking());
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return copy_1d(to, from, size, kind, async_in(stream));
}

cudaError_t cudaMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind) {
    return copy_rows(in_memory(to, toPitch), in_memory(from, fromPitch), width, height, kind,
                     blocking());
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
    return copy_rows(in_memory(to, toPitch), in_memory(from, fromPitch), width, height, kind,
                     async_in(stream));
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
    return copy_3d(copy, blocking());
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
    return copy_3d(copy, async_in(stream));
}

cudaError_t cudaMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice, size_t size) {
    return copy_peer(to, toDevice, from, fromDevice, size, blocking());
}

cudaError_t cudaMemcpyPeerAsync(void *to, int toDevice, const void *from, int fromDevice,
                                size_t size, cudaStream_t stream) {
    return copy_peer(to, toDevice, from, fromDevice, size, async_in(stream));
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *copy) {
    return copy_3d_peer(copy, blocking());
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *copy, cudaStream_t stream) {
    return copy_3d_peer(copy, async_in(stream));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) {
    return copy_rows(in_array(to, x, y), in_memory(from, pitch), width, height, kind, blocking());
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_rows(in_array(to, x, y), in_memory(from, pitch), width, height, kind,
                     async_in(stream));
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind) {
    return copy_rows(in_memory(to, pitch), in_array(from, x, y), width, height, kind, blocking());
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_rows(in_memory(to, pitch), in_array(from, x, y), width, height, kind,
                     async_in(stream));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                                     size_t fromX, size_t fromY, size_t width, size_t height,
                                     enum cudaMemcpyKind kind) {
    return copy_rows(in_array(to, toX, toY), in_array(from, fromX, fromY), width, height, kind,
                     blocking());
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              enum cudaMemcpyKind kind) {
    return copy_run(in_array(to, x, y), in_memory(from, 0), size, kind, blocking());
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_run(in_array(to, x, y), in_memory(from, 0), size, kind, async_in(stream));
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                enum cudaMemcpyKind kind) {
    return copy_run(in_memory(to, 0), in_array(from, x, y), size, kind, blocking());
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_run(in_memory(to, 0), in_array(from, x, y), size, kind, async_in(stream));
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                                   size_t fromX, size_t fromY, size_t size,
                                   enum cudaMemcpyKind kind) {
    return copy_run(in_array(to, toX, toY), in_array(from, fromX, fromY), size, kind, blocking());
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
    return copy_to_symbol(symbol, from, size, offset, kind, blocking());
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_to_symbol(symbol, from, size, offset, kind, async_in(stream));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
    return copy_from_symbol(to, symbol, size, offset, kind, blocking());
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_from_symbol(to, symbol, size, offset, kind, async_in(stream));
}

cudaError_t cudaMemset(void *pointer, int value, size_t size) {
    return fill_2d(pointer, size, value, size, 1, blocking());
}

cudaError_t cudaMemsetAsync(void *pointer, int value, size_t size, cudaStream_t stream) {
    return fill_2d(pointer, size, value, size, 1, async_in(stream));
}

cudaError_t cudaMemset2D(void *pointer, size_t pitch, int value, size_t width, size_t height) {
    return fill_2d(pointer, pitch, value, width, height, blocking());
}

cudaError_t cudaMemset2DAsync(void *pointer, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    return fill_2d(pointer, pitch, value, width, height, async_in(stream));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pointer, int value, struct cudaExtent extent) {
    return fill_3d(pointer, value, extent, blocking());
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pointer, int value, struct cudaExtent extent,
                              cudaStream_t stream) {
    return fill_3d(pointer, value, extent, async_in(stream));
}
