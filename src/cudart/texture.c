// Creating, describing and destroying texture and surface objects.
#include "cudart/array.h"
#include "cudart/range.h"
#include "sim/ops/sampler.h"

// As on a GPU, only the start of the memory is looked at.
static cudaError_t describe_rows(void *start, const struct cudaChannelFormatDesc *channels,
                                 const void *caller, Texels *texels) {
    *texels = (Texels){.start = start, .size = {1, 1, 1}, .layers = 1};
    bool is_reachable = memory_find(start, &(Allocation){0}) ||
                        (device_options()->pageable_memory && range_is_managed(start, 1));
    if (!is_reachable || (uintptr_t)start % TEXTURE_ALIGNMENT)
        return cudaErrorInvalidValue;
    return texel_format_of(channels, caller, &texels->format);
}

static cudaError_t describe_linear(const struct cudaResourceDesc *resource, const void *caller,
                                   Texels *texels) {
    cudaError_t error =
        describe_rows(resource->res.linear.devPtr, &resource->res.linear.desc, caller, texels);
    if (error)
        return error;
    size_t width = resource->res.linear.sizeInBytes / texel_bytes(texels->format);
    texels->is_linear = true;
    texels->size[0] = (uint32_t)width;
    texels->bytes = width * texel_bytes(texels->format);
    return width <= MAX_LINEAR_TEXELS ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t describe_pitched(const struct cudaResourceDesc *resource, const void *caller,
                                    Texels *texels) {
    size_t width = resource->res.pitch2D.width, height = resource->res.pitch2D.height;
    size_t pitch = resource->res.pitch2D.pitchInBytes;
    cudaError_t error =
        describe_rows(resource->res.pitch2D.devPtr, &resource->res.pitch2D.desc, caller, texels);
    if (error)
        return error;
    texels->size[0] = (uint32_t)width;
    texels->size[1] = (uint32_t)height;
    texels->row_pitch = pitch;
    texels->bytes = pitch * height;
    bool valid = width && width <= MAX_TEXTURE_WIDTH && height && height <= MAX_PITCHED_HEIGHT &&
                 pitch <= MAX_TEXTURE_PITCH && pitch % TEXTURE_PITCH_ALIGNMENT == 0 &&
                 width * texel_bytes(texels->format) <= pitch;
    return valid ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t describe_resource(const struct cudaResourceDesc *resource, const void *caller,
                                     Texels *texels) {
    if (resource->resType == cudaResourceTypeLinear)
        return describe_linear(resource, caller, texels);
    if (resource->resType == cudaResourceTypePitch2D)
        return describe_pitched(resource, caller, texels);
    CudaArray array;
    cudaError_t error = resource->resType == cudaResourceTypeArray
                            ? array_find(resource->res.array.array, &array)
                        : resource->resType == cudaResourceTypeMipmappedArray
                            ? array_find_mipmapped(resource->res.mipmap.mipmap, &array)
                            : cudaErrorInvalidValue;
    if (error)
        return error;
    *texels = array.texels;
    return array.device == device_current() ? cudaSuccess : cudaErrorInvalidValue;
}

// The formats come in threes, for one, two and four channels.
static bool reinterpret(TexelFormat *format, enum cudaResourceViewFormat view, const void *caller) {
    if (view == cudaResViewFormatNone || (unsigned)view > cudaResViewFormatUnsignedBlockCompressed7)
        return view == cudaResViewFormatNone;
    if (view > cudaResViewFormatFloat4)
        report_unsupported(caller, PACKED_FORMATS);
    unsigned family = (view - 1) / 3;
    size_t bytes = texel_bytes(*format);
    *format = (TexelFormat){.kind = family >= 6  ? cudaChannelFormatKindFloat
                                    : family % 2 ? cudaChannelFormatKindSigned
                                                 : cudaChannelFormatKindUnsigned,
                            .channels = 1U << (view - 1) % 3,
                            .channel_bytes = family >= 6 ? 2U << (family - 6) : 1U << family / 2};
    return texel_bytes(*format) == bytes;
}

static bool apply_view(Texels *texels, const struct cudaResourceViewDesc *view,
                       const void *caller) {
    uint32_t first = view->firstMipmapLevel, last = view->lastMipmapLevel;
    bool valid = reinterpret(&texels->format, view->format, caller) &&
                 view->width == texels->size[0] &&
                 size_at_level(view->height, 0) == texels->size[1] && first <= last &&
                 last < size_at_level(texels->levels, 0) && view->firstLayer <= view->lastLayer &&
                 view->lastLayer < texels->layers;
    if (valid && texels->is_layered) {
        texels->first_layer = view->firstLayer;
        texels->layers = view->lastLayer - view->firstLayer + 1;
        valid = !texels->is_cube || texels->layers % CUBE_FACES == 0;
    }
    if (!valid || !texels->levels)
        return valid;
    texels->levels = last - first + 1;
    memmove(texels->level_offsets, texels->level_offsets + first, texels->levels * sizeof(size_t));
    for (unsigned axis = 0; axis < 3; axis++)
        texels->size[axis] = size_at_level(texels->size[axis], first);
    return true;
}

static cudaError_t apply_settings(Texture *texture) {
    const struct cudaTextureDesc *settings = &texture->settings;
    TexelFormat *format = &texture->texels.format;
    unsigned modes = settings->addressMode[0] | settings->addressMode[1] | settings->addressMode[2];
    unsigned choices = settings->filterMode | settings->mipmapFilterMode | settings->readMode;
    if (modes > cudaAddressModeBorder || choices > 1 ||
        (settings->seamlessCubemap && !texture->texels.is_cube))
        return cudaErrorInvalidValue;
    if (settings->readMode == cudaReadModeNormalizedFloat &&
        format->kind != cudaChannelFormatKindFloat) {
        if (format->channel_bytes > 2)
            return cudaErrorInvalidNormSetting;
        format->is_normalized = true;
    }
    if (sampler_blends(texture) && !format_reads_as_real(*format) && !texture->texels.is_linear)
        return cudaErrorInvalidFilterSetting;
    sampler_prepare(texture);
    return cudaSuccess;
}

static cudaError_t publish(Texture *texture, unsigned long long *object) {
    uint64_t handle = 0;
    texture->device = device_current();
    textures_reclaim(texture->device, stream_synchronize_all);
    Status status = texture_create(texture, &handle);
    *object = handle;
    return (cudaError_t)status;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *settings,
                                    const struct cudaResourceViewDesc *view) {
    cudaError_t error = api_check(object && resource && settings);
    if (error)
        return api_return(error);
    Texture texture = {.resource = *resource, .settings = *settings, .has_view = view};
    error = describe_resource(resource, CALLER, &texture.texels);
    if (!error && view) {
        texture.view = *view;
        if (resource->resType > cudaResourceTypeMipmappedArray ||
            !apply_view(&texture.texels, view, CALLER))
            error = cudaErrorInvalidValue;
    }
    return api_return(error ?: apply_settings(&texture) ?: publish(&texture, object));
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object,
                                    const struct cudaResourceDesc *resource) {
    cudaError_t error = api_check(object && resource && resource->resType == cudaResourceTypeArray);
    if (error)
        return api_return(error);
    Texture surface = {.is_surface = true, .resource = *resource};
    error = describe_resource(resource, CALLER, &surface.texels);
    return api_return(error ?: publish(&surface, object));
}

static cudaError_t destroy(uint64_t object, bool is_surface) {
    cudaError_t error = api_check(true);
    return api_return(error || !object ? error : (cudaError_t)texture_destroy(object, is_surface));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    return destroy(object, false);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
    return destroy(object, true);
}

// Copies out a member of the object's record.
static cudaError_t answer(void *out, uint64_t object, bool is_surface, size_t offset, size_t size) {
    Texture texture;
    cudaError_t error =
        api_check(out) ?: (cudaError_t)texture_describe(object, is_surface, &texture);
    if (!error && offset == offsetof(Texture, view) && !texture.has_view)
        error = cudaErrorInvalidValue;
    if (!error)
        memcpy(out, (char *)&texture + offset, size);
    return api_return(error);
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaTextureObject_t object) {
    return answer(resource, object, false, offsetof(Texture, resource), sizeof *resource);
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *settings,
                                            cudaTextureObject_t object) {
    return answer(settings, object, false, offsetof(Texture, settings), sizeof *settings);
}

cudaError_t cudaGetTextureObjectResourceViewDesc(struct cudaResourceViewDesc *view,
                                                 cudaTextureObject_t object) {
    return answer(view, object, false, offsetof(Texture, view), sizeof *view);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaSurfaceObject_t object) {
    return answer(resource, object, true, offsetof(Texture, resource), sizeof *resource);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width,
                                                 const struct cudaChannelFormatDesc *channels,
                                                 int device) {
    cudaError_t error = api_check_device(device, width && channels)
                            ?: texel_format_of(channels, CALLER, &(TexelFormat){0});
    if (!error)
        *width = MAX_LINEAR_TEXELS;
    return api_return(error);
}
