// mbarrier objects, and asynchronous copies, which may report to them. An mbarrier is one word,
// which atomics update and poll.
//
// The default scope of an operation on one is the block, and CUTLASS leaves it at that for another
// block's too. So each has the cluster's scope.
#include "compiler/ir/marks.h"
#include "compiler/ptx/operation.h"

enum { BULK_UNIT = 16 };

static Value word(const PtxOperation *op, Value value) {
    return ptx_resize(op, value, 64, false);
}

static Value in_field(const PtxOperation *op, Value value, unsigned shift) {
    return PTX_BUILD(op, Shl, word(op, value), ir_i64(op->lowering, shift));
}

static Value on_barrier(PtxOperation *op, CusimAtomicOp how, CusimOrder order, Value address,
                        Value operand) {
    uint32_t atomic = CUSIM_ATOMIC(how, CUSIM_TYPE_U64, CUSIM_SCOPE_CLUSTER, order);
    return PTX_RUNTIME(op, "cusim_abi_atomic", op->lowering->i64, ir_i32(op->lowering, atomic),
                       address, operand, ir_i64(op->lowering, 0));
}

static CusimOrder unless_relaxed(const PtxOperation *op, CusimOrder order) {
    return ptx_has(op, "relaxed") ? CUSIM_ORDER_RELAXED : order;
}

static Value count_down(PtxOperation *op, CusimOrder order, Value address, Value amounts) {
    return on_barrier(op, CUSIM_ATOMIC_COUNT_DOWN, order, address, amounts);
}

static Value both_counts(const PtxOperation *op, Value count) {
    return PTX_BUILD(op, Or, word(op, count), in_field(op, count, CUSIM_MBARRIER_EXPECTED_SHIFT));
}

static Value bytes_to_come(const PtxOperation *op, Value bytes) {
    return LLVMBuildNeg(op->builder, in_field(op, bytes, CUSIM_MBARRIER_BYTES_SHIFT), "");
}

// A plain store, so that a use that no barrier separates from it is a race.
Value ptx_emit_mbarrier_init(PtxOperation *op) {
    LLVMSetAlignment(LLVMBuildStore(op->builder, both_counts(op, op->in[1]), op->in[0]), 8);
    return NULL;
}

Value ptx_emit_mbarrier_arrive(PtxOperation *op) {
    bool expects = ptx_has(op, "expect_tx");
    Value count = op->in[1] && !expects ? op->in[1] : ir_i32(op->lowering, 1);
    Value amounts = ptx_has(op, "arrive_drop") ? both_counts(op, count) : word(op, count);
    if (expects)
        amounts = PTX_BUILD(op, Add, amounts, bytes_to_come(op, op->in[1]));
    return count_down(op, unless_relaxed(op, CUSIM_ORDER_RELEASE), op->in[0], amounts);
}

Value ptx_emit_mbarrier_bytes(PtxOperation *op) {
    count_down(op, CUSIM_ORDER_RELAXED, op->in[0],
               ptx_has(op, "expect_tx") ? bytes_to_come(op, op->in[1])
                                        : in_field(op, op->in[1], CUSIM_MBARRIER_BYTES_SHIFT));
    return NULL;
}

// try_wait may give up at any time, and here does so at once. A failed poll lets others run.
Value ptx_emit_mbarrier_wait(PtxOperation *op) {
    Value then =
        ptx_has(op, "parity") ? in_field(op, op->in[1], CUSIM_MBARRIER_PHASE_SHIFT) : op->in[1];
    PTX_RUNTIME(op, "cusim_abi_copy_test", op->lowering->void_type, op->in[0], then);
    Value now = on_barrier(op, CUSIM_ATOMIC_LOAD, unless_relaxed(op, CUSIM_ORDER_ACQUIRE),
                           op->in[0], ir_i64(op->lowering, 0));
    return ptx_part(op, PTX_BUILD(op, Xor, now, then), 1, CUSIM_MBARRIER_PHASE_SHIFT);
}

