// A single-precision operation on a GPU has one NaN, 0x7fffffff. A double-precision one passes on
// an operand's, or else makes 0xfff8000000000000. A CPU's has a sign and a payload that vary with
// the CPU and with what the optimiser folded or commuted, and so with the engine.
//
// Arithmetic and comparisons cannot tell NaNs apart, so a result is settled only on its way to
// something else. That keeps the test out of a sum's loop. A double that is settled also needs its
// witness: the first NaN among the values that it was computed from, or else any number. That is
// found beside the arithmetic, which never waits for it.
//
// Runs after lower_calls; the rows of the intrinsics table and inline PTX see to their own results.
#include "compiler/ir/ir.h"

#include <math.h>

static const uint32_t float_nan = 0x7fffffff;
static const uint64_t double_nan = 0xfff8000000000000, double_quiet_bit = UINT64_C(1) << 51;

typedef struct Settling {
    Lowering *lowering;
    Map results;   // plain variables that hold only results of arithmetic, or numbers
    Map witnesses; // of doubles; for such a variable, another that holds its value's
} Settling;

static bool is_real(const Lowering *lowering, Type type) {
    return type == lowering->f32 || type == lowering->f64;
}

static bool is_arithmetic(Value value) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || opcode == LLVMFDiv ||
           opcode == LLVMFPTrunc || ir_calls_any(value, "llvm.fma.");
}

static bool is_unsettled(const Settling *settling, Value value) {
    if (!is_real(settling->lowering, LLVMTypeOf(value)))
        return false;
    if (LLVMIsALoadInst(value))
        return map_get(&settling->results, LLVMGetOperand(value, 0)) != NULL;
    if (LLVMGetInstructionOpcode(value) == LLVMFNeg)
        return is_unsettled(settling, LLVMGetOperand(value, 0));
    return is_arithmetic(value);
}

static bool is_number(Value value) {
    LLVMBool inexact;
    return LLVMIsAConstantFP(value) && !isnan(LLVMConstRealGetDouble(value, &inexact));
}

static bool receives_only_results(const Settling *settling, Value variable) {
    FOR_EACH_USE(use, variable) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user) && !is_number(LLVMGetOperand(user, 0)) &&
            !is_unsettled(settling, LLVMGetOperand(user, 0)))
            return false;
    }
    return true;
}

static void find_results(Settling *settling, Value function) {
    List variables = {0};
    FOR_EACH_INSTRUCTION(local, function) {
        if (ir_is_variable(local) && is_real(settling->lowering, LLVMGetAllocatedType(local))) {
            list_add(&variables, local);
            map_mark(&settling->results, local);
        }
    }
    for (bool shrank = true; shrank;) {
        shrank = false;
        FOR_EACH_ITEM(Value, variable, variables) {
            if (map_get(&settling->results, variable) &&
                !receives_only_results(settling, variable)) {
                map_put(&settling->results, variable, NULL);
                shrank = true;
            }
        }
    }
    list_free(&variables);
}

// Of the rows that take floats and make their own NaN, those that inner loops often call.
static bool makes_own_nan(Value call) {
    static const char *const rows[] = {"cusim_op_saturatef", "cusim_op_exp2f", "cusim_op_expf",
                                       "cusim_op_logf",      "cusim_op_sqrtf", "cusim_op_rsqrtf"};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (ir_calls(call, rows[i]))
            return true;
    return ir_calls_any(call, "cusim_op_fast_");
}

static bool takes_any_nan(const Settling *settling, Value user) {
    if (LLVMIsAStoreInst(user))
        return map_get(&settling->results, LLVMGetOperand(user, 1)) != NULL;
    return is_arithmetic(user) || LLVMIsAFCmpInst(user) || makes_own_nan(user) ||
           LLVMGetInstructionOpcode(user) == LLVMFNeg;
}

static Value if_nan(const Lowering *lowering, Value tested, Value then, Value otherwise) {
    Value is_nan = LLVMBuildFCmp(lowering->builder, LLVMRealUNO, tested, tested, "");
    return LLVMBuildSelect(lowering->builder, is_nan, then, otherwise, "");
}

