// A fetch for LANES threads at once, in the compiler's generic vectors. A mask has all bits set in
// the lanes where it holds. docs/textures.md has the main rules, and says which are known
// from recordings.
//
// The file that includes this defines, for the vector types of sampler_types.h:
//   LANES_INLINE             how to declare a function
//   lanes_any(mask)
//   lanes_read(reader, start, offsets, mask, size, element)   which is zero in the other lanes
#ifndef CUSIM_SIM_OPS_SAMPLER_LANES_H
#define CUSIM_SIM_OPS_SAMPLER_LANES_H

#include "sim/ops/sampler_types.h"

#include <float.h>

// Weights and fixed-point coordinates count in this many parts.
enum { WHOLE = 256 };

typedef struct Sampling {
    const Texture *texture;
    TexelReader *reader;
    uint32_t how;
    bool is_normalized, is_linear, is_seamless;
    enum cudaTextureAddressMode modes[3];
    Floats place[3];
    Ints layer, face, offsets;
} Sampling;

typedef struct Level {
    Ints size[3];
    Offsets start, row_pitch;
} Level;

// A texel that counts, in the lanes where its weight is not 0. It is the border's unless `inside`.
typedef struct Tap {
    Offsets offset;
    Ints weight, inside;
} Tap;

// The taps in one slice of one level.
typedef struct Footprint {
    Tap taps[4];
    unsigned count;
} Footprint;

// The two texels on an axis, and the second's weight.
typedef struct Axis {
    Ints index[2], inside[2], weight;
} Axis;

LANES_INLINE Ints all(int32_t value) {
    return (Ints){0} + value;
}

LANES_INLINE Ints choose(Ints mask, Ints yes, Ints no) {
    return (yes & mask) | (no & ~mask);
}

LANES_INLINE Floats choose_real(Ints mask, Floats yes, Floats no) {
    return (Floats)choose(mask, (Ints)yes, (Ints)no);
}

LANES_INLINE Ints at_least(Ints x, Ints limit) {
    return choose(x < limit, limit, x);
}

LANES_INLINE Ints clamp(Ints x, Ints low, Ints high) {
    return at_least(choose(x > high, high, x), low);
}

LANES_INLINE Ints is_below(Ints x, Ints size) {
    return (Words)x < (Words)size;
}

LANES_INLINE Floats to_real(Ints x) {
    return __builtin_convertvector(x, Floats);
}

LANES_INLINE Offsets to_offset(Ints x) {
    return __builtin_convertvector(x, Offsets);
}

LANES_INLINE Floats magnitude(Floats x) {
    return (Floats)((Ints)x & INT32_MAX);
}

// Within what converts to an integer with room to spare. NaN is 0.
LANES_INLINE Floats tamed(Floats x) {
    Ints limit = ((Ints)x & INT32_MIN) | 0x4e800000; // 2^30
    return choose_real(magnitude(x) < 0x1p30F, x, (Floats)(limit & (magnitude(x) > 0)));
}

LANES_INLINE Ints cut(Floats x) {
    return __builtin_convertvector(tamed(x), Ints);
}

// A part of a weight, to the nearest with halves up.
LANES_INLINE Ints share(Ints whole, Ints weight) {
    return (whole * weight + WHOLE / 2) >> 8;
}

// ---- From coordinates to taps ----

// Applies the address mode. Only the border's leaves a texel outside.
LANES_INLINE Ints fold(Ints index, Ints size, enum cudaTextureAddressMode mode, Ints *inside) {
    *inside = mode == cudaAddressModeBorder ? is_below(index, size) : all(-1);
    if (!lanes_any(~is_below(index, size)))
        return index;
    if (mode == cudaAddressModeWrap) {
        index %= size;
        return index + (size & (index < 0));
    }
    if (mode != cudaAddressModeMirror)
        return clamp(index, all(0), size - 1);
    index = (index ^ (index >> 31)) % (2 * size);
    return choose(index < size, index, 2 * size - 1 - index);
}

