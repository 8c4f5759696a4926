// How taints flow through what is neither an access nor a call of device code. Moving bytes about
// keeps their taints, so that padding can be copied, and bits.c follows masks; anything else taints
// its whole result.
#include "compiler/checked_form/instrument.h"

#include <stdlib.h>
#include <string.h>

static Value operand_taint(const Instrumenter *instrumenter, Value instruction, unsigned index) {
    return taint_of(instrumenter, LLVMGetOperand(instruction, index));
}

static Value any_operand_taint(const Instrumenter *instrumenter, Value instruction) {
    const Lowering *lowering = instrumenter->lowering;
    unsigned count = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                                  : (unsigned)LLVMGetNumOperands(instruction);
    Value zero = ir_i64(lowering, 0), taint = zero;
    for (unsigned i = 0; i < count; i++) {
        Value own = map_get(&instrumenter->taints, LLVMGetOperand(instruction, i));
        if (own)
            taint = taint_either(lowering, taint,
                                 taint_without_marks(lowering, taint_either(lowering, own, zero)));
    }
    return taint;
}

static Value computed(const Instrumenter *instrumenter, Value instruction) {
    return taint_computed(instrumenter->lowering, any_operand_taint(instrumenter, instruction),
                          LLVMTypeOf(instruction));
}

static bool is_small_constant(Value value) {
    return LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

// A defined operand that settles the result makes the other one harmless.
static Value taint_unless_settled(const Instrumenter *instrumenter, Value instruction,
                                  Value settling) {
    LLVMBuilderRef builder = instrumenter->lowering->builder;
    Value taint = computed(instrumenter, instruction);
    for (unsigned i = 0; i < 2 && !LLVMIsNull(taint); i++) {
        if (LLVMIsNull(operand_taint(instrumenter, instruction, 1 - i)))
            continue;
        Value settles = LLVMBuildAnd(
            builder,
            LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetOperand(instruction, i), settling, ""),
            LLVMBuildIsNull(builder, operand_taint(instrumenter, instruction, i), ""), "");
        taint = LLVMBuildSelect(builder, settles, LLVMConstNull(LLVMTypeOf(taint)), taint, "");
    }
    return taint;
}

static Value taint_of_operation(Instrumenter *instrumenter, Value instruction) {
    Value taint = taint_by_the_bit(instrumenter, instruction);
    if (taint)
        return taint;
    Type type = LLVMTypeOf(instruction);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
        (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMMul))
        return taint_unless_settled(instrumenter, instruction,
                                    opcode == LLVMOr ? LLVMConstAllOnes(type)
                                                     : LLVMConstNull(type));
    return taint_with_nan_mark(instrumenter, instruction, computed(instrumenter, instruction));
}

static Value choose(const Lowering *lowering, Value condition, Value first, Value second) {
    return first == second ? first
                           : LLVMBuildSelect(lowering->builder, condition, first, second, "");
}

static Value taint_of_select(Instrumenter *instrumenter, Value select) {
    const Lowering *lowering = instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value condition = LLVMGetOperand(select, 0), doubt = taint_of(instrumenter, condition);
    if (LLVMTypeOf(condition) != lowering->i1)
        return computed(instrumenter, select);
    if (ir_name_starts(select, SETTLED_NAME))
        return operand_taint(instrumenter, select, 2);
    if (ir_is_pointer(LLVMTypeOf(select)))
        map_put(&instrumenter->bases, select,
                LLVMBuildSelect(builder, condition,
                                base_of(instrumenter, LLVMGetOperand(select, 1)),
                                base_of(instrumenter, LLVMGetOperand(select, 2)), ""));
    Value taint = choose(lowering, condition, operand_taint(instrumenter, select, 1),
                         operand_taint(instrumenter, select, 2));
    Value known = choose(lowering, condition, known_of(instrumenter, LLVMGetOperand(select, 1)),
                         known_of(instrumenter, LLVMGetOperand(select, 2)));
    if (!LLVMIsNull(doubt)) {
        Value is_sure = LLVMBuildIsNull(builder, doubt, "");
        taint =
            choose(lowering, is_sure, taint, taint_computed(lowering, doubt, LLVMTypeOf(select)));
        known = choose(lowering, is_sure, known, LLVMConstNull(LLVMTypeOf(known)));
    }
    known_set(instrumenter, select, known);
    return taint;
}

