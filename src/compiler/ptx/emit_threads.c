// What involves other threads, and so the runtime: atomics, fences, barriers and warp operations.
#include "compiler/ptx/operation.h"

static Value number(const PtxOperation *op, uint32_t value) {
    return ir_i32(op->lowering, value);
}

static Value as_word(const PtxOperation *op, Value value) {
    return value ? ir_to_word(op->lowering, value) : ir_i64(op->lowering, 0);
}

CusimScope ptx_scope(const PtxOperation *op) {
    return ptx_has(op, "cta")       ? CUSIM_SCOPE_BLOCK
           : ptx_has(op, "cluster") ? CUSIM_SCOPE_CLUSTER
           : ptx_has(op, "sys")     ? CUSIM_SCOPE_SYSTEM
                                    : CUSIM_SCOPE_DEVICE;
}

CusimAtomicType ptx_atomic_type(const PtxType *type) {
    static const CusimAtomicType reals[] = {CUSIM_TYPE_F16,    CUSIM_TYPE_F16X2, CUSIM_TYPE_BF16,
                                            CUSIM_TYPE_BF16X2, CUSIM_TYPE_F32,   CUSIM_TYPE_F64};
    static const CusimAtomicType integers[][2] = {[1] = {CUSIM_TYPE_U8, CUSIM_TYPE_I8},
                                                  [2] = {CUSIM_TYPE_U16, CUSIM_TYPE_I16},
                                                  [4] = {CUSIM_TYPE_U32, CUSIM_TYPE_I32},
                                                  [8] = {CUSIM_TYPE_U64, CUSIM_TYPE_I64}};
    int real = ptx_list_find(ptx_text("f16 f16x2 bf16 bf16x2 f32 f64"), ' ', ptx_text(type->name));
    return real >= 0 ? reals[real] : integers[type->bits / 8][type->kind == PTX_SIGNED];
}

// Sixteen bytes travel through memory.
static Value wide_atomic(PtxOperation *op, uint32_t how, Value address, Value operand,
                         Value expected) {
    Value cells[2], values[] = {operand, expected ? expected : operand};
    for (unsigned i = 0; i < COUNT_OF(cells); i++) {
        cells[i] = ir_add_alloca(op->lowering, op->emitter->function, LLVMTypeOf(operand));
        LLVMBuildStore(op->builder, values[i], cells[i]);
    }
    PTX_RUNTIME(op, "cusim_abi_atomic_wide", op->lowering->void_type, number(op, how), address,
                cells[0], cells[1]);
    return LLVMBuildLoad2(op->builder, LLVMTypeOf(operand), cells[0], "");
}

Value ptx_atomic(PtxOperation *op, CusimAtomicOp how, const PtxType *type, Value address,
                 Value operand, Value expected) {
    CusimOrder order = ptx_has(op, "acquire")   ? CUSIM_ORDER_ACQUIRE
                       : ptx_has(op, "release") ? CUSIM_ORDER_RELEASE
                       : ptx_has(op, "acq_rel") ? CUSIM_ORDER_ACQUIRE_RELEASE
                                                : CUSIM_ORDER_RELAXED;
    if (type->bits == 128)
        return wide_atomic(op, CUSIM_ATOMIC(how, CUSIM_TYPE_U64, ptx_scope(op), order), address,
                           operand, expected);
    operand = as_word(op, operand);
    Value old =
        PTX_RUNTIME(op, "cusim_abi_atomic", op->lowering->i64,
                    number(op, CUSIM_ATOMIC(how, ptx_atomic_type(type), ptx_scope(op), order)),
                    address, operand, as_word(op, expected));
    ptx_mark_space(op, old);
    return ptx_resize(op, old, type->bits, false);
}

CusimAtomicOp ptx_atomic_operation(const PtxOperation *op) {
    static const CusimAtomicOp operations[] = {
        CUSIM_ATOMIC_AND, CUSIM_ATOMIC_OR,  CUSIM_ATOMIC_XOR,
        CUSIM_ATOMIC_ADD, CUSIM_ATOMIC_INC, CUSIM_ATOMIC_DEC,
        CUSIM_ATOMIC_MIN, CUSIM_ATOMIC_MAX, CUSIM_ATOMIC_EXCHANGE};
    return operations[ptx_modifier(op, "and|or|xor|add|inc|dec|min|max|exch")];
}

