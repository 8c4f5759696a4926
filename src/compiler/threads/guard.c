// Runs after the optimiser, so that it costs nothing for what has been inlined away or put in
// registers, and hinders no optimisation. The loops form calls it at the like point of its own.
#include "compiler/threads/guard.h"

#include "abi/host_guard_abi.h"
#include "abi/limits.h"
#include "abi/matrix_abi.h"
#include "compiler/ir/abi_calls.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/source.h"
#include "compiler/threads/bases.h"
#include "compiler/threads/copies.h"

#include <stdlib.h>

// What is computed once for a base of unknown kind.
typedef struct Verdict {
    Value is_stranger, distance;
} Verdict;

// A test that the current block has made.
typedef struct Test {
    Value start;
    uint64_t alignment;
    int64_t offset;
    bool has_terms;
} Test;

typedef struct Guard {
    Lowering *lowering;
    Value function;
    Bases bases;
    Map verdicts;
    List tests;
} Guard;

static Value read_guard(const Lowering *lowering, size_t field) {
    Value record = LLVMGetNamedGlobal(lowering->device, HOST_GUARD_SYMBOL);
    if (!record) {
        record = LLVMAddGlobal(lowering->device, LLVMArrayType2(lowering->i8, sizeof(HostGuard)),
                               HOST_GUARD_SYMBOL);
        LLVMSetGlobalConstant(record, true); // by the time that any kernel runs
    }
    return LLVMBuildLoad2(lowering->builder, lowering->i64, ir_at_offset(lowering, record, field),
                          "");
}

#define GUARD_FIELD(name) read_guard(lowering, offsetof(HostGuard, name))

static Value is_outside(const Lowering *lowering, Value word, Value start, Value size) {
    return LLVMBuildICmp(lowering->builder, LLVMIntUGE,
                         LLVMBuildSub(lowering->builder, word, start, ""), size, "");
}

static const Verdict *verdict_on(Guard *guard, Value base) {
    Verdict *verdict = map_ensure(&guard->verdicts, base, sizeof *verdict);
    if (verdict->distance)
        return verdict;
    Lowering *lowering = guard->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value next = LLVMIsAInstruction(base) ? LLVMGetNextInstruction(base) : NULL;
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    if (next)
        ir_build_before(lowering, next);
    else
        ir_build_in_prologue(lowering, guard->function);
    // It may be a pointer that is never used, and was never set.
    Value word = LLVMBuildFreeze(builder, ir_to_word(lowering, base), "");
    Value hidden = GUARD_FIELD(hidden),
          distance = device_view_read(lowering, offsetof(DeviceView, distance));
    verdict->distance =
        LLVMBuildSelect(builder, is_outside(lowering, word, hidden, GUARD_FIELD(size)),
                        ir_i64(lowering, 0), distance, "");
    verdict->is_stranger = is_outside(lowering, word, hidden, GUARD_FIELD(allowed));
    return verdict;
}

// The low bits of an address, as far as they can make it misaligned.
typedef struct LowBits {
    const Lowering *lowering;
    uint64_t alignment;
    Value terms; // an i32, or null
    bool has_index;
} LowBits;

static void add_bits(LowBits *bits, Value term) {
    LLVMBuilderRef builder = bits->lowering->builder;
    bits->terms = bits->terms ? LLVMBuildAdd(builder, bits->terms, term, "") : term;
}

static void add_index(void *context, Value index, int64_t scale) {
    LowBits *bits = context;
    LLVMBuilderRef builder = bits->lowering->builder;
    bits->has_index = true;
    if (known_factor(index) * (uint64_t)scale % bits->alignment)
        add_bits(bits,
                 LLVMBuildMul(builder,
                              LLVMBuildIntCast2(builder, index, bits->lowering->i32, true, ""),
                              ir_i32(bits->lowering, (uint32_t)scale), ""));
}

// The pointer whose low bits stand for those of the base's start, or null if they are zero.
static Value aligned_like(const Base *base, uint64_t alignment) {
    if (base->steps % alignment)
        return base->start;
    // The runtime aligns a variable for any access that fits in it.
    return base->kind == BASE_SHARED || base->kind == BASE_COPY ? NULL : base->pointer;
}

