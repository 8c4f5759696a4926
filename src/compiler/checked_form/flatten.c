// Inlines small functions before they are instrumented. C++ passes most values by reference,
// through layers of them, and each such value would have to be watched in memory.
//
// A template library's layers expand to millions of instructions unless each is simplified first.
// So functions are taken a level at a time, from those that call no other. A function is inlined
// only if it has no local left, since a pointer that outlives one must still be found; but
// __forceinline__ is obeyed as it is elsewhere.
#include "compiler/checked_form/instrument.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/clone.h"

// In instructions.
enum { LARGEST_BY_VALUE = 30, LARGEST_BY_REFERENCE = 400, LARGEST_FORCED = 2000 };

// Each takes out of memory what only the last one's variables pointed to.
enum { MOST_ROUNDS = 8 };

// LLVM's own pass would also drop a load whose value is unused, and with it a finding.
static void drop_unused(Value function) {
    for (BasicBlock block = LLVMGetLastBasicBlock(function); block;
         block = LLVMGetPreviousBasicBlock(block)) {
        FOR_EACH_(value, LLVMGetLastInstruction(block), LLVMGetPreviousInstruction)
            if (!LLVMGetFirstUse(value) &&
                (ir_name_starts(value, READ_NAME) || ir_name_starts(value, UNWRITTEN_NAME) ||
                 LLVMIsAExtractValueInst(value) || LLVMIsAInsertValueInst(value) ||
                 LLVMIsAGetElementPtrInst(value) || LLVMIsACastInst(value)))
                LLVMInstructionEraseFromParent(value);
    }
}

static bool is_worth_inlining(Value function) {
    LLVMLinkage linkage = LLVMGetLinkage(function);
    if (is_called_by_host(function) || ir_has_attribute(function, "noinline") ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) || linkage == LLVMWeakAnyLinkage ||
        linkage == LLVMLinkOnceAnyLinkage)
        return false;
    if (inlining_is_postponed(function))
        return ir_instruction_count(function) <= LARGEST_FORCED;
    size_t largest = LARGEST_BY_VALUE;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (ir_is_pointer(LLVMTypeOf(LLVMGetParam(function, i))))
            largest = LARGEST_BY_REFERENCE;
    return !has_locals(function) && ir_instruction_count(function) <= largest;
}

// LLVM's passes skip a function that is held.
static void hold(const Lowering *lowering, Value function) {
    ir_add_attribute(lowering, function, "optnone", 0);
}

static void release(Value function) {
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
}

static bool calls_one_of(const Map *functions, Value call) {
    Value callee = ir_callee(call);
    return callee && map_get(functions, callee) &&
           LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee);
}

static void flatten_level(Lowering *lowering, const List *functions, Map *small) {
    FOR_EACH_ITEM(Value, function, *functions) {
        release(function);
        FOR_EACH_INSTRUCTION(call, function)
            if (calls_one_of(small, call))
                inline_call(lowering, call);
    }
    for (int round = 0; round < MOST_ROUNDS && promote_within(lowering, functions, PROMOTE_SURE);)
        round++;
    FOR_EACH_ITEM(Value, function, *functions) {
        drop_unused(function);
        hold(lowering, function);
        if (is_worth_inlining(function))
            map_mark(small, function);
    }
}

static bool is_needless(Value function) {
    LLVMLinkage linkage = LLVMGetLinkage(function);
    return !LLVMGetFirstUse(function) &&
           (linkage == LLVMInternalLinkage || linkage == LLVMLinkOnceODRLinkage);
}

void flatten_small_calls(Lowering *lowering) {
    CallGraph graph = {.summary_size = sizeof(size_t)}; // one more than the function's level
    call_graph_add_module(&graph, lowering->device);
    List levels = {0};
    FOR_EACH_ITEM(CallNode *, node, graph.callees_first) {
        if (LLVMIsDeclaration(node->function))
            continue;
        hold(lowering, node->function);
        if (node->recurses)
            continue;
        size_t level = 0;
        FOR_EACH_ITEM(const CallNode *, callee, node->callees)
            level = *(size_t *)callee->summary > level ? *(size_t *)callee->summary : level;
        *(size_t *)node->summary = level + 1;
        list_add(level < levels.count ? levels.items[level] : list_add_new(&levels, sizeof(List)),
                 node->function);
    }
    call_graph_free(&graph);
    Map small = {0};
    FOR_EACH_ITEM(List *, level, levels) {
        flatten_level(lowering, level, &small);
        list_free(level);
    }
    list_free_with_items(&levels);
    FOR_EACH_FUNCTION(function, lowering->device) {
        release(function);
        if (map_get(&small, function) && is_needless(function))
            LLVMDeleteFunction(function);
    }
    map_free(&small);
}