Value ptx_emit_mbarrier_pending(PtxOperation *op) {
    return ptx_resize(op, ptx_part(op, op->in[0], CUSIM_MBARRIER_EXPECTED_SHIFT, 0), 32, false);
}

static Value kind_of(const PtxOperation *op) {
    return ir_i32(op->lowering, ptx_has(op, "bulk") ? CUSIM_COPY_BULK : CUSIM_COPY_ELEMENT);
}

static Value start_copy(PtxOperation *op, Value size, Value read_size, Value mbarrier) {
    return PTX_RUNTIME(op, "cusim_abi_copy_start", op->lowering->void_type, kind_of(op), op->in[0],
                       op->in[1], word(op, size), word(op, read_size), mbarrier);
}

// For what will report to the mbarrier later. This checks its address, and lets those who wait
// there follow what the thread has done so far.
static void enlist(PtxOperation *op, Value mbarrier, uint64_t more_arrivals) {
    count_down(op, CUSIM_ORDER_RELEASE, mbarrier, ir_i64(op->lowering, -more_arrivals));
}

Value ptx_emit_copy(PtxOperation *op) {
    uint64_t size = LLVMConstIntGetZExtValue(op->in[2]);
    if (size != 16 && (ptx_has(op, "cg") || (size != 4 && size != 8))) {
        ptx_fail(op, "a copy of %llu bytes", (unsigned long long)size);
        return NULL;
    }
    // The last operand says how much of the source to read, or that none of it is.
    Value whole = ir_i32(op->lowering, size), limit = op->in[3] ? op->in[3] : whole;
    Value count = ptx_width(limit) == 1 ? ptx_select(op, limit, ptx_like(whole, 0), whole)
                                        : ptx_extremum(op, false, false, limit, whole);
    mark_set(op->lowering, start_copy(op, whole, count, op->lowering->null), MARK_GLOBAL);
    return NULL;
}

Value ptx_emit_copy_group(PtxOperation *op) {
    Lowering *lowering = op->lowering;
    if (ptx_has(op, "commit_group|wait_all"))
        PTX_RUNTIME(op, "cusim_abi_copy_commit", lowering->void_type, kind_of(op));
    if (ptx_has(op, "wait_group|wait_all"))
        PTX_RUNTIME(op, "cusim_abi_copy_wait", lowering->void_type, kind_of(op),
                    op->in[0] ? word(op, op->in[0]) : ir_i64(lowering, 0),
                    ir_i32(lowering, ptx_has(op, "read")));
    return NULL;
}

Value ptx_emit_copies_arrive(PtxOperation *op) {
    enlist(op, op->in[0], !ptx_has(op, "noinc"));
    PTX_RUNTIME(op, "cusim_abi_copy_arrive", op->lowering->void_type, op->in[0]);
    return NULL;
}

Value ptx_emit_proxy_fence(PtxOperation *op) {
    uint32_t global = 1u << CUSIM_SPACE_GLOBAL, shared = 1u << CUSIM_SPACE_SHARED;
    uint32_t spaces = ptx_has(op, "global")                                       ? global
                      : ptx_has(op, "shared::cta|shared::cluster|async::generic") ? shared
                                                                                  : global | shared;
    PTX_RUNTIME(op, "cusim_abi_proxy_fence", op->lowering->void_type, ir_i32(op->lowering, spaces));
    return NULL;
}

// The `how` of cusim_abi_copy_bulk, or of cusim_abi_copy_tensor.
static uint32_t how_of(const PtxOperation *op) {
    uint32_t how = (ptx_has(op, "multicast::cluster") ? CUSIM_COPY_MULTICASTS : 0) |
                   (ptx_has(op, "im2col|im2col_no_offs") ? CUSIM_COPY_IM2COL : 0) |
                   (ptx_is(op, "st|red") ? CUSIM_COPY_READS_NOW : 0);
    if (!ptx_has(op, "reduce") && !ptx_is(op, "red"))
        return how;
    const PtxType *type = op->types[0];
    CusimAtomicOp reduction = ptx_atomic_operation(op);
    if (type && type->kind == PTX_REAL && reduction != CUSIM_ATOMIC_ADD)
        reduction = ptx_has(op, "min") ? CUSIM_ATOMIC_NANMIN : CUSIM_ATOMIC_NANMAX;
    return how | CUSIM_ATOMIC(reduction, type ? ptx_atomic_type(type) : 0, 0, 0);
}

