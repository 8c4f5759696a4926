#include "compiler/ir/reach.h"

#include "compiler/ir/abi_calls.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/ir.h"

// Nobody waits on a result that is thrown away, or by taking tickets.
static bool atomic_may_poll(Value atomic) {
    Value how = LLVMIsAConstantInt(LLVMGetOperand(atomic, ATOMIC_HOW));
    Value operand = LLVMIsAConstantInt(LLVMGetOperand(atomic, ATOMIC_OPERAND));
    bool takes_ticket = how && (LLVMConstIntGetZExtValue(how) & 0xff) == CUSIM_ATOMIC_ADD &&
                        operand && !LLVMIsNull(operand);
    return LLVMGetFirstUse(atomic) && !takes_ticket;
}

static bool call_needs_others(Value call) {
    if (abi_call_plays(call, ROLE_ATOMIC))
        return atomic_may_poll(call);
    return abi_call_has(call, CALL_WAITS | CALL_POLLS | CALL_CONVERGES) ||
           abi_call_plays(call, ROLE_WAIT_LOOP) || abi_call_plays(call, ROLE_OBSTRUCTS) ||
           ir_calls(call, "cusim_abi_atomic_wide") || ir_calls(call, "cusim_abi_exit");
}

Reach reach_of(const List *functions) {
    Reach reach = {0};
    CallGraph graph = {0};
    FOR_EACH_ITEM(Value, function, *functions)
        call_graph_node(&graph, function);
    FOR_EACH_ITEM(const CallNode *, node, graph.as_met) {
        reach.calls_pointers |= node->calls_indirectly;
        reach.leaves_file |= ir_name_starts(node->function, CUSIM_PLAIN_PREFIX) &&
                             (LLVMIsDeclaration(node->function) ||
                              LLVMGetLinkage(node->function) == LLVMWeakAnyLinkage);
        FOR_EACH_INSTRUCTION(instruction, node->function)
            reach.needs_others |= LLVMIsACallInst(instruction) && call_needs_others(instruction);
    }
    call_graph_free(&graph);
    return reach;
}

bool pointers_may_need_others(LLVMModuleRef module) {
    List named = {0};
    FOR_EACH_FUNCTION(function, module)
        if (ir_name_starts(function, CUSIM_PLAIN_PREFIX) && ir_has_address_taken(function))
            list_add(&named, function);
    Reach reach = reach_of(&named);
    list_free(&named);
    return reach.needs_others || reach.leaves_file;
}
