// Taking addresses apart, and making them.
#include "compiler/ir/ir.h"

int64_t offset_visit(const Lowering *lowering, Value address,
                     void (*visit)(void *context, Value index, int64_t scale), void *context) {
    Type type = LLVMGetGEPSourceElementType(address);
    uint64_t offset = 0;
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        Value index = LLVMGetOperand(address, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            offset += LLVMOffsetOfElement(lowering->layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        uint64_t scale = ir_size_of(lowering, type);
        if (LLVMIsAConstantInt(index))
            offset += scale * (uint64_t)LLVMConstIntGetSExtValue(index);
        else
            visit(context, index, (int64_t)scale);
    }
    return (int64_t)offset;
}

bool ir_is_offset(Value pointer) {
    return LLVMIsAGetElementPtrInst(pointer) ||
           (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr);
}

Value access_address(Value load_or_store) {
    return LLVMGetOperand(load_or_store, LLVMIsAStoreInst(load_or_store) ? 1 : 0);
}

Type access_type(Value load_or_store) {
    return LLVMTypeOf(LLVMIsAStoreInst(load_or_store) ? LLVMGetOperand(load_or_store, 0)
                                                      : load_or_store);
}

// LLVM finds that a null pointer is aligned to 2^32, which its C API cuts to zero.
unsigned access_alignment(Value load_or_store) {
    return LLVMGetAlignment(load_or_store) ?: 1;
}

Value ir_generic(const Lowering *lowering, Value pointer) {
    return LLVMBuildPointerCast(lowering->builder, pointer, lowering->pointer, "");
}

Value ir_at_offset(const Lowering *lowering, Value pointer, uint64_t bytes) {
    Value step = ir_i64(lowering, bytes);
    return bytes ? LLVMBuildGEP2(lowering->builder, lowering->i8, pointer, &step, 1, "") : pointer;
}

enum { MOST_TERMS = 8 };

typedef struct Sum {
    Value origin;
    int64_t offset;
    struct {
        Value index;
        int64_t scale;
    } terms[MOST_TERMS];
    unsigned count;
} Sum;

static void add_term(void *context, Value index, int64_t scale) {
    Sum *sum = context;
    if (sum->count < MOST_TERMS) {
        sum->terms[sum->count].index = index;
        sum->terms[sum->count].scale = scale;
    }
    sum->count++;
}

static Sum sum_of(const Lowering *lowering, Value address) {
    Sum sum = {.origin = address};
    for (; LLVMIsAGetElementPtrInst(sum.origin); sum.origin = LLVMGetOperand(sum.origin, 0))
        sum.offset += offset_visit(lowering, sum.origin, add_term, &sum);
    return sum;
}

bool address_distance(const Lowering *lowering, Value from, Value to, int64_t *distance) {
    Sum a = sum_of(lowering, from), b = sum_of(lowering, to);
    if (a.origin != b.origin || a.count != b.count || a.count > MOST_TERMS)
        return false;
    for (unsigned i = 0; i < a.count; i++)
        if (a.terms[i].index != b.terms[i].index || a.terms[i].scale != b.terms[i].scale)
            return false;
    *distance = (int64_t)((uint64_t)b.offset - (uint64_t)a.offset);
    return true;
}
