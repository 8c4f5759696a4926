// The texture unit: from coordinates to texels, and from those to a result. sampler_lanes.h has the
// arithmetic, once for a thread and for a gang.
#ifndef CUSIM_SIM_OPS_SAMPLER_H
#define CUSIM_SIM_OPS_SAMPLER_H

#include "abi/gang_abi.h"
#include "sim/memory/texture.h"

// The arguments of cusim_abi_fetch that follow the handle.
enum { FETCH_X, FETCH_Y, FETCH_Z, FETCH_LAYER, FETCH_LEVEL, FETCH_OFFSETS };

// Reads one channel of one texel, which goes into that element of the result.
typedef struct TexelReader {
    uint32_t (*read)(struct TexelReader *reader, char *address, unsigned size, unsigned element);
} TexelReader;

// Within a level, or between two.
static inline bool sampler_blends(const Texture *texture) {
    return texture->settings.filterMode == cudaFilterModeLinear ||
           (texture->texels.levels && texture->settings.mipmapFilterMode == cudaFilterModeLinear);
}

// Fills in what follows from the texture's settings.
void sampler_prepare(Texture *texture);

// `reader` is null for memory to be read directly.
void sampler_fetch(const Texture *texture, uint32_t how, const uint32_t *operands,
                   TexelReader *reader, uint32_t *result);

// The same for the active lanes. False, having done nothing, if they must be served one by one.
bool sampler_fetch_for_gang(const Texture *texture, uint32_t how, CusimGangFetch *fetch,
                            uint32_t active);

// The level of detail for gradients along the screen's two axes. A cube also needs the `direction`.
float sampler_level(const Texture *texture, const float *direction, const float gradients[2][3]);

// What sust.p stores in a channel.
uint32_t sampler_encode(TexelFormat format, uint32_t value);

// By an 8-bit code, as a fraction of 65535.
extern uint32_t sampler_srgb[256];

#endif
