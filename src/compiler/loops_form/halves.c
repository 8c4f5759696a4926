// Conversions between half precision and float, for which x86 has instructions wherever it has
// AVX2. Their functions stay calls until the kernel is widened.
#include "abi/vectors.h"
#include "compiler/loops_form/widener.h"

static const char to_float[] = "cusim_op_f16_to_float", from_float[] = "cusim_op_f16_from_float_rn";

bool converts_half_natively(Value function) {
    return function && vectors_of_this_cpu() != CUSIM_VECTORS_BASELINE &&
           (ir_name_is(function, to_float) || ir_name_is(function, from_float));
}

// A GPU has one NaN of each size, and narrowing the larger gives the smaller.
static Value settle(Widener *widener, Value is_nan, Value reals) {
    Value nan = splat_integer(widener, widener->lowering->i32, INT32_MAX);
    return BUILD(widener, Select, is_nan, BUILD(widener, BitCast, nan, LLVMTypeOf(reals)), reals);
}

// Halves are tested as integers, since LLVM would compare them as reals one at a time.
Value convert_halves(Widener *widener, Value call, Value operand) {
    enum { MAGNITUDE = 0x7fff, INFINITE = 0x7c00 };
    Lowering *lowering = widener->lowering;
    Type halves = wide_type(widener, LLVMHalfTypeInContext(lowering->context));
    Type result = wide_type(widener, LLVMTypeOf(call));
    if (ir_calls(call, from_float)) {
        Value reals = settle(widener, BUILD(widener, FCmp, LLVMRealUNO, operand, operand), operand);
        return BUILD(widener, BitCast, BUILD(widener, FPTrunc, reals, halves), result);
    }
    Value size = BUILD(widener, And, operand, splat_integer(widener, lowering->i16, MAGNITUDE));
    return settle(
        widener,
        BUILD(widener, ICmp, LLVMIntUGT, size, splat_integer(widener, lowering->i16, INFINITE)),
        BUILD(widener, FPExt, BUILD(widener, BitCast, operand, halves), result));
}
