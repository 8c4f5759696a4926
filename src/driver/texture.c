// Arrays, and texture and surface objects. Only their descriptions differ from the runtime API's.
#include "driver/call.h"

typedef struct cudaChannelFormatDesc Channels;

// A normalized format says how many channels it has. The next two have two and four.
static const struct {
    CUarray_format format;
    enum cudaChannelFormatKind kind;
    int bits;
} formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
    {CU_AD_FORMAT_UNORM_INT8X1, cudaChannelFormatKindUnsignedNormalized8X1, 8},
    {CU_AD_FORMAT_UNORM_INT16X1, cudaChannelFormatKindUnsignedNormalized16X1, 16},
    {CU_AD_FORMAT_SNORM_INT8X1, cudaChannelFormatKindSignedNormalized8X1, 8},
    {CU_AD_FORMAT_SNORM_INT16X1, cudaChannelFormatKindSignedNormalized16X1, 16},
};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

static unsigned steps_for(size_t row, unsigned count) {
    return formats[row].kind > cudaChannelFormatKindNone ? count / 2 : 0;
}

// One that the runtime refuses, if there is no such format.
static Channels channels_of(CUarray_format format, unsigned count) {
    for (size_t row = 0; row < FORMAT_COUNT && count && count <= 4; row++) {
        int bits = formats[row].bits;
        if (formats[row].format + steps_for(row, count) == format)
            return (Channels){bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                              count > 3 ? bits : 0, formats[row].kind + steps_for(row, count)};
    }
    if (format == CU_AD_FORMAT_UNORM_INT_101010_2 ||
        (format >= CU_AD_FORMAT_BC1_UNORM && format <= CU_AD_FORMAT_YUV444_16bit_SemiPlanar))
        call_refuse(PACKED_FORMATS);
    return (Channels){.f = cudaChannelFormatKindNone};
}

static CUarray_format format_of(Channels channels, unsigned *count) {
    *count = channels.w ? 4 : channels.y ? 2 : 1;
    size_t row = 0;
    while (formats[row].bits != channels.x ||
           formats[row].kind + steps_for(row, *count) != channels.f)
        row++;
    return formats[row].format + steps_for(row, *count);
}

// ---- Arrays, whose flags are the runtime's ----

static struct cudaExtent extent_of(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    return (struct cudaExtent){shape->Width, shape->Height, shape->Depth};
}

Outcome on_cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    if (!shape)
        return CUDA_ERROR_INVALID_VALUE;
    Channels channels = channels_of(shape->Format, shape->NumChannels);
    return runtime.cudaMalloc3DArray((cudaArray_t *)array, &channels, extent_of(shape),
                                     shape->Flags);
}

Outcome on_cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
    if (!shape)
        return CUDA_ERROR_INVALID_VALUE;
    return on_cuArray3DCreate_v2(array,
                                 &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0,
                                                            shape->Format, shape->NumChannels, 0});
}

Outcome on_cuMipmappedArrayCreate(CUmipmappedArray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                                  unsigned levels) {
    if (!shape)
        return CUDA_ERROR_INVALID_VALUE;
    Channels channels = channels_of(shape->Format, shape->NumChannels);
    return runtime.cudaMallocMipmappedArray((cudaMipmappedArray_t *)array, &channels,
                                            extent_of(shape), levels, shape->Flags);
}

Outcome on_cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray handle) {
    CudaArray array;
    Outcome outcome =
        shape ? runtime.array_find((cudaArray_t)handle, &array) : cudaErrorInvalidValue;
    if (outcome)
        return outcome;
    *shape = (CUDA_ARRAY3D_DESCRIPTOR){array.extent.width, array.extent.height, array.extent.depth,
                                       .Flags = array.flags};
    shape->Format = format_of(array.channels, &shape->NumChannels);
    return CUDA_SUCCESS;
}

Outcome on_cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array) {
    CUDA_ARRAY3D_DESCRIPTOR all;
    return on_cuArray3DGetDescriptor_v2(&all, array)
               ?: ANSWER(shape, ((CUDA_ARRAY_DESCRIPTOR){all.Width, all.Height, all.Format,
                                                         all.NumChannels}));
}

Outcome on_cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray whole, unsigned level) {
    return runtime.cudaGetMipmappedArrayLevel((cudaArray_t *)array, (cudaMipmappedArray_t)whole,
                                              level);
}

Outcome on_cuArrayDestroy(CUarray array) {
    return array ? runtime.cudaFreeArray((cudaArray_t)array) : cudaErrorInvalidResourceHandle;
}

Outcome on_cuMipmappedArrayDestroy(CUmipmappedArray array) {
    return array ? runtime.cudaFreeMipmappedArray((cudaMipmappedArray_t)array)
                 : cudaErrorInvalidResourceHandle;
}

// ---- Objects ----

// In both APIs, an array's handle is the first member, and linear and pitched memory start alike.
static struct cudaResourceDesc resource_of(const CUDA_RESOURCE_DESC *given) {
    struct cudaResourceDesc resource = {(enum cudaResourceType)given->resType,
                                        .res.array.array = (cudaArray_t)given->res.array.hArray};
    if (given->resType >= CU_RESOURCE_TYPE_LINEAR)
        resource.res.linear.desc =
            channels_of(given->res.linear.format, given->res.linear.numChannels);
    if (given->resType == CU_RESOURCE_TYPE_LINEAR)
        resource.res.linear.sizeInBytes = given->res.linear.sizeInBytes;
    if (given->resType == CU_RESOURCE_TYPE_PITCH2D) {
        resource.res.pitch2D.width = given->res.pitch2D.width;
        resource.res.pitch2D.height = given->res.pitch2D.height;
        resource.res.pitch2D.pitchInBytes = given->res.pitch2D.pitchInBytes;
    }
    return resource;
}

