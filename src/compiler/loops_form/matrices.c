// Tensor-core instructions. A slot is a vector on the desk, and the gang makes one call.
#include "abi/matrix_abi.h"
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"

static Value slot_of(Widener *widener, Value call) {
    Type slot = LLVMArrayType2(widener->lowering->i32, CUSIM_GANG_LANES);
    Value number = scalar_of(widener, LLVMGetOperand(call, SLOT_NUMBER));
    return BUILD(widener, GEP2, slot, DESK(widener, matrix), &number, 1);
}

static void widen_meeting(Widener *widener, Value call) {
    Lowering *lowering = widener->lowering;
    if (matrix_moves((MatrixAction)constant_operand(call, MATRIX_ACTION)))
        put_on_desk(widener, vector_of(widener, LLVMGetOperand(call, MATRIX_ROW)),
                    DESK(widener, addresses));
    widener->candidate->needs_fibers = true;
    Value others = other_lanes(widener);
    Value kept =
        IR_CALL(lowering, "cusim_abi_gang_matrix", lowering->i32, desk_of(widener), widener->active,
                others, LLVMGetOperand(call, CALL_SITE), LLVMGetOperand(call, MATRIX_ACTION),
                scalar_of(widener, LLVMGetOperand(call, MATRIX_OP)));
    // The active lanes all wait for the same thing, so only others can be split from them.
    if (!LLVMIsNull(others))
        widener->active = keep_lanes(widener, kept);
    note_active(widener);
}

void widen_matrix_call(Widener *widener, Value call) {
    Lowering *lowering = widener->lowering;
    if (ir_calls(call, "cusim_abi_matrix_put"))
        put_on_desk(widener, vector_of(widener, LLVMGetOperand(call, SLOT_WORD)),
                    slot_of(widener, call));
    else if (ir_calls(call, "cusim_abi_matrix_take"))
        value_define(widener, call, PART_VECTOR,
                     ir_aligned(BUILD(widener, Load2, wide_type(widener, lowering->i32),
                                      slot_of(widener, call)),
                                _Alignof(CusimGangDesk)));
    else if (ir_calls(call, "cusim_abi_wgmma_group"))
        value_define(widener, call, PART_SCALAR,
                     IR_CALL(lowering, "cusim_abi_gang_wgmma_group", lowering->i32,
                             desk_of(widener), LLVMGetOperand(call, 0)));
    else
        widen_meeting(widener, call);
}
