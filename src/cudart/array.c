// A handle is the address of the array's texels, with a bit set that keeps it from being used as a
// pointer. The allocation's flags are the number of its shape, so nothing else has to be freed.
#include "cudart/array.h"

#include "cudart/range.h"
#include "sim/device/listener.h"

#include <pthread.h>
#include <search.h>

#define ARRAY_TAG ((uintptr_t)1 << 60)
#define MIPMAPPED_TAG ((uintptr_t)1 << 61)

// What was asked for. It has no padding.
typedef struct Shape {
    struct cudaExtent extent;
    struct cudaChannelFormatDesc channels;
    unsigned flags, levels, number;
} Shape;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *shapes_by_value;
static Shape **shapes;

static int compare_shapes(const void *a, const void *b) {
    return memcmp(a, b, offsetof(Shape, number));
}

static unsigned shape_number(const Shape *shape) {
    static unsigned count;
    pthread_mutex_lock(&lock);
    Shape **found = report_unless_allocated(tsearch(shape, &shapes_by_value, compare_shapes));
    if (*found == shape) {
        shapes = report_unless_allocated(realloc(shapes, (count + 1) * sizeof(Shape *)));
        *found = shapes[count] = report_unless_allocated(malloc(sizeof *shape));
        **found = *shape;
        (*found)->number = count++;
    }
    unsigned number = (*found)->number;
    pthread_mutex_unlock(&lock);
    return number;
}

cudaError_t texel_format_of(const struct cudaChannelFormatDesc *channels, const void *caller,
                            TexelFormat *format) {
    unsigned kind = channels->f, normalized = kind - cudaChannelFormatKindUnsignedNormalized8X1;
    int bits = channels->x;
    *format = (TexelFormat){channels->f,
                            channels->w   ? 4
                            : channels->y ? 2
                                          : 1,
                            (unsigned)bits / 8, .is_normalized = normalized < 12};
    bool valid = (bits == 8 || bits == 16 || bits == 32) &&
                 channels->y == (format->channels > 1 ? bits : 0) &&
                 channels->z == (format->channels > 2 ? bits : 0) && channels->w == channels->z;
    if (format->is_normalized) { // by sign, then by width, then by the number of channels
        format->kind = normalized < 6 ? cudaChannelFormatKindUnsigned : cudaChannelFormatKindSigned;
        valid &= bits == 8 << normalized / 3 % 2 && format->channels == 1U << normalized % 3;
    } else if (kind > cudaChannelFormatKindNone &&
               kind <= cudaChannelFormatKindUnsignedNormalized1010102) {
        report_unsupported(caller, PACKED_FORMATS);
    }
    valid &= format->kind < cudaChannelFormatKindFloat ||
             (format->kind == cudaChannelFormatKindFloat && bits > 8);
    return valid ? cudaSuccess : cudaErrorInvalidChannelDescriptor;
}

static size_t level_bytes(const Texels *texels, uint32_t level) {
    size_t bytes = texel_bytes(texels->format) * texels->layers;
    for (unsigned axis = 0; axis < 3; axis++)
        bytes *= size_at_level(texels->size[axis], level);
    return bytes;
}

static Texels texels_of(const Shape *shape, char *start) {
    struct cudaExtent extent = shape->extent;
    bool has_layers = shape->flags & (cudaArrayLayered | cudaArrayCubemap);
    Texels texels = {
        .start = start,
        .size = {(uint32_t)extent.width, size_at_level(extent.height, 0),
                 has_layers ? 1 : size_at_level(extent.depth, 0)},
        .layers = has_layers ? (uint32_t)extent.depth : 1,
        .is_layered = shape->flags & cudaArrayLayered,
        .is_cube = shape->flags & cudaArrayCubemap,
        .levels = shape->levels,
    };
    texel_format_of(&shape->channels, NULL, &texels.format);
    texels.row_pitch = extent.width * texel_bytes(texels.format);
    for (uint32_t level = 0; level == 0 || level < shape->levels; level++) {
        texels.level_offsets[level] =
            (texels.bytes + TEXTURE_ALIGNMENT - 1) & -(size_t)TEXTURE_ALIGNMENT;
        texels.bytes = texels.level_offsets[level] + level_bytes(&texels, level);
    }
    return texels;
}

