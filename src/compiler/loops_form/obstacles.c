// Decides whether a flattened kernel can have a loops form.
#include "compiler/loops_form/callees.h"

// Widened code is many times the size, and takes as much longer to build. Several of LLVM's passes
// take time as the square of its blocks. These admit CUB's radix sort and NVIDIA's interval sample.
enum { MOST_INSTRUCTIONS = 40000, MOST_WIDENED_BLOCKS = 12000 };

// Only the program's own functions have one address in all forms.
static bool names_function(Value constant) {
    if (LLVMIsAGlobalValue(constant) || !LLVMIsAConstant(constant))
        return (LLVMIsAFunction(constant) && !ir_name_starts(constant, CUSIM_PLAIN_PREFIX)) ||
               LLVMIsAGlobalAlias(constant);
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        if (names_function(LLVMGetOperand(constant, i)))
            return true;
    return false;
}

static bool takes_function_address(Value instruction) {
    int count = LLVMGetNumOperands(instruction) - (LLVMIsACallInst(instruction) != NULL);
    for (int i = 0; i < count; i++)
        if (names_function(LLVMGetOperand(instruction, i)))
            return true;
    return false;
}

static void survey_call(Candidate *candidate, Value call) {
    Role role = callee_role(call);
    if (role == ROLE_OBSTRUCTS)
        candidate->obstacle = callee_obstacle(call);
    if (abi_call_has(call, CALL_WAITS))
        candidate->flags |= CUSIM_LOOPS_WAITS;
    if (call_converges(call))
        candidate->flags |= CUSIM_LOOPS_CONVERGES | CUSIM_LOOPS_KNOWS_LANES;
    if (role == ROLE_LANE || role == ROLE_WARP_OPERATION || role == ROLE_PARTIAL_BARRIER ||
        role == ROLE_MATRIX || ir_calls(call, "cusim_abi_cluster_arrive") ||
        ir_calls(call, "cusim_abi_cluster_wait"))
        candidate->flags |= CUSIM_LOOPS_KNOWS_LANES;
    if (role == ROLE_PARTIAL_BARRIER || role == ROLE_GRID_BARRIER)
        candidate->flags |= CUSIM_LOOPS_POLLS;

    // The guard expands that one, and its answer is the same throughout a launch.
    if ((!abi_call_of(call) && !is_lane_call(call)) || ir_calls(call, "cusim_abi_variable"))
        return;
    candidate->flags &= ~(unsigned)CUSIM_LOOPS_STANDS_ALONE;
    // Output keeps the order of blocks, and the runtime's other answers depend on the block.
    if (role == ROLE_SERVES || role == ROLE_COPIES || role == ROLE_COMPUTES)
        candidate->flags &= ~(unsigned)CUSIM_LOOPS_MIXES_BLOCKS;
}

// The engine counts the votes of the two kinds of barrier apart.
static bool may_mix_votes(Value function) {
    bool votes = false, counts_for_zero = false;
    FOR_EACH_INSTRUCTION(call, function) {
        Role role = LLVMIsACallInst(call) ? callee_role(call) : ROLE_COMPUTES;
        if (role == ROLE_BARRIER) {
            votes |= constant_operand(call, BARRIER_OP) != CUSIM_BARRIER_SYNC;
        } else if (role == ROLE_PARTIAL_BARRIER) {
            Value number = LLVMGetOperand(call, BARRIER_NUMBER);
            counts_for_zero |= !LLVMIsAConstantInt(number) || LLVMIsNull(number);
        }
    }
    return votes && counts_for_zero;
}

void survey_calls(Candidate *candidate) {
    Value function = candidate->function;
    bool has_shared = LLVMGetFirstUse(LLVMGetParam(function, PARAMETER_DESK));
    candidate->flags = has_shared ? 0 : CUSIM_LOOPS_MIXES_BLOCKS | CUSIM_LOOPS_STANDS_ALONE;
    size_t size = 0;
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (LLVMIsACallInst(instruction))
            survey_call(candidate, instruction);
        if (candidate->obstacle)
            return;
        if (takes_function_address(instruction))
            candidate->obstacle = "it takes the address of a built-in function";
        size += !abi_call_plays(instruction, ROLE_MATRIX_WORD); // each is one move
        if (size > MOST_INSTRUCTIONS)
            candidate->obstacle = "it is too large";
    }
    if (may_mix_votes(function))
        candidate->obstacle = "it votes at a barrier that part of a block may also use";
}

static bool is_number(Type type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind || kind == LLVMHalfTypeKind ||
           kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static bool has_no_wide_form(Type type) {
    return !is_number(type) && !ir_is_aggregate(type) && LLVMGetTypeKind(type) != LLVMVoidTypeKind;
}

bool type_can_widen(Type type) {
    return !ir_type_holds(type, has_no_wide_form);
}

static bool passes_only_numbers(Value call) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (!is_number(LLVMTypeOf(LLVMGetOperand(call, i))))
            return false;
    Type result = LLVMTypeOf(call);
    if (LLVMGetTypeKind(result) != LLVMStructTypeKind)
        return is_number(result) || LLVMGetTypeKind(result) == LLVMVoidTypeKind;
    return LLVMCountStructElementTypes(result) == 2 &&
           is_number(LLVMStructGetTypeAtIndex(result, 0)) &&
           is_number(LLVMStructGetTypeAtIndex(result, 1));
}

static bool can_widen_instruction(const Lowering *lowering, Value instruction) {
    if (LLVMIsACallInst(instruction))
        return passes_only_numbers(instruction);
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
        Type type = access_type(instruction);
        uint64_t bits = LLVMSizeOfTypeInBits(lowering->layout, type);
        return is_number(type) && (bits == 8 || bits == 16 || bits == 32 || bits == 64);
    }
    if (LLVMIsATerminatorInst(instruction))
        return LLVMIsABranchInst(instruction) || !LLVMGetNumSuccessors(instruction);
    return type_can_widen(LLVMTypeOf(instruction)) && !LLVMIsAExtractElementInst(instruction) &&
           !LLVMIsAVAArgInst(instruction) && !LLVMIsAAtomicRMWInst(instruction) &&
           !LLVMIsAAtomicCmpXchgInst(instruction);
}

void survey_types(Candidate *candidate) {
    FOR_EACH_INSTRUCTION(instruction, candidate->function)
        if (!can_widen_instruction(candidate->lowering, instruction))
            candidate->obstacle = "it has a value of a type that cannot be spread over lanes";
}

void survey_widened(Candidate *candidate) {
    if (LLVMCountBasicBlocks(candidate->function) > MOST_WIDENED_BLOCKS)
        candidate->obstacle = "it is too large";
}
