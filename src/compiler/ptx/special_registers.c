#include "abi/limits.h"
#include "compiler/ptx/operation.h"

#include <string.h>

enum { THREAD_INDEX, BLOCK_SIZE, BLOCK_INDEX, GRID_SIZE };
enum { LOWER_LANES = 1, OWN_LANE = 2, HIGHER_LANES = 4 };

// The variable is CUDA's own, which localize_variables moves to the running thread.
static Value read_built_in(PtxOperation *op, int which, unsigned axis) {
    static const char *const names[] = {"threadIdx", "blockDim", "blockIdx", "gridDim"};
    Lowering *lowering = op->lowering;
    if (axis > 2)
        return ir_i32(lowering, 0);
    Value variable = LLVMGetNamedGlobal(lowering->device, names[which]);
    if (!variable)
        variable = LLVMAddGlobal(lowering->device, LLVMArrayType2(lowering->i32, 3), names[which]);
    Value index = ir_i32(lowering, axis);
    Value field = LLVMBuildGEP2(op->builder, lowering->i32, variable, &index, 1, "");
    // The limits let the optimiser drop the tests for a negative index that Numba makes.
    Value value = LLVMBuildLoad2(op->builder, lowering->i32, field, "");
    uint32_t most = which <= BLOCK_SIZE ? MAX_BLOCK_XY : axis ? MAX_GRID_YZ : MAX_GRID_X;
    bool is_size = which == BLOCK_SIZE || which == GRID_SIZE;
    Value range[] = {ir_i32(lowering, is_size), ir_i32(lowering, most + is_size)};
    LLVMSetMetadata(value, ir_metadata_kind(lowering, "range"),
                    LLVMMDNodeInContext(lowering->context, range, 2));
    return value;
}

Value ptx_lane(const PtxOperation *op) {
    return ir_call(op->lowering, "cusim_abi_lane", op->lowering->i32, NULL, 0);
}

#define READER(name)                                                                 \
    static Value read_##name(PtxOperation *op, __attribute__((unused)) int argument, \
                             __attribute__((unused)) unsigned axis)

READER(lane) {
    return ptx_lane(op);
}

READER(lane_mask) {
    Value one = ir_i32(op->lowering, 1), mask = ir_i32(op->lowering, 0);
    Value own = PTX_BUILD(op, Shl, one, ptx_lane(op));
    Value lower = PTX_BUILD(op, Sub, own, one);
    Value parts[] = {lower, own, LLVMBuildNot(op->builder, PTX_BUILD(op, Or, lower, own), "")};
    for (unsigned i = 0; i < COUNT_OF(parts); i++)
        if (argument >> i & 1)
            mask = PTX_BUILD(op, Or, parts[i], mask);
    return mask;
}

READER(warp) {
    Value rank = ir_i32(op->lowering, 0);
    for (unsigned i = 3; i-- > 0;) {
        rank = PTX_BUILD(op, Mul, rank, read_built_in(op, BLOCK_SIZE, i));
        rank = PTX_BUILD(op, Add, rank, read_built_in(op, THREAD_INDEX, i));
    }
    return PTX_BUILD(op, LShr, rank, ptx_like(rank, 5));
}

READER(cluster) {
    Lowering *lowering = op->lowering;
    return axis > 2 ? ir_i32(lowering, 0)
                    : IR_CALL(lowering, "cusim_abi_cluster", lowering->i32,
                              ir_i32(lowering, (uint32_t)argument), ir_i32(lowering, axis));
}

READER(quantity) {
    Lowering *lowering = op->lowering;
    return IR_CALL(lowering, "cusim_abi_quantity", lowering->i64,
                   ir_i32(lowering, (uint32_t)argument));
}

READER(grid_workspace) {
    Value address = read_quantity(op, CUSIM_GRID_WORKSPACE, 0);
    return PTX_BUILD(op, LShr, address, ptx_like(address, argument));
}

// It counts nanoseconds, so it serves as both of the GPU's timers.
READER(clock) {
    Value now = ptx_call_runtime(op, "cusim_abi_clock", op->lowering->i64, NULL, 0);
    return PTX_BUILD(op, LShr, now, ptx_like(now, argument));
}

typedef struct Special {
    const char *name;
    Value (*read)(PtxOperation *op, int argument, unsigned axis);
    unsigned bits;
    int argument;
} Special;

static const Special specials[] = {
#define PTX_SPECIAL(name, bits, reader, argument) {name, read_##reader, bits, argument},
#include "compiler/ptx/registers.def"
};

static const Special *find_special(PtxText name) {
    for (const Special *special = specials; special < specials + COUNT_OF(specials); special++)
        if (ptx_text_equals(name, (PtxText){special->name, (int)strcspn(special->name, ".")}))
            return special;
    return NULL;
}

unsigned ptx_special_lanes(PtxText name) {
    const Special *special = find_special(name);
    return !special ? 0 : strchr(special->name, '.') ? 4 : 1;
}

Value ptx_read_special(PtxOperation *op, PtxText name, unsigned lane) {
    const Special *special = find_special(name);
    return ptx_resize(op, special->read(op, special->argument, lane), special->bits, false);
}

const char *ptx_missing_special(PtxText name) {
    static const struct {
        const char *prefixes, *feature;
    } missing[] = {
#define PTX_MISSING_SPECIAL(prefixes, feature) {prefixes, feature},
#include "compiler/ptx/registers.def"
    };
    for (size_t i = 0; i < COUNT_OF(missing); i++)
        for (PtxText rest = ptx_text(missing[i].prefixes), next; ptx_list_next(&rest, '|', &next);)
            if (name.length >= next.length &&
                ptx_text_equals(next, (PtxText){name.start, next.length}))
                return missing[i].feature;
    return NULL;
}