LANES_INLINE Ints offset_on(const Sampling *sampling, unsigned axis) {
    return (Ints)((Words)sampling->offsets << (24 - 8 * axis)) >> 24;
}

// In parts of a texel, from the first one's centre if it is to be filtered.
LANES_INLINE Ints fixed_coordinate(const Sampling *sampling, unsigned axis, Ints size) {
    Floats x = sampling->place[axis];
    bool repeats = sampling->modes[axis] == cudaAddressModeWrap ||
                   sampling->modes[axis] == cudaAddressModeMirror;
    if (repeats && lanes_any(magnitude(x) > 16))
        x = choose_real(magnitude(x) > 16, tamed(x) - 2 * to_real(cut(tamed(x) / 2)), x);
    x = tamed((sampling->is_normalized ? x * to_real(size) : x) * (float)WHOLE);
    Ints fixed = __builtin_convertvector(x, Ints);
    fixed += to_real(fixed) > x;
    if (sampling->is_linear)
        fixed += ((x - to_real(fixed) >= 0.5F) & 1) - WHOLE / 2;
    return fixed + offset_on(sampling, axis) * WHOLE;
}

LANES_INLINE void locate(const Sampling *sampling, unsigned number, Ints size, Axis *axis) {
    enum cudaTextureAddressMode mode = sampling->modes[number];
    Ints fixed = fixed_coordinate(sampling, number, size);
    if (sampling->is_seamless) {
        *axis = (Axis){{fixed >> 8, (fixed >> 8) + 1}, {all(-1), all(-1)}, fixed & (WHOLE - 1)};
        return;
    }
    if (mode == cudaAddressModeClamp && sampling->is_linear &&
        !(sampling->how & CUSIM_FETCH_GATHER))
        fixed = clamp(fixed, all(0), (size - 1) * WHOLE);
    axis->index[1] = axis->inside[1] = all(0);
    axis->index[0] = fold(fixed >> 8, size, mode, &axis->inside[0]);
    if (sampling->is_linear)
        axis->index[1] = fold((fixed >> 8) + 1, size, mode, &axis->inside[1]);
    axis->weight = fixed & (WHOLE - 1);
}

// Returns the face that a direction points at, and replaces the direction by a place on that.
LANES_INLINE Ints project(Floats *place) {
    Floats x = place[0], y = place[1], z = place[2];
    Ints on_z = (magnitude(z) >= magnitude(x)) & (magnitude(z) >= magnitude(y));
    Ints on_y = ~on_z & (magnitude(y) >= magnitude(x));
    Floats major = choose_real(on_z, z, choose_real(on_y, y, x));
    Ints is_back = major < 0, flip = is_back & INT32_MIN;
    Ints across = choose(on_y, (Ints)x, choose(on_z, (Ints)x, (Ints)-z) ^ flip);
    Ints down = choose(on_y, (Ints)z ^ flip, (Ints)-y);
    place[0] = ((Floats)across / magnitude(major) + 1) / 2;
    place[1] = ((Floats)down / magnitude(major) + 1) / 2;
    return (on_z & 4) + (on_y & 2) - is_back;
}

// Moves a texel that lies beyond its face's edge to the face that is there, and returns that.
LANES_INLINE Ints cross_seam(Ints face, Ints size, Ints *x, Ints *y) {
    Floats across = to_real(2 * *x + 1 - size), down = to_real(2 * *y + 1 - size);
    Floats sign = to_real(1 - 2 * (face & 1)), major = sign * to_real(size);
    Ints on_x = face < 2, on_z = face >= 4, on_y = ~on_x & ~on_z;
    Floats place[] = {choose_real(on_x, major, choose_real(on_y, across, sign * across)),
                      choose_real(on_y, major, -down),
                      choose_real(on_z, major, choose_real(on_y, sign * down, -sign * across))};
    face = project(place);
    *x = clamp(cut(place[0] * to_real(size)), all(0), size - 1);
    *y = clamp(cut(place[1] * to_real(size)), all(0), size - 1);
    return face;
}

