// The sampler for one thread, and the conversions that are made once for a texture.
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

#define LANES 1
#define LANES_INLINE __attribute__((always_inline)) static inline
typedef int64_t Offset;
#include "sim/ops/sampler_types.h"

LANES_INLINE bool lanes_any(Ints mask) {
    return mask[0];
}

LANES_INLINE Ints lanes_read(TexelReader *reader, char *start, Offsets offsets, Ints mask,
                             unsigned size, unsigned element) {
    if (!mask[0])
        return mask;
    if (reader)
        return (Ints){(int32_t)reader->read(reader, start + offsets[0], size, element)};
    const void *code = (char *)thread_reach(start) + offsets[0];
    return (Ints){size == 4   ? *(const int32_t *)code
                  : size == 2 ? *(const uint16_t *)code
                              : *(const uint8_t *)code};
}

#include "cusim/intrinsics.h"
#include "intrinsics/format.h"
#include "sim/ops/sampler_lanes.h"

void sampler_fetch(const Texture *texture, uint32_t how, const uint32_t *operands,
                   TexelReader *reader, uint32_t *result) {
    Ints in[CUSIM_FETCH_OPERANDS], out[4];
    memcpy(in, operands, sizeof in);
    lanes_fetch(texture, how, in, all(-1), reader, out);
    memcpy(result, out, sizeof out);
}

uint32_t sampler_srgb[256];

static void fill_srgb(void) {
    for (unsigned code = 0; code < 256; code++) {
        double x = code / 255.0, linear = x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
        sampler_srgb[code] = (uint32_t)lround(linear * UINT16_MAX);
    }
}

static uint32_t encode_srgb(float colour) {
    double x = cusim_op_saturatef(colour);
    return (uint32_t)lround(255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * pow(x, 1 / 2.4) - 0.055));
}

// The value is first cut to four more bits of fraction than the code has.
static uint32_t encode_fraction(TexelFormat format, float value) {
    bool is_signed = format.kind == cudaChannelFormatKindSigned;
    int bits = 8 * (int)format.channel_bytes - is_signed;
    int64_t fixed = (int64_t)ldexpf(cusim_op_saturatef(is_signed ? fabsf(value) : value), bits + 4);
    int64_t code = (fixed * ((1 << bits) - 1) + (1 << (bits + 3)) - 1) >> (bits + 4);
    return (uint32_t)(value < 0 ? -code : code);
}

uint32_t sampler_encode(TexelFormat format, uint32_t value) {
    if (format.channel_bytes == sizeof value)
        return value;
    if (format.kind == cudaChannelFormatKindFloat)
        return cusim_op_f16_from_float_rz(float_from_bits(value));
    if (format.is_normalized)
        return encode_fraction(format, float_from_bits(value));
    int largest = (1 << (8 * format.channel_bytes - 1)) - 1;
    if (format.kind == cudaChannelFormatKindUnsigned)
        return cusim_op_umin(value, 2 * (unsigned)largest + 1);
    return (uint32_t)cusim_op_max(-largest - 1, cusim_op_min((int)value, largest));
}

void sampler_prepare(Texture *texture) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_srgb);
    const struct cudaTextureDesc *settings = &texture->settings;
    TexelFormat format = texture->texels.format;
    for (unsigned axis = 0; axis < 3; axis++) {
        enum cudaTextureAddressMode mode = settings->addressMode[axis];
        texture->modes[axis] = settings->normalizedCoords || mode == cudaAddressModeBorder
                                   ? mode
                                   : cudaAddressModeClamp;
    }
    if (settings->sRGB && format.is_normalized && format.channel_bytes == 1 &&
        format.kind == cudaChannelFormatKindUnsigned)
        texture->srgb_channels = format.channels == 4 ? 3 : 1;
    for (unsigned i = 0; i < format.channels; i++) {
        float colour = settings->borderColor[i];
        texture->border[i] = i < texture->srgb_channels ? encode_srgb(colour)
                             : format_reads_as_real(format)
                                 ? sampler_encode(format, float_bits(colour))
                                 : float_bits(colour);
    }
}

// The hardware's estimate of a length.
static float length_of(const float *vector) {
    float x = fabsf(vector[0]), y = fabsf(vector[1]), z = fabsf(vector[2]);
    float middle = fmaxf(fminf(x, y), fminf(fmaxf(x, y), z));
    return fmaxf(fmaxf(x, y), z) + 11.0F / 32 * middle + fminf(fminf(x, y), z) / 4;
}

// How fast a place on the face moves, which is the other two coordinates over the major one.
static void project_gradient(const float *direction, float *gradient) {
    unsigned major = 2;
    for (unsigned axis = 2; axis-- > 0;)
        major = fabsf(direction[axis]) > fabsf(direction[major]) ? axis : major;
    float growth = gradient[major] / direction[major];
    for (unsigned axis = 0; axis < 3; axis++)
        gradient[axis] =
            axis == major ? 0 : (gradient[axis] - direction[axis] * growth) / direction[major] / 2;
}

float sampler_level(const Texture *texture, const float *direction, const float gradients[2][3]) {
    const Texels *texels = &texture->texels;
    float steps[4][3]; // along the sides of a pixel, and its diagonals
    memcpy(steps, gradients, 2 * sizeof *steps);
    for (unsigned side = 0; side < 2 && texels->is_cube; side++)
        project_gradient(direction, steps[side]);
    for (unsigned axis = 0; axis < 3; axis++) {
        float size = (float)texels->size[texels->is_cube ? 0 : axis];
        steps[0][axis] *= size;
        steps[1][axis] *= size;
        steps[2][axis] = steps[0][axis] + steps[1][axis];
        steps[3][axis] = steps[0][axis] - steps[1][axis];
    }
    float diagonal = 11.0F / 16 * fmaxf(length_of(steps[2]), length_of(steps[3]));
    return cusim_op_log2f(fmaxf(fmaxf(length_of(steps[0]), length_of(steps[1])), diagonal));
}
