// What the 128 opaque bytes of a CUtensorMap hold. The driver encodes them, tensormap.replace
// stores to their fields, and tensor copies read them. A program may start from zeros and replace
// each field, so the numbers are those of that instruction.
#ifndef CUSIM_ABI_TENSOR_MAP_H
#define CUSIM_ABI_TENSOR_MAP_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TENSOR_MOST_RANK = 5,
    TENSOR_MAP_ALIGNMENT = 64,
    TENSOR_UNIT = 16, // the bytes that a copy moves, and a swizzle keeps, together
};

typedef enum TensorType {
    TENSOR_U8,
    TENSOR_U16,
    TENSOR_U32,
    TENSOR_S32,
    TENSOR_U64,
    TENSOR_S64,
    TENSOR_F16,
    TENSOR_F32,
    TENSOR_F32_FTZ,
    TENSOR_F64,
    TENSOR_BF16,
    TENSOR_TF32,
    TENSOR_TF32_FTZ,
    TENSOR_TYPE_COUNT // those from here on pack several values in a byte
} TensorType;

typedef struct TensorMap {
    uint64_t address;
    uint8_t last_axis;  // the rank, less one
    uint8_t type;       // a TensorType
    uint8_t unused;     // CUTLASS clears a bit here
    uint8_t interleave; // 0, or slices of 8 << this many bytes
    uint8_t swizzle;    // 0, or a span of 16 << this many bytes
    uint8_t swizzle_atomicity, fills_with_nan, is_im2col;
    uint64_t strides[TENSOR_MOST_RANK - 1]; // in bytes, from the second axis on
    uint32_t sizes[TENSOR_MOST_RANK];       // 0 stands for 2^32
    uint32_t box[TENSOR_MOST_RANK];         // for im2col: the channels, and the pixels
    uint32_t steps[TENSOR_MOST_RANK];
    int16_t lower_corner[TENSOR_MOST_RANK - 2], upper_corner[TENSOR_MOST_RANK - 2];
    uint64_t spare;
} TensorMap;

_Static_assert(sizeof(TensorMap) == 128, "it is a CUtensorMap");

// These complete "cusim does not support", and "a tensor map needs"; or are null. The second and
// the rest are for a map that passes the first.
const char *tensor_map_missing_feature(const TensorMap *map);
const char *tensor_map_broken_rule(const TensorMap *map);

unsigned tensor_map_element_size(const TensorMap *map);

static inline unsigned tensor_map_slice(const TensorMap *map) {
    return map->interleave ? 8u << map->interleave : 0;
}

static inline unsigned tensor_map_span(const TensorMap *map) {
    return map->swizzle ? (unsigned)TENSOR_UNIT << map->swizzle : 0;
}

static inline int64_t tensor_map_size(const TensorMap *map, unsigned axis) {
    return (int64_t)(map->sizes[axis] - 1) + 1;
}

// How many places a tiled box has along an axis. An interleaved one has one slice of channels.
static inline uint32_t tensor_map_count(const TensorMap *map, unsigned axis) {
    if (map->interleave ? axis + 1 == map->last_axis : axis == 0)
        return map->interleave ? 1 : map->box[0];
    return (map->box[axis] + map->steps[axis] - 1) / map->steps[axis];
}

#endif