LANES_INLINE void find_level(const Texels *texels, Ints number, Level *level) {
    for (unsigned axis = 0; axis < 3; axis++)
        level->size[axis] = at_least(all((int32_t)texels->size[axis]) >> number, all(1));
    level->start = (Offsets){0};
    level->row_pitch = level->start + (Offset)texels->row_pitch;
    if (!texels->levels)
        return;
    level->row_pitch = to_offset(level->size[0]) * (Offset)texel_bytes(texels->format);
    for (unsigned lane = 0; lane < LANES; lane++)
        level->start[lane] = (Offset)texels->level_offsets[number[lane]];
}

LANES_INLINE Offsets offset_of(const Sampling *sampling, const Level *level, Ints x, Ints y,
                               Ints z) {
    Ints face =
        sampling->is_seamless ? cross_seam(sampling->face, level->size[0], &x, &y) : sampling->face;
    Ints row = (sampling->layer + face + z) * level->size[1] + y;
    return level->start + to_offset(row) * level->row_pitch +
           to_offset(x) * (Offset)texel_bytes(sampling->texture->texels.format);
}

LANES_INLINE void add_tap(const Sampling *sampling, const Level *level, const Axis *axes,
                          unsigned i, unsigned j, unsigned k, Ints weight, Footprint *footprint) {
    if (lanes_any(weight != 0))
        footprint->taps[footprint->count++] =
            (Tap){offset_of(sampling, level, axes[0].index[i], axes[1].index[j], axes[2].index[k]),
                  weight, axes[0].inside[i] & axes[1].inside[j] & axes[2].inside[k]};
}

LANES_INLINE void locate_all(const Sampling *sampling, const Level *level, Axis *axes) {
    locate(sampling, 0, level->size[0], &axes[0]);
    locate(sampling, 1, level->size[1], &axes[1]);
    if (CUSIM_FETCH_RANK(sampling->how) == 3)
        locate(sampling, 2, level->size[2], &axes[2]);
    else
        axes[2] = (Axis){.inside = {all(-1)}};
}

// Shares out a level's weight: between two slices, then across, then down. Returns how many
// footprints that makes.
LANES_INLINE unsigned add_level(const Sampling *sampling, Ints number, Ints weight,
                                Footprint *footprints) {
    Level level;
    Axis axes[3];
    find_level(&sampling->texture->texels, number, &level);
    locate_all(sampling, &level, axes);
    footprints[0].count = footprints[1].count = 0;
    if (!sampling->is_linear ||
        !lanes_any((axes[0].weight | axes[1].weight | axes[2].weight) != 0)) {
        add_tap(sampling, &level, axes, 0, 0, 0, weight, footprints);
        return 1;
    }
    unsigned slices = CUSIM_FETCH_RANK(sampling->how) == 3 ? 2 : 1;
    Ints near = slices == 2 ? share(weight, WHOLE - axes[2].weight) : weight;
    for (unsigned k = 0; k < slices; k++) {
        Ints slice = k ? weight - near : near;
        Ints right = share(slice, axes[0].weight), left = slice - right;
        Ints first = share(left, WHOLE - axes[1].weight), last = share(right, axes[1].weight);
        add_tap(sampling, &level, axes, 0, 0, k, first, &footprints[k]);
        add_tap(sampling, &level, axes, 1, 0, k, right - last, &footprints[k]);
        add_tap(sampling, &level, axes, 0, 1, k, left - first, &footprints[k]);
        add_tap(sampling, &level, axes, 1, 1, k, last, &footprints[k]);
    }
    return slices;
}

LANES_INLINE Ints fixed_level(float level) {
    return cut((Floats){0} + level * WHOLE);
}

