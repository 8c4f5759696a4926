#include "abi/tensor_map.h"

#include <stddef.h>

enum { WIDEST_SWIZZLE = 3, WIDEST_INTERLEAVE = 2 };

// No GPU has greater numbers, so these bytes are most likely no map at all.
static bool is_junk(const TensorMap *map) {
    enum { LAST_TYPE = 15, LAST_SWIZZLE = 6, LAST_ATOMICITY = 3 };
    return map->type > LAST_TYPE || map->swizzle > LAST_SWIZZLE ||
           map->swizzle_atomicity > LAST_ATOMICITY || map->interleave > WIDEST_INTERLEAVE ||
           map->fills_with_nan > 1;
}

unsigned tensor_map_element_size(const TensorMap *map) {
    static const uint8_t sizes[TENSOR_TYPE_COUNT] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4};
    return sizes[map->type];
}

const char *tensor_map_missing_feature(const TensorMap *map) {
    if (is_junk(map))
        return NULL;
    if (map->type >= TENSOR_TYPE_COUNT)
        return "tensor maps of 4-bit and 6-bit values";
    if (map->swizzle > WIDEST_SWIZZLE || map->swizzle_atomicity)
        return "Blackwell's swizzles in tensor maps";
    // NVIDIA does not document these layouts.
    if (map->interleave && map->is_im2col)
        return "interleaved tensor maps for im2col";
    return map->interleave == 1 && map->swizzle ? "tensor maps that swizzle 16-byte interleaving"
                                                : NULL;
}

static const char *rule_of_tensor(const TensorMap *map) {
    enum { LONGEST_STEP = 8, STRIDE_BITS = 40 };
    if (is_junk(map))
        return "a type, interleave, swizzle and fill that exist";
    if (map->last_axis >= TENSOR_MOST_RANK)
        return "a rank from 1 to 5";
    if ((map->interleave || map->is_im2col) && map->last_axis < 2)
        return "a rank of at least 3 to interleave, or for im2col";
    bool is_wide = map->interleave == WIDEST_INTERLEAVE;
    unsigned alignment = TENSOR_UNIT << is_wide;
    if (is_wide && map->swizzle != 1)
        return "the 32-byte swizzle with the 32-byte interleave";
    if (map->address % alignment)
        return is_wide ? "an address that is a multiple of 32"
                       : "an address that is a multiple of 16";
    for (unsigned axis = 0; axis < map->last_axis; axis++)
        if (map->strides[axis] % alignment || map->strides[axis] >> STRIDE_BITS)
            return is_wide ? "strides that are multiples of 32 below 2^40"
                           : "strides that are multiples of 16 below 2^40";
    for (unsigned axis = 0; axis <= map->last_axis; axis++)
        if (map->steps[axis] - 1 >= LONGEST_STEP)
            return "element strides from 1 to 8";
    return map->fills_with_nan && map->type < TENSOR_F16 ? "a floating-point type to fill with NaN"
                                                         : NULL;
}

static const char *rule_of_box(const TensorMap *map) {
    enum { LONGEST_SIDE = 256, MOST_PIXELS = 1024, MOST_SHARED_BYTES = 228 << 10 };
    for (unsigned axis = 0; axis <= (map->is_im2col ? 0 : map->last_axis); axis++)
        if (map->box[axis] - 1 >= LONGEST_SIDE)
            return map->is_im2col ? "from 1 to 256 channels per pixel"
                                  : "box dimensions from 1 to 256";
    if (map->is_im2col && map->box[1] - 1 >= MOST_PIXELS)
        return "from 1 to 1024 pixels per column";
    for (unsigned axis = 1; map->is_im2col && axis < map->last_axis; axis++)
        if (map->lower_corner[axis - 1] >= tensor_map_size(map, axis) + map->upper_corner[axis - 1])
            return "corners with some pixels between them";
    uint64_t bytes = (uint64_t)map->box[0] * tensor_map_element_size(map);
    if (map->interleave)
        bytes = (uint64_t)tensor_map_count(map, 0) * tensor_map_slice(map);
    else if (bytes % TENSOR_UNIT)
        return "a box whose inner dimension is a multiple of 16 bytes";
    else if (map->swizzle && bytes > tensor_map_span(map))
        return "a box whose inner dimension is no wider than its swizzle";
    for (unsigned axis = 1; axis <= (map->is_im2col ? 1 : map->last_axis); axis++)
        bytes *= map->is_im2col ? map->box[1] : tensor_map_count(map, axis);
    return bytes > MOST_SHARED_BYTES ? "a box that fits in shared memory" : NULL;
}

const char *tensor_map_broken_rule(const TensorMap *map) {
    return rule_of_tensor(map) ?: rule_of_box(map);
}