// The mask comes just before the cache policy.
static Value blocks_of(const PtxOperation *op) {
    return ptx_has(op, "multicast::cluster") ? ptx_resize(op, op->in[op->in_count - 2], 32, false)
                                             : ir_i32(op->lowering, 1);
}

static void start_planned_copy(PtxOperation *op, Value from, Value size, Value mbarrier) {
    PTX_RUNTIME(op, "cusim_abi_copy_bulk", op->lowering->void_type,
                ir_i32(op->lowering, how_of(op)), op->in[0], from, size, mbarrier, blocks_of(op));
}

Value ptx_emit_async_store(PtxOperation *op) {
    Type type = LLVMTypeOf(op->in[1]);
    uint64_t size = ir_size_of(op->lowering, type);
    if (size > BULK_UNIT)
        ptx_fail(op, "a vector of this size");
    Value cell = ir_add_alloca(op->lowering, op->emitter->function, type);
    LLVMBuildStore(op->builder, op->in[1], cell);
    start_planned_copy(op, cell, ir_i32(op->lowering, (uint32_t)size), op->in[2]);
    return NULL;
}

static unsigned length_of(Value list) {
    return LLVMGetVectorSize(LLVMTypeOf(list));
}

static Value item_of(const PtxOperation *op, Value list, unsigned index) {
    return index < length_of(list)
               ? LLVMBuildExtractElement(op->builder, list, ir_i32(op->lowering, index), "")
               : ir_i32(op->lowering, 0);
}

// A load's operands are its destination, map, coordinates and mbarrier, and then im2col's offsets.
// A store's are its map, coordinates and source.
Value ptx_emit_tensor_copy(PtxOperation *op) {
    Lowering *lowering = op->lowering;
    bool loads = !ptx_has(op, "bulk_group"), has_offsets = ptx_has(op, "im2col");
    unsigned rank = (unsigned)ptx_modifier(op, "1d|2d|3d|4d|5d") + 1;
    Value at = op->in[loads + 1], offsets = ir_i64(lowering, 0);
    if (length_of(at) != rank || (has_offsets && length_of(op->in[4]) != rank - 2)) {
        ptx_fail(op, "this number of coordinates or offsets");
        return NULL;
    }
    for (unsigned i = 0; has_offsets && i < rank - 2; i++)
        offsets = PTX_BUILD(op, Or, offsets, in_field(op, item_of(op, op->in[4], i), 16 * i));
    op->emitter->called_runtime = true;
    IR_CALL(lowering, "cusim_abi_copy_tensor", lowering->void_type,
            ir_string(lowering, op->instruction->spelling), ir_i32(lowering, how_of(op)),
            op->in[loads ? 0 : 2], op->in[loads], ir_i32(lowering, rank),
            loads ? op->in[3] : lowering->null, blocks_of(op), item_of(op, at, 0),
            item_of(op, at, 1), item_of(op, at, 2), item_of(op, at, 3), item_of(op, at, 4),
            offsets);
    return NULL;
}

Value ptx_emit_bulk_copy(PtxOperation *op) {
    Lowering *lowering = op->lowering;
    Value size = word(op, op->in[2]);
    Value remainder = PTX_BUILD(op, And, size, ptx_like(size, BULK_UNIT - 1));
    ptx_require(op, LLVMBuildIsNull(op->builder, remainder, ""), "a size that is a multiple of 16");
    bool reports = !ptx_has(op, "bulk_group");
    if (how_of(op)) {
        start_planned_copy(op, op->in[1], op->in[2], reports ? op->in[3] : lowering->null);
        return NULL;
    }
    if (reports)
        enlist(op, op->in[3], 0);
    start_copy(op, size, size, reports ? op->in[3] : lowering->null);
    return NULL;
}