// Each element of a vector is an atomic of its own.
Value ptx_emit_atomic(PtxOperation *op) {
    const PtxType *type = op->types[0];
    if (ptx_has(op, "cas"))
        return ptx_atomic(op, CUSIM_ATOMIC_COMPARE_SWAP, type, op->in[0], op->in[2], op->in[1]);
    CusimAtomicOp how = ptx_atomic_operation(op);
    if (ptx_vector_length(op) == 1)
        return ptx_atomic(op, how, type, op->in[0], op->in[1], NULL);

    if (ptx_has(op, "min|max"))
        how = ptx_has(op, "min") ? CUSIM_ATOMIC_NANMIN : CUSIM_ATOMIC_NANMAX;
    Value result = op->in[1];
    for (unsigned i = 0; i < ptx_vector_length(op); i++) {
        Value index = number(op, i);
        Value address =
            LLVMBuildGEP2(op->builder, ptx_integer(op, type->bits), op->in[0], &index, 1, "");
        Value operand = LLVMBuildExtractElement(op->builder, op->in[1], index, "");
        result = LLVMBuildInsertElement(
            op->builder, result, ptx_atomic(op, how, type, address, operand, NULL), index, "");
    }
    return result;
}

Value ptx_emit_fence(PtxOperation *op) {
    PTX_RUNTIME(op, "cusim_abi_fence", op->lowering->void_type, number(op, ptx_scope(op)));
    return NULL;
}

Value ptx_emit_barrier(PtxOperation *op) {
    static const CusimBarrierOp operations[] = {CUSIM_BARRIER_SYNC, CUSIM_BARRIER_ARRIVE,
                                                CUSIM_BARRIER_COUNT, CUSIM_BARRIER_AND,
                                                CUSIM_BARRIER_OR};
    enum { LAST_BARRIER = CUSIM_FIRST_TILE_BARRIER - 1 };
    Value which = op->in[0], zero = number(op, 0);
    if (LLVMIsAConstantInt(which) && LLVMConstIntGetZExtValue(which) > LAST_BARRIER)
        ptx_fail(op, "a barrier number above %d", LAST_BARRIER);
    if (op->error)
        return NULL;
    which = PTX_BUILD(op, And, which, number(op, LAST_BARRIER));
    Value arguments[] = {number(op, operations[ptx_modifier(op, "sync|arrive|popc|and|or")]),
                         op->in[2] ? ptx_resize(op, op->in[2], 32, false) : zero, which,
                         op->in[1] ? op->in[1] : zero};
    // That is how compilers write __syncthreads, where all threads must come to the same one.
    bool is_syncthreads = op->is_compiled && ptx_is(op, "bar") && which == zero && !op->in[1];
    Value result =
        ptx_call_runtime(op, is_syncthreads ? "cusim_abi_barrier" : "cusim_abi_numbered_barrier",
                         op->lowering->i32, arguments, is_syncthreads ? 2 : COUNT_OF(arguments));
    return ptx_has(op, "and|or") ? LLVMBuildIsNotNull(op->builder, result, "") : result;
}

Value ptx_emit_activemask(PtxOperation *op) {
    return ptx_call_runtime(op, "cusim_abi_active_mask", op->lowering->i32, NULL, 0);
}

// The forms from before sm_70 have no mask, and act on the lanes that arrive together.
static Value member_mask(PtxOperation *op) {
    return ptx_has(op, "sync") ? op->in[op->in_count - 1] : ptx_emit_activemask(op);
}

static Value warp_operation(PtxOperation *op, CusimWarpOp operation, Value value) {
    Value mask = member_mask(op);
    return PTX_RUNTIME(op, "cusim_abi_warp", op->lowering->i32, number(op, operation), mask,
                       as_word(op, value));
}

Value ptx_emit_warp_barrier(PtxOperation *op) {
    warp_operation(op, CUSIM_WARP_SYNC, NULL);
    return NULL;
}

