#include "compiler/ir/abi_calls.h"

#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"

#include <string.h>

static const AbiCall rows[] = {
#define ABI_CALL(name, role, traits) {#name, role, traits},
#include "abi/calls.def"
};

const AbiCall *abi_call_of(Value function_or_call) {
    static const char prefix[] = "cusim_abi_";
    Value function =
        LLVMIsAFunction(function_or_call) ? function_or_call : ir_callee(function_or_call);
    if (!function || !ir_name_starts(function, prefix))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strcmp(ir_name(function) + strlen(prefix), rows[i].name) == 0)
            return &rows[i];
    diagnose_bug("%s has no row in calls.def", ir_name(function));
}

bool abi_call_has(Value function_or_call, unsigned traits) {
    const AbiCall *row = abi_call_of(function_or_call);
    return row && row->traits & traits;
}

bool abi_call_plays(Value function_or_call, Role role) {
    const AbiCall *row = abi_call_of(function_or_call);
    return row && row->role == role;
}

bool is_partial_barrier(Value call) {
    return ir_calls(call, "cusim_abi_numbered_barrier") &&
           !(LLVMIsNull(LLVMGetOperand(call, BARRIER_NUMBER)) &&
             LLVMIsNull(LLVMGetOperand(call, BARRIER_THREADS)) &&
             constant_operand(call, BARRIER_OP) != CUSIM_BARRIER_ARRIVE);
}

unsigned size_of_atomic(CusimAtomicType type) {
    if (type <= CUSIM_TYPE_U64)
        return 1U << type / 2;
    return type == CUSIM_TYPE_F16 || type == CUSIM_TYPE_BF16 ? 2 : type == CUSIM_TYPE_F64 ? 8 : 4;
}
