// Vector forms of arithmetic. They drop LLVM's promises, such as nsw, which do not hold in inactive
// lanes; and since inactive lanes are computed too, nothing here may trap.
#include "compiler/loops_form/widener.h"

#include <string.h>

typedef struct Operands {
    Widener *widener;
    Value (*vector)(void *context, Value old);
    void *context;
    Value address; // being added up
} Operands;

static Value operand(const Operands *operands, Value old, unsigned index) {
    return operands->vector(operands->context, LLVMGetOperand(old, index));
}

static void add_index(void *context, Value index, int64_t scale) {
    Operands *operands = context;
    Widener *widener = operands->widener;
    Type i64 = widener->lowering->i64;
    Value wide = BUILD(widener, IntCast2, operands->vector(operands->context, index),
                       wide_type(widener, i64), true);
    operands->address = BUILD(widener, Add, operands->address,
                              BUILD(widener, Mul, wide, splat_integer(widener, i64, scale)));
}

static Value offset_address(Operands *operands, Value old) {
    Widener *widener = operands->widener;
    operands->address = operand(operands, old, 0);
    int64_t offset = offset_visit(widener->lowering, old, add_index, operands);
    return BUILD(widener, Add, operands->address,
                 splat_integer(widener, widener->lowering->i64, offset));
}

// CPUs divide vectors only of reals. A double's quotient of two 32-bit numbers is never rounded up
// to the next whole one.
static Value divide(Widener *widener, Value old, Value dividend, Value divisor) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    Value constant = LLVMIsAConstantInt(LLVMGetOperand(old, 1));
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(old));
    if (constant && bits <= 64 && !LLVMIsNull(constant) && LLVMConstIntGetSExtValue(constant) != -1)
        return BUILD(widener, BinOp, opcode, dividend, divisor);
    if (bits > 32)
        return NULL;
    Type reals = wide_type(widener, widener->lowering->f64);
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    Value exact = BUILD(widener, FDiv, BUILD(widener, Cast, to_real, dividend, reals),
                        BUILD(widener, Cast, to_real, divisor, reals));
    Value quotient =
        BUILD(widener, Cast, is_signed ? LLVMFPToSI : LLVMFPToUI, exact, LLVMTypeOf(dividend));
    return opcode == LLVMSDiv || opcode == LLVMUDiv
               ? quotient
               : BUILD(widener, Sub, dividend, BUILD(widener, Mul, quotient, divisor));
}

// LLVM's intrinsics that work on each element.
static const struct {
    const char *name;
    bool ends_with_constant; // which stays one
    bool converts;           // so it is overloaded on its result as well as its first operand
} elementwise[] = {
    {.name = "llvm.abs", true},
    {.name = "llvm.ctlz", true},
    {.name = "llvm.cttz", true},
    {.name = "llvm.is.fpclass", true},
    {.name = "llvm.fptosi.sat", .converts = true},
    {.name = "llvm.fptoui.sat", .converts = true},
    {.name = "llvm.scmp", .converts = true},
    {.name = "llvm.ucmp", .converts = true},
#define PLAIN(suffix) {.name = "llvm." suffix}
    PLAIN("smin"),
    PLAIN("smax"),
    PLAIN("umin"),
    PLAIN("umax"),
    PLAIN("ctpop"),
    PLAIN("bswap"),
    PLAIN("bitreverse"),
    PLAIN("fshl"),
    PLAIN("fshr"),
    PLAIN("sadd.sat"),
    PLAIN("uadd.sat"),
    PLAIN("ssub.sat"),
    PLAIN("usub.sat"),
    PLAIN("sadd.with.overflow"),
    PLAIN("uadd.with.overflow"),
    PLAIN("ssub.with.overflow"),
    PLAIN("usub.with.overflow"),
    PLAIN("smul.with.overflow"),
    PLAIN("umul.with.overflow"),
    PLAIN("fma"),
    PLAIN("sqrt"),
    PLAIN("fabs"),
    PLAIN("copysign"),
    PLAIN("floor"),
    PLAIN("ceil"),
    PLAIN("trunc"),
    PLAIN("rint"),
    PLAIN("nearbyint"),
    PLAIN("round"),
    PLAIN("roundeven"),
    PLAIN("minnum"),
    PLAIN("maxnum"),
    PLAIN("minimum"),
    PLAIN("maximum"),
};