Value ptx_emit_vote(PtxOperation *op) {
    static const CusimWarpOp operations[] = {CUSIM_WARP_ALL, CUSIM_WARP_ANY, CUSIM_WARP_UNIFORM,
                                             CUSIM_WARP_BALLOT};
    Value result =
        warp_operation(op, operations[ptx_modifier(op, "all|any|uni|ballot")], op->in[0]);
    return ptx_resize(op, result, op->types[0]->bits, false);
}

Value ptx_emit_match(PtxOperation *op) {
    Value lanes = warp_operation(
        op, ptx_has(op, "all") ? CUSIM_WARP_MATCH_ALL : CUSIM_WARP_MATCH_ANY, op->in[0]);
    op->predicate = LLVMBuildIsNotNull(op->builder, lanes, "");
    return lanes;
}

Value ptx_emit_redux(PtxOperation *op) {
    static const CusimWarpOp operations[] = {CUSIM_WARP_ADD,          CUSIM_WARP_MIN_UNSIGNED,
                                             CUSIM_WARP_MAX_UNSIGNED, CUSIM_WARP_AND,
                                             CUSIM_WARP_OR,           CUSIM_WARP_XOR};
    CusimWarpOp operation = operations[ptx_modifier(op, "add|min|max|and|or|xor")];
    if (op->types[0]->kind == PTX_SIGNED && ptx_has(op, "min|max"))
        operation = ptx_has(op, "min") ? CUSIM_WARP_MIN_SIGNED : CUSIM_WARP_MAX_SIGNED;
    return warp_operation(op, operation, op->in[0]);
}

// The lowest lane is elected.
Value ptx_emit_elect(PtxOperation *op) {
    Value lanes = warp_operation(op, CUSIM_WARP_BALLOT, number(op, 1));
    Value leader = PTX_BUILD(op, Sub, ptx_row(op, &lanes, "ffs"), number(op, 1));
    op->predicate = PTX_COMPARE(op, EQ, leader, ptx_lane(op));
    return leader;
}

Value ptx_emit_shuffle(PtxOperation *op) {
    static const CusimWarpOp operations[] = {CUSIM_WARP_SHUFFLE_INDEX, CUSIM_WARP_SHUFFLE_UP,
                                             CUSIM_WARP_SHUFFLE_DOWN, CUSIM_WARP_SHUFFLE_XOR};
    Lowering *lowering = op->lowering;
    Value operation = number(op, operations[ptx_modifier(op, "idx|up|down|bfly")]);
    Value mask = member_mask(op);
    if (op->emitter->shuffles_order)
        ptx_emit_warp_barrier(op);
    Value word = PTX_RUNTIME(op, "cusim_abi_shuffle", lowering->i64, operation, mask,
                             as_word(op, op->in[0]), op->in[1], op->in[2]);
    if (((const PtxOperand *)op->instruction->operands.items[0])->kind == PTX_PAIR) {
        Value in_range = IR_CALL(lowering, "cusim_abi_shuffle_in_range", lowering->i32, operation,
                                 op->in[1], op->in[2]);
        op->predicate = LLVMBuildIsNotNull(op->builder, in_range, "");
    }
    return ptx_resize(op, word, 32, false);
}

Value ptx_emit_nanosleep(PtxOperation *op) {
    PTX_RUNTIME(op, "cusim_abi_sleep", op->lowering->void_type, op->in[0]);
    return NULL;
}

Value ptx_emit_stop(PtxOperation *op) {
    Value call = ptx_call_runtime(op, ptx_is(op, "exit") ? "cusim_abi_exit" : "cusim_abi_trap",
                                  op->lowering->void_type, NULL, 0);
    // In an asm statement, that is how the loops form learns where lanes end.
    ir_add_attribute(op->lowering, ir_callee(call), "noreturn", 0);
    // nvcc lets any block follow, and a false edge to it could make a false loop.
    if (op->emitter->unit) {
        LLVMBuildUnreachable(op->builder);
        ptx_continue_after_jump(op);
    }
    return NULL;
}
