// A fetch from a texture, or the address in a surface, is one call for the gang if its lanes all
// use one object in one way.
#include "compiler/ir/abi_calls.h"
#include "compiler/loops_form/widener.h"

// Two elements of each lane's result, side by side. LLVM takes them apart again.
static Value take_pair(Widener *widener, size_t first) {
    Type i32 = widener->lowering->i32, i64 = widener->lowering->i64;
    Value halves[2];
    for (size_t i = 0; i < 2; i++) {
        Value row = desk_field(widener, offsetof(CusimGangDesk, fetch.elements[first + i]));
        halves[i] = BUILD(widener, ZExt,
                          ir_aligned(BUILD(widener, Load2, wide_type(widener, i32), row), 64),
                          wide_type(widener, i64));
    }
    return BUILD(widener, Or, halves[0],
                 BUILD(widener, Shl, halves[1], splat_integer(widener, i64, 32)));
}

void widen_fetch(Widener *widener, Value call) {
    Value common[FETCH_FIRST_OPERAND];
    for (unsigned i = 0; i < FETCH_FIRST_OPERAND; i++) {
        if (!is_uniform(&widener->shapes, LLVMGetOperand(call, i))) {
            repeat_for_lanes(widener, call);
            return;
        }
        common[i] = scalar_of(widener, LLVMGetOperand(call, i));
    }
    for (unsigned i = FETCH_FIRST_OPERAND; i < LLVMGetNumArgOperands(call); i++)
        put_on_desk(
            widener, BUILD(widener, Freeze, vector_of(widener, LLVMGetOperand(call, i))),
            desk_field(widener, offsetof(CusimGangDesk, fetch.operands[i - FETCH_FIRST_OPERAND])));
    bool is_surface = ir_calls(call, "cusim_abi_surface");
    IR_CALL(widener->lowering, is_surface ? "cusim_abi_gang_surface" : "cusim_abi_gang_fetch",
            widener->lowering->void_type, desk_of(widener), widener->active, common[CALL_SITE],
            common[FETCH_HOW], common[FETCH_HANDLE]);
    Type type = wide_type(widener, LLVMTypeOf(call));
    Value result = is_surface ? take_values(widener, type) : LLVMGetPoison(type);
    for (unsigned i = 0; i < 2 && !is_surface; i++)
        result = BUILD(widener, InsertValue, result, take_pair(widener, 2 * (size_t)i), i);
    value_define(widener, call, PART_VECTOR, result);
}
