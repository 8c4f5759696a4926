#include "sim/ops/fetch.h"

#include "cusim/intrinsics.h"
#include "surface_types.h"

#include <string.h>

// With a single slice, it makes no difference how that would be chosen.
static const char *shape_problem(const Texels *texels, uint32_t how) {
    if (texels->is_linear && !(how & CUSIM_FETCH_WHOLE))
        return "a texture of linear memory, which only tex1Dfetch can read";
    if (!texels->is_cube != !(how & CUSIM_FETCH_CUBE))
        return texels->is_cube ? "a cubemap texture" : "a texture that is not a cubemap";
    if (texels->layers > (texels->is_cube ? CUBE_FACES : 1) && !(how & CUSIM_FETCH_LAYERED))
        return "a layered texture";
    return texels->size[2] > 1 && CUSIM_FETCH_RANK(how) != 3 ? "a three-dimensional texture" : NULL;
}

const char *fetch_problem(const Device *device, const Texture *texture, uint32_t how) {
    if (!texture)
        return "a handle that is not that of any texture or surface object";
    if (texture->is_surface != !!(how & CUSIM_FETCH_SURFACE))
        return texture->is_surface ? "a surface object" : "a texture object";
    if (texture->device != device)
        return "an object that was created on another device";
    return texture->is_surface || !CUSIM_FETCH_RANK(how) ? NULL
                                                         : shape_problem(&texture->texels, how);
}

__attribute__((cold, noinline)) static _Noreturn void fail_with(Thread *self, const char *problem) {
    Finding finding = {.kind = KIND_INVALID_ARGUMENT};
    finding_add(&finding, self->site, "%s calls %s with %s", thread_name(self).text,
                self->site->name, problem);
    thread_fail(self, STATUS_ILLEGAL_ADDRESS, &finding);
}

const Texture *fetch_require(const CusimSite *site, uint64_t handle, uint32_t how) {
    Thread *self = thread_current(site);
    self->site = site;
    if (UNLIKELY(thread_stack_is_low(self)))
        thread_attend(self);
    const Texture *texture = texture_find(handle);
    const char *problem = fetch_problem(launch_of(self)->device, texture, how);
    if (UNLIKELY(problem))
        fail_with(self, problem);
    return texture;
}

CusimTexel cusim_abi_fetch(const CusimSite *site, uint32_t how, uint64_t handle, uint32_t x,
                           uint32_t y, uint32_t z, uint32_t layer, uint32_t level,
                           uint32_t offsets) {
    uint32_t elements[4];
    sampler_fetch(fetch_require(site, handle, how), how,
                  (uint32_t[]){x, y, z, layer, level, offsets}, NULL, elements);
    return texel_of(elements);
}

float cusim_abi_texture_level(const CusimSite *site, uint64_t handle, float x, float y, float z,
                              float right_x, float right_y, float right_z, float down_x,
                              float down_y, float down_z) {
    const Texture *texture = fetch_require(site, handle, 0);
    if (texture->settings.maxAnisotropy > 1)
        report_unsupported_at(site,
                              "anisotropic filtering (maxAnisotropy above 1, with gradients)");
    return sampler_level(
        texture, (float[]){x, y, z},
        (const float[2][3]){{right_x, right_y, right_z}, {down_x, down_y, down_z}});
}

uint32_t cusim_abi_texture_query(const CusimSite *site, uint32_t how, uint64_t handle,
                                 uint32_t level) {
    // PTX numbers them: wrap, mirror, OpenGL's clamp, clamp to the edge, border.
    static const uint32_t modes[] = {
        [cudaAddressModeMirror] = 1, [cudaAddressModeClamp] = 3, [cudaAddressModeBorder] = 4};
    const Texture *texture = fetch_require(site, handle, how);
    const Texels *texels = &texture->texels;
    CusimTextureQuery query = CUSIM_FETCH_DETAIL(how);
    switch (query) {
    case CUSIM_QUERY_WIDTH:
    case CUSIM_QUERY_HEIGHT:
    case CUSIM_QUERY_DEPTH:
        return size_at_level(texels->size[query], level < 31 ? level : 31);
    case CUSIM_QUERY_LAYERS:
        return texels->is_layered ? texels->layers / (texels->is_cube ? CUBE_FACES : 1) : 0;
    case CUSIM_QUERY_LEVELS:
        return texels->levels;
    case CUSIM_QUERY_NORMALIZED:
        return texture->settings.normalizedCoords != 0;
    case CUSIM_QUERY_FILTER:
        return texture->settings.filterMode;
    case CUSIM_QUERY_TEXEL_BYTES:
        return (uint32_t)texel_bytes(texels->format);
    default:
        return modes[texture->modes[query - CUSIM_QUERY_MODE_X]];
    }
}

__attribute__((cold, noinline)) static _Noreturn void
fail_outside(const Texels *texels, uint32_t size, int32_t x, int32_t y, int32_t slice) {
    Thread *self = current_thread;
    bool is_misaligned = x & (int32_t)(size - 1);
    Finding finding = {.kind = is_misaligned ? KIND_MISALIGNED : KIND_OUT_OF_BOUNDS};
    finding_add(&finding, self->site, "%s of %u bytes at (%d, %d, %d) by %s", self->site->name,
                size, x, y, slice, thread_name(self).text);
    finding_add(&finding, NULL, "x counts bytes%s; the surface has %zu bytes by %u by %u",
                is_misaligned ? ", and must be a multiple of the size" : "", texels->row_pitch,
                texels->size[1], texels->size[2] * texels->layers);
    thread_fail(self, is_misaligned ? STATUS_MISALIGNED_ADDRESS : STATUS_ILLEGAL_ADDRESS, &finding);
}

static uint32_t clamp_to(uint32_t index, size_t last) {
    return (uint32_t)cusim_op_max(0, cusim_op_min((int)index, (int)last));
}

void *cusim_abi_surface(const CusimSite *site, uint32_t how, uint64_t handle, uint32_t x,
                        uint32_t y, uint32_t slice) {
    const Texels *texels = &fetch_require(site, handle, how)->texels;
    uint32_t size = CUSIM_FETCH_DETAIL(how), last = texels->size[2] * texels->layers - 1;
    enum cudaSurfaceBoundaryMode mode = CUSIM_SURFACE_MODE(how);
    if (mode == cudaBoundaryModeClamp && !(x & (size - 1))) {
        x = clamp_to(x, (texels->row_pitch & ~(size_t)(size - 1)) - size);
        y = clamp_to(y, texels->size[1] - 1);
        slice = how & CUSIM_FETCH_LAYERED ? cusim_op_umin(slice, last) : clamp_to(slice, last);
    }
    char *address = surface_address(texels, size, x, y, slice);
    if (!address && (mode != cudaBoundaryModeZero || x & (size - 1)))
        fail_outside(texels, size, (int32_t)x, (int32_t)y, (int32_t)slice);
    return address;
}

CusimTexel cusim_abi_surface_texel(const CusimSite *site, uint64_t handle, uint32_t red,
                                   uint32_t green, uint32_t blue, uint32_t alpha) {
    TexelFormat format = fetch_require(site, handle, CUSIM_FETCH_SURFACE)->texels.format;
    uint32_t values[] = {red, green, blue, alpha};
    CusimTexel texel = {0};
    for (size_t i = 0; i < format.channels; i++) {
        uint32_t code = sampler_encode(format, values[i]);
        memcpy((char *)&texel + i * format.channel_bytes, &code, format.channel_bytes);
    }
    return texel;
}
