// Changing a tensor map in a kernel, and the fences that then let tensor copies use it.
#include "abi/tensor_map.h"
#include "compiler/ptx/operation.h"

#include <stddef.h>

#define ARRAY(word, field)                                            \
    {word, offsetof(TensorMap, field), sizeof(*(TensorMap){0}.field), \
     COUNT_OF((TensorMap){0}.field)}
#define SINGLE(word, field) {word, offsetof(TensorMap, field), sizeof((TensorMap){0}.field), 1}

static const struct Field {
    const char *word;
    unsigned offset, size, count;
} fields[] = {
    SINGLE("global_address", address),
    SINGLE("rank", last_axis),
    SINGLE("elemtype", type),
    SINGLE("interleave_layout", interleave),
    SINGLE("swizzle_mode", swizzle),
    SINGLE("swizzle_atomicity", swizzle_atomicity),
    SINGLE("fill_mode", fills_with_nan),
    ARRAY("global_stride", strides),
    ARRAY("global_dim", sizes),
    ARRAY("box_dim", box),
    ARRAY("element_stride", steps),
};

Value ptx_emit_replace_field(PtxOperation *op) {
    const struct Field *field = fields;
    while (!ptx_has(op, field->word))
        field++;
    uint64_t index = field->count > 1 ? LLVMConstIntGetZExtValue(op->in[1]) : 0;
    if (index >= TENSOR_MOST_RANK)
        ptx_fail(op, "an ordinal above %d", TENSOR_MOST_RANK - 1);
    if (index >= field->count) // a fifth stride would follow the last axis
        return NULL;
    Value value = ptx_resize(op, op->in[op->in_count - 1], 8 * field->size, false);
    Value address = ir_at_offset(op->lowering, op->in[0], field->offset + index * field->size);
    LLVMSetAlignment(LLVMBuildStore(op->builder, value, address), field->size);
    return NULL;
}

static void require_whole_map(PtxOperation *op) {
    if (LLVMConstIntGetZExtValue(op->in[op->in_count - 1]) != sizeof(TensorMap))
        ptx_fail(op, "a size other than %zu", sizeof(TensorMap));
}

static void meet_warp(PtxOperation *op) {
    Lowering *lowering = op->lowering;
    PTX_RUNTIME(op, "cusim_abi_warp", lowering->i32, ir_i32(lowering, CUSIM_WARP_SYNC),
                ir_i32(lowering, UINT32_MAX), ir_i64(lowering, 0));
}

// Every lane copies all of it, so a warp may have any number.
Value ptx_emit_publish_map(PtxOperation *op) {
    require_whole_map(op);
    meet_warp(op);
    LLVMBuildMemCpy(op->builder, op->in[0], TENSOR_UNIT, op->in[1], TENSOR_UNIT,
                    ir_i64(op->lowering, sizeof(TensorMap)));
    meet_warp(op);
    return ptx_emit_fence(op);
}

Value ptx_emit_acquire_map(PtxOperation *op) {
    require_whole_map(op);
    ptx_emit_fence(op);
    PTX_RUNTIME(op, "cusim_abi_tensor_map_fence", op->lowering->void_type, op->in[0]);
    return NULL;
}