// The handle must be that of a level's start.
static bool find(const void *handle, uintptr_t tag, Shape *shape, Allocation *found,
                 uint32_t *level) {
    char *address = (char *)((uintptr_t)handle ^ tag); // NOLINT(performance-no-int-to-ptr)
    if (!memory_find(address, found) || found->kind != MEMORY_ARRAY)
        return false;
    pthread_mutex_lock(&lock);
    *shape = *shapes[found->flags];
    pthread_mutex_unlock(&lock);
    Texels texels = texels_of(shape, found->base);
    for (*level = 0; found->base + texels.level_offsets[*level] != address;)
        if (++*level >= shape->levels)
            return false;
    return tag == ARRAY_TAG || (shape->levels && !*level);
}

static cudaError_t describe(const void *handle, uintptr_t tag, CudaArray *array) {
    Shape shape;
    Allocation found;
    uint32_t level;
    if (!find(handle, tag, &shape, &found, &level))
        return cudaErrorInvalidResourceHandle;
    char *start = found.base + texels_of(&shape, NULL).level_offsets[level];
    size_t *sizes[] = {&shape.extent.width, &shape.extent.height, &shape.extent.depth};
    unsigned axes = shape.flags & (cudaArrayLayered | cudaArrayCubemap) ? 2 : 3;
    for (unsigned axis = 0; axis < axes; axis++)
        *sizes[axis] = *sizes[axis] ? size_at_level(*sizes[axis], level) : 0;
    shape.levels = tag == ARRAY_TAG ? 0 : shape.levels;
    *array = (CudaArray){texels_of(&shape, start), shape.channels, shape.extent, shape.flags,
                         found.device};
    return cudaSuccess;
}

cudaError_t array_find(cudaArray_const_t handle, CudaArray *array) {
    return describe(handle, ARRAY_TAG, array);
}

cudaError_t array_find_mipmapped(cudaMipmappedArray_const_t handle, CudaArray *array) {
    return describe(handle, MIPMAPPED_TAG, array);
}

static bool is_within(size_t start, size_t size, size_t limit) {
    return start <= limit && size <= limit - start;
}

static cudaError_t locate_box(cudaArray_const_t handle, struct cudaPos position,
                              struct cudaExtent extent, Layout *layout) {
    CudaArray array;
    cudaError_t error = array_find(handle, &array);
    if (error)
        return error;
    const Texels *texels = &array.texels;
    if ((position.x | extent.width) % texel_bytes(texels->format) ||
        !is_within(position.x, extent.width, texels->row_pitch) ||
        !is_within(position.y, extent.height, texels->size[1]) ||
        !is_within(position.z, extent.depth, (size_t)texels->size[2] * texels->layers))
        return cudaErrorInvalidValue;
    *layout = (Layout){texels->start, texels->row_pitch, texels->row_pitch * texels->size[1]};
    layout->start += position.z * layout->slice_pitch + position.y * layout->row_pitch + position.x;
    return cudaSuccess;
}

static cudaError_t locate_run(cudaArray_const_t handle, size_t x, size_t y, size_t size,
                              Layout *layout) {
    cudaError_t error =
        locate_box(handle, (struct cudaPos){x, y, 0}, (struct cudaExtent){0, 1, 1}, layout);
    return error || is_within(y * layout->row_pitch + x, size, layout->slice_pitch)
               ? error
               : cudaErrorInvalidValue;
}

// ---- Allocating and freeing ----

static bool fits(struct cudaExtent extent, int width, int height, int depth) {
    return extent.width <= (size_t)width && extent.height <= (size_t)height &&
           extent.depth <= (size_t)depth;
}

