// Instructions that stay scalar: made once for the gang, or once for each active lane in turn.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/gang.h"

#include <stdlib.h>

static Value insert_copy(Gang *gang, Value old, const Value *operands) {
    Value copy = LLVMInstructionClone(old);
    for (int i = 0; i < LLVMGetNumOperands(old); i++)
        LLVMSetOperand(copy, (unsigned)i, operands[i]);
    LLVMInsertIntoBuilder(gang->builder, copy);
    return copy;
}

void copy_once(Gang *gang, Value old) {
    unsigned count = (unsigned)LLVMGetNumOperands(old);
    Value *operands = allocate(count, sizeof(Value));
    for (unsigned i = 0; i < count; i++)
        operands[i] = scalar_of(gang, LLVMGetOperand(old, i));
    value_define(gang, old, PART_SCALAR, insert_copy(gang, old, operands));
    free(operands);
}

// A vector is taken apart and put together in memory, where integers of odd sizes would be packed.
static Type cell_type(const Gang *gang, Type type) {
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return type;
    return LLVMIntTypeInContext(gang->lowering->context,
                                8 * (unsigned)ir_size_of(gang->lowering, type));
}

// They are used again for the next instruction, or a long kernel would overflow its stack.
static Value take_cells(Gang *gang, Type type) {
    enum { ALIGNMENT = 32 };
    List *all = &gang->cells;
    Type wanted = wide_type(gang, cell_type(gang, type));
    size_t found = gang->cells_taken;
    while (found < all->count && LLVMGetAllocatedType(all->items[found]) != wanted)
        found++;
    if (found == all->count)
        list_add(all, ir_add_alloca(gang->lowering, gang->candidate->function, wanted));
    Value cells = all->items[found];
    all->items[found] = all->items[gang->cells_taken];
    all->items[gang->cells_taken++] = cells;
    LLVMSetAlignment(cells, ALIGNMENT);
    return cells;
}

static Value cell_of(Gang *gang, Value cells, Type type, Value lane) {
    return BUILD(gang, GEP2, cell_type(gang, type), cells, &lane, 1);
}

static Value spill(Gang *gang, Value old) {
    Type type = LLVMTypeOf(old);
    Value cells = take_cells(gang, type);
    Value vector = BUILD(gang, ZExtOrBitCast, vector_of(gang, old), LLVMGetAllocatedType(cells));
    LLVMSetAlignment(LLVMBuildStore(gang->builder, vector, cells), LLVMGetAlignment(cells));
    return cells;
}

static Value read_cell(Gang *gang, Value cells, Type type, Value lane) {
    return BUILD(gang, TruncOrBitCast,
                 BUILD(gang, Load2, cell_type(gang, type), cell_of(gang, cells, type, lane)), type);
}

// Of a result, or of each member of one that is a struct.
typedef struct Results {
    Type types[2];
    Value cells[2];
    unsigned count;
} Results;

static Results add_results(Gang *gang, Value old) {
    Results results = {0};
    Type type = LLVMTypeOf(old);
    if (!LLVMGetFirstUse(old))
        return results;
    bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    results.count = is_struct ? LLVMCountStructElementTypes(type) : 1;
    for (unsigned i = 0; i < results.count; i++) {
        results.types[i] = is_struct ? LLVMStructGetTypeAtIndex(type, i) : type;
        results.cells[i] = take_cells(gang, results.types[i]);
    }
    return results;
}

static void write_results(Gang *gang, const Results *results, Value result, Value lane) {
    for (unsigned i = 0; i < results->count; i++) {
        Type type = results->types[i];
        Value member = type == LLVMTypeOf(result) ? result : BUILD(gang, ExtractValue, result, i);
        LLVMBuildStore(gang->builder, BUILD(gang, ZExtOrBitCast, member, cell_type(gang, type)),
                       cell_of(gang, results->cells[i], type, lane));
    }
}

static Value read_results(Gang *gang, const Results *results, Type whole_type) {
    Value whole = LLVMGetPoison(wide_type(gang, whole_type));
    for (unsigned i = 0; i < results->count; i++) {
        Value cells = results->cells[i];
        Value member = BUILD(gang, Load2, LLVMGetAllocatedType(cells), cells);
        LLVMSetAlignment(member, LLVMGetAlignment(cells));
        member = BUILD(gang, TruncOrBitCast, member, wide_type(gang, results->types[i]));
        whole =
            results->types[i] == whole_type ? member : BUILD(gang, InsertValue, whole, member, i);
    }
    return whole;
}

// The runtime must know the thread, to serve it or to name it in a fault.
static bool needs_thread(Value old) {
    if (!LLVMIsACallInst(old))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(old); i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(old, i))) == LLVMPointerTypeKind)
            return true;
    return callee_role(old) == ROLE_SERVES;
}

// Every lane that fails an assertion prints.
static Value make_for_lane(Gang *gang, Value old, Value *operands, Value lane) {
    Lowering *lowering = gang->lowering;
    if (needs_thread(old))
        IR_CALL(lowering, "cusim_abi_gang_enter", lowering->void_type, desk_of(gang), lane);
    if (ir_calls(old, "cusim_abi_assert_fail"))
        return ir_call(lowering, "cusim_abi_gang_assert_fail", lowering->void_type, operands,
                       LLVMGetNumArgOperands(old));
    return insert_copy(gang, old, operands);
}

void repeat_for_lanes(Gang *gang, Value old) {
    unsigned count = (unsigned)LLVMGetNumOperands(old);
    Value *operands = allocate(count, sizeof(Value));
    for (unsigned i = 0; i < count; i++) {
        Value operand = LLVMGetOperand(old, i);
        operands[i] =
            is_uniform(&gang->shapes, operand) ? scalar_of(gang, operand) : spill(gang, operand);
    }
    Results results = add_results(gang, old);

    BasicBlock before = LLVMGetInsertBlock(gang->builder), lap = new_block(gang);
    BasicBlock after = new_block(gang);
    LLVMBuildBr(gang->builder, lap);
    build_at(gang, lap);
    Value left = BUILD(gang, Phi, gang->lowering->i32), lane = lowest_lane(gang, left);
    for (unsigned i = 0; i < count; i++) {
        Value operand = LLVMGetOperand(old, i);
        if (!is_uniform(&gang->shapes, operand))
            operands[i] = read_cell(gang, operands[i], LLVMTypeOf(operand), lane);
    }
    write_results(gang, &results, make_for_lane(gang, old, operands, lane), lane);
    Value rest = BUILD(gang, And, left, BUILD(gang, Sub, left, ir_i32(gang->lowering, 1)));
    LLVMAddIncoming(left, (Value[]){gang->active, rest}, (BasicBlock[]){before, lap}, 2);
    branch(gang, BUILD(gang, IsNotNull, rest), ODDS_EVEN, lap, after);

    build_at(gang, after);
    if (results.count)
        value_define(gang, old, PART_VECTOR, read_results(gang, &results, LLVMTypeOf(old)));
    gang->cells_taken = 0;
    free(operands);
}
