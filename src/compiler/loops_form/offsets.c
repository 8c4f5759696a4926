// Moves the constants in addresses of shared memory to their ends, so that tile[y + 1][x + 2] and
// its like are all one address plus a displacement. Any index that is right there is small, so it
// cannot have wrapped.
#include "compiler/loops_form/shapes.h"

typedef struct Rebuilder {
    const Lowering *lowering;
    Value address;
    uint64_t offset;
} Rebuilder;

static void add_index(void *context, Value index, int64_t scale) {
    Rebuilder *rebuilder = context;
    const Lowering *lowering = rebuilder->lowering;
    bool is_signed = extends_i32(index) && (LLVMIsASExtInst(index) || LLVMGetNNeg(index));
    index = is_signed ? LLVMGetOperand(index, 0) : index;
    while (is_addition(index) && LLVMIsAConstantInt(LLVMGetOperand(index, 1))) {
        rebuilder->offset +=
            (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(index, 1)) * (uint64_t)scale;
        index = LLVMGetOperand(index, 0);
    }
    index = LLVMBuildSExtOrBitCast(lowering->builder, index, lowering->i64, "");
    rebuilder->address =
        LLVMBuildGEP2(lowering->builder, LLVMArrayType2(lowering->i8, (uint64_t)scale),
                      rebuilder->address, &index, 1, "");
}

static void rebuild(Rebuilder *rebuilder, Value address) {
    if (!LLVMIsAGetElementPtrInst(address) && !LLVMIsAAddrSpaceCastInst(address)) {
        rebuilder->address = address;
        return;
    }
    rebuild(rebuilder, LLVMGetOperand(address, 0));
    if (LLVMIsAGetElementPtrInst(address)) {
        int64_t offset = offset_visit(rebuilder->lowering, address, add_index, rebuilder);
        rebuilder->offset += (uint64_t)offset;
    }
}

void separate_offsets(Candidate *candidate) {
    const Lowering *lowering = candidate->lowering;
    Bases bases = {lowering, LLVMGetParam(candidate->function, PARAMETER_DESK), {0}};
    FOR_EACH_INSTRUCTION(access, candidate->function) {
        if ((!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access)) ||
            base_find(&bases, access_address(access)).kind != BASE_SHARED)
            continue;
        Rebuilder rebuilder = {.lowering = lowering};
        ir_build_before(lowering, access);
        rebuild(&rebuilder, access_address(access));
        LLVMSetOperand(access, LLVMIsAStoreInst(access) != NULL,
                       ir_at_offset(lowering, rebuilder.address, rebuilder.offset));
    }
    map_free_with_values(&bases.of_joins);
}
