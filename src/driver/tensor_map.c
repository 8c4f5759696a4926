// Encoding tensor maps. That needs no device, so `cusim diff` lets a program do it.
#include "abi/tensor_map.h"
#include "driver/call.h"

// The code alone does not say which of many rules was broken.
static Outcome reject(const char *rule) {
    runtime.report_message("a tensor map needs %s, so encoding it fails", rule);
    return CUDA_ERROR_INVALID_VALUE;
}

static Outcome store(CUtensorMap *out, const TensorMap *map) {
    const char *feature = tensor_map_missing_feature(map);
    if (feature)
        call_refuse(feature);
    const char *rule = tensor_map_broken_rule(map);
    if (rule)
        return reject(rule);
    memcpy((char *)out, map, sizeof *map);
    return CUDA_SUCCESS;
}

static Outcome check_place(const CUtensorMap *out) {
    return out && (uintptr_t)out % TENSOR_MAP_ALIGNMENT == 0
               ? CUDA_SUCCESS
               : reject("to lie at a multiple of 64 bytes");
}

static Outcome set_tensor(TensorMap *map, cuuint32_t rank, void *address, const cuuint64_t *sizes,
                          const cuuint64_t *strides, const cuuint32_t *steps) {
    if (rank - 1 >= TENSOR_MOST_RANK)
        return reject("a rank from 1 to 5");
    if (!sizes || !steps || (rank > 1 && !strides))
        return reject("arrays that are not null");
    map->address = (uintptr_t)address;
    map->last_axis = (uint8_t)(rank - 1);
    for (unsigned axis = 0; axis < rank; axis++) {
        if (sizes[axis] - 1 > UINT32_MAX)
            return reject("dimensions from 1 to 2^32");
        map->sizes[axis] = (uint32_t)sizes[axis];
        map->steps[axis] = steps[axis];
        if (axis)
            map->strides[axis - 1] = strides[axis - 1];
    }
    return CUDA_SUCCESS;
}

static Outcome set_layout(TensorMap *map, CUtensorMapDataType type,
                          CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                          CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    if ((unsigned)type > CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B ||
        (unsigned)interleave > CU_TENSOR_MAP_INTERLEAVE_32B ||
        (unsigned)swizzle > CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B ||
        (unsigned)promotion > CU_TENSOR_MAP_L2_PROMOTION_L2_256B ||
        (unsigned)fill > CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA)
        return reject("a type, interleave, swizzle, promotion and fill that exist");
    // The driver and PTX number these three differently.
    map->type = type == CU_TENSOR_MAP_DATA_TYPE_FLOAT64       ? TENSOR_F64
                : type == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16    ? TENSOR_BF16
                : type == CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ ? TENSOR_F32_FTZ
                                                              : (uint8_t)type;
    map->interleave = (uint8_t)interleave;
    map->swizzle = (uint8_t)swizzle;
    map->fills_with_nan = (uint8_t)fill;
    return CUDA_SUCCESS;
}

Outcome on_cuTensorMapEncodeTiled(CUtensorMap *out, CUtensorMapDataType type, cuuint32_t rank,
                                  void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
                                  const cuuint32_t *box, const cuuint32_t *steps,
                                  CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                  CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    TensorMap map = {0};
    if (check_place(out) || set_tensor(&map, rank, address, sizes, strides, steps) ||
        set_layout(&map, type, interleave, swizzle, promotion, fill))
        return CUDA_ERROR_INVALID_VALUE;
    if (!box)
        return reject("arrays that are not null");
    memcpy(map.box, box, rank * sizeof *box);
    return store(out, &map);
}

Outcome on_cuTensorMapEncodeIm2col(CUtensorMap *out, CUtensorMapDataType type, cuuint32_t rank,
                                   void *address, const cuuint64_t *sizes,
                                   const cuuint64_t *strides, const int *lower, const int *upper,
                                   cuuint32_t channels, cuuint32_t pixels, const cuuint32_t *steps,
                                   CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                   CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    enum { CORNER_BITS = 16 }; // for all of a corner's axes
    TensorMap map = {.is_im2col = true, .box = {channels, pixels}};
    if (check_place(out) || set_tensor(&map, rank, address, sizes, strides, steps) ||
        set_layout(&map, type, interleave, swizzle, promotion, fill))
        return CUDA_ERROR_INVALID_VALUE;
    if (!lower || !upper)
        return reject("arrays that are not null");
    for (unsigned axis = 0; axis + 2 < rank; axis++) {
        int limit = 1 << (CORNER_BITS / (rank - 2) - 1);
        if (lower[axis] < -limit || lower[axis] >= limit || upper[axis] < -limit ||
            upper[axis] >= limit)
            return reject("corners that fit in 16, 8 or 5 signed bits, at rank 3, 4 or 5");
        map.lower_corner[axis] = (int16_t)lower[axis];
        map.upper_corner[axis] = (int16_t)upper[axis];
    }
    return store(out, &map);
}

Outcome on_cuTensorMapReplaceAddress(CUtensorMap *out, void *address) {
    TensorMap map;
    if (check_place(out))
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(&map, (const char *)out, sizeof map);
    map.address = (uintptr_t)address;
    return store(out, &map);
}