static bool is_possible(struct cudaExtent extent, unsigned flags, bool is_mipmapped) {
    bool is_layered = flags & cudaArrayLayered, is_cube = flags & cudaArrayCubemap;
    bool is_narrow = is_mipmapped || flags & cudaArrayTextureGather;
    if (!extent.width || ((is_layered || is_cube) && !extent.depth) ||
        (flags & cudaArrayTextureGather && (extent.depth || !extent.height)))
        return false;
    if (is_cube)
        return extent.width == extent.height && extent.depth % CUBE_FACES == 0 &&
               fits(extent, MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE,
                    is_layered ? MAX_CUBEMAP_LAYERS : CUBE_FACES);
    if (is_layered)
        return fits(extent, MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE, MAX_TEXTURE_LAYERS);
    if (extent.depth)
        return extent.height &&
               (fits(extent, MAX_TEXTURE_3D, MAX_TEXTURE_3D, MAX_TEXTURE_3D) ||
                fits(extent, MAX_TEXTURE_3D / 2, MAX_TEXTURE_3D / 2, 2 * MAX_TEXTURE_3D));
    if (is_narrow || (!extent.height && flags & cudaArraySurfaceLoadStore))
        return fits(extent, MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE, 0);
    return fits(extent, MAX_TEXTURE_WIDTH, MAX_TEXTURE_HEIGHT, 0);
}

// `levels` is 0 for an array that is not mipmapped.
static cudaError_t allocate(void *handle, const struct cudaChannelFormatDesc *channels,
                            struct cudaExtent extent, unsigned levels, unsigned flags,
                            const void *caller) {
    if (flags & (cudaArraySparse | cudaArrayDeferredMapping))
        report_unsupported(caller, "sparse arrays");
    unsigned allowed = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                       cudaArrayTextureGather | cudaArrayColorAttachment;
    device_note_new_work(device_current());
    cudaError_t error = api_check(handle && channels && flags_are_within(flags, allowed) &&
                                  is_possible(extent, flags, levels));
    if (!error)
        error = texel_format_of(channels, caller, &(TexelFormat){0});
    if (error)
        return api_return(error);
    size_t sides = extent.width | extent.height |
                   (flags & (cudaArrayLayered | cudaArrayCubemap) ? 0 : extent.depth);
    unsigned most = 64 - (unsigned)__builtin_clzll(sides);
    Shape shape = {extent, *channels, flags, levels < most ? levels : most, 0};
    void *start;
    Status status = memory_allocate(device_current(), MEMORY_ARRAY, texels_of(&shape, NULL).bytes,
                                    shape_number(&shape), &start);
    uintptr_t tagged = status ? 0 : (uintptr_t)start | (levels ? MIPMAPPED_TAG : ARRAY_TAG);
    memcpy(handle, &tagged, sizeof tagged);
    return api_return(status);
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *channels,
                            size_t width, size_t height, unsigned flags) {
    return allocate(array, channels, (struct cudaExtent){width, height, 0}, 0, flags, CALLER);
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *channels,
                              struct cudaExtent extent, unsigned flags) {
    return allocate(array, channels, extent, 0, flags, CALLER);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *array,
                                     const struct cudaChannelFormatDesc *channels,
                                     struct cudaExtent extent, unsigned levels, unsigned flags) {
    return allocate(array, channels, extent, levels ? levels : 1, flags, CALLER);
}

// As cudaFree, it waits for all work.
static cudaError_t release(const void *handle, uintptr_t tag) {
    Shape shape;
    Allocation found;
    uint32_t level;
    cudaError_t error = api_check(true);
    if (error || !handle)
        return api_return(error);
    if (!find(handle, tag, &shape, &found, &level) || (shape.levels && tag == ARRAY_TAG)) {
        uintptr_t address = (uintptr_t)handle & ~(ARRAY_TAG | MIPMAPPED_TAG);
        ANNOUNCE(release_refused, (void *)address, false); // NOLINT(performance-no-int-to-ptr)
        return api_return(cudaErrorInvalidValue);
    }
    Status waited = stream_synchronize_all(found.device);
    return api_return(waited ? waited : memory_release(found.base, 1U << MEMORY_ARRAY));
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return release(array, ARRAY_TAG);
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
    return release(array, MIPMAPPED_TAG);
}