// In parts of a level.
LANES_INLINE Ints level_of_detail(const Sampling *sampling, Ints asked) {
    const Texture *texture = sampling->texture;
    const struct cudaTextureDesc *settings = &texture->settings;
    if (!texture->texels.levels)
        return all(0);
    Ints level = all(0), last = all((int32_t)(texture->texels.levels - 1) * WHOLE);
    if (sampling->how & CUSIM_FETCH_LEVEL)
        level = clamp(cut((Floats)asked * (float)WHOLE), all(-(1 << 20)), all(1 << 20)) +
                fixed_level(settings->mipmapLevelBias);
    level = clamp(level, fixed_level(settings->minMipmapLevelClamp),
                  fixed_level(settings->maxMipmapLevelClamp));
    level = clamp(level, all(0), last);
    return settings->mipmapFilterMode == cudaFilterModeLinear ? level
                                                              : (level + WHOLE / 2) & -WHOLE;
}

// ---- From taps to a result ----

// Extended to 32 bits.
LANES_INLINE Ints read_code(const Sampling *sampling, const Tap *tap, unsigned channel,
                            unsigned element) {
    const Texels *texels = &sampling->texture->texels;
    unsigned size = texels->format.channel_bytes, unused = 32 - 8 * size;
    Ints is_used = tap->weight != 0;
    Words code =
        (Words)lanes_read(sampling->reader, texels->start, tap->offset + (Offset)(channel * size),
                          tap->inside & is_used, size, element);
    code = (Words)choose(is_used & ~tap->inside, all((int32_t)sampling->texture->border[channel]),
                         (Ints)code)
           << unused;
    return texels->format.kind == cudaChannelFormatKindSigned ? (Ints)code >> unused
                                                              : (Ints)(code >> unused);
}

LANES_INLINE Ints widen_half(Ints code) {
    Ints size = (code & 0x7fff) << 13;
    return choose(size >= 0x0f800000, size | 0x7f800000, (Ints)((Floats)size * 0x1p112F)) |
           (Ints)((Words)(code & 0x8000) << 16);
}

LANES_INLINE Ints decode_srgb(Ints code) {
    for (unsigned lane = 0; lane < LANES; lane++)
        code[lane] = (int32_t)sampler_srgb[code[lane]];
    return code;
}

LANES_INLINE Ints fraction_of(Ints code, int32_t one) {
    return (Ints)(to_real(at_least(code, all(-one))) / (float)one);
}

LANES_INLINE Ints decode(const Texture *texture, Ints code, unsigned channel) {
    TexelFormat format = texture->texels.format;
    if (format.kind == cudaChannelFormatKindFloat)
        return format.channel_bytes == 2 ? widen_half(code) : code;
    if (channel < texture->srgb_channels)
        return fraction_of(decode_srgb(code), UINT16_MAX);
    unsigned bits = 8 * format.channel_bytes - (format.kind == cudaChannelFormatKindSigned);
    return format.is_normalized ? fraction_of(code, (1 << bits) - 1) : code;
}

// Integers blend with 16 bits.
LANES_INLINE Ints blend_codes(const Sampling *sampling, const Footprint *footprints, unsigned count,
                              unsigned channel) {
    TexelFormat format = sampling->texture->texels.format;
    bool is_srgb = channel < sampling->texture->srgb_channels, is_byte = format.channel_bytes == 1;
    Ints sum = all(0);
    for (const Footprint *footprint = footprints; footprint < footprints + count; footprint++) {
        for (const Tap *tap = footprint->taps; tap < footprint->taps + footprint->count; tap++) {
            Ints code = read_code(sampling, tap, channel, channel);
            sum += tap->weight * (is_srgb ? decode_srgb(code) : code);
        }
    }
    if (format.kind == cudaChannelFormatKindUnsigned)
        return fraction_of(((is_byte && !is_srgb ? 257 * sum : sum) + WHOLE / 2) >> 8, UINT16_MAX);
    return fraction_of(is_byte ? sum + ((257 * (sum >> 4) + 1024) >> 11) : (sum + WHOLE / 2) >> 8,
                       INT16_MAX);
}

