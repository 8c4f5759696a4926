#include "compiler/threads/bases.h"

#include "compiler/ir/ir.h"
#include "compiler/threads/copies.h"

static uint64_t factor_within(Value integer, unsigned depth) {
    enum { DEEPEST = 6 };
    if (LLVMIsAConstantInt(integer) && LLVMGetIntTypeWidth(LLVMTypeOf(integer)) <= 64)
        return LLVMConstIntGetZExtValue(integer) & -LLVMConstIntGetZExtValue(integer);
    LLVMOpcode opcode = depth < DEEPEST ? LLVMGetInstructionOpcode(integer) : LLVMUnreachable;
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return factor_within(LLVMGetOperand(integer, 0), depth + 1);
    if (opcode != LLVMShl && opcode != LLVMMul && opcode != LLVMAnd && opcode != LLVMAdd &&
        opcode != LLVMSub && opcode != LLVMOr)
        return 1;
    Value right = LLVMGetOperand(integer, 1);
    uint64_t a = factor_within(LLVMGetOperand(integer, 0), depth + 1),
             b = factor_within(right, depth + 1);
    if (opcode == LLVMShl)
        return LLVMIsAConstantInt(right) ? a << LLVMConstIntGetZExtValue(right) % 64 : a;
    if (opcode == LLVMAnd)
        return a > b ? a : b;
    return opcode == LLVMMul ? a * b : (a | b) & -(a | b);
}

uint64_t known_factor(Value integer) {
    return factor_within(integer, 0);
}

static BaseKind kind_of(const Bases *bases, Value pointer) {
    if (LLVMIsAArgument(pointer)) {
        Value function = LLVMGetParamParent(pointer);
        unsigned index = 0;
        while (LLVMGetParam(function, index) != pointer)
            index++;
        return bases->desk || ir_attribute(function, index + 1, "byval") ? BASE_OWN : BASE_UNKNOWN;
    }
    if (ir_calls(pointer, "cusim_abi_shared") || ir_calls(pointer, "cusim_abi_dynamic_shared") ||
        ir_calls(pointer, "cusim_abi_shared_origin") ||
        (LLVMIsALoadInst(pointer) && access_address(pointer) == bases->desk))
        return BASE_SHARED;
    if (ir_calls(pointer, FIND_COPY))
        return BASE_COPY;
    if (LLVMIsAGlobalVariable(pointer))
        return ir_name_starts(pointer, CUSIM_VARIABLE_PREFIX) && !LLVMIsGlobalConstant(pointer)
                   ? BASE_VARIABLE
                   : BASE_OWN;
    return LLVMIsAAllocaInst(pointer) || LLVMIsUndef(pointer) ||
                   ir_calls(pointer, "llvm.threadlocal.address.p0")
               ? BASE_OWN
               : BASE_UNKNOWN;
}

static bool is_join(Value pointer) {
    return LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer);
}

typedef struct Walk {
    Bases *bases;
    Map seen;
    Base base;
    bool has_several, has_undefined;
} Walk;

static void add_step(void *steps, Value index, int64_t scale) {
    *(uint64_t *)steps |= known_factor(index) * (uint64_t)scale;
}

static void walk_back(Walk *walk, Value address) {
    Value pointer = ir_base_object(address);
    for (; address != pointer; address = LLVMGetOperand(address, 0)) {
        if (!ir_is_offset(address))
            continue;
        int64_t offset = offset_visit(walk->bases->lowering, address, add_step, &walk->base.steps);
        walk->base.steps |= (uint64_t)offset;
    }
    walk->has_undefined |= LLVMIsUndef(pointer);
    if (LLVMIsUndef(pointer) || !map_mark(&walk->seen, pointer))
        return;
    if (is_join(pointer)) {
        for (int i = LLVMIsASelectInst(pointer) != NULL; i < LLVMGetNumOperands(pointer); i++)
            walk_back(walk, LLVMGetOperand(pointer, i));
        return;
    }
    BaseKind kind = kind_of(walk->bases, pointer);
    walk->has_several |= walk->base.pointer != NULL;
    if (walk->has_several && (kind != walk->base.kind || kind == BASE_VARIABLE))
        kind = BASE_UNKNOWN;
    walk->base.pointer = pointer;
    walk->base.kind = kind;
}

Base base_find(Bases *bases, Value address) {
    Value start = ir_base_object(address);
    // An integer that was added to a null pointer is all that there is to go by.
    if (LLVMIsNull(start) || LLVMIsAConstantExpr(start))
        start = address;
    if (!is_join(start))
        return (Base){start, kind_of(bases, start), start, 0};
    Base *known = map_ensure(&bases->of_joins, start, sizeof *known);
    if (!known->start) {
        Walk walk = {.bases = bases};
        walk_back(&walk, start);
        map_free(&walk.seen);
        *known = walk.base;
        known->start = start;
        // Only a value that is sure to have been computed can stand for the join.
        if (walk.has_several || walk.has_undefined || !known->pointer || LLVMIsNull(known->pointer))
            known->pointer = start;
    }
    return *known;
}
