// Turns the checked form into the code that the screen form is widened from. An access becomes a
// mark and then the access itself. What would report becomes a doubt, and so does every call that
// is not known to be harmless, so a new check or operation is safe until it is listed here.
//
// Undefined bytes are doubted as soon as they are loaded or stored, so what is loaded has no taint,
// and most taints fold away. Runs after add_checked_form.
#include "abi/screen_abi.h"
#include "compiler/checked_form/instrument.h"
#include "compiler/ir/watch.h"

// Any other flag stands for a check that the screen lacks.
enum {
    KNOWN_FLAGS = CUSIM_ACCESS_VOLATILE | CUSIM_ACCESS_TESTED | CUSIM_ACCESS_POLLED |
                  CUSIM_ACCESS_USED | CUSIM_ACCESS_INDEXED | CUSIM_ACCESS_CONTINUES |
                  CUSIM_ACCESS_GUESS | CUSIM_ACCESS_ATOMIC | CUSIM_ACCESS_NO_PADDING
};

// The operands of check_abi.h's accesses. A copy has two sets of the first three.
enum { RECORD, BASE, ADDRESS, SIDE };

static AccessTraits traits_of(Value record) {
    enum { SIZE = 1, ALIGNMENT, FLAGS };
    // A load that this thread has no use for is judged as if it had.
    Value fields =
        LLVMGetInitializer(LLVMIsASelectInst(record) ? LLVMGetOperand(record, 2) : record);
    return (AccessTraits){.size = constant_operand(fields, SIZE),
                          .alignment = (unsigned)constant_operand(fields, ALIGNMENT),
                          .flags = (unsigned)constant_operand(fields, FLAGS)};
}

static void doubt_unless_zero(Lowering *lowering, Value word) {
    doubt_build(lowering, LLVMBuildIsNotNull(lowering->builder, word, ""));
}

static void watch(Lowering *lowering, Value call, unsigned side, AccessTraits traits,
                  unsigned kind) {
    Value base = LLVMGetOperand(call, side + BASE);
    doubt_unless_zero(lowering, ir_i32(lowering, traits.flags & ~(unsigned)KNOWN_FLAGS));
    if (traits.flags & CUSIM_ACCESS_VOLATILE) {
        doubt_build_of_order(lowering, LLVMConstAllOnes(lowering->i1));
        kind |= SCREEN_VOLATILE;
    }
    watch_build(
        lowering, SCREEN_WATCH_MARK, base, LLVMGetOperand(call, side + ADDRESS),
        ir_i64(lowering, kind | traits.size << SCREEN_SIZE_SHIFT |
                             (uint64_t)(traits.alignment - 1) << SCREEN_MISALIGNMENT_SHIFT));
}

static Type bytes_type(const Lowering *lowering, uint64_t size) {
    return LLVMIntTypeInContext(lowering->context, 8 * (unsigned)size);
}

static void give_defined(const Lowering *lowering, Value call, Value value) {
    ir_replace(call, LLVMBuildInsertValue(lowering->builder, LLVMConstNull(LLVMTypeOf(call)),
                                          ir_to_word(lowering, value), 0, ""));
}

// What a compare-and-swap expects counts as read atomically.
static void rewrite_guess(Lowering *lowering, Value call, AccessTraits traits) {
    uint32_t how =
        CUSIM_ATOMIC(CUSIM_ATOMIC_LOAD, traits.size == 4 ? CUSIM_TYPE_U32 : CUSIM_TYPE_U64,
                     CUSIM_SCOPE_DEVICE, CUSIM_ORDER_RELAXED);
    traits.alignment = (unsigned)traits.size;
    watch(lowering, call, 0, traits, SCREEN_ATOMIC);
    give_defined(lowering, call,
                 IR_CALL(lowering, "cusim_abi_atomic", lowering->i64, LLVMGetOperand(call, RECORD),
                         ir_i32(lowering, how), LLVMGetOperand(call, ADDRESS), ir_i64(lowering, 0),
                         ir_i64(lowering, 0)));
}

