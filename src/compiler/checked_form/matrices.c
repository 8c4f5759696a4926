// Tensor-core instructions, whose taints go through the warp's slots beside their words. In a
// module with wgmma a taint may also say that a value is in flight, as check_abi.h explains, so
// there the checker hears of whatever computes with such a value or overwrites one.
#include "compiler/checked_form/instrument.h"

#include <string.h>

// Whether it only passes its operands on, as a compiler may do with a register in flight.
static bool only_moves(Value instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
        if (ir_calls(instruction, "cusim_abi_matrix_put"))
            return constant_operand(instruction, PUT_IS_LATE);
        return !ir_callee(instruction) || ir_calls_any(instruction, CUSIM_CHECKED_PREFIX) ||
               keeps_bits(instruction);
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMBitCast:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMExtractValue:
    case LLVMInsertValue:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMLoad:
    case LLVMStore:
    case LLVMRet:
        return true;
    default: // SROA puts a struct together from its members, and takes it apart, like this
        return strstr(ir_name(instruction), ".insert") || strstr(ir_name(instruction), ".extract");
    }
}

static Value source_of(Value value) {
    while (LLVMIsAFreezeInst(value) || LLVMIsABitCastInst(value) || keeps_bits(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool takes_late(Value value) {
    return ir_calls(value, "cusim_abi_matrix_take") && constant_operand(value, TAKE_IS_LATE);
}

static bool may_be_in_flight(const Instrumenter *instrumenter, Value value) {
    Type type = LLVMTypeOf(value);
    if (!map_get(&instrumenter->taints, value) || ir_is_aggregate(type) || ir_is_pointer(type))
        return false;
    uint64_t size = ir_size_of(instrumenter->lowering, type);
    value = source_of(value);
    return (size == 2 || size == 4) &&
           (!LLVMIsAInstruction(value) || only_moves(value) || takes_late(value));
}

// A copy from another local may be no more than a wrapper's way of passing registers.
static void check_overwrite(Instrumenter *instrumenter, Value store) {
    Lowering *lowering = instrumenter->lowering;
    Value value = source_of(LLVMGetOperand(store, 0)), address = access_address(store);
    bool is_new = LLVMIsALoadInst(value) ? !LLVMIsAAllocaInst(ir_base_object(access_address(value)))
                  : LLVMIsAInstruction(value) ? !only_moves(value) && !takes_late(value)
                                              : LLVMIsAConstant(value) != NULL;
    if (is_new && !ir_name_starts(ir_base_object(address), OWN_STORAGE_NAME))
        IR_CALL(lowering, "cusim_check_overwrite", lowering->void_type,
                access_record(lowering, store, (AccessTraits){0}), ir_generic(lowering, address),
                taint_either(lowering, taint_of(instrumenter, LLVMGetOperand(store, 0)),
                             ir_i64(lowering, 0)));
}

void settle_operands(Instrumenter *instrumenter, Value instruction, List *saved) {
    if (LLVMIsAStoreInst(instruction))
        check_overwrite(instrumenter, instruction);
    for (int i = 0; !only_moves(instruction) && i < LLVMGetNumOperands(instruction); i++) {
        Value operand = LLVMGetOperand(instruction, i);
        if (!may_be_in_flight(instrumenter, operand))
            continue;
        Value taint = taint_of(instrumenter, operand);
        list_add(saved, operand);
        list_add(saved, taint);
        map_put(&instrumenter->taints, operand,
                call_unless_zero(instrumenter->lowering, "cusim_check_settle", instruction,
                                 (AccessTraits){0}, taint));
    }
}

void restore_operands(Instrumenter *instrumenter, List *saved) {
    for (size_t i = saved->count; i; i -= 2)
        map_put(&instrumenter->taints, saved->items[i - 2], saved->items[i - 1]);
    list_free(saved);
}

static void instrument_put(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    Value word = LLVMGetOperand(call, SLOT_WORD), source = source_of(word);
    Value home = instrumenter->has_wgmma && LLVMIsALoadInst(source)
                     ? ir_generic(lowering, access_address(source))
                     : lowering->null;
    IR_CALL(lowering, "cusim_check_matrix_put", lowering->void_type,
            LLVMGetOperand(call, SLOT_NUMBER), word, taint_of(instrumenter, word), home);
    replace_later(instrumenter, call, NULL);
}

static void instrument_take(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    map_put(&instrumenter->taints, call,
            IR_CALL(lowering, "cusim_check_matrix_taint", lowering->i64,
                    LLVMGetOperand(call, SLOT_NUMBER)));
}

static void instrument_meeting(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    bool is_wgmma = ir_calls(call, "cusim_abi_wgmma");
    Value row = is_wgmma ? lowering->null : LLVMGetOperand(call, MATRIX_ROW);
    AccessTraits traits = {
        .flags = is_wgmma ? CUSIM_ACCESS_ASYNC | CUSIM_ACCESS_BULK | CUSIM_ACCESS_WGMMA : 0};
    IR_CALL(lowering, "cusim_check_matrix", lowering->void_type, LLVMGetOperand(call, CALL_SITE),
            LLVMGetOperand(call, MATRIX_ACTION), LLVMGetOperand(call, MATRIX_OP),
            access_record(lowering, call, traits), base_of(instrumenter, row), row,
            taint_of(instrumenter, row));
    replace_later(instrumenter, call, NULL);
}

void instrument_matrix_call(Instrumenter *instrumenter, Value call) {
    if (ir_calls(call, "cusim_abi_matrix_put"))
        instrument_put(instrumenter, call);
    else if (ir_calls(call, "cusim_abi_matrix_take"))
        instrument_take(instrumenter, call);
    else
        instrument_meeting(instrumenter, call);
}
