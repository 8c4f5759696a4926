// A fetch from a texture becomes a call that checks each texel as it reads it. An access to a
// surface is an ordinary one, so only its object is checked.
#include "compiler/checked_form/instrument.h"

void instrument_fetch(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = FETCH_HOW; i < count; i++)
        check_address(instrumenter, call, LLVMGetOperand(call, i));
    if (ir_calls(call, "cusim_abi_surface")) {
        IR_CALL(lowering, "cusim_check_surface", lowering->void_type,
                LLVMGetOperand(call, CALL_SITE), LLVMGetOperand(call, FETCH_HANDLE));
        return;
    }
    Value arguments[1 + FETCH_FIRST_OPERAND + CUSIM_FETCH_OPERANDS] = {
        access_record(lowering, call, (AccessTraits){0})};
    for (unsigned i = 0; i < count; i++)
        arguments[1 + i] = LLVMGetOperand(call, i);
    Type type = LLVMTypeOf(call);
    Value texel = ir_call(lowering, "cusim_check_fetch", type, arguments, 1 + count);
    map_put(&instrumenter->taints, call,
            ir_call(lowering, "cusim_check_fetched_taint", taint_type(lowering, type), NULL, 0));
    replace_later(instrumenter, call, texel);
}