static void rewrite_load(Lowering *lowering, Value call) {
    AccessTraits traits = traits_of(LLVMGetOperand(call, RECORD));
    if ((traits.flags & CUSIM_ACCESS_GUESS) && (traits.size == 4 || traits.size == 8)) {
        rewrite_guess(lowering, call, traits);
        return;
    }
    watch(lowering, call, 0, traits, SCREEN_READ);
    give_defined(lowering, call,
                 ir_aligned(LLVMBuildLoad2(lowering->builder, bytes_type(lowering, traits.size),
                                           LLVMGetOperand(call, ADDRESS), ""),
                            traits.alignment));
}

static void rewrite_store(Lowering *lowering, Value call) {
    enum { VALUE = SIDE, TAINT };
    AccessTraits traits = traits_of(LLVMGetOperand(call, RECORD));
    doubt_unless_zero(lowering, LLVMGetOperand(call, TAINT));
    watch(lowering, call, 0, traits, SCREEN_WRITE);
    Value bits = LLVMBuildTruncOrBitCast(lowering->builder, LLVMGetOperand(call, VALUE),
                                         bytes_type(lowering, traits.size), "");
    ir_aligned(LLVMBuildStore(lowering->builder, bits, LLVMGetOperand(call, ADDRESS)),
               traits.alignment);
    ir_replace(call, NULL);
}

static void rewrite_atomic(Lowering *lowering, Value call) {
    enum { HOW = SIDE, OPERAND, EXPECTED, TAINT };
    Value record = LLVMGetOperand(call, RECORD), how = LLVMGetOperand(call, HOW);
    if (!LLVMIsAConstantInt(how) || (constant_operand(call, HOW) & 0xff) > CUSIM_ATOMIC_DEC) {
        doubt_replace(lowering, call);
        return;
    }
    AccessTraits traits = traits_of(record);
    traits.size = traits.alignment =
        size_of_atomic((CusimAtomicType)(constant_operand(call, HOW) >> 8 & 0xff));
    CusimScope scope = (CusimScope)(constant_operand(call, HOW) >> 16 & 0xff);
    doubt_unless_zero(lowering, LLVMGetOperand(call, TAINT));
    watch(lowering, call, 0, traits,
          SCREEN_ATOMIC |
              (scope == CUSIM_SCOPE_DEVICE || scope == CUSIM_SCOPE_SYSTEM ? 0 : SCREEN_NARROW));
    give_defined(lowering, call,
                 IR_CALL(lowering, "cusim_abi_atomic", lowering->i64, record, how,
                         LLVMGetOperand(call, ADDRESS), LLVMGetOperand(call, OPERAND),
                         LLVMGetOperand(call, EXPECTED)));
}

static void watch_block(Lowering *lowering, Value call, unsigned side, Value size, unsigned kind) {
    AccessTraits traits = traits_of(LLVMGetOperand(call, side + RECORD));
    traits.size = LLVMConstIntGetZExtValue(size);
    if (traits.size && !LLVMIsNull(LLVMGetOperand(call, side + BASE)))
        watch(lowering, call, side, traits, kind);
}

// A copy or a fill.
static void rewrite_block(Lowering *lowering, Value call) {
    bool copies = ir_calls(call, "cusim_check_copy");
    Value size = LLVMGetOperand(call, copies ? 2 * SIDE : SIDE + 1);
    if (!LLVMIsAConstantInt(size) || LLVMConstIntGetZExtValue(size) > SCREEN_LARGEST_ACCESS) {
        doubt_replace(lowering, call);
        return;
    }
    LLVMBuilderRef builder = lowering->builder;
    Value to = LLVMGetOperand(call, ADDRESS);
    if (copies)
        watch_block(lowering, call, SIDE, size, SCREEN_READ);
    watch_block(lowering, call, 0, size, SCREEN_WRITE);
    if (copies)
        LLVMBuildMemMove(builder, to, 1, LLVMGetOperand(call, SIDE + ADDRESS), 1, size);
    else
        LLVMBuildMemSet(builder, to,
                        LLVMBuildTrunc(builder, LLVMGetOperand(call, SIDE), lowering->i8, ""), size,
                        1);
    ir_replace(call, NULL);
}

// Its last operand is zero if all is well, and so then is its result.
static void rewrite_test(Lowering *lowering, Value call) {
    doubt_unless_zero(lowering, LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1));
    ir_replace(call, NULL);
}