static Value taint_of_element(const Instrumenter *instrumenter, Value instruction, bool inserts) {
    const Lowering *lowering = instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value index = LLVMGetOperand(instruction, inserts ? 2 : 1),
          whole = operand_taint(instrumenter, instruction, 0);
    Type element = LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(instruction, 0))),
         wide = LLVMTypeOf(whole);
    if (!is_small_constant(index) || element == lowering->i1)
        return computed(instrumenter, instruction);
    Value shift = LLVMConstInt(
        wide, 8 * ir_size_of(lowering, element) * LLVMConstIntGetZExtValue(index), false);
    Value old = taint_resize(lowering, LLVMBuildLShr(builder, whole, shift, ""), element);
    if (!inserts)
        return old;
    Value change = LLVMBuildXor(builder, old, operand_taint(instrumenter, instruction, 1), "");
    return LLVMBuildXor(
        builder, whole,
        LLVMBuildShl(builder, LLVMBuildZExtOrBitCast(builder, change, wide, ""), shift, ""), "");
}

static Value all_unwritten(const Lowering *lowering, Type type) {
    if (!ir_is_aggregate(type))
        return taint_resize(lowering, ir_i64(lowering, CUSIM_EACH_BYTE(CUSIM_TAINT_UNWRITTEN)),
                            type);
    Value taint = LLVMConstNull(taint_type(lowering, type));
    for (unsigned i = 0; i < ir_member_count(type); i++)
        taint = LLVMBuildInsertValue(lowering->builder, taint,
                                     all_unwritten(lowering, ir_member_type(type, i)), i, "");
    return taint;
}

static Value taint_of_freeze(Instrumenter *instrumenter, Value freeze) {
    Lowering *lowering = instrumenter->lowering;
    Value value = LLVMGetOperand(freeze, 0), taint = taint_of(instrumenter, value);
    known_set(instrumenter, freeze, known_of(instrumenter, value));
    if (ir_name_starts(freeze, UNWRITTEN_NAME)) {
        replace_later(instrumenter, freeze, LLVMConstNull(LLVMTypeOf(freeze)));
        return all_unwritten(lowering, LLVMTypeOf(freeze));
    }
    if (tag_passed_pointer(instrumenter, freeze) || !ir_name_starts(freeze, READ_NAME))
        return taint;
    replace_later(instrumenter, freeze, freeze);
    if (!map_get(&instrumenter->maybe_unwritten, value) || LLVMTypeOf(taint) != lowering->i64)
        return taint;
    const char *rest = ir_name(freeze) + strlen(READ_NAME);
    char *name = format_text("%.*s", (int)strcspn(rest, ":"), rest);
    unsigned flags =
        strstr(rest, SCALAR_SUFFIX) && is_only_stored(freeze) ? CUSIM_ACCESS_NO_PADDING : 0;
    taint = call_unless_zero(lowering, "cusim_check_variable_read", freeze,
                             (AccessTraits){.name = name, .flags = flags}, taint);
    free(name);
    return taint;
}

// A match does not count, since programs mask off the lanes that they do not want.
static bool pools_lanes(Value call) {
    if (!ir_calls(call, "cusim_abi_warp") || !LLVMIsAConstantInt(LLVMGetOperand(call, WARP_OP)))
        return false;
    return CUSIM_WARP_OP_POOLS(constant_operand(call, WARP_OP));
}

static Value taint_from_lanes(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    known_offer(lowering, known_of(instrumenter, LLVMGetOperand(call, WARP_VALUE)));
    IR_CALL(lowering, "cusim_check_swap_lane_taint", lowering->i64,
            operand_taint(instrumenter, call, WARP_VALUE));
    LLVMPositionBuilderBefore(lowering->builder, LLVMGetNextInstruction(call));
    Value taint =
        IR_CALL(lowering, "cusim_check_swap_lane_taint", lowering->i64, ir_i64(lowering, 0));
    known_set(instrumenter, call, known_receive(lowering, taint));
    return taint;
}

static Value taint_of_shuffle(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    Value taint = taint_from_lanes(instrumenter, call);
    return taint_either(
        lowering, taint,
        taint_computed(lowering, operand_taint(instrumenter, call, WARP_OFFSET), lowering->i64));
}

// Null if there is none to record.
static Value taint_of_call(Instrumenter *instrumenter, Value call) {
    Value callee = ir_callee(call);
    if (ir_is_asm(call))
        return NULL;
    if (!callee || ir_name_starts(callee, CUSIM_CHECKED_PREFIX)) {
        if (!ir_name_starts(instrumenter->function, CUSIM_CHECKED_PREFIX ENTRY_NAME))
            instrument_device_call(instrumenter, call);
        return NULL;
    }
    if (LLVMTypeOf(call) == instrumenter->lowering->void_type)
        return NULL;
    if (ir_name_is(callee, "cusim_abi_shuffle"))
        return taint_of_shuffle(instrumenter, call);
    if (pools_lanes(call))
        return taint_from_lanes(instrumenter, call);
    if (abi_call_plays(call, ROLE_BARRIER))
        return call_unless_zero(instrumenter->lowering, "cusim_check_branch", call,
                                (AccessTraits){0}, any_operand_taint(instrumenter, call));
    return taint_of_operation(instrumenter, call);
}