// Whether an earlier test of this block covers it; if not, it is noted.
static bool is_covered(Guard *guard, Test test) {
    FOR_EACH_ITEM(const Test *, made, guard->tests)
        if (made->start == test.start && !test.has_terms && !made->has_terms &&
            made->alignment >= test.alignment && (made->offset - test.offset) % test.alignment == 0)
            return true;
    *(Test *)list_add_new(&guard->tests, sizeof test) = test;
    return false;
}

static Value either(const Lowering *lowering, Value a, Value b) {
    return a && b ? LLVMBuildOr(lowering->builder, a, b, "") : a ? a : b;
}

// An i1, or null if the access needs no test. `stranger` is the verdict on its base, or null.
static Value suspicion(Guard *guard, Value address, const Base *base, uint64_t alignment,
                       Value stranger) {
    const Lowering *lowering = guard->lowering;
    LLVMBuilderRef builder = lowering->builder;
    LowBits bits = {lowering, alignment, NULL, false};
    int64_t offset = 0;
    for (Value step = address; step != base->start; step = LLVMGetOperand(step, 0))
        offset += ir_is_offset(step) ? offset_visit(lowering, step, add_index, &bits) : 0;

    bool may_stray = base->kind == BASE_VARIABLE &&
                     (bits.has_index || base->steps || llabs(offset) > CUSIM_VARIABLE_SLACK);
    if (!may_stray && is_covered(guard, (Test){base->start, alignment, offset, bits.terms}))
        return NULL;
    if (may_stray) {
        uint64_t size = ir_size_of(lowering, LLVMGlobalGetValueType(base->pointer));
        Value first = LLVMBuildSub(builder, ir_to_word(lowering, base->pointer),
                                   ir_i64(lowering, CUSIM_VARIABLE_SLACK), "");
        stranger = is_outside(lowering, ir_to_word(lowering, address), first,
                              ir_i64(lowering, size + 2 * (uint64_t)CUSIM_VARIABLE_SLACK));
    }
    if (alignment == 1)
        return stranger;
    Value like = aligned_like(base, alignment);
    if (like && !(LLVMIsAGlobalVariable(like) && LLVMGetAlignment(like) >= alignment))
        add_bits(&bits, LLVMBuildTrunc(builder, ir_to_word(lowering, like), lowering->i32, ""));
    if (offset % (int64_t)alignment)
        add_bits(&bits, ir_i32(lowering, (uint32_t)offset));
    if (!bits.terms)
        return stranger;
    Value remainder =
        LLVMBuildAnd(builder, bits.terms, ir_i32(lowering, (uint32_t)alignment - 1), "");
    return either(lowering, stranger, LLVMBuildIsNotNull(builder, remainder, ""));
}

static Value site_of(Lowering *lowering, Value instruction, const char *name) {
    return ir_constant(lowering, source_site(lowering, instruction, name), "cusim.site");
}

// The distance is added as early as can be, where the accesses from one base can share the sum.
static Value moved(const Lowering *lowering, Value address, Value distance) {
    if (!LLVMIsAGetElementPtrInst(address))
        return LLVMBuildGEP2(lowering->builder, lowering->i8, address, &distance, 1, "");
    Value copy = LLVMInstructionClone(address);
    LLVMSetOperand(copy, 0, moved(lowering, LLVMGetOperand(address, 0), distance));
    LLVMInsertIntoBuilder(lowering->builder, copy);
    return copy;
}