// What it waits for may be a thread that the screen runs later.
static void rewrite_wait_loop(Lowering *lowering, Value call) {
    enum { MOST_LAPS = 1000, MOST_LAPS_IN_TURN = 7 };
    Value lap = LLVMGetOperand(call, WAIT_LOOP_ITERATION);
    LLVMBuilderRef builder = lowering->builder;
    doubt_build(lowering, LLVMBuildICmp(builder, LLVMIntUGT, lap, ir_i32(lowering, MOST_LAPS), ""));
    doubt_build_of_order(
        lowering, LLVMBuildICmp(builder, LLVMIntUGT, lap, ir_i32(lowering, MOST_LAPS_IN_TURN), ""));
    ir_replace(call, NULL);
}

static void drop(Lowering *lowering, Value call) {
    (void)lowering;
    ir_replace(call, NULL);
}

static void keep_out_of_turn(Lowering *lowering, Value call) {
    (void)call;
    doubt_build_of_order(lowering, LLVMConstAllOnes(lowering->i1));
}

// To ignore the order that it gives can only add doubts.
static void rewrite_fence(Lowering *lowering, Value call) {
    keep_out_of_turn(lowering, call);
    ir_replace(call, NULL);
}

// A call with no function stays.
static const struct {
    const char *name;
    void (*rewrite)(Lowering *lowering, Value call);
} rows[] = {
    {"cusim_check_load", rewrite_load},
    {"cusim_check_store", rewrite_store},
    {"cusim_check_atomic", rewrite_atomic},
    {"cusim_check_copy", rewrite_block},
    {"cusim_check_fill", rewrite_block},
    {"cusim_check_swap_lane_taint", rewrite_test},
    {"cusim_check_pointer_parameter", drop},
    {"cusim_check_enter", drop},
    {"cusim_check_leave", drop},
    {"cusim_check_local", NULL}, // for loops_form/screen.c, as is the next
    {"cusim_check_parameter", NULL},
    {"cusim_abi_wait_loop", rewrite_wait_loop},
    {"cusim_abi_fence", rewrite_fence},
    {"cusim_abi_lane", NULL},
    {"cusim_abi_shared", NULL},
    {"cusim_abi_dynamic_shared", NULL},
    {"cusim_abi_shared_origin", NULL},
    {"cusim_abi_variable", NULL},
    {"cusim_abi_shuffle_in_range", NULL},
    {"cusim_abi_barrier", NULL},
    {"cusim_abi_warp", NULL},
    {"cusim_abi_shuffle", NULL},
    {"cusim_abi_active_mask", keep_out_of_turn},
    {"cusim_abi_position_depth", NULL},
    {"cusim_abi_position_pass", NULL},
    {"cusim_abi_exit", NULL},
    {"llvm.threadlocal.address.p0", NULL},
};

static bool only_computes(Value call) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (ir_is_pointer(LLVMTypeOf(LLVMGetOperand(call, i))))
            return false;
    return ir_calls_any(call, "cusim_op_") || ir_calls_any(call, "llvm.");
}

static bool is_harmless(Value call) {
    if (ir_calls(call, "cusim_abi_numbered_barrier"))
        return !is_partial_barrier(call);
    return ir_calls_any(call, CUSIM_CHECKED_PREFIX) || only_computes(call) ||
           LLVMIsAMemIntrinsic(call) || ir_calls_any(call, "llvm.lifetime.") ||
           (ir_is_asm(call) && !LLVMGetFirstUse(call));
}

static void rewrite(Lowering *lowering, Value call) {
    ir_build_before(lowering, call);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!ir_calls(call, rows[i].name))
            continue;
        if (rows[i].rewrite)
            rows[i].rewrite(lowering, call);
        return;
    }
    if (ir_calls_any(call, "cusim.guard."))
        rewrite_test(lowering, call);
    else if (!is_harmless(call))
        doubt_replace(lowering, call);
}

void prepare_screen(Lowering *lowering) {
    FOR_EACH_FUNCTION(function, lowering->device) {
        if (!lowering->options.screened || LLVMIsDeclaration(function) ||
            !ir_name_starts(function, CUSIM_CHECKED_PREFIX))
            continue;
        LLVMSetLinkage(function, LLVMInternalLinkage); // only the loops form's copy is kept
        FOR_EACH_INSTRUCTION(instruction, function)
            if (LLVMIsACallInst(instruction))
                rewrite(lowering, instruction);
    }
}
