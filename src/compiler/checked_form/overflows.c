// Checks that no int overflows on its way into an index.
#include "compiler/checked_form/instrument.h"

typedef struct Search {
    Map seen;
    List values;
} Search;

static void follow(Search *search, Value value) {
    if (!LLVMIsAConstant(value) && map_mark(&search->seen, value))
        list_add(&search->values, value);
}

static void follow_argument(Search *search, Value argument) {
    Value function = LLVMGetParamParent(argument);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != argument)
        index++;
    FOR_EACH_USE(use, function)
        if (ir_is_callee_use(use) && index < LLVMGetNumArgOperands(LLVMGetUser(use)))
            follow(search, LLVMGetOperand(LLVMGetUser(use), index));
}

static void follow_results(Search *search, Value function) {
    if (!function || !map_mark(&search->seen, function))
        return;
    FOR_EACH_BLOCK(block, function)
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
            follow(search, LLVMGetOperand(LLVMGetBasicBlockTerminator(block), 0));
}

// Not through a mask, a remainder or a narrow type, which make a hash of whatever came before.
static void follow_operands(Search *search, Value value) {
    int first = 0, end = 0;
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMCall:
        follow_results(search, ir_callee(value));
        break;
    case LLVMTrunc:
        end = LLVMGetIntTypeWidth(LLVMTypeOf(value)) >= 32;
        break;
    case LLVMSExt:
    case LLVMZExt:
    case LLVMFreeze:
    case LLVMShl:
    case LLVMAShr:
    case LLVMSDiv:
        end = 1;
        break;
    case LLVMSelect:
        first = 1;
        end = 3;
        break;
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMPHI:
        end = LLVMGetNumOperands(value);
        break;
    default:
        break;
    }
    for (int i = first; i < end; i++)
        follow(search, LLVMGetOperand(value, i));
}

void find_index_arithmetic(Lowering *lowering) {
    Search search = {0};
    FOR_EACH_FUNCTION(function, lowering->device)
        FOR_EACH_INSTRUCTION(offset, function)
            for (int i = 1; LLVMIsAGetElementPtrInst(offset) && i < LLVMGetNumOperands(offset); i++)
                follow(&search, LLVMGetOperand(offset, i));
    FOR_EACH_ITEM(Value, value, search.values) {
        if (LLVMIsAArgument(value))
            follow_argument(&search, value);
        else if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind)
            follow_operands(&search, value);
        if (mark_of(lowering, value) == MARK_SIGNED)
            mark_set(lowering, value, MARK_INDEX);
    }
    map_free(&search.seen);
    list_free(&search.values);
}

// Without LLVM's intrinsics for it, which have no cheap vector form.
static Value overflows(const Lowering *lowering, LLVMOpcode opcode, Value left, Value right) {
    LLVMBuilderRef builder = lowering->builder;
    if (opcode == LLVMMul) {
        Value exact = LLVMBuildMul(builder, LLVMBuildSExt(builder, left, lowering->i64, ""),
                                   LLVMBuildSExt(builder, right, lowering->i64, ""), "");
        return LLVMBuildICmp(builder, LLVMIntUGT,
                             LLVMBuildAdd(builder, exact, ir_i64(lowering, 1U << 31), ""),
                             ir_i64(lowering, UINT32_MAX), "");
    }
    Value result = LLVMBuildBinOp(builder, opcode, left, right, "");
    Value signs =
        LLVMBuildAnd(builder, LLVMBuildXor(builder, result, left, ""),
                     LLVMBuildXor(builder, opcode == LLVMAdd ? result : left, right, ""), "");
    return LLVMBuildICmp(builder, LLVMIntSLT, signs, ir_i32(lowering, 0), "");
}

void check_index_arithmetic(const Instrumenter *instrumenter, Value operation) {
    Lowering *lowering = instrumenter->lowering;
    if (!LLVMIsABinaryOperator(operation) || mark_of(lowering, operation) != MARK_INDEX)
        return;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(operation);
    Value left = LLVMGetOperand(operation, 0), right = LLVMGetOperand(operation, 1);
    const char *sign = opcode == LLVMAdd ? "+" : opcode == LLVMSub ? "-" : "*";
    CALL_IF(lowering, overflows(lowering, opcode, left, right), "cusim_check_overflow",
            lowering->i64, access_record(lowering, operation, (AccessTraits){.name = sign}), left,
            right,
            base_with(lowering, taint_of(instrumenter, left), taint_of(instrumenter, right)));
}
