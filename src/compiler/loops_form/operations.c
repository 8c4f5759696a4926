// Vector forms of arithmetic. They drop LLVM's promises, such as nsw, which do not hold in inactive
// lanes; and since inactive lanes are computed too, nothing here may trap.
#include "compiler/loops_form/gang.h"

#include <string.h>

typedef struct Operands {
    Gang *gang;
    Value (*vector)(void *context, Value old);
    void *context;
    Value address; // being added up
} Operands;

static Value operand(const Operands *operands, Value old, unsigned index) {
    return operands->vector(operands->context, LLVMGetOperand(old, index));
}

static void add_index(void *context, Value index, int64_t scale) {
    Operands *operands = context;
    Gang *gang = operands->gang;
    Type i64 = gang->lowering->i64;
    Value wide = BUILD(gang, IntCast2, operands->vector(operands->context, index),
                       wide_type(gang, i64), true);
    operands->address = BUILD(gang, Add, operands->address,
                              BUILD(gang, Mul, wide, splat_integer(gang, i64, scale)));
}

static Value offset_address(Operands *operands, Value old) {
    Gang *gang = operands->gang;
    operands->address = operand(operands, old, 0);
    int64_t offset = offset_visit(gang->lowering, old, add_index, operands);
    return BUILD(gang, Add, operands->address, splat_integer(gang, gang->lowering->i64, offset));
}

// CPUs divide vectors only of reals. A double's quotient of two 32-bit numbers is never rounded up
// to the next whole one.
static Value divide(Gang *gang, Value old, Value dividend, Value divisor) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    Value constant = LLVMIsAConstantInt(LLVMGetOperand(old, 1));
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(old));
    if (constant && bits <= 64 && !LLVMIsNull(constant) && LLVMConstIntGetSExtValue(constant) != -1)
        return BUILD(gang, BinOp, opcode, dividend, divisor);
    if (bits > 32)
        return NULL;
    Type reals = wide_type(gang, gang->lowering->f64);
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    Value exact = BUILD(gang, FDiv, BUILD(gang, Cast, to_real, dividend, reals),
                        BUILD(gang, Cast, to_real, divisor, reals));
    Value quotient =
        BUILD(gang, Cast, is_signed ? LLVMFPToSI : LLVMFPToUI, exact, LLVMTypeOf(dividend));
    return opcode == LLVMSDiv || opcode == LLVMUDiv
               ? quotient
               : BUILD(gang, Sub, dividend, BUILD(gang, Mul, quotient, divisor));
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
    Gang *gang = operands->gang;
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
        Type types[] = {wide_type(gang, LLVMTypeOf(old)), LLVMTypeOf(arguments[0]), NULL};
        return call_intrinsic(gang, name, types + !elementwise[i].converts, arguments, count);
    }
    return NULL;
}

static Value extract_member(Gang *gang, Value whole, const unsigned *path, unsigned length) {
    for (unsigned i = 0; i < length; i++)
        whole = BUILD(gang, ExtractValue, whole, path[i]);
    return whole;
}

static Value insert_member(Gang *gang, Value whole, Value member, const unsigned *path,
                           unsigned length) {
    if (length > 1)
        member = insert_member(gang, BUILD(gang, ExtractValue, whole, *path), member, path + 1,
                               length - 1);
    return BUILD(gang, InsertValue, whole, member, *path);
}

static Value convert(Gang *gang, Value old, Value from) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    Type to = wide_type(gang, LLVMTypeOf(old));
    if (opcode == LLVMPtrToInt || opcode == LLVMIntToPtr || opcode == LLVMAddrSpaceCast)
        return BUILD(gang, IntCast2, from, to, false);
    return BUILD(gang, Cast, opcode, from, to);
}

static Value of_two(Gang *gang, Value old, Value left, Value right) {
    switch (LLVMGetInstructionOpcode(old)) {
    case LLVMICmp:
        return BUILD(gang, ICmp, LLVMGetICmpPredicate(old), left, right);
    case LLVMFCmp:
        return BUILD(gang, FCmp, LLVMGetFCmpPredicate(old), left, right);
    case LLVMInsertValue:
        return insert_member(gang, left, right, LLVMGetIndices(old), LLVMGetNumIndices(old));
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        return divide(gang, old, left, right);
    case LLVMFRem:
        return NULL;
    default:
        return BUILD(gang, BinOp, LLVMGetInstructionOpcode(old), left, right);
    }
}

Value vector_operation(Gang *gang, Value old, Value (*vector)(void *context, Value old),
                       void *context) {
    Operands operands = {gang, vector, context, NULL};
    if (LLVMIsACallInst(old))
        return call_elementwise(&operands, old);
    if (LLVMIsAGetElementPtrInst(old))
        return offset_address(&operands, old);
    Value first_old = LLVMGetOperand(old, 0);
    Value first = LLVMIsASelectInst(old) && is_uniform(&gang->shapes, first_old)
                      ? scalar_of(gang, first_old)
                      : operand(&operands, old, 0);
    if (LLVMIsACastInst(old))
        return convert(gang, old, first);
    switch (LLVMGetInstructionOpcode(old)) {
    case LLVMFNeg:
        return BUILD(gang, FNeg, first);
    case LLVMFreeze:
        return BUILD(gang, Freeze, first);
    case LLVMExtractValue:
        return extract_member(gang, first, LLVMGetIndices(old), LLVMGetNumIndices(old));
    case LLVMSelect: {
        Value chosen = operand(&operands, old, 1);
        return blend(gang, first, chosen, operand(&operands, old, 2));
    }
    default:
        return of_two(gang, old, first, operand(&operands, old, 1));
    }
}

static Value find_vector(void *gang, Value old) {
    return vector_of(gang, old);
}

void widen_operation(Gang *gang, Value old) {
    Value vector = vector_operation(gang, old, find_vector, gang);
    if (vector)
        value_define(gang, old, PART_VECTOR, vector);
    else
        repeat_for_lanes(gang, old);
}