static Value witness_of(Settling *settling, Value value);

static Value witness_variable(Settling *settling, Value variable) {
    Value witness = map_get(&settling->witnesses, variable);
    if (witness)
        return witness;
    Lowering *lowering = settling->lowering;
    ir_build_in_prologue(lowering, LLVMGetBasicBlockParent(LLVMGetInstructionParent(variable)));
    witness = LLVMBuildAlloca(lowering->builder, lowering->f64, "");
    // Or the checker would blame it, and not the program's variable, for being unwritten.
    LLVMBuildStore(lowering->builder, LLVMConstNull(lowering->f64), witness);
    map_put(&settling->witnesses, variable, witness);
    FOR_EACH_USE(use, variable) {
        Value store = LLVMIsAStoreInst(LLVMGetUser(use));
        if (!store)
            continue;
        Value stored = witness_of(settling, LLVMGetOperand(store, 0));
        ir_build_before(lowering, store);
        LLVMBuildStore(lowering->builder, stored, witness);
    }
    return witness;
}

static Value find_witness(Settling *settling, Value value) {
    Lowering *lowering = settling->lowering;
    if (LLVMIsALoadInst(value)) {
        Value variable = witness_variable(settling, LLVMGetOperand(value, 0));
        ir_build_before(lowering, value);
        return LLVMBuildLoad2(lowering->builder, lowering->f64, variable, "");
    }
    Value first = LLVMConstNull(lowering->f64);
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        Value operand = LLVMGetOperand(value, i);
        if (LLVMTypeOf(operand) != lowering->f64 || is_number(operand))
            continue;
        Value next = witness_of(settling, operand);
        ir_build_before(lowering, value);
        first = is_number(first) ? next : if_nan(lowering, first, first, next);
    }
    return first;
}

// A negation within arithmetic leaves a NaN as it is, or fusing a - b * c would change its sign.
static Value witness_of(Settling *settling, Value value) {
    if (LLVMGetInstructionOpcode(value) == LLVMFNeg)
        return witness_of(settling, LLVMGetOperand(value, 0));
    if (!is_unsettled(settling, value))
        return value;
    if (!map_get(&settling->witnesses, value))
        map_put(&settling->witnesses, value, find_witness(settling, value));
    return map_get(&settling->witnesses, value);
}

static Value settled(Settling *settling, Value value) {
    Lowering *lowering = settling->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Type type = LLVMTypeOf(value);
    Value witness = type == lowering->f64 ? witness_of(settling, value) : NULL;
    ir_build_before(lowering, LLVMGetNextInstruction(value));
    Value bits = witness ? ir_i64(lowering, double_nan) : ir_i32(lowering, float_nan);
    if (witness) {
        Value given = LLVMBuildBitCast(builder, witness, lowering->i64, "");
        given = LLVMBuildOr(builder, given, ir_i64(lowering, double_quiet_bit), "");
        bits = if_nan(lowering, witness, given, bits);
    }
    Value result = if_nan(lowering, value, LLVMBuildBitCast(builder, bits, type, ""), value);
    LLVMSetValueName(result, SETTLED_NAME);
    return result;
}

static void settle_uses(Settling *settling, Value value) {
    List users = {0};
    FOR_EACH_USE(use, value)
        if (!takes_any_nan(settling, LLVMGetUser(use)))
            list_add(&users, LLVMGetUser(use));
    Value replacement = users.count ? settled(settling, value) : NULL;
    FOR_EACH_ITEM(Value, user, users)
        ir_replace_operand(user, value, replacement);
    list_free(&users);
}

void settle_nans(Lowering *lowering) {
    FOR_EACH_FUNCTION(function, lowering->device) {
        Settling settling = {.lowering = lowering};
        find_results(&settling, function);
        FOR_EACH_INSTRUCTION(instruction, function)
            if (is_unsettled(&settling, instruction))
                settle_uses(&settling, instruction);
        map_free(&settling.results);
        map_free(&settling.witnesses);
    }
}