// `size` is null unless the access may be of no bytes, when any pointer will do.
static void guard_operand(Guard *guard, Value access, unsigned operand, uint64_t alignment,
                          Value size) {
    Lowering *lowering = guard->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value address = LLVMGetOperand(access, operand);
    Base base = base_find(&guard->bases, address);
    if (base.kind == BASE_OWN || ir_name_starts(base.pointer, OWN_STORAGE_NAME))
        return;
    alignment = alignment < WIDEST_ACCESS ? alignment : WIDEST_ACCESS;
    // Without optimisation every pointer comes from a variable, so nothing is known or repeated.
    bool asks_always = lowering->options.debug;
    bool is_unknown = base.kind == BASE_UNKNOWN;
    const Verdict *verdict = (is_unknown || base.kind == BASE_COPY) && !asks_always
                                 ? verdict_on(guard, base.pointer)
                                 : NULL;
    ir_build_before(lowering, access);
    if (size)
        list_free_with_items(&guard->tests);
    Value suspect = asks_always ? NULL
                                : suspicion(guard, address, &base, alignment,
                                            is_unknown ? verdict->is_stranger : NULL);
    if (asks_always || suspect) {
        Value asked = ir_generic(lowering, address);
        if (size) {
            asked = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, size, ""), lowering->null,
                                    asked, "");
            list_free_with_items(&guard->tests);
        }
        Value arguments[] = {site_of(lowering, access, "an access"),
                             ir_generic(lowering, base.pointer), asked,
                             ir_i32(lowering, (uint32_t)alignment), suspect};
        if (asks_always)
            address = LLVMBuildPointerCast(
                builder,
                ir_call(lowering, "cusim_abi_access", lowering->pointer, arguments, GUARD_SUSPECT),
                LLVMTypeOf(address), "");
        else
            ir_call(lowering, GUARD_MARK, lowering->void_type, arguments, COUNT_OF(arguments));
    }
    LLVMSetOperand(access, operand,
                   verdict ? moved(lowering, address, verdict->distance) : address);
}

// A misaligned local is no fault, so the CPU must not be given an instruction that minds.
enum { HARMLESS_ALIGNMENT = 8 };

static void guard_call(Guard *guard, Value call) {
    Value callee = ir_callee(call);
    bool moves = LLVMIsAMemIntrinsic(call);
    if (!callee && !ir_is_asm(call)) {
        ir_build_before(guard->lowering, call);
        IR_CALL(guard->lowering, "cusim_abi_callee", guard->lowering->void_type,
                site_of(guard->lowering, call, "a call"), LLVMGetCalledValue(call));
    } else if (abi_call_plays(call, ROLE_VOLATILE)) {
        guard_operand(guard, call, VOLATILE_ADDRESS, 1, NULL);
    } else if (ir_calls_any(call, "cusim_abi_atomic")) {
        guard_operand(guard, call, ATOMIC_ADDRESS, 1, NULL); // the runtime tests its alignment
    } else if (ir_calls(call, "cusim_abi_copy_start")) {     // likewise
        guard_operand(guard, call, COPY_FROM, 1, LLVMGetOperand(call, COPY_READ_SIZE));
        guard_operand(guard, call, COPY_TO, 1, LLVMGetOperand(call, COPY_SIZE));
    } else if (ir_calls(call, "cusim_abi_matrix")) {
        // The runtime tests the rows of ldmatrix, which some lanes need not have.
        Value action = LLVMIsAConstantInt(LLVMGetOperand(call, MATRIX_ACTION));
        if (!action || LLVMConstIntGetZExtValue(action) <= MATRIX_STORE)
            guard_operand(guard, call, MATRIX_ROW, 1, NULL);
    } else if (moves || ir_calls_any(call, "cusim_op_") || ir_calls_any(call, "mem") ||
               ir_calls(call, "strlen")) {
        Value size = moves || ir_calls_any(call, "mem") ? LLVMGetOperand(call, 2) : NULL;
        for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
            if (!ir_is_pointer(LLVMTypeOf(LLVMGetOperand(call, i))))
                continue;
            uint64_t alignment = moves ? ir_argument_alignment(call, i) : 1;
            if (moves && LLVMIsAConstantInt(size) && alignment > constant_operand(call, 2))
                alignment = 1;
            guard_operand(guard, call, i, alignment, LLVMIsAConstantInt(size) ? NULL : size);
            if (alignment > HARMLESS_ALIGNMENT)
                LLVMSetInstrParamAlignment(call, i + 1, HARMLESS_ALIGNMENT);
        }
    }
}

// Whether an index may be a negative one that came by way of `unsigned`.
static bool may_be_wrapped(Value index, unsigned depth) {
    enum { DEEPEST = 4 };
    if (LLVMIsAConstantInt(index))
        return LLVMConstIntGetSExtValue(index) != (int32_t)LLVMConstIntGetSExtValue(index);
    if (LLVMIsAZExtInst(index))
        return LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(index, 0))) == 32 &&
               !LLVMGetNNeg(index);
    return LLVMIsABinaryOperator(index) && depth < DEEPEST &&
           (may_be_wrapped(LLVMGetOperand(index, 0), depth + 1) ||
            may_be_wrapped(LLVMGetOperand(index, 1), depth + 1));
}