static Outcome answer_resource(CUDA_RESOURCE_DESC *out, uint64_t object,
                               __typeof__(cudaGetTextureObjectResourceDesc) *ask) {
    struct cudaResourceDesc resource;
    Outcome outcome = out ? ask(&resource, object) : cudaErrorInvalidValue;
    if (outcome)
        return outcome;
    *out = (CUDA_RESOURCE_DESC){(CUresourcetype)resource.resType,
                                .res.array.hArray = (CUarray)resource.res.array.array};
    if (resource.resType >= cudaResourceTypeLinear)
        out->res.linear.format = format_of(resource.res.linear.desc, &out->res.linear.numChannels);
    if (resource.resType == cudaResourceTypeLinear)
        out->res.linear.sizeInBytes = resource.res.linear.sizeInBytes;
    if (resource.resType == cudaResourceTypePitch2D) {
        out->res.pitch2D.width = resource.res.pitch2D.width;
        out->res.pitch2D.height = resource.res.pitch2D.height;
        out->res.pitch2D.pitchInBytes = resource.res.pitch2D.pitchInBytes;
    }
    return CUDA_SUCCESS;
}

// The members that both APIs' settings have.
#define COMMON_SETTINGS(from, Mode, Filter)                                                       \
    .addressMode = {(Mode)(from).addressMode[0], (Mode)(from).addressMode[1],                     \
                    (Mode)(from).addressMode[2]},                                                 \
    .filterMode = (Filter)(from).filterMode, .mipmapFilterMode = (Filter)(from).mipmapFilterMode, \
    .maxAnisotropy = (from).maxAnisotropy, .mipmapLevelBias = (from).mipmapLevelBias,             \
    .minMipmapLevelClamp = (from).minMipmapLevelClamp,                                            \
    .maxMipmapLevelClamp = (from).maxMipmapLevelClamp,                                            \
    .borderColor = {(from).borderColor[0], (from).borderColor[1], (from).borderColor[2],          \
                    (from).borderColor[3]}

_Static_assert(sizeof(CUDA_RESOURCE_VIEW_DESC) == sizeof(struct cudaResourceViewDesc),
               "they agree");

Outcome on_cuTexObjectCreate(CUtexObject *object, const CUDA_RESOURCE_DESC *given,
                             const CUDA_TEXTURE_DESC *asked, const CUDA_RESOURCE_VIEW_DESC *view) {
    if (!given || !asked)
        return CUDA_ERROR_INVALID_VALUE;
    struct cudaResourceDesc resource = resource_of(given);
    struct cudaTextureDesc settings = {
        COMMON_SETTINGS(*asked, enum cudaTextureAddressMode, enum cudaTextureFilterMode),
        .readMode = asked->flags & CU_TRSF_READ_AS_INTEGER ? cudaReadModeElementType
                                                           : cudaReadModeNormalizedFloat,
        .sRGB = !!(asked->flags & CU_TRSF_SRGB),
        .normalizedCoords = !!(asked->flags & CU_TRSF_NORMALIZED_COORDINATES),
        .disableTrilinearOptimization = !!(asked->flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        .seamlessCubemap = !!(asked->flags & CU_TRSF_SEAMLESS_CUBEMAP),
    };
    Outcome outcome = runtime.cudaCreateTextureObject(object, &resource, &settings, (void *)view);
    if (outcome != cudaErrorInvalidNormSetting)
        return outcome;
    settings.readMode = cudaReadModeElementType; // integers of 32 bits are read as they are
    return runtime.cudaCreateTextureObject(object, &resource, &settings, (void *)view);
}

Outcome on_cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *out, CUtexObject object) {
    struct cudaTextureDesc settings;
    Outcome outcome =
        out ? runtime.cudaGetTextureObjectTextureDesc(&settings, object) : cudaErrorInvalidValue;
    if (outcome)
        return outcome;
    *out = (CUDA_TEXTURE_DESC){
        COMMON_SETTINGS(settings, CUaddress_mode, CUfilter_mode),
        .flags =
            (settings.readMode == cudaReadModeElementType ? CU_TRSF_READ_AS_INTEGER : 0) |
            (settings.sRGB ? CU_TRSF_SRGB : 0) |
            (settings.normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
            (settings.disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
            (settings.seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0),
    };
    return CUDA_SUCCESS;
}

Outcome on_cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject object) {
    return answer_resource(resource, object, runtime.cudaGetTextureObjectResourceDesc);
}

Outcome on_cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC *view, CUtexObject object) {
    return runtime.cudaGetTextureObjectResourceViewDesc((void *)view, object);
}

Outcome on_cuTexObjectDestroy(CUtexObject object) {
    return runtime.cudaDestroyTextureObject(object);
}

Outcome on_cuSurfObjectCreate(CUsurfObject *object, const CUDA_RESOURCE_DESC *given) {
    if (!given)
        return CUDA_ERROR_INVALID_VALUE;
    struct cudaResourceDesc resource = resource_of(given);
    return runtime.cudaCreateSurfaceObject(object, &resource);
}

Outcome on_cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUsurfObject object) {
    return answer_resource(resource, object, runtime.cudaGetSurfaceObjectResourceDesc);
}

Outcome on_cuSurfObjectDestroy(CUsurfObject object) {
    return runtime.cudaDestroySurfaceObject(object);
}

Outcome on_cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format format, unsigned count,
                                              CUdevice device) {
    Channels channels = channels_of(format, count);
    return runtime.cudaDeviceGetTexture1DLinearMaxWidth(width, &channels, device);
}