// ---- Questions ----

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmapped,
                                       unsigned level) {
    CudaArray whole;
    cudaError_t error = api_check(array) ?: array_find_mipmapped(mipmapped, &whole);
    if (error || level >= whole.texels.levels)
        return api_return(error ? error : cudaErrorInvalidValue);
    uintptr_t start = (uintptr_t)whole.texels.start + whole.texels.level_offsets[level];
    *array = (cudaArray_t)(start | ARRAY_TAG); // NOLINT(performance-no-int-to-ptr)
    return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *channels, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t handle) {
    CudaArray array;
    cudaError_t error = api_check(true) ?: array_find(handle, &array);
    if (!error && channels)
        *channels = array.channels;
    if (!error && extent)
        *extent = array.extent;
    if (!error && flags)
        *flags = array.flags;
    return api_return(error);
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *channels, cudaArray_const_t array) {
    return channels ? cudaArrayGetInfo(channels, NULL, NULL, (cudaArray_t)array)
                    : api_return(cudaErrorInvalidValue);
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind) {
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

// ---- Copies ----

// An array is on the device, whatever the pointer at the other end says.
static cudaError_t check_direction(CopyEnd to, CopyEnd from, enum cudaMemcpyKind kind) {
    bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
    bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
    if ((to.is_array && to_host) || (from.is_array && from_host))
        return cudaErrorInvalidMemcpyDirection;
    return api_check(true);
}

static cudaError_t box_at(CopyEnd end, struct cudaExtent extent, Layout *layout) {
    if (!end.is_array)
        return layout_from_pitched(end.memory, end.position, extent, layout);
    return end.memory.ptr ? cudaErrorInvalidValue
                          : locate_box(end.array, end.position, extent, layout);
}

cudaError_t array_copy_box(CopyEnd to, CopyEnd from, struct cudaExtent extent,
                           enum cudaMemcpyKind kind, Ordering ordering) {
    Layout target, source;
    cudaError_t error = check_direction(to, from, kind) ?: box_at(to, extent, &target) ?: box_at(from, extent, &source);
    return error ?: transfer_copy(target, source, extent, kind, ordering);
}

// Across an array, a position counts elements. If there is one at either end, so does the extent.
cudaError_t array_copy_3d(const struct cudaMemcpy3DParms *copy, Ordering ordering) {
    CopyEnd ends[] = {{copy->dstArray, copy->dstArray, copy->dstPos, copy->dstPtr},
                      {copy->srcArray, copy->srcArray, copy->srcPos, copy->srcPtr}};
    struct cudaExtent extent = copy->extent;
    size_t element = 0;
    for (CopyEnd *end = ends; end < ends + 2; end++) {
        CudaArray array;
        if (!end->is_array || array_find(end->array, &array))
            continue; // array_copy_box refuses one that does not exist
        size_t bytes = texel_bytes(array.texels.format);
        if ((element && bytes != element) ||
            __builtin_mul_overflow(end->position.x, bytes, &end->position.x) ||
            __builtin_mul_overflow(copy->extent.width, bytes, &extent.width))
            return cudaErrorInvalidValue;
        element = bytes;
    }
    return array_copy_box(ends[0], ends[1], extent, copy->kind, ordering);
}

static cudaError_t run_at(CopyEnd end, size_t size, Layout *layout) {
    *layout = (Layout){.start = end.memory.ptr};
    return end.is_array ? locate_run(end.array, end.position.x, end.position.y, size, layout)
                        : cudaSuccess;
}

cudaError_t array_copy_run(CopyEnd to, CopyEnd from, size_t size, enum cudaMemcpyKind kind,
                           Ordering ordering) {
    Layout target, source;
    cudaError_t error = check_direction(to, from, kind) ?: run_at(to, size, &target) ?: run_at(from, size, &source);
    return error ?: transfer_copy(target, source, (struct cudaExtent){size, 1, 1}, kind, ordering);
}