// nvcc computes shared addresses in 32 bits.
static void wrap_if_shared(Guard *guard, Value address) {
    const Lowering *lowering = guard->lowering;
    LLVMBuilderRef builder = lowering->builder;
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        Value index = LLVMGetOperand(address, i);
        if (LLVMTypeOf(index) != lowering->i64 || !may_be_wrapped(index, 0) ||
            base_find(&guard->bases, address).kind != BASE_SHARED)
            continue;
        ir_build_before(lowering, address);
        Value narrow = LLVMIsAZExtInst(index) ? LLVMGetOperand(index, 0)
                                              : LLVMBuildTrunc(builder, index, lowering->i32, "");
        LLVMSetOperand(address, i, LLVMBuildSExt(builder, narrow, lowering->i64, ""));
        LLVMGEPSetNoWrapFlags(address, 0);
    }
}

void guard_function(Lowering *lowering, Value function, Value desk) {
    Guard guard = {lowering, function, .bases = {lowering, desk, {0}}};
    List original = {0};
    FOR_EACH_INSTRUCTION(instruction, function)
        list_add(&original, instruction);
    BasicBlock block = NULL;
    FOR_EACH_ITEM(Value, instruction, original) {
        if (block != LLVMGetInstructionParent(instruction))
            list_free_with_items(&guard.tests);
        block = LLVMGetInstructionParent(instruction);
        if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
            unsigned alignment = access_alignment(instruction);
            guard_operand(&guard, instruction, LLVMIsAStoreInst(instruction) != NULL, alignment,
                          NULL);
            // A volatile vector must move at once.
            if (alignment > HARMLESS_ALIGNMENT && !LLVMGetVolatile(instruction))
                LLVMSetAlignment(instruction, HARMLESS_ALIGNMENT);
        } else if (LLVMIsACallInst(instruction)) {
            guard_call(&guard, instruction);
        } else if (LLVMIsAGetElementPtrInst(instruction) && !lowering->options.screened) {
            wrap_if_shared(&guard, instruction);
        }
    }
    FOR_EACH_ITEM(Value, instruction, original)
        if (ir_calls(instruction, FIND_COPY))
            copies_expand_call(lowering, instruction);
    list_free(&original);
    list_free_with_items(&guard.tests);
    map_free_with_values(&guard.verdicts);
    map_free_with_values(&guard.bases.of_joins);
}

// The C API cannot split a block, so the test is a function that always inlines.
static void define_mark(Lowering *lowering, Value mark) {
    LLVMBuilderRef builder = lowering->builder;
    Value arguments[GUARD_SUSPECT + 1];
    LLVMGetParams(mark, arguments);
    ir_add_attribute(lowering, mark, "alwaysinline", 0);
    ir_build_body(lowering, mark);
    BasicBlock rare = LLVMAppendBasicBlockInContext(lowering->context, mark, "");
    BasicBlock usual = LLVMAppendBasicBlockInContext(lowering->context, mark, "");
    LLVMBuildCondBr(builder, LLVMBuildFreeze(builder, arguments[GUARD_SUSPECT], ""), rare, usual);
    LLVMPositionBuilderAtEnd(builder, rare);
    Value call = ir_call(lowering, "cusim_abi_access", lowering->pointer, arguments, GUARD_SUSPECT);
    ir_add_attribute(lowering, call, "cold", 0);
    LLVMBuildBr(builder, usual);
    LLVMPositionBuilderAtEnd(builder, usual);
    LLVMBuildRetVoid(builder);
}

void guard_accesses(Lowering *lowering) {
    map_free(&lowering->strings); // the optimiser has merged and deleted some
    FOR_EACH_FUNCTION(function, lowering->device)
        if (!LLVMIsDeclaration(function) && ir_name_starts(function, CUSIM_PLAIN_PREFIX))
            guard_function(lowering, function, NULL);
    Value mark = LLVMGetNamedFunction(lowering->device, GUARD_MARK);
    if (!mark)
        return;
    define_mark(lowering, mark);
    ir_run_passes(lowering, lowering->device, "always-inline,function(early-cse)");
}