// The comparisons that lower_arithmetic added say when an operation is outside C++. An undefined
// operand is reported as that, if it matters.
static void warn_of_arithmetic(const Instrumenter *instrumenter, Value comparison) {
    Lowering *lowering = instrumenter->lowering;
    bool shifts = ir_name_starts(comparison, SHIFT_FITS_NAME);
    if (!shifts && !ir_name_starts(comparison, DIVISOR_IS_ZERO_NAME))
        return;
    Value bad = LLVMBuildICmp(lowering->builder, shifts ? LLVMIntUGT : LLVMIntEQ,
                              LLVMGetOperand(comparison, 0), LLVMGetOperand(comparison, 1), "");
    bad = LLVMBuildAnd(
        lowering->builder, bad,
        LLVMBuildIsNull(lowering->builder, operand_taint(instrumenter, comparison, 0), ""), "");
    call_unless_zero(lowering, shifts ? "cusim_check_wide_shift" : "cusim_check_zero_divisor",
                     comparison, (AccessTraits){0}, ir_to_word(lowering, bad));
}

static Value taint_of_instruction(Instrumenter *instrumenter, Value instruction) {
    Lowering *lowering = instrumenter->lowering;
    Type type = LLVMTypeOf(instruction);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMCall:
        return taint_of_call(instrumenter, instruction);
    case LLVMFreeze:
        return taint_of_freeze(instrumenter, instruction);
    case LLVMSelect:
        return taint_with_nan_mark(instrumenter, instruction,
                                   taint_of_select(instrumenter, instruction));
    case LLVMExtractElement:
    case LLVMInsertElement:
        return taint_of_element(instrumenter, instruction, opcode == LLVMInsertElement);
    case LLVMICmp:
        warn_of_arithmetic(instrumenter, instruction);
        return taint_of_operation(instrumenter, instruction);
    default:
        return type == lowering->void_type ? NULL : taint_of_operation(instrumenter, instruction);
    }
}

static void instrument_terminator(Instrumenter *instrumenter, Value terminator) {
    if (LLVMIsAReturnInst(terminator))
        pass_result(instrumenter, terminator);
    else if (LLVMGetNumSuccessors(terminator) > 1)
        call_unless_zero(instrumenter->lowering, "cusim_check_branch", terminator,
                         (AccessTraits){0}, operand_taint(instrumenter, terminator, 0));
}

static void instrument_instruction(Instrumenter *instrumenter, Value instruction) {
    Lowering *lowering = instrumenter->lowering;
    ir_build_before(lowering, instruction);
    List unsettled = {0};
    if (instrumenter->has_wgmma)
        settle_operands(instrumenter, instruction, &unsettled);
    if (LLVMIsAPHINode(instruction)) {
        map_put(&instrumenter->taints, instruction,
                LLVMBuildPhi(lowering->builder, taint_type(lowering, LLVMTypeOf(instruction)), ""));
        if (may_have_known_bits(LLVMTypeOf(instruction)))
            known_set(
                instrumenter, instruction,
                LLVMBuildPhi(lowering->builder, taint_type(lowering, LLVMTypeOf(instruction)), ""));
        if (ir_is_pointer(LLVMTypeOf(instruction)))
            map_put(&instrumenter->bases, instruction,
                    LLVMBuildPhi(lowering->builder, lowering->i64, ""));
        if (map_get(instrumenter->cursors, instruction))
            position_set(instrumenter, instruction,
                         (Position){LLVMBuildPhi(lowering->builder, lowering->i64, ""),
                                    LLVMBuildPhi(lowering->builder, lowering->i64, "")});
    } else if (LLVMIsAAllocaInst(instruction)) {
        LLVMPositionBuilderBefore(lowering->builder, LLVMGetNextInstruction(instruction));
        if (is_watched_local(instruction))
            declare_local(instrumenter, instruction);
    } else if (LLVMIsATerminatorInst(instruction)) {
        instrument_terminator(instrumenter, instruction);
    } else if (!instrument_access(instrumenter, instruction)) {
        check_index_arithmetic(instrumenter, instruction);
        Value taint = taint_of_instruction(instrumenter, instruction);
        if (taint && !LLVMIsNull(taint))
            map_put(&instrumenter->taints, instruction, taint);
    }
    restore_operands(instrumenter, &unsettled);
}