static Value call_elementwise(const Operands *operands, Value old) {
    Widener *widener = operands->widener;
    unsigned id = LLVMGetIntrinsicID(ir_callee(old)), count = LLVMGetNumArgOperands(old);
    for (size_t i = 0; id && i < COUNT_OF(elementwise); i++) {
        const char *name = elementwise[i].name;
        if (LLVMLookupIntrinsicID(name, strlen(name)) != id)
            continue;
        Value arguments[3] = {0};
        for (unsigned k = 0; k < count; k++)
            arguments[k] = k + 1 == count && elementwise[i].ends_with_constant
                               ? LLVMGetOperand(old, k)
                               : operand(operands, old, k);
        Type types[] = {wide_type(widener, LLVMTypeOf(old)), LLVMTypeOf(arguments[0]), NULL};
        return call_intrinsic(widener, name, types + !elementwise[i].converts, arguments, count);
    }
    return NULL;
}

static Value convert(Widener *widener, Value old, Value from) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    Type to = wide_type(widener, LLVMTypeOf(old));
    if (opcode == LLVMPtrToInt || opcode == LLVMIntToPtr || opcode == LLVMAddrSpaceCast)
        return BUILD(widener, IntCast2, from, to, false);
    return BUILD(widener, Cast, opcode, from, to);
}

static Value of_two(Widener *widener, Value old, Value left, Value right) {
    switch (LLVMGetInstructionOpcode(old)) {
    case LLVMICmp:
        return BUILD(widener, ICmp, LLVMGetICmpPredicate(old), left, right);
    case LLVMFCmp:
        return BUILD(widener, FCmp, LLVMGetFCmpPredicate(old), left, right);
    case LLVMInsertValue:
        return ir_insert_as(widener->lowering, old, left, right);
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        return divide(widener, old, left, right);
    case LLVMFRem:
        return NULL;
    default:
        return BUILD(widener, BinOp, LLVMGetInstructionOpcode(old), left, right);
    }
}

Value vector_operation(Widener *widener, Value old, Value (*vector)(void *context, Value old),
                       void *context) {
    Operands operands = {widener, vector, context, NULL};
    if (converts_half_natively(ir_callee(old)))
        return convert_halves(widener, old, operand(&operands, old, 0));
    if (routine_size(ir_callee(old)))
        return call_routine(widener, ir_callee(old), operand(&operands, old, 0));
    if (LLVMIsACallInst(old))
        return call_elementwise(&operands, old);
    if (LLVMIsAGetElementPtrInst(old))
        return offset_address(&operands, old);
    Value first_old = LLVMGetOperand(old, 0);
    Value first = LLVMIsASelectInst(old) && is_uniform(&widener->shapes, first_old)
                      ? scalar_of(widener, first_old)
                      : operand(&operands, old, 0);
    if (LLVMIsACastInst(old))
        return convert(widener, old, first);
    switch (LLVMGetInstructionOpcode(old)) {
    case LLVMFNeg:
        return BUILD(widener, FNeg, first);
    case LLVMFreeze:
        return BUILD(widener, Freeze, first);
    case LLVMExtractValue:
        return ir_extract_as(widener->lowering, old, first);
    case LLVMSelect: {
        Value chosen = operand(&operands, old, 1);
        return blend(widener, first, chosen, operand(&operands, old, 2));
    }
    default:
        return of_two(widener, old, first, operand(&operands, old, 1));
    }
}

static Value find_vector(void *widener, Value old) {
    return vector_of(widener, old);
}

void widen_operation(Widener *widener, Value old) {
    Value vector = vector_operation(widener, old, find_vector, widener);
    if (vector)
        value_define(widener, old, PART_VECTOR, vector);
    else
        repeat_for_lanes(widener, old);
}
