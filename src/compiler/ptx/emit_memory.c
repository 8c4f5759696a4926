// Moves, loads and stores. Only shared addresses differ from generic ones, and the operands have
// seen to that. There are no caches, so advice about them changes nothing.
#include "compiler/ir/marks.h"
#include "compiler/ptx/operation.h"

// In bytes. A wider access with an ordering is made as a volatile one, with a fence, and marked
// for the checker.
enum { WIDEST_ATOMIC = 8 };

Value ptx_emit_mov(PtxOperation *op) {
    return op->in[0];
}

Value ptx_emit_nothing(PtxOperation *op) {
    (void)op;
    return NULL;
}

// A policy is opaque, and is only ever passed back as advice.
Value ptx_emit_policy(PtxOperation *op) {
    return ir_i64(op->lowering, 0);
}

static unsigned access_size(const PtxOperation *op) {
    return ptx_vector_length(op) * op->types[0]->bits / 8;
}

static const PtxType *bits_type(unsigned size) {
    static const char *const names[] = {[1] = "b8", [2] = "b16", [4] = "b32", [8] = "b64"};
    return ptx_type_find(ptx_text(names[size]));
}

// Programs count on 16 bytes moving at once, which a CPU does for a vector but not for an i128.
static Type memory_type(const PtxOperation *op) {
    unsigned bits = op->types[0]->bits, count = ptx_vector_length(op);
    if (bits == 128)
        return LLVMVectorType(op->lowering->i64, 2);
    return count > 1 ? LLVMVectorType(ptx_integer(op, bits), count) : ptx_integer(op, bits);
}

static bool is_atomic(const PtxOperation *op) {
    return ptx_has(op, "relaxed|acquire|release") && access_size(op) <= WIDEST_ATOMIC;
}

void ptx_mark_space(const PtxOperation *op, Value access) {
    if (ptx_is(op, "ld|ldu|st|atom|red"))
        mark_set(op->lowering, access,
                 ptx_has(op, "nc")                                   ? MARK_CACHED
                 : ptx_has(op, "global")                             ? MARK_GLOBAL
                 : ptx_has(op, "shared|shared::cta|shared::cluster") ? MARK_SHARED
                                                                     : MARK_NONE);
}

// Programs poll with the loads that pass the first-level cache by, so those are volatile too.
static void describe_access(PtxOperation *op, Value access) {
    bool is_volatile = ptx_has(op, "volatile|relaxed|acquire|release") ||
                       (ptx_is(op, "ld") && ptx_has(op, "cg|cv") && !ptx_has(op, "nc"));
    is_volatile &= !ptx_has(op, "local"); // no other thread can see it
    LLVMSetVolatile(access, is_volatile);
    ptx_mark_space(op, access);
    LLVMSetAlignment(access, access_size(op));
    if (ptx_has(op, "relaxed|acquire|release"))
        LLVMSetMetadata(access, ir_metadata_kind(op->lowering, ATOMIC_ACCESS_METADATA),
                        LLVMMDNodeInContext(op->lowering->context, NULL, 0));
    op->emitter->called_runtime |= is_volatile;
}

static bool check_size(PtxOperation *op) {
    if (op->types[0]->bits == 128 && ptx_vector_length(op) > 1)
        ptx_fail(op, "a vector of this size");
    return !op->error;
}

Value ptx_emit_load(PtxOperation *op) {
    if (!check_size(op))
        return NULL;
    Value value;
    if (is_atomic(op)) {
        value =
            ptx_atomic(op, CUSIM_ATOMIC_LOAD, bits_type(access_size(op)), op->in[0], NULL, NULL);
    } else {
        value = LLVMBuildLoad2(op->builder, memory_type(op), op->in[0], "");
        describe_access(op, value);
        if (ptx_has(op, "acquire"))
            ptx_emit_fence(op);
    }
    if (op->types[0]->bits == 128)
        return LLVMBuildBitCast(op->builder, value, ptx_integer(op, 128), "");
    return value;
}

Value ptx_emit_store(PtxOperation *op) {
    if (!check_size(op))
        return NULL;
    if (is_atomic(op)) {
        ptx_atomic(op, CUSIM_ATOMIC_STORE, bits_type(access_size(op)), op->in[0], op->in[1], NULL);
        return NULL;
    }
    if (ptx_has(op, "release"))
        ptx_emit_fence(op);
    Value value = LLVMBuildBitCast(op->builder, op->in[1], memory_type(op), "");
    describe_access(op, LLVMBuildStore(op->builder, value, op->in[0]));
    return NULL;
}

Value ptx_emit_cvta(PtxOperation *op) {
    if (op->emitter->near_locals && ptx_has(op, "local|param") && !ptx_has(op, "to"))
        return ptx_local_to_generic(op, op->in[0]);
    // The casts tell recover_pointers that it is an address.
    if (!ptx_has(op, "shared|shared::cta|shared::cluster"))
        return ir_to_word(op->lowering,
                          ir_from_word(op->lowering, op->in[0], op->lowering->pointer));
    return LLVMBuildBinOp(op->builder, ptx_has(op, "to") ? LLVMSub : LLVMAdd, op->in[0],
                          ptx_shared_origin(op), "");
}

Value ptx_emit_isspacep(PtxOperation *op) {
    static const CusimSpace spaces[] = {CUSIM_SPACE_GLOBAL, CUSIM_SPACE_SHARED,
                                        CUSIM_SPACE_SHARED, CUSIM_SPACE_CONSTANT,
                                        CUSIM_SPACE_LOCAL,  CUSIM_SPACE_CLUSTER};
    Lowering *lowering = op->lowering;
    CusimSpace space =
        spaces[ptx_modifier(op, "global|shared|shared::cta|const|local|shared::cluster")];
    Value address = ir_from_word(lowering, op->in[0], lowering->pointer);
    Value answer =
        IR_CALL(lowering, "cusim_abi_is_in_space", lowering->i32, ir_i32(lowering, space), address);
    return LLVMBuildIsNotNull(op->builder, answer, "");
}