static void complete_phi(const Instrumenter *instrumenter, Value phi) {
    Value base_phi = map_get(&instrumenter->bases, phi);
    Map bases = {0}; // a block that comes twice must bring one value
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        BasicBlock from = LLVMGetIncomingBlock(phi, i);
        Value value = LLVMGetIncomingValue(phi, i), taint = taint_of(instrumenter, value);
        LLVMAddIncoming(map_get(&instrumenter->taints, phi), &taint, &from, 1);
        if (map_get(&instrumenter->known, phi))
            LLVMAddIncoming(known_of(instrumenter, phi), (Value[]){known_of(instrumenter, value)},
                            &from, 1);
        if (!base_phi)
            continue;
        ir_build_before(instrumenter->lowering, LLVMGetBasicBlockTerminator(from));
        if (!map_get(&bases, from))
            map_put(&bases, from, base_of(instrumenter, value));
        Value base = map_get(&bases, from);
        LLVMAddIncoming(base_phi, &base, &from, 1);
    }
    map_free(&bases);
    position_complete_phi(instrumenter, phi);
}

// Up to the reads, which give it an origin.
static void follow_unwritten(Map *reached, Value value) {
    if (!map_mark(reached, value))
        return;
    FOR_EACH_USE(use, value) {
        Value user = LLVMGetUser(use);
        if (!ir_name_starts(user, READ_NAME) && !LLVMIsACallInst(user))
            follow_unwritten(reached, user);
    }
}

bool has_locals(Value function) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (is_watched_local(instruction))
            return true;
    for (unsigned index = 1; index <= LLVMCountParams(function); index++)
        if (ir_attribute(function, index, "byval"))
            return true;
    return false;
}

// Only its entry calls a kernel, and only the runtime calls that.
bool is_called_by_host(Value function) {
    Value user = LLVMGetFirstUse(function) ? LLVMGetUser(LLVMGetFirstUse(function)) : NULL;
    return ir_name_starts(function, CUSIM_CHECKED_PREFIX ENTRY_NAME) ||
           (user && LLVMIsAInstruction(user) &&
            ir_name_starts(ir_function_of(user), CUSIM_CHECKED_PREFIX ENTRY_NAME));
}

// An instruction that is its own replacement stands for its operand, whatever that has become.
static void make_replacements(const List *replaced) {
    for (size_t i = 0; i < replaced->count; i += 2) {
        Value old = replaced->items[i], replacement = replaced->items[i + 1];
        if (LLVMGetFirstUse(old))
            LLVMReplaceAllUsesWith(old, replacement == old ? LLVMGetOperand(old, 0) : replacement);
    }
    for (size_t i = replaced->count; i; i -= 2)
        LLVMInstructionEraseFromParent(replaced->items[i - 2]);
}

void instrument_function(Lowering *lowering, Value function, const Map *cursors) {
    Instrumenter instrumenter = {.lowering = lowering,
                                 .function = function,
                                 .cursors = cursors,
                                 .is_kernel = is_called_by_host(function),
                                 .has_wgmma =
                                     LLVMGetNamedFunction(lowering->device, "cusim_abi_wgmma"),
                                 .nest = loop_nest_find(function)};
    // In this order a value comes before its uses, but for those of phis.
    List originals = {0};
    FOR_EACH_ITEM(BasicBlock, block, instrumenter.nest.order) {
        FOR_EACH_IN_BLOCK(next, block) {
            list_add(&originals, next);
            if (ir_name_starts(next, UNWRITTEN_NAME))
                follow_unwritten(&instrumenter.maybe_unwritten, next);
        }
    }
    if (lowering->options.from_ptx && LLVMGetNamedGlobal(lowering->device, "cusim_threadIdx"))
        find_replicas(&instrumenter, &originals);
    bool keeps_locals = has_locals(function);
    ir_build_before(lowering, ir_first_instruction(function));
    if (keeps_locals)
        instrumenter.mark = ir_call(lowering, "cusim_check_enter", lowering->pointer, NULL, 0);
    receive_arguments(&instrumenter);

    for (size_t i = 0; i < originals.count; i++)
        instrument_instruction(&instrumenter, originals.items[i]);
    for (size_t i = 0; i < originals.count; i++)
        if (LLVMIsAPHINode(originals.items[i]))
            complete_phi(&instrumenter, originals.items[i]);
    make_replacements(&instrumenter.replaced);

    list_free(&originals);
    list_free(&instrumenter.replaced);
    map_free(&instrumenter.maybe_unwritten);
    map_free_with_values(&instrumenter.replicas);
    map_free_with_values(&instrumenter.positions);
    map_free(&instrumenter.bases);
    map_free(&instrumenter.known);
    map_free(&instrumenter.taints);
    loop_nest_free(&instrumenter.nest);
}