// Each value is first cut to `kept` bits below the leading bit of the footprint's greatest.
LANES_INLINE void add_reals(const Sampling *sampling, const Footprint *footprint, unsigned channel,
                            int kept, Doubles *sum) {
    Ints values[4], greatest = all(0);
    for (unsigned i = 0; i < footprint->count; i++) {
        const Tap *tap = &footprint->taps[i];
        Ints value = decode(sampling->texture, read_code(sampling, tap, channel, channel), channel);
        values[i] = choose(tap->weight != 0, value, all(INT32_MIN));
        greatest = at_least(greatest, values[i] >> 23 & 0xff);
    }
    for (unsigned i = 0; i < footprint->count; i++) {
        Ints exponent = values[i] >> 23 & 0xff;
        Ints dropped = at_least(greatest - exponent + (23 - kept), all(0)) & (exponent != 0xff);
        Ints mask = choose((dropped > 23) | (exponent == 0), all(INT32_MIN),
                           (Ints)((Words)all(-1) << (Words)(dropped & 31)));
        *sum += __builtin_convertvector((Floats)(values[i] & mask), Doubles) *
                __builtin_convertvector(footprint->taps[i].weight, Doubles);
    }
}

// The sum is rounded once, with ties away from zero.
LANES_INLINE Ints blend_reals(const Sampling *sampling, const Footprint *footprints, unsigned count,
                              unsigned channel) {
    bool is_half = sampling->texture->texels.format.channel_bytes == 2;
    if (count == 1 && footprints->count == 1 && !is_half) { // at a texel's centre
        Ints value = read_code(sampling, footprints->taps, channel, channel),
             size = value & INT32_MAX;
        return choose(size > 0x7f800000, all(INT32_MAX), value & ((size >= 0x800000) | INT32_MIN));
    }
    Doubles sum = -(Doubles){0};
    for (unsigned i = 0; i < count; i++)
        add_reals(sampling, &footprints[i], channel, is_half ? 14 : 27, &sum);
    sum *= 1.0 / WHOLE;
    Floats rough = __builtin_convertvector(sum, Floats), lift = {0};
    Ints sign = (Ints)rough & INT32_MIN;
    if (is_half) { // so that a subnormal one has the spacing that it should
        lift = (Floats)((sign | 0x38800000) & (magnitude(rough) < 0x1p-14F));
        sum += __builtin_convertvector(lift, Doubles);
    }
    uint64_t step = UINT64_C(1) << (is_half ? 42 : 29);
    Floats result =
        __builtin_convertvector((Doubles)(((Longs)sum + step / 2) & -step), Floats) - lift;
    Ints bits = ((Ints)result & (magnitude(result) >= FLT_MIN)) | sign;
    return choose(((Ints)rough & INT32_MAX) > 0x7f800000, all(is_half ? 0x7fffe000 : INT32_MAX),
                  bits);
}

// ---- Whole fetches ----

// A whole number names a texel, whatever the settings, and one outside gives zero.
LANES_INLINE Tap find_named(const Sampling *sampling, const Ints *operands, Ints active) {
    const Texels *texels = &sampling->texture->texels;
    Ints number = sampling->how & CUSIM_FETCH_LEVEL ? operands[FETCH_LEVEL] : all(0), index[3];
    Ints inside = active & is_below(number, all(texels->levels ? (int32_t)texels->levels : 1));
    Level level;
    find_level(texels, number & inside, &level);
    for (unsigned axis = 0; axis < 3; axis++) {
        index[axis] = (Ints)((Words)operands[axis] + (Words)offset_on(sampling, axis));
        inside &= is_below(index[axis], level.size[axis]);
    }
    inside &= all(texels->bytes ? -1 : 0);
    return (Tap){
        offset_of(sampling, &level, index[0] & inside, index[1] & inside, index[2] & inside),
        inside & WHOLE, inside};
}

// Anticlockwise from the lower left.
LANES_INLINE void gather(const Sampling *sampling, Ints active, Ints *result) {
    const Texture *texture = sampling->texture;
    unsigned channel = CUSIM_FETCH_DETAIL(sampling->how);
    Level level;
    Axis axes[3];
    find_level(&texture->texels, all(0), &level);
    locate_all(sampling, &level, axes);
    Footprint footprint = {.count = 0};
    for (unsigned i = 0; i < 4 && channel < texture->texels.format.channels; i++) {
        add_tap(sampling, &level, axes, i == 1 || i == 2, i < 2, 0, active & WHOLE, &footprint);
        result[i] = decode(texture, read_code(sampling, &footprint.taps[i], channel, i), channel);
    }
}

LANES_INLINE void begin(Sampling *sampling, const Ints *operands) {
    const Texture *texture = sampling->texture;
    const Texels *texels = &texture->texels;
    uint32_t how = sampling->how;
    bool is_cube = how & CUSIM_FETCH_CUBE;
    sampling->is_linear =
        texture->settings.filterMode == cudaFilterModeLinear || how & CUSIM_FETCH_GATHER;
    sampling->is_normalized = texture->settings.normalizedCoords || texels->levels || is_cube;
    sampling->is_seamless = is_cube && texture->settings.seamlessCubemap && sampling->is_linear;
    bool clamps =
        is_cube && (texture->settings.seamlessCubemap || (!sampling->is_linear && !texels->levels));
    for (unsigned axis = 0; axis < 3; axis++) {
        sampling->modes[axis] = clamps ? cudaAddressModeClamp : texture->modes[axis];
        sampling->place[axis] = (Floats)operands[axis];
    }
    // A texture of one dimension is read as one of two, at y = 0, but a layer is read at its
    // centre.
    if (CUSIM_FETCH_RANK(how) == 1 && how & CUSIM_FETCH_LAYERED)
        sampling->place[1] += 0.5F;
    sampling->face = is_cube ? project(sampling->place) : all(0);
    int32_t faces = is_cube ? CUBE_FACES : 1;
    Ints layers = all((int32_t)texels->layers / faces), layer = operands[FETCH_LAYER];
    sampling->layer =
        choose(is_below(layer, layers), layer, layers - 1) * faces + (int32_t)texels->first_layer;
    sampling->offsets = operands[FETCH_OFFSETS];
}

// Some lane is active, and the operands of the others are zero. A channel that the texture lacks
// reads as zero.
LANES_INLINE void lanes_fetch(const Texture *texture, uint32_t how, const Ints *operands,
                              Ints active, TexelReader *reader, Ints *result) {
    Sampling sampling;
    sampling.texture = texture;
    sampling.reader = reader;
    sampling.how = how;
    begin(&sampling, operands);
    result[0] = result[1] = result[2] = result[3] = all(0);
    if (how & CUSIM_FETCH_GATHER) {
        gather(&sampling, active, result);
        return;
    }
    Footprint footprints[4];
    unsigned count = 0;
    if (how & CUSIM_FETCH_WHOLE) {
        footprints[0].taps[0] = find_named(&sampling, operands, active);
    } else {
        Ints level = level_of_detail(&sampling, operands[FETCH_LEVEL]);
        Ints coarse = level & (WHOLE - 1) & active;
        count = add_level(&sampling, level >> 8, (WHOLE - coarse) & active, footprints);
        if (lanes_any(coarse != 0))
            count += add_level(&sampling, (level >> 8) - (coarse != 0), coarse, footprints + count);
    }
    TexelFormat format = texture->texels.format;
    bool blends = count && sampler_blends(texture);
    for (unsigned i = 0; i < CUSIM_FETCH_DETAIL(how) && i < format.channels; i++)
        result[i] = !blends ? decode(texture, read_code(&sampling, footprints[0].taps, i, i), i)
                    : format.is_normalized ? blend_codes(&sampling, footprints, count, i)
                                           : blend_reals(&sampling, footprints, count, i);
}

#endif
